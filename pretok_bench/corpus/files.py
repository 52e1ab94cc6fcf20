"""One file or pipe to its documents."""

import io
import sys
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, suppress
from dataclasses import dataclass
from enum import Enum, auto
from functools import cached_property
from pathlib import Path, PurePath

from pretok_bench.corpus import delimited, fields, json_records, signatures, utf8
from pretok_bench.corpus.opening import Pipe, Progress, opened, without_compression_suffix
from pretok_bench.errors import InputError


class Form(Enum):
    TEXT = auto()
    JSON_LINES = auto()
    JSON = auto()
    CSV = auto()
    TSV = auto()
    PARQUET = auto()
    ARROW = auto()


ALWAYS_RECORDS = {
    **dict.fromkeys([".jsonl", ".ndjson", ".jsonlines"], Form.JSON_LINES),
    **dict.fromkeys([".parquet", ".pq"], Form.PARQUET),
    **dict.fromkeys([".arrow", ".arrows", ".feather", ".ipc"], Form.ARROW),
}
RECORDS_WITH_FIELD = {".json": Form.JSON, "": Form.JSON, ".csv": Form.CSV, ".tsv": Form.TSV}
"""Without --field these are one text, as JSON and CSV are also kinds of text that tokenizers meet."""
_JSON_LINES_OR_JULIA = ".jl"
_SEPARATORS = {Form.CSV: ",", Form.TSV: "\t"}
_SIGNATURES = {Form.PARQUET: signatures.PARQUET, Form.ARROW: signatures.ARROW}


@dataclass(frozen=True)
class TextFile:
    label: str
    """What messages call it."""
    origin: Path | Pipe
    field: str | None = None
    errors: str = "strict"

    @property
    def suffix(self) -> str:
        """Under that of the compression."""
        suffix = without_compression_suffix(PurePath(self.label)).suffix.lower()
        is_known = suffix in ALWAYS_RECORDS or suffix in RECORDS_WITH_FIELD
        return suffix if is_known or not isinstance(self.origin, Pipe) else ""

    @cached_property
    def form(self) -> Form:
        if self.suffix == _JSON_LINES_OR_JULIA:
            is_json = self.field is not None or self._start().startswith(b"{")
            return Form.JSON_LINES if is_json else Form.TEXT
        if self.field is None or self.suffix not in RECORDS_WITH_FIELD:
            return ALWAYS_RECORDS.get(self.suffix, Form.TEXT)
        form = RECORDS_WITH_FIELD[self.suffix]
        return Form.JSON_LINES if form is Form.JSON and not json_records.spans_lines(self.head()) else form

    @property
    def has_records(self) -> bool:
        return self.form is not Form.TEXT

    def open(self, on_read: Progress | None = None) -> AbstractContextManager[io.BufferedIOBase]:
        return opened(self.origin, self.label, on_read)

    def head(self) -> bytes:
        with self.open() as stream:
            return stream.read(signatures.HEAD_BYTES)

    def last_reading(self) -> None:
        """Promises that `documents` is called only once more, so that a pipe of any length fills no disk."""
        if isinstance(self.origin, Pipe):
            # `documents` reads this much twice.
            self.head()
            self.origin.keeps = False

    def documents(
        self, start: int = 0, stop: int = sys.maxsize, on_read: Progress | None = None
    ) -> Iterator[Iterable[bytes]]:
        """Each text as blocks, to be read before the next. `start` and `stop` are those of a `Shard`."""
        head = self.head()
        signatures.refuse_other_format(head, self.label, _SIGNATURES.get(self.form))
        if not self.has_records:
            yield self._blocks(start, stop, on_read)
        elif head:
            with self.open(on_read) as stream:
                for text in self._records(stream, head, start, stop):
                    yield (text,)

    def unread_fields(self) -> list[str]:
        """The fields that hold text, if these are records that are read as one text for want of --field."""
        form = RECORDS_WITH_FIELD.get(self.suffix)
        with suppress(InputError):
            if self.field is None and form in _SEPARATORS:
                with self.open() as stream:
                    _, header = next(delimited.rows(stream, self.label, _SEPARATORS[form]), (0, []))
                    return fields.first_few(name.encode(errors="replace").decode() for name in header)
            if self.field is None and form and self._starts_like_json_records():
                with self.open() as stream:
                    _, record = next(json_records.records(stream, self.label, "replace"), ("", None))
                paths = fields.paths_in(record if isinstance(record, dict) else None)
                return fields.first_few(path.encode(errors="replace").decode() for path in paths)
        return []

    def _start(self) -> bytes:
        return self.head().removeprefix(utf8.MARK).lstrip()

    def _starts_like_json_records(self) -> bool:
        """An indented object is more likely a configuration."""
        start = self._start()
        return start.startswith(b"[") or (start.startswith(b"{") and not json_records.spans_lines(start))

    def _blocks(self, start: int, stop: int, on_read: Progress | None) -> Iterator[bytes]:
        with self.open(on_read) as stream:
            if start:
                stream.seek(start)
            yield from utf8.blocks(stream, self.label, self.errors, start, stop)

    def _records(self, stream: io.BufferedIOBase, head: bytes, start: int, stop: int) -> Iterator[bytes]:
        given = stream, self.label, self.field or fields.DEFAULT_FIELD, self.errors
        if self.form is Form.JSON_LINES:
            if start:
                stream.seek(start)
            return json_records.lines(*given, start, stop)
        if self.form is Form.JSON:
            return json_records.values(*given)
        if self.form in _SEPARATORS:
            return delimited.column(*given, _SEPARATORS[self.form])
        # Importing Arrow takes longer than most commands do.
        from pretok_bench.corpus import columnar

        if self.form is Form.PARQUET:
            return columnar.parquet(*given, start, stop)
        return columnar.arrow(*given, is_file=head.startswith(b"ARROW1"))
