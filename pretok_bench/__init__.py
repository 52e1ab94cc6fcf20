"""Compile, verify and time the split regexes of tokenizers."""

from pretok_bench.errors import InputError, ModelError, PatternError, PretokError, UnsupportedError
from pretok_bench.splitter import Splitter, compile, difference, load

__version__ = "0.2.0"

__all__ = [
    "InputError",
    "ModelError",
    "PatternError",
    "PretokError",
    "Splitter",
    "UnsupportedError",
    "compile",
    "difference",
    "load",
]
