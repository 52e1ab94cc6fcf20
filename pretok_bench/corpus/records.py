"""The text of each record of a JSON Lines or Parquet file."""

import io
import itertools
import json
from collections.abc import Iterable, Iterator

from pretok_bench.corpus import utf8
from pretok_bench.errors import InputError

MAX_LINE_BYTES = 32 << 20

_PARQUET_BATCH_ROWS = 64
_LISTED_FIELDS = 12


def json_lines(stream: io.BufferedIOBase, label: str, field: str, errors: str) -> Iterator[bytes]:
    offset = 0
    for number in itertools.count(1):
        line = stream.readline(MAX_LINE_BYTES + 1)
        if not line:
            return
        if number == 1:
            utf8.refuse_other_format(line, label)
        place = f"{label}, line {number}"
        if len(line) > MAX_LINE_BYTES:
            raise InputError(f"{place} is longer than the limit of {MAX_LINE_BYTES >> 20} MiB for a record")
        try:
            # Any line may start with a mark, since files get concatenated.
            record = line.decode(errors=errors).removeprefix("\ufeff").strip()
        except UnicodeDecodeError as error:
            raise utf8.invalid(error, place, offset) from error
        offset += len(line)
        if record:
            yield utf8.encode(_field_of(record, field, place), place, errors)


def _field_of(line: str, field: str, place: str) -> str:
    try:
        record = json.loads(line)
    except json.JSONDecodeError as error:
        raise InputError(
            f"{place} is not JSON Lines, one object to a line ({error.msg}: column {error.colno})"
        ) from error
    except (RecursionError, ValueError) as error:
        raise InputError(f"{place} cannot be read as JSON: {error}") from error
    if not isinstance(record, dict):
        raise InputError(f"{place} is not a JSON object; JSON Lines has one object to a line")
    if field not in record:
        raise _missing_field(place, field, record)
    text = record[field]
    if not isinstance(text, str | None):
        raise InputError(f"{place}: field {field!r} is not a string; choose another with --field")
    return text or ""


def parquet(stream: io.BufferedIOBase, label: str, field: str, errors: str) -> Iterator[bytes]:
    import pyarrow as pa
    import pyarrow.parquet as pq

    try:
        # Without a buffer size, Arrow reads a row group's whole column at once.
        file = pq.ParquetFile(stream, buffer_size=1 << 20, pre_buffer=False)
        if field not in file.schema_arrow.names:
            raise _missing_field(label, field, file.schema_arrow.names)
        kind = file.schema_arrow.field(field).type
        kind = kind.value_type if pa.types.is_dictionary(kind) else kind
        if not str(kind).removeprefix("large_").startswith(("string", "binary")):
            raise InputError(f"{label}: field {field!r} is {kind}, not a string; choose another with --field")
        batches = file.iter_batches(_PARQUET_BATCH_ROWS, columns=[field], use_threads=False)
        # As bytes, because Parquet does not see to it that its strings are valid.
        values = (value for batch in batches for value in batch[0].cast(pa.large_binary()).to_pylist())
        for number, value in enumerate(values, 1):
            try:
                yield (value or b"").decode(errors=errors).encode()
            except UnicodeDecodeError as error:
                raise utf8.invalid(error, f"{label}, row {number}", 0) from error
    except (pa.ArrowException, KeyError) as error:
        raise InputError(f"{label} cannot be read as Parquet: {' '.join(str(error).split())}") from error


def _missing_field(place: str, field: str, present: Iterable[str]) -> InputError:
    listed = ", ".join(map(repr, itertools.islice(present, _LISTED_FIELDS))) or "none"
    return InputError(f"{place} has no field {field!r}; choose one with --field (it has {listed})")
