"""One file or pipe to its documents."""

import gzip
import io
import tempfile
import zlib
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path, PurePath
from typing import IO, Any

from pretok_bench.corpus import records, utf8
from pretok_bench.errors import InputError

DEFAULT_FIELD = "text"

_GZIP_MAGIC = b"\x1f\x8b"
_JSON_LINES_SUFFIXES = {".jsonl", ".ndjson"}
_SNIFFED_BYTES = 8000


class Pipe:
    """A stream that can be read only once. What has been read is kept on disk for the next reader."""

    def __init__(self, stream: IO[bytes]) -> None:
        self._stream = stream
        self._kept = tempfile.TemporaryFile()  # noqa: SIM115 - lives as long as the pipe

    def read_at(self, offset: int, size: int) -> bytes:
        self._kept.seek(offset)
        if block := self._kept.read(size):
            return block
        block = self._stream.read(size)
        self._kept.write(block)
        return block


class _PipeReader(io.RawIOBase):
    def __init__(self, pipe: Pipe) -> None:
        self._pipe = pipe
        self._offset = 0

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        block = self._pipe.read_at(self._offset, len(buffer))
        buffer[: len(block)] = block
        self._offset += len(block)
        return len(block)


def without_gzip_suffix(path: PurePath) -> PurePath:
    return path.with_suffix("") if path.suffix.lower() == ".gz" else path


@dataclass(frozen=True)
class TextFile:
    label: str
    """What messages call it."""
    origin: Path | Pipe
    field: str | None = None
    errors: str = "strict"

    @property
    def _suffix(self) -> str:
        return without_gzip_suffix(PurePath(self.label)).suffix.lower()

    @property
    def _is_parquet(self) -> bool:
        return self._suffix == ".parquet"

    @property
    def _is_json_lines(self) -> bool:
        may_be = isinstance(self.origin, Pipe) or self._suffix in {".json", ""}
        return self._suffix in _JSON_LINES_SUFFIXES or (may_be and self.field is not None)

    @property
    def has_records(self) -> bool:
        return self._is_parquet or self._is_json_lines

    def documents(self) -> Iterator[Iterable[bytes]]:
        if not self.has_records:
            yield self._blocks()
            return
        read = records.parquet if self._is_parquet else records.json_lines
        with self._open() as stream:
            for text in read(stream, self.label, self.field or DEFAULT_FIELD, self.errors):
                yield (text,)

    def looks_like_text(self) -> bool:
        """False for an empty file, and for one with a NUL byte near its start, which Git too calls binary."""
        with self._open() as stream:
            head = stream.read(_SNIFFED_BYTES)
        # A UTF-16 file is text that was meant to be read, so it gets its error instead of being skipped.
        is_binary = b"\0" in head and not self.has_records and not utf8.wide_encoding(head)
        return bool(head.removeprefix(utf8.MARK)) and not is_binary

    def _blocks(self) -> Iterator[bytes]:
        with self._open() as stream:
            yield from utf8.blocks(stream, self.label, self.errors)

    @contextmanager
    def _open(self) -> Iterator[io.BufferedIOBase]:
        try:
            with ExitStack() as stack:
                raw = _PipeReader(self.origin) if isinstance(self.origin, Pipe) else io.FileIO(self.origin)
                stream = stack.enter_context(io.BufferedReader(raw, 1 << 16))
                is_gzip = stream.peek().startswith(_GZIP_MAGIC)
                yield stack.enter_context(gzip.GzipFile(fileobj=stream)) if is_gzip else stream
        except (gzip.BadGzipFile, EOFError, zlib.error) as error:
            raise InputError(f"{self.label}: damaged or truncated gzip data ({error})") from error
        except OSError as error:
            raise InputError(f"cannot read {self.label}: {error.strerror or error}") from error
