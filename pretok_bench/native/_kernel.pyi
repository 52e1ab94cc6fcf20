"""Methods raise UnicodeError for invalid UTF-8 or a lone surrogate, and OverflowError past 4 GiB a text.

A `unit` is a pretok_unit of pretok.h.
"""

from typing import Any

from typing_extensions import Buffer

ISAS: tuple[str, ...]
"""The instruction sets that this CPU has, best first."""
SPLIT: int
BATCH: int
CLASSIFY: int
"""Addresses of functions with the signatures of engine.h."""
PRETOK_ERROR_TOO_LONG: int

def is_utf8(text: Buffer, /) -> bool: ...

class Kernel:
    def __init__(
        self, tables: bytes, isa: str, tokens: tuple[Any, ...] | None = None, later_tables: bytes = b"", /
    ) -> None:
        """Raises ValueError for unusable tables, or an instruction set that the CPU lacks.

        `tokens` comes from splitter/tokens.py. With `later_tables`, those split what follows a token.
        """
    @property
    def isa(self) -> str:
        """The one in use: scalar, whatever was asked for, if the tables have no vector form."""
    def split(self, text: str | Buffer, /) -> list[str] | list[bytes]: ...
    def spans(self, text: str | Buffer, threads: int, unit: int = 0, /) -> bytearray:
        """A writable buffer of uint32 pairs."""
    def spans_batch(self, texts: tuple[str | Buffer, ...], unit: int = 0, /) -> tuple[bytearray, bytearray]:
        """The pairs, and each text's first row as int64."""
    def spans_packed(self, data: Buffer, bounds: Buffer, unit: int, /) -> tuple[bytearray, bytearray]:
        """The same for the texts of `data` between int64 `bounds`. Unsound bounds raise IndexError."""
    def new_stream(self) -> Stream: ...
    def new_context(self) -> tuple[int, object]:
        """The address of a context for one thread, and what keeps it alive."""

class Stream:
    """`pieces`, `spans` and `stretch` give what the last `feed` or `finish` made final."""

    def feed(self, chunk: str | Buffer, /) -> None: ...
    def finish(self) -> None: ...
    def pieces(self, as_str: bool, /) -> list[Any]: ...
    def spans(self) -> bytearray:
        """int64 pairs, from the text's start."""
    def stretch(self) -> tuple[bytes, bytearray]:
        """The text from the last stretch's end on, and uint32 pairs within it."""
    def place(self) -> tuple[int, bytes]:
        """The offset after the last whole character that was fed, and the bytes from there on."""

class Counts:
    def __init__(self, hash_seed: int, /) -> None: ...
    def add(self, text: Buffer, pairs: Buffer, /) -> None: ...
    def add_packed(self, data: Buffer, bounds: Buffer, pairs: Buffer, first_rows: Buffer, /) -> None:
        """Takes what `Kernel.spans_packed` took and gave, for under 4 GiB of text. Overwrites `pairs`."""
    def write(self, counts: dict[Any, int], as_str: bool, /) -> None:
        """Sets each piece's count, in the order first seen."""
    def columns(self) -> tuple[bytearray, bytearray, bytearray]:
        """In that order too: the pieces end to end, their int64 bounds, and their int64 counts."""
