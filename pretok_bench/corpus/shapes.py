"""Cutting texts into smaller ones, never inside a character."""

import io
from collections.abc import Iterable, Iterator
from enum import StrEnum

LONGEST_CHARACTER_BYTES = 4


class Shape(StrEnum):
    """How texts are fed to an engine. No shape adds or drops a byte."""

    WHOLE = "whole"
    LINES = "lines"
    BLOCKS_4K = "4k"

    def apply(self, texts: Iterable[bytes]) -> Iterator[bytes]:
        for text in texts:
            match self:
                case Shape.WHOLE:
                    yield text
                case Shape.LINES:
                    yield from io.BytesIO(text)
                case Shape.BLOCKS_4K:
                    yield from bounded([text], 4096)


def character_start(text: bytes | bytearray, offset: int) -> int:
    """The last offset, at or before this one, at which the text can be cut."""
    while 0 < offset < len(text) and text[offset] & 0xC0 == 0x80:
        offset -= 1
    return offset


def bounded(blocks: Iterable[bytes], limit_bytes: int, *, at_line_ends: bool = False) -> Iterator[bytes]:
    """Regroups the blocks of one document into texts of at most `limit_bytes`.

    With `at_line_ends`, a cut falls after the last line feed within the limit, if there is one.
    """
    limit_bytes = max(limit_bytes, LONGEST_CHARACTER_BYTES)
    pending = bytearray()
    for block in blocks:
        pending += block
        while len(pending) > limit_bytes:
            line_end = pending.rfind(b"\n", 0, limit_bytes) + 1 if at_line_ends else 0
            cut = line_end or character_start(pending, limit_bytes)
            yield bytes(pending[:cut])
            del pending[:cut]
    if pending:
        yield bytes(pending)
