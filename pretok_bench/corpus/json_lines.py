"""The texts of JSON Lines.

Arrow reads a block of lines at once. It cannot tell a missing field from a null, name a line or replace bad
bytes, so `json` reads whatever Arrow refuses or leaves in doubt.
"""

import io
import json
from collections.abc import Iterator, Sequence
from typing import Any

import pyarrow as pa
import pyarrow.json

from pretok_bench.corpus import arrays, fields, utf8
from pretok_bench.corpus.fields import EACH, FieldError
from pretok_bench.errors import InputError
from pretok_bench.native import _kernel
from pretok_bench.splitter.batches import plain_array


def batches(
    stream: io.BufferedIOBase, label: str, field: str, errors: str, start: int, stop: int
) -> Iterator[Any]:
    """`start` and `stop` are the offsets of lines."""
    if start:
        stream.seek(start)
    offset, lines_read = start, 0
    while block := stream.read(min(arrays.BATCH_BYTES, stop - offset)):
        if not block.endswith(b"\n"):
            block += stream.readline(fields.MAX_RECORD_BYTES + 1)
        line_count = arrays.line_count(block)
        if (texts := _read_by_arrow(block, line_count, field)) is not None:
            yield texts
        else:
            try:
                yield from arrays.batched(_read_by_line(block, label, field, errors, offset, lines_read))
            except InputError:
                if start:
                    # Once more for the message, with the lines before this shard counted.
                    lines_read += _lines_before(stream, start)
                    list(_read_by_line(block, label, field, errors, offset, lines_read))
                raise
        offset += len(block)
        lines_read += line_count


def _read_by_arrow(block: bytes, line_count: int, field: str) -> Any | None:
    steps = fields.steps_of(field, ())
    is_nested = len(steps) > 1
    may_be_a_key = is_nested and f'"{field}"'.encode() in block
    if may_be_a_key or steps[0] == EACH or len(block) > fields.MAX_RECORD_BYTES:
        return None
    # Older versions of Arrow crash on a block that starts with `null`, and let invalid UTF-8 pass.
    if not block.startswith(b"{") or not _kernel.is_utf8(block):
        return None
    try:
        table = pyarrow.json.read_json(
            pa.BufferReader(block),
            pyarrow.json.ReadOptions(use_threads=False, block_size=len(block) + 1),
            pyarrow.json.ParseOptions(pa.schema(_type_at(steps)), unexpected_field_behavior="ignore"),
        )
    except pa.ArrowInvalid:
        return None
    if len(table) != line_count:
        return None
    (texts,) = table.column(0).chunks
    for step in steps[1:]:
        if texts.null_count:
            return None
        texts = texts.flatten() if step == EACH else texts.flatten()[0]
    if texts.null_count:
        if is_nested or not _has_field_where_null(block, texts, field):
            return None
        texts = plain_array(texts)
    return texts if arrays.is_utf8(texts) else None


def _type_at(steps: Sequence[str]) -> Any:
    if not steps:
        return pa.large_string()
    inner = _type_at(steps[1:])
    return pa.list_(inner) if steps[0] == EACH else pa.struct([(steps[0], inner)])


def _has_field_where_null(block: bytes, texts: Any, field: str) -> bool:
    lines = zip(io.BytesIO(block), texts.is_null().to_pylist(), strict=True)
    try:
        return all(field in json.loads(line) for line, is_null in lines if is_null)
    except (ValueError, TypeError, RecursionError):
        return False


def _read_by_line(
    block: bytes, label: str, field: str, errors: str, offset: int, lines_before: int
) -> Iterator[bytes]:
    for number, line in enumerate(io.BytesIO(block), lines_before + 1):
        yield from _texts_in_line(line, field, errors, f"{label}, line {number}", offset)
        offset += len(line)


def _texts_in_line(line: bytes, field: str, errors: str, place: str, offset: int) -> list[bytes]:
    if len(line) > fields.MAX_RECORD_BYTES:
        raise fields.too_long(place)
    try:
        # Any line may start with a byte-order mark, since files get concatenated.
        source = line.decode(errors=errors).removeprefix("\ufeff").strip()
        if not source:
            return []
        record = [] if source == "[" else json.loads(source)
    except UnicodeDecodeError as error:
        raise utf8.invalid(error, place, offset) from error
    except json.JSONDecodeError as error:
        raise InputError(
            f"{place} is not JSON Lines, one object to a line ({error.msg}: column {error.colno})"
        ) from error
    except (RecursionError, ValueError) as error:
        raise InputError(f"{place} cannot be read as JSON: {error}") from error
    if isinstance(record, list):
        raise FieldError(f"{place} is not a JSON object; if the file is one array of records, name it .json")
    return [utf8.encode(text, place, errors) for text in fields.texts_of(record, field, place)]


def _lines_before(stream: io.BufferedIOBase, offset: int) -> int:
    stream.seek(0)
    return sum(block.count(b"\n") for block in utf8.blocks(stream, "", "replace", 0, offset))
