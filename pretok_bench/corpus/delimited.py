"""The texts in one column of a CSV or TSV file.

Arrow reads a block of rows at once. It passes over misplaced quotes and cannot name a line, so `csv` reads
whatever Arrow refuses or leaves in doubt.
"""

import csv
import io
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import IO, Any, cast

import numpy as np
import pyarrow as pa
import pyarrow.csv

from pretok_bench.corpus import arrays, fields, utf8
from pretok_bench.errors import InputError

_SEPARATORS = ",;\t|"
# With one column there is nothing to separate, and a spreadsheet that uses semicolons quotes no comma.
_NO_SEPARATOR = "\x1f"
# Keeps each byte as it is. A cell is decoded once it has been found.
_BYTES = "latin-1"
_QUOTING = 'a cell that holds a quote, a separator or a line end needs quotes around it, and "" for each "'


class DelimitedReader:
    """Reads the header at once. `separator` is the one that the file's name suggests."""

    def __init__(
        self, stream: io.BufferedIOBase, label: str, field: str, errors: str, separator: str
    ) -> None:
        csv.field_size_limit(fields.MAX_RECORD_BYTES)
        self._text = io.TextIOWrapper(cast(IO[bytes], stream), _BYTES, newline="")
        self._label, self._field, self._errors = label, field, errors
        self._lines_read = 0
        self._separator = separator
        self._is_quoted: bool | None = None
        """Unknown until a row has a quote. Many TSV files have quotes as ordinary characters."""
        self._header = self._read_header()
        if self._header and field not in self._header:
            raise fields.missing(f"{label}, whose first row is its header,", field, self._header)
        if (count := self._header.count(field)) > 1:
            raise InputError(f"{label} has {count} columns named {field!r}; rename all but one")
        if len(self._header) == 1:
            self._separator = "\t" if separator == "\t" else _NO_SEPARATOR

    def batches(self) -> Iterator[Any]:
        while block := self._read_block():
            if self._separator == "\t" and '"' in block:
                self._check_quoting(block)
            data = block.encode(_BYTES)
            if (texts := self._read_by_arrow(data)) is not None:
                self._lines_read += _line_count(data)
                yield texts
            else:
                yield from arrays.batched(self._read_by_row(_lines_of(block)))

    def _read_header(self) -> list[str]:
        while line := self._read_line():
            line = line.removeprefix(utf8.MARK.decode(_BYTES))
            if line.strip(f' "\r\n{_SEPARATORS}') and not line.startswith("sep="):
                break
            self._lines_read += 1
        else:
            return []

        def fitness(separator: str) -> tuple[bool, int]:
            names = _decoded(next(csv.reader([line[: fields.MAX_RECORD_BYTES]], delimiter=separator)))
            return self._field in names, len(names)

        self._separator = max(self._separator + _SEPARATORS, key=fitness)
        ((_, names),) = self._rows([line])
        return _decoded(names)

    def _read_line(self) -> str:
        return self._text.readline(fields.MAX_RECORD_BYTES + 1)

    def _read_block(self) -> str:
        """Whole lines. Where quotes come in pairs, it ends outside them."""
        parts = [self._text.read(arrays.BATCH_BYTES) + self._read_line()]
        size, quotes = len(parts[0]), parts[0].count('"')
        while quotes % 2 and self._is_quoted is not False and size < fields.MAX_RECORD_BYTES:
            if not (line := self._read_line()):
                break
            parts.append(line)
            size += len(line)
            quotes += line.count('"')
        return "".join(parts)

    def _check_quoting(self, block: str) -> None:
        """The first block with a quote decides for the file. No row may depend on a guess."""
        if self._is_quoted is False:
            return
        lines = _lines_of(block)
        width = len(self._header)
        if any(line.count("\t") != width - 1 and line.strip(" \t\r\n") for line in lines):
            self._is_quoted = True
            return
        reader = csv.reader(lines, delimiter="\t", strict=True)
        try:
            rows = [(row, reader.line_num) for row in reader]
        except csv.Error:
            rows = []
        fits_quoted = bool(rows) and all(len(row) == width or self._is_blank(row) for row, _ in rows)
        joined = [number for number, (_, last_line) in enumerate(rows, 1) if last_line != number]
        if fits_quoted and joined:
            raise InputError(
                f"{self._label}, line {self._lines_read + joined[0]} is ambiguous: its quote may be part of "
                "the text, or open a cell of several lines; save the table as JSON Lines, or as a .csv "
                "with commas"
            )
        if self._is_quoted is None:
            self._is_quoted = fits_quoted and self._has_regular_quotes(block.encode(_BYTES))

    def _has_regular_quotes(self, data: bytes) -> bool:
        """Whether each quote stands at the edge of a cell or is doubled, as a spreadsheet writes them."""
        padded = np.frombuffer(b"\n" + data + b"\n", np.uint8)
        quotes = np.flatnonzero(padded == ord('"'))
        outside = np.concatenate([padded[quotes[::2] - 1], padded[quotes[1::2] + 1]])
        edges = [*f'"\r\n{self._separator}'.encode()]
        return len(quotes) % 2 == 0 and bool(np.isin(outside, edges).all())

    def _read_by_arrow(self, data: bytes) -> Any | None:
        is_quoted = self._is_quoted is not False
        # Arrow would drop a byte-order mark that starts a text.
        if len(data) > fields.MAX_RECORD_BYTES or data.startswith(utf8.MARK):
            return None
        if is_quoted and not self._has_regular_quotes(data):
            return None
        names = [str(index) for index in range(len(self._header))]
        name = str(self._header.index(self._field))
        try:
            table = pyarrow.csv.read_csv(
                pa.BufferReader(data),
                pyarrow.csv.ReadOptions(use_threads=False, block_size=len(data) + 1, column_names=names),
                pyarrow.csv.ParseOptions(
                    delimiter=self._separator, quote_char='"' if is_quoted else False, newlines_in_values=True
                ),
                pyarrow.csv.ConvertOptions(column_types={name: pa.large_binary()}, include_columns=[name]),
            )
        except pa.ArrowInvalid:
            return None
        blank_row = self._separator.encode() * (len(names) - 1)
        if not len(table) or (blank_row and b"\n" + blank_row in b"\n" + data):
            return None
        texts = pa.concat_arrays(table.column(0).chunks)
        return texts if arrays.is_utf8(texts) else None

    def _read_by_row(self, lines: list[str]) -> Iterator[bytes]:
        width, index = len(self._header), self._header.index(self._field)
        for number, row in self._rows(lines):
            if self._is_blank(row):
                continue
            place = f"{self._label}, line {number}"
            if len(row) != width:
                cells = "1 cell" if len(row) == 1 else f"{len(row)} cells"
                raise InputError(f"{place} has {cells} where the header has {width}; {_QUOTING}")
            yield utf8.checked(row[index].encode(_BYTES), f"{place}, field {self._field!r}", self._errors)

    def _is_blank(self, row: list[str]) -> bool:
        """A spreadsheet saves a blank row as separators. Where there is one column, a space is a text."""
        if len(self._header) == 1:
            return not row
        return not any(row) or (len(row) == 1 and not row[0].strip())

    def _rows(self, lines: list[str]) -> Iterator[tuple[int, list[str]]]:
        """Each row that starts in these lines, after its line's number. The last may go on in the file."""
        if len(lines[-1]) > fields.MAX_RECORD_BYTES:
            raise fields.too_long(f"{self._label}, line {self._lines_read + len(lines)}")
        quote = None if self._is_quoted is False else '"'
        all_lines = chain(lines, iter(self._read_line, ""))
        reader = csv.reader(all_lines, delimiter=self._separator, quotechar=quote, strict=True)
        while reader.line_num < len(lines):
            number = self._lines_read + reader.line_num + 1
            try:
                yield number, next(reader)
            except csv.Error as error:
                place = f"{self._label}, line {number}"
                if "field limit" in str(error):
                    raise fields.too_long(f"{place}, which may lack a closing quote,") from error
                raise InputError(f"{place} cannot be read ({error}); {_QUOTING}") from error
        self._lines_read += reader.line_num


def _line_count(data: bytes) -> int:
    """A line ends with LF, CRLF or CR."""
    values = np.frombuffer(data, np.uint8)
    after_returns = values[np.flatnonzero(values[:-1] == ord("\r")) + 1]
    return arrays.line_count(data) + int(np.count_nonzero(after_returns != ord("\n")))


def _lines_of(block: str) -> list[str]:
    return io.StringIO(block, newline="").readlines()


def _decoded(names: Iterable[str]) -> list[str]:
    return [name.encode(_BYTES).decode(errors="replace") for name in names]
