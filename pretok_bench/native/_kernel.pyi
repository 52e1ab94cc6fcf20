"""Methods raise UnicodeError for invalid UTF-8 or a lone surrogate, and OverflowError past 4 GiB a text."""

from typing_extensions import Buffer

ISAS: tuple[str, ...]
"""The instruction sets that this CPU has, best first."""
SPLIT: int
BATCH: int
CLASSIFY: int
"""Addresses of functions with the signatures of engine.h."""
PRETOK_ERROR_TOO_LONG: int

class Kernel:
    def __init__(self, tables: bytes, isa: str, /) -> None:
        """Raises ValueError for unusable tables, or an instruction set that the CPU lacks."""
    @property
    def isa(self) -> str:
        """The one in use: scalar, whatever was asked for, if the tables have no vector form."""
    def split(self, text: str | Buffer, /) -> list[str] | list[bytes]: ...
    def spans(self, text: str | Buffer, threads: int, /) -> bytearray:
        """A writable buffer of uint32 pairs."""
    def spans_batch(self, texts: tuple[str | Buffer, ...], /) -> tuple[bytearray, bytearray]:
        """The pairs, and each text's first row as int64."""
    def new_context(self) -> tuple[int, object]:
        """The address of a context for one thread, and what keeps it alive."""
