from array import array
from mmap import mmap

ONIG_SPLIT: int
PCRE2_SPLIT: int
LIBRARY_SPLIT: int
WATCHED_SPLIT: int
LIBRARY_ERROR_SHIFT: int
PRETOK_ERROR_TOO_LONG: int
CHAIN_ERROR_BACKWARD_MATCH: int

def repeat(
    split: int,
    batch: int,
    context: int,
    data: bytes,
    bounds: array[int],
    spans: mmap,
    first_rows: array[int],
    capacity: int,
    loops: int,
    /,
) -> tuple[int, int, int]:
    """Splits all the texts `loops` times, without the GIL. Returns the count, the start and the end."""

def pcre2_matcher(regex: str, captures: bool, /) -> tuple[int, object]:
    """A matcher's address and its owner. Raises ValueError unless the JIT compiled the regex."""

def pcre2_message(code: int, /) -> str: ...
def pcre2_about() -> tuple[str, str, bool]:
    """The library's version, its Unicode version, and whether it has the JIT."""
