"""The texts in one column of a Parquet or Arrow file."""

import io
import json
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import pyarrow as pa

from pretok_bench.corpus import fields, utf8
from pretok_bench.corpus.fields import EACH
from pretok_bench.errors import InputError

_BATCH_ROWS = 64


def parquet(
    stream: io.BufferedIOBase, label: str, field: str, errors: str, start: int = 0, stop: int = sys.maxsize
) -> Iterator[bytes]:
    """Of the row groups from `start` to `stop`."""
    with _reading(label, "Parquet"):
        file = _parquet_file(stream)
        if not file.metadata.num_rows:
            return
        groups = range(file.num_row_groups)[start:stop]
        name, *steps = _checked_steps(file.schema_arrow, label, field)
        batches = file.iter_batches(_BATCH_ROWS, groups, columns=[name], use_threads=False)
        first_row = sum(file.metadata.row_group(group).num_rows for group in range(start))
        yield from _texts((batch[name] for batch in batches), steps, label, field, errors, first_row)


def row_group_count(stream: io.BufferedIOBase, label: str) -> int:
    with _reading(label, "Parquet"):
        return int(_parquet_file(stream).num_row_groups)


def arrow(stream: io.BufferedIOBase, label: str, field: str, errors: str, is_file: bool) -> Iterator[bytes]:
    """`datasets` writes Arrow's stream format, and Feather is its file format."""

    def columns(batches: Iterable[Any]) -> Iterator[Any]:
        for batch in batches:
            for row in range(0, len(batch), _BATCH_ROWS):
                yield batch[name][row : row + _BATCH_ROWS]

    with _reading(label, "Arrow"):
        reader = (pa.ipc.open_file if is_file else pa.ipc.open_stream)(stream)
        if reader.schema.names:
            name, *steps = _checked_steps(reader.schema, label, field)
            batches = map(reader.get_batch, range(reader.num_record_batches)) if is_file else reader
            yield from _texts(columns(map(_validated, batches)), steps, label, field, errors, 0)


def _validated(batch: Any) -> Any:
    # Arrow trusts a file's offsets, and would read outside its buffers. Invalid UTF-8 is ours to report.
    for column in batch.columns:
        try:
            column.validate(full=True)
        except pa.ArrowInvalid as error:
            if "UTF8" not in str(error):
                raise
    return batch


def _parquet_file(stream: io.BufferedIOBase) -> Any:
    import pyarrow.parquet as pq

    # Without a buffer size, Arrow reads a row group's whole column at once.
    return pq.ParquetFile(stream, buffer_size=1 << 20, pre_buffer=False)


@contextmanager
def _reading(label: str, form: str) -> Iterator[None]:
    try:
        yield
    except (pa.ArrowException, KeyError, OSError, UnicodeDecodeError, json.JSONDecodeError) as error:
        if isinstance(error, MemoryError) or getattr(error, "errno", None):
            raise
        hint = "; unpack it first" * ("seek" in str(error))
        raise InputError(f"{label} cannot be read as {form}: {' '.join(str(error).split())}{hint}") from error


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


def _texts(
    columns: Iterable[Any], steps: Sequence[str], label: str, field: str, errors: str, row: int
) -> Iterator[bytes]:
    for column in columns:
        try:
            yield from _texts_in(column, steps, label, field, errors)
        except InputError:
            # Once more, a row at a time, for the message.
            for index in range(len(column)):
                _texts_in(column[index : index + 1], steps, f"{label}, row {row + index + 1}", field, errors)
            raise
        row += len(column)


def _texts_in(column: Any, steps: Sequence[str], place: str, field: str, errors: str) -> list[bytes]:
    if _is_json(column.type):
        values = [json.loads(value or "null") for value in column.storage.to_pylist()]
        # Nested as it is in the record, so that a message lists whole paths.
        paths = (path for value in values for path in fields.paths_in(value, _before(field, steps)))
        found = fields.follow(values, steps)
        if found is None:
            raise fields.missing(place, field, paths)
        if not all(isinstance(value, str | None) for value in found):
            raise fields.not_text(place, field, "", paths)
        return [utf8.encode(str(value or ""), place, errors) for value in found]
    if pa.types.is_null(column.type):
        return [b""] * (0 if EACH in steps else len(column))
    if steps:
        inner = column.flatten()
        inner = inner if steps[0] == EACH else inner[column.type.get_field_index(steps[0])]
        return _texts_in(inner, steps[1:], place, field, errors)
    # As bytes, because neither format sees to it that its strings are valid.
    texts = [value or b"" for value in column.cast(pa.large_binary()).to_pylist()]
    try:
        for text in texts:
            text.decode()
    except UnicodeDecodeError as error:
        if errors == "strict":
            raise utf8.invalid(error, place, 0) from error
        return [text.decode(errors=errors).encode() for text in texts]
    return texts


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
