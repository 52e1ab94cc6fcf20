"""Fixtures and users' files to texts. A text is non-empty, valid UTF-8 `bytes`."""

from pretok_bench.corpus.discovery import Inputs, fixtures, open_inputs, select
from pretok_bench.corpus.input_options import InputOptions
from pretok_bench.corpus.shapes import Shape
from pretok_bench.corpus.source import DEFAULT_SAMPLE_BYTES, STREAMED_TEXT_BYTES, Sample, Source

__all__ = [
    "DEFAULT_SAMPLE_BYTES",
    "STREAMED_TEXT_BYTES",
    "InputOptions",
    "Inputs",
    "Sample",
    "Shape",
    "Source",
    "fixtures",
    "open_inputs",
    "select",
]
