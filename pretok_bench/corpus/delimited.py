"""The texts in one column of a CSV or TSV file. `csv` holds one row at a time; Arrow reads far ahead."""

import csv
import io
from collections.abc import Iterator
from typing import IO, cast

from pretok_bench.corpus import fields, utf8
from pretok_bench.errors import InputError

_SEPARATORS = {",": "commas", "\t": "tabs", ";": "semicolons", "|": "bars"}
_QUOTING = 'a cell that holds a quote, a separator or a line end needs quotes around it, and "" for each "'


def column(stream: io.BufferedIOBase, label: str, field: str, errors: str, separator: str) -> Iterator[bytes]:
    all_rows = rows(stream, label, separator)
    _, header = next(all_rows, (0, []))
    if not header:
        return
    if field not in header:
        _refuse_other_separator(header, label, field, separator)
        raise fields.missing(f"{label}, whose first row is its header,", field, header)
    if header.count(field) > 1:
        raise InputError(f"{label} has {header.count(field)} columns named {field!r}; rename all but one")
    index = header.index(field)
    for number, row in all_rows:
        if len(row) != len(header):
            raise InputError(
                f"{label}, line {number} has {len(row)} cell{'s' * (len(row) > 1)} where the header has "
                f"{len(header)}; {_QUOTING}"
            )
        try:
            yield row[index].encode()
        except UnicodeEncodeError:
            try:
                yield row[index].encode(errors="surrogateescape").decode(errors=errors).encode()
            except UnicodeDecodeError as error:
                raise utf8.invalid(error, f"{label}, line {number}, field {field!r}", 0) from error


def rows(stream: io.BufferedIOBase, label: str, separator: str) -> Iterator[tuple[int, list[str]]]:
    """Each row but the blank ones, after the line on which it starts. Invalid bytes come as surrogates."""
    text = io.TextIOWrapper(cast(IO[bytes], stream), "utf-8-sig", "surrogateescape", newline="")
    csv.field_size_limit(fields.MAX_RECORD_BYTES)
    number, width = 1, 0

    def bounded_lines() -> Iterator[str]:
        while line := text.readline(fields.MAX_RECORD_BYTES + 1):
            if len(line) > fields.MAX_RECORD_BYTES:
                raise fields.too_long(f"{label}, line {number}")
            yield line

    reader = csv.reader(bounded_lines(), delimiter=separator, strict=True)
    try:
        for row in reader:
            # A spreadsheet saves a blank row as separators. Where there is one column, a space is a text.
            if (any(row) and (len(row) > 1 or row[0].strip())) or (row and width == 1):
                width = width or len(row)
                yield number, row
            number = reader.line_num + 1
    except csv.Error as error:
        if "field limit" in str(error):
            raise fields.too_long(f"{label}, line {number}, which may lack a closing quote,") from error
        header = f"cells must be separated by {_SEPARATORS[separator]}, and " * (not width)
        raise InputError(f"{label}, line {number} cannot be read ({error}); {header}{_QUOTING}") from error


def _refuse_other_separator(header: list[str], label: str, field: str, separator: str) -> None:
    line = separator.join(header)
    if line.startswith("sep="):
        raise InputError(f"{label} starts with Excel's {line!r} where its header should be; remove that line")
    for other, name in _SEPARATORS.items():
        if other != separator and field in (cell.strip('"') for cell in line.split(other)):
            rename = {",": "name it .csv", "\t": "name it .tsv"}.get(other)
            raise InputError(
                f"{label} has {name} as its separator ({other!r}), not {_SEPARATORS[separator]}; "
                f"{rename or f'save it with {_SEPARATORS[separator]}'}"
            )
