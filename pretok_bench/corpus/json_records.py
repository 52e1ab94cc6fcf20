"""The texts of JSON Lines, and of a JSON array of records."""

import io
import itertools
import json
import re
import sys
from collections.abc import Iterator

from pretok_bench.corpus import fields, utf8
from pretok_bench.corpus.fields import FieldError
from pretok_bench.errors import InputError

_DECODER = json.JSONDecoder()
_NOT_SPACE = re.compile(r"[^ \t\r\n\ufeff]")
# No token is so long that an error further back than this could come from the end of what has been read.
_LONGEST_TOKEN = 16


def lines(
    stream: io.BufferedIOBase, label: str, field: str, errors: str, start: int = 0, stop: int = sys.maxsize
) -> Iterator[bytes]:
    """Of a stream that stands at `start`, which like `stop` is the start of a line."""
    offset = start
    for number in itertools.count(1):
        if offset >= stop or not (line := stream.readline(fields.MAX_RECORD_BYTES + 1)):
            return
        try:
            texts = _texts_in_line(line, field, errors, label, offset)
        except InputError:
            # Once more for the message, as the line's number is dear to find in the middle of a file.
            place = f"{label}, line {number + _lines_before(stream, start)}"
            texts = _texts_in_line(line, field, errors, place, offset)
        offset += len(line)
        yield from texts


def _texts_in_line(line: bytes, field: str, errors: str, place: str, offset: int) -> list[bytes]:
    if len(line) > fields.MAX_RECORD_BYTES:
        raise fields.too_long(place)
    try:
        # Any line may start with a mark, since files get concatenated.
        source = line.decode(errors=errors).removeprefix("\ufeff").strip()
        if not source:
            return []
        record = [] if source == "[" else _DECODER.decode(source)
    except UnicodeDecodeError as error:
        raise utf8.invalid(error, place, offset) from error
    except json.JSONDecodeError as error:
        raise FieldError(
            f"{place} is not JSON Lines, one object to a line ({error.msg}: column {error.colno})"
        ) from error
    except (RecursionError, ValueError) as error:
        raise FieldError(f"{place} cannot be read as JSON: {error}") from error
    if isinstance(record, list):
        raise FieldError(f"{place} is not a JSON object; if the file is one array of records, name it .json")
    return [utf8.encode(text, place, errors) for text in fields.texts_of(record, field, place)]


def _lines_before(stream: io.BufferedIOBase, offset: int) -> int:
    if not offset:
        return 0
    stream.seek(0)
    return sum(block.count(b"\n") for block in utf8.blocks(stream, "", "replace", 0, offset))


def spans_lines(head: bytes) -> bool:
    """Whether JSON that starts like this is an array or an indented object, and so not JSON Lines."""
    return bool(re.match(rb"\s*(?:\[|\{[ \t]*[\r\n])", head.removeprefix(utf8.MARK)))


def values(stream: io.BufferedIOBase, label: str, field: str, errors: str) -> Iterator[bytes]:
    for place, record in records(stream, label, errors):
        for text in fields.texts_of(record, field, place):
            yield utf8.encode(text, place, errors)


def records(stream: io.BufferedIOBase, label: str, errors: str) -> Iterator[tuple[str, object]]:
    """Each value at the top level, or each item where that is an array, after its place for messages."""
    reader = _Reader(utf8.blocks(stream, label, errors))
    places = (f"{label}, record {number}" for number in itertools.count(1))
    while reader.peek():
        if not reader.take("["):
            yield reader.value(next(places))
        elif not reader.take("]"):
            while True:
                place, record = reader.value(next(places))
                yield place, record
                if reader.take("]"):
                    break
                if not reader.take(","):
                    cause = "a comma is missing" if reader.peek() else "the file is truncated"
                    raise FieldError(f"{place} is followed by neither , nor ]: {cause}")


class _Reader:
    """Decodes one value at a time, so that an array of any length takes the memory of one item."""

    def __init__(self, blocks: Iterator[bytes]) -> None:
        self._blocks = blocks
        self._text, self._at = "", 0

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
        self._at += is_next
        return is_next

    def value(self, place: str) -> tuple[str, object]:
        self.peek()
        while True:
            try:
                value, self._at = _DECODER.raw_decode(self._text, self._at)
            except json.JSONDecodeError as error:
                may_go_on = error.pos > len(self._text) - _LONGEST_TOKEN or "Unterminated" in error.msg
                if may_go_on and len(self._text) - self._at > fields.MAX_RECORD_BYTES:
                    raise fields.too_long(place) from error
                if not (may_go_on and self._read_on()):
                    near = error.doc[error.pos : error.pos + 20]
                    where = f"at {near!r}" if near else "at the end of the file"
                    raise FieldError(
                        f"{place} is not JSON ({error.msg.removesuffix(' at')} {where})"
                    ) from error
            except (RecursionError, ValueError) as error:
                raise FieldError(f"{place} cannot be read as JSON: {error}") from error
            else:
                return place, value

    def _read_on(self) -> bool:
        """Doubles what is pending, so that a long record is not parsed many times over."""
        pending, more = self._text[self._at :], bytearray()
        while len(more) <= len(pending) and (block := next(self._blocks, None)) is not None:
            more += block
        self._text, self._at = pending + more.decode(), 0
        return bool(more)
