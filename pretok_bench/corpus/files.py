"""One file or pipe to its texts."""

import io
import sys
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pretok_bench.corpus import fields, json_documents, signatures, utf8
from pretok_bench.corpus.formats import FileFormat
from pretok_bench.corpus.opening import Pipe, Progress, opened

_SIGNATURES = {FileFormat.PARQUET: signatures.PARQUET, FileFormat.ARROW: signatures.ARROW}


@dataclass(frozen=True)
class TextFile:
    label: str
    """What messages call it."""
    origin: Path | Pipe
    format: FileFormat = FileFormat.TEXT
    field: str = fields.DEFAULT_FIELD
    errors: str = "strict"
    unread_fields: tuple[str, ...] = ()
    """The fields that hold text, if these are records that are read as one text for want of --field."""

    @property
    def has_records(self) -> bool:
        return self.format is not FileFormat.TEXT

    def open(self, on_read: Progress | None = None) -> AbstractContextManager[io.BufferedIOBase]:
        return opened(self.origin, self.label, on_read)

    def head(self) -> bytes:
        with self.open() as stream:
            return stream.read(signatures.HEAD_BYTES)

    def last_reading(self) -> None:
        """Promises that the file is read only once more, so that a pipe of any length fills no disk."""
        if isinstance(self.origin, Pipe):
            # A reading takes this much twice.
            self.head()
            self.origin.keeps = False

    def documents(
        self, start: int = 0, stop: int = sys.maxsize, on_read: Progress | None = None
    ) -> Iterator[Iterable[bytes]]:
        """Each text as blocks, to be read before the next. `start` and `stop` are those of a `Shard`."""
        if self.has_records:
            for batch in self.batches(start, stop, on_read):
                yield from ((text,) for text in batch.cast("large_binary").to_pylist())
        else:
            signatures.refuse_other_format(self.head(), self.label)
            yield self._blocks(start, stop, on_read)

    def batches(
        self, start: int = 0, stop: int = sys.maxsize, on_read: Progress | None = None
    ) -> Iterator[Any]:
        """The texts of a file of records, as `arrays` describes them."""
        # Start-up cost: importing Arrow takes longer than most commands do.
        from pretok_bench.corpus import arrays, columnar, delimited, json_lines

        head = self.head()
        signatures.refuse_other_format(head, self.label, _SIGNATURES.get(self.format))
        with self.open(on_read) as stream:
            given = stream, self.label, self.field, self.errors
            match self.format:
                case FileFormat.JSON_LINES:
                    yield from json_lines.batches(*given, start, stop)
                case FileFormat.JSON:
                    yield from arrays.batched(json_documents.texts(*given))
                case FileFormat.CSV:
                    yield from delimited.DelimitedReader(*given, ",").batches()
                case FileFormat.TSV:
                    yield from delimited.DelimitedReader(*given, "\t").batches()
                case FileFormat.PARQUET:
                    yield from columnar.parquet(*given, start, stop)
                case FileFormat.ARROW:
                    yield from columnar.arrow(*given, is_file=head.startswith(b"ARROW1"))

    def _blocks(self, start: int, stop: int, on_read: Progress | None) -> Iterator[bytes]:
        with self.open(on_read) as stream:
            if start:
                stream.seek(start)
            yield from utf8.blocks(stream, self.label, self.errors, start, stop)
