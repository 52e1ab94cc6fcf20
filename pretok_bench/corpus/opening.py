"""A file or pipe as a stream of bytes, decompressed."""

import bz2
import gzip
import io
import lzma
import re
import tempfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path, PurePath
from typing import IO, Any, NamedTuple

from pretok_bench.errors import InputError

Progress = Callable[[int], object]
"""Is told of each further number of bytes."""

_BUFFER_BYTES = 1 << 16


def _zstandard(stream: Any) -> io.BufferedIOBase:
    import pyarrow as pa

    return io.BufferedReader(pa.CompressedInputStream(stream, "zstd"), _BUFFER_BYTES)


class Compression(NamedTuple):
    name: str
    suffixes: tuple[str, ...]
    magic: bytes
    open: Callable[[Any], io.BufferedIOBase]


_COMPRESSIONS = (
    Compression("gzip", (".gz",), rb"\x1f\x8b", lambda stream: gzip.GzipFile(fileobj=stream)),
    # pzstd starts with a skippable frame.
    Compression("Zstandard", (".zst", ".zstd"), rb"\(\xb5/\xfd|P\*M\x18", _zstandard),
    Compression("xz", (".xz",), rb"\xfd7zXZ\0", lzma.LZMAFile),
    Compression("bzip2", (".bz2",), rb"BZh\d(?:1AY&SY|\x17rE8P\x90)", bz2.BZ2File),
)


def without_compression_suffix(path: PurePath) -> PurePath:
    is_compressed = any(path.suffix.lower() in each.suffixes for each in _COMPRESSIONS)
    return path.with_suffix("") if is_compressed else path


def compression_of(head: bytes) -> Compression | None:
    """By the first bytes, since a pipe has no name and a browser may unpack a file without renaming it."""
    return next((each for each in _COMPRESSIONS if re.match(each.magic, head)), None)


class Pipe:
    """A stream that can be read only once. What has been read is kept on disk for the next reader."""

    def __init__(self, stream: IO[bytes]) -> None:
        self.keeps = True
        """See `TextFile.last_reading`."""
        self._stream = stream
        self._kept = tempfile.TemporaryFile()  # noqa: SIM115 - lives as long as the pipe

    def read_at(self, offset: int, size: int) -> bytes:
        if offset < self._kept.seek(0, io.SEEK_END):
            self._kept.seek(offset)
            return self._kept.read(size)
        block = self._stream.read(size)
        if self.keeps:
            self._kept.write(block)
        return block


class _PipeReader(io.RawIOBase):
    def __init__(self, pipe: Pipe, on_read: Progress | None) -> None:
        self._pipe, self._on_read = pipe, on_read
        self._offset = 0

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        block = self._pipe.read_at(self._offset, len(buffer))
        buffer[: len(block)] = block
        self._offset += len(block)
        if self._on_read:
            self._on_read(len(block))
        return len(block)


class _FileReader(io.FileIO):
    def __init__(self, path: Path, on_read: Progress | None) -> None:
        super().__init__(path)
        self._on_read = on_read

    def readinto(self, buffer: Any) -> int:
        size = super().readinto(buffer) or 0
        if self._on_read:
            self._on_read(size)
        return size


@contextmanager
def opened(origin: Path | Pipe, label: str, on_read: Progress | None = None) -> Iterator[io.BufferedIOBase]:
    """`on_read` counts bytes as they are stored. Faults in reading become InputError."""
    compression = None
    try:
        with ExitStack() as stack:
            raw: io.RawIOBase
            raw = _PipeReader(origin, on_read) if isinstance(origin, Pipe) else _FileReader(origin, on_read)
            stream = stack.enter_context(io.BufferedReader(raw, _BUFFER_BYTES))
            compression = compression_of(stream.peek())
            yield stack.enter_context(compression.open(stream)) if compression else stream
    except (OSError, EOFError, zlib.error, lzma.LZMAError) as error:
        if not compression or getattr(error, "errno", None):
            raise InputError(f"cannot read {label}: {getattr(error, 'strerror', None) or error}") from error
        if "too much memory" in str(error):
            raise InputError(
                f"{label} was packed with a window over 128 MiB; pipe `zstd -dc --long=31` to --input -"
            ) from error
        raise InputError(f"{label}: damaged or truncated {compression.name} data ({error})") from error
