"""The texts of JSON whose records are not one to a line: in an array, in a field, or indented.

`json` decodes each record. We only step from one to the next, so that a file takes the memory of one.
"""

import io
import itertools
import json
import re
from collections.abc import Iterator, Sequence

from pretok_bench.corpus import fields, utf8
from pretok_bench.corpus.fields import EACH, FieldError

_DECODER = json.JSONDecoder()
_NOT_SPACE = re.compile(r"[^ \t\r\n\ufeff]")
# No token is so long that an error further back than this could come from the end of what has been read.
_LONGEST_TOKEN = 16


def texts(stream: io.BufferedIOBase, label: str, field: str, errors: str) -> Iterator[bytes]:
    cursor = _JsonCursor(utf8.blocks(stream, label, errors), label)
    steps = fields.steps_of(field, ())
    found: Iterator[str]
    while cursor.peek():
        if cursor.take("["):
            records = (cursor.record() for _ in cursor.members("]"))
            found = (text for record in records for text in fields.texts_of(record, field, cursor.place))
        else:
            found = _texts_of_parts(cursor, field, steps)
        for text in found:
            yield utf8.encode(text, cursor.place, errors)


def _texts_of_parts(cursor: "_JsonCursor", field: str, steps: Sequence[str]) -> Iterator[str]:
    """As in any record, it is enough that some items of a list have the field."""
    has_field = False
    other_paths: list[str] = []
    for part in cursor.parts(steps):
        try:
            found = fields.texts_of(part, field, cursor.place)
        except fields.MissingFieldError as error:
            other_paths = fields.first_few([*other_paths, *error.paths])
        else:
            has_field = True
            yield from found
    if not has_field:
        raise fields.missing(cursor.place, field, other_paths)


class _JsonCursor:
    def __init__(self, blocks: Iterator[bytes], label: str) -> None:
        self._blocks = blocks
        self._text, self._at = "", 0
        self._places = (f"{label}, record {number}" for number in itertools.count(1))
        self.place = label
        """That of the latest record, for messages."""

    def peek(self) -> str:
        """The next character that is no white space, or "" at the end."""
        while not (found := _NOT_SPACE.search(self._text, self._at)):
            self._at = len(self._text)
            if not self._read_on():
                return ""
        self._at = found.start()
        return found[0]

    def take(self, character: str) -> bool:
        is_next = self.peek() == character
        if is_next:
            self._at += 1
        return is_next

    def members(self, closing: str) -> Iterator[None]:
        """Stops before each member of the array or object that was just opened."""
        if not self.take(closing):
            yield
            while not self.take(closing):
                self._expect(",")
                yield

    def record(self) -> object:
        self.place = next(self._places)
        return self._value()

    def parts(self, steps: Sequence[str]) -> Iterator[object]:
        """A value, divided at the first list on the path: `{"rows": [a]}`, then `{"rows": [b]}`."""
        if EACH not in steps:
            yield self.record()
        elif steps[0] == EACH and self.take("["):
            if self.peek() == "]":
                yield []
            for _ in self.members("]"):
                yield [self.record()]
        elif self.take("{"):
            for _ in self.members("}"):
                key = str(self._value())
                self._expect(":")
                parts = self.parts(steps[1:]) if key == steps[0] else [self._value()]
                yield from ({key: part} for part in parts)
        else:
            yield self._value()

    def _expect(self, character: str) -> None:
        if not self.take(character):
            cause = f"a {character!r} is missing" if self.peek() else "the file is truncated"
            raise FieldError(f"{self.place} is followed by what is not JSON: {cause}")

    def _value(self) -> object:
        self.peek()
        while True:
            try:
                value, end = _DECODER.raw_decode(self._text, self._at)
            except json.JSONDecodeError as error:
                may_go_on = error.pos > len(self._text) - _LONGEST_TOKEN or "Unterminated" in error.msg
                if may_go_on and len(self._text) - self._at > fields.MAX_RECORD_BYTES:
                    remedy = "if records lie in a list inside it, pass a --field such as 'rows[].text'"
                    raise FieldError(f"{fields.too_long(self.place)}; {remedy}") from error
                if not (may_go_on and self._read_on()):
                    near = error.doc[error.pos : error.pos + 20]
                    where = f"at {near!r}" if near else "at the end of the file"
                    cause = f"{error.msg.removesuffix(' at')} {where}"
                    raise FieldError(f"{self.place} is not JSON ({cause})") from error
            except (RecursionError, ValueError) as error:
                raise FieldError(f"{self.place} cannot be read as JSON: {error}") from error
            else:
                # The digits of a number may go on in the next block.
                if end < len(self._text) - _LONGEST_TOKEN or not self._read_on():
                    self._at = end
                    return value

    def _read_on(self) -> bool:
        """Doubles what is pending, so that a long record is not parsed many times over."""
        more = bytearray()
        while len(more) <= len(self._text) - self._at and (block := next(self._blocks, None)) is not None:
            more += block
        if more:
            self._text, self._at = self._text[self._at :] + more.decode(), 0
        return bool(more)
