"""The texts in one column of a Parquet or Arrow file."""

import io
import json
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from pretok_bench.corpus import arrays, fields, utf8
from pretok_bench.corpus.fields import EACH
from pretok_bench.errors import InputError
from pretok_bench.splitter.batches import plain_array

_MIN_BATCH_ROWS = 16
_MAX_BATCH_ROWS = 4096


def parquet(
    stream: io.BufferedIOBase, label: str, field: str, errors: str, start: int, stop: int
) -> Iterator[Any]:
    """Of the row groups from `start` to `stop`."""

    def columns() -> Iterator[Any]:
        # One group at a time, as Arrow cannot join the dictionaries of two inside a list or struct.
        for index in range(file.num_row_groups)[start:stop]:
            group, rows_read = file.metadata.row_group(index), 0
            rows = _batch_rows(group.num_rows, group.total_byte_size)
            for batch in file.iter_batches(rows, [index], columns=[name], use_threads=False):
                rows_read += len(batch)
                yield batch[name]
            # No checksum covers a page's header, and Arrow skips a page whose type it does not know.
            if rows_read != group.num_rows:
                raise pa.ArrowInvalid(f"row group {index} has {rows_read} of its {group.num_rows} rows")

    with _reading(label, "Parquet"):
        file = _parquet_file(stream)
        if file.metadata.num_rows:
            name, *steps = _checked_steps(file.schema_arrow, label, field)
            first_row = sum(file.metadata.row_group(group).num_rows for group in range(start))
            yield from _batches(columns(), steps, label, field, errors, first_row)


def row_group_count(stream: io.BufferedIOBase, label: str) -> int:
    with _reading(label, "Parquet"):
        return int(_parquet_file(stream).num_row_groups)


def arrow(stream: io.BufferedIOBase, label: str, field: str, errors: str, is_file: bool) -> Iterator[Any]:
    """`datasets` writes Arrow's stream format, and Feather is its file format."""

    def columns(batches: Iterable[Any]) -> Iterator[Any]:
        for batch in batches:
            column = _validated(batch[name])
            if pa.types.is_dictionary(column.type):
                # Else each slice would convert all of Polars' categories again.
                column = pa.DictionaryArray.from_arrays(column.indices, plain_array(column.dictionary))
            rows = _batch_rows(len(column), column.get_total_buffer_size())
            for row in range(0, len(column), rows):
                yield column[row : row + rows]

    with _reading(label, "Arrow"):
        reader = pa.ipc.open_file(stream) if is_file else pa.ipc.open_stream(_ExactReads(stream))
        if reader.schema.names:
            name, *steps = _checked_steps(reader.schema, label, field)
            batches = map(reader.get_batch, range(reader.num_record_batches)) if is_file else reader
            yield from _batches(columns(batches), steps, label, field, errors, 0)
            if not is_file and stream.read(1):
                raise pa.ArrowInvalid("more data follows the end of its stream")


class _ExactReads(io.RawIOBase):
    """Arrow takes the end of the file for the end of a stream, also if it was cut between two batches."""

    def __init__(self, stream: io.BufferedIOBase) -> None:
        self._stream = stream

    def readable(self) -> bool:
        return True

    def read(self, size: int = -1) -> bytes:
        block = self._stream.read(size)
        if len(block) < size:
            raise pa.ArrowInvalid("it is cut short, or its writer was not closed")
        return block


def _batch_rows(rows: int, size_bytes: int) -> int:
    return min(max(rows * arrays.BATCH_BYTES // max(size_bytes, 1), _MIN_BATCH_ROWS), _MAX_BATCH_ROWS)


def _validated(column: Any) -> Any:
    # Arrow trusts a file's offsets, and would read outside its buffers. Invalid UTF-8 is ours to report.
    try:
        column.validate(full=True)
    except pa.ArrowInvalid as error:
        if "UTF8" not in str(error):
            raise
    return column


def _parquet_file(stream: io.BufferedIOBase) -> Any:
    # Without a buffer size, Arrow reads a row group's whole column at once.
    return pq.ParquetFile(stream, buffer_size=1 << 20, pre_buffer=False, page_checksum_verification=True)


@contextmanager
def _reading(label: str, form: str) -> Iterator[None]:
    try:
        yield
    except (pa.ArrowException, KeyError, OSError, UnicodeDecodeError, json.JSONDecodeError) as error:
        if isinstance(error, MemoryError) or getattr(error, "errno", None):
            raise
        cause = " ".join(str(error).split())
        if "seek" in cause:
            cause = "it is compressed or a pipe; unpack it first, into a file"
        raise InputError(f"{label} cannot be read as {form}: {cause}") from error


def _checked_steps(schema: Any, label: str, field: str) -> Sequence[str]:
    steps, record = fields.steps_of(field, schema.names), pa.struct(schema)
    kind = record
    for step in steps:
        if pa.types.is_null(kind) or _is_json(kind):
            return steps
        if step == EACH and _is_list(kind):
            kind = kind.value_type
        elif pa.types.is_struct(kind) and kind.get_field_index(step) >= 0:
            kind = kind.field(step).type
        else:
            raise fields.missing(label, field, _paths_in(record))
    if not (_is_text(kind) or pa.types.is_null(kind)):
        raise fields.not_text(label, field, str(kind).partition("<")[0], _paths_in(record))
    return steps


def _batches(
    columns: Iterable[Any], steps: Sequence[str], label: str, field: str, errors: str, row: int
) -> Iterator[Any]:
    for column in columns:
        try:
            yield _texts_in(column, steps, label, field, errors)
        except InputError:
            # Once more, a row at a time, for the message.
            for index in range(len(column)):
                _texts_in(column[index : index + 1], steps, f"{label}, row {row + index + 1}", field, errors)
            raise
        row += len(column)


def _texts_in(column: Any, steps: Sequence[str], place: str, field: str, errors: str) -> Any:
    if _is_json(column.type):
        values = [json.loads(value or "null") for value in column.storage.to_pylist()]
        # Nested as it is in the record, so that a message lists whole paths.
        paths = (path for value in values for path in fields.paths_in(value, _before(field, steps)))
        found = fields.follow(values, steps)
        if found is None:
            raise fields.missing(place, field, paths)
        if not all(isinstance(value, str | None) for value in found):
            raise fields.not_text(place, field, "", paths)
        return arrays.pack([utf8.encode(str(value or ""), place, errors) for value in found])
    if pa.types.is_null(column.type):
        return arrays.pack([] if EACH in steps else [b""] * len(column))
    if steps:
        inner = column.flatten()
        inner = inner if steps[0] == EACH else inner[column.type.get_field_index(steps[0])]
        return _texts_in(inner, steps[1:], place, field, errors)
    texts = plain_array(column)
    # Neither format sees to it that its strings are valid.
    if arrays.is_utf8(texts):
        return texts
    return arrays.pack([utf8.checked(text, place, errors) for text in texts.cast("large_binary").to_pylist()])


def _before(field: str, steps: Sequence[str]) -> str:
    return field.removesuffix("".join(step if step == EACH else f".{step}" for step in steps))


def _paths_in(kind: Any, path: str = "") -> Iterator[str]:
    if _is_text(kind):
        yield path
    elif _is_list(kind):
        yield from _paths_in(kind.value_type, path + EACH)
    elif pa.types.is_struct(kind):
        for member in kind:
            yield from _paths_in(member.type, f"{path}.{member.name}" if path else member.name)


def _is_text(kind: Any) -> bool:
    kind = kind.value_type if pa.types.is_dictionary(kind) else kind
    return _is_json(kind) or str(kind).removeprefix("large_").startswith(("string", "binary"))


def _is_list(kind: Any) -> bool:
    return str(kind).startswith(("list", "large_list", "fixed_size_list"))


def _is_json(kind: Any) -> bool:
    """`datasets` stores objects whose keys vary, such as chat messages with tool calls, as JSON strings."""
    return getattr(kind, "extension_name", None) == "arrow.json"
