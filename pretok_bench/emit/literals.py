"""Tables and texts as lines of source code."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from pretok_bench.emit.arrays import Table

_SHORT_ESCAPES = {'"': '\\"', "\\": "\\\\", "\n": "\\n", "\r": "\\r", "\t": "\\t"}
# For the quotes and the operator around a line of a string.
_STRING_MARGIN = 4


@dataclass(frozen=True)
class Pairs:
    texts: list[tuple[str, str]]


@dataclass(frozen=True)
class Style:
    """How a language writes literals."""

    width: int
    byte_escape: str
    """A format for a byte in a string."""
    text_break: str
    """What carries a string on to the next line."""
    pair: str
    """A format for two strings in a list."""
    non_ascii: str = "raw"
    """Or "utf-8" or "utf-16", to escape those units where a compiler may assume another encoding."""
    constant_lines: int = 0
    """If a string may have only so many lines, `constant_break` starts the next."""
    constant_break: str = ""

    def numbers(self, table: Table, room: int) -> list[str]:
        """Each row starts a line."""
        return [line for row in table.rows for line in _wrapped((f"{entry}," for entry in row), room, " ")]

    def letter_rows(self, table: Table, room: int) -> list[str]:
        rows = ("".join(map(self._letter, row)) for row in table.rows)
        return list(_wrapped((f'"{row}",' for row in rows), room, " "))

    def text(self, table: Table, room: int) -> str:
        """What goes between the outer quotes of a string of letters, or of numbers and spaces."""
        words = map(self._letter if table.is_letters else "{} ".format, table.entries)
        lines = list(_wrapped(words, room - _STRING_MARGIN, ""))
        size = self.constant_lines or len(lines)
        constants = (self.text_break.join(lines[at : at + size]) for at in range(0, len(lines), size))
        return self.constant_break.join(constants)

    def pairs(self, pairs: Pairs) -> list[str]:
        return [
            line for pair in pairs.texts for line in self.pair.format(*map(self._quoted, pair)).split("\n")
        ]

    def _letter(self, byte: int) -> str:
        return (
            chr(byte) if ord("A") <= byte <= ord("~") and byte != ord("\\") else self.byte_escape.format(byte)
        )

    def _quoted(self, text: str) -> str:
        return f'"{"".join(map(self._character, text))}"'

    def _character(self, character: str) -> str:
        if character.isascii() or self.non_ascii == "raw":
            return _SHORT_ESCAPES.get(character, character)
        if self.non_ascii == "utf-8":
            return "".join(map(self.byte_escape.format, character.encode()))
        return "".join(f"\\u{unit}" for unit in character.encode("utf-16-be").hex(" ", 2).split())


def _wrapped(words: Iterable[str], room: int, separator: str) -> Iterator[str]:
    line = ""
    for word in words:
        if line and len(line) + len(separator) + len(word) > room:
            yield line
            line = ""
        line += separator + word if line else word
    yield line
