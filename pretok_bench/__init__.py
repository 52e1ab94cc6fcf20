"""Compile, verify and time the split regexes of tokenizers."""

from typing import TYPE_CHECKING

from pretok_bench.errors import InputError, ModelError, PatternError, PretokError, UnsupportedError
from pretok_bench.splitter import Splitter, compile, difference, load
from pretok_bench.version import __version__ as __version__

if TYPE_CHECKING:
    from os import PathLike

    from pandas import DataFrame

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
    "read_results",
]


def read_results(path: "str | PathLike[str]") -> "DataFrame":
    """A run that `bench`, `encode`, `verify` or `stress` saved with --json, with a row for each result.

    The columns are those of `report --format csv`. Raises InputError for any other file.
    """
    # Start-up cost: pydantic takes several times as long to load as this whole package.
    from pretok_bench import results
    from pretok_bench.results.rows import data_frame

    return data_frame(results.load(path, results.Saved))
