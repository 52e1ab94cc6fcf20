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
from functools import partial
from itertools import chain
from pathlib import Path, PurePath
from typing import IO, Any, NamedTuple

from pretok_bench.corpus import signatures
from pretok_bench.errors import InputError

Progress = Callable[[int], object]
"""Is told of each further number of bytes."""

_BUFFER_BYTES = 1 << 16
_LONGEST_MAGIC_BYTES = 10


def _zstandard(stream: Any) -> io.BufferedIOBase:
    # Start-up cost: importing Arrow takes longer than most commands do.
    import pyarrow as pa

    return io.BufferedReader(pa.CompressedInputStream(stream, "zstd"), _BUFFER_BYTES)


class _ConcatenatedStreams(io.RawIOBase):
    """LZMAFile and BZ2File end without an error at a damaged stream after the first, and at xz's padding."""

    def __init__(self, stream: IO[bytes], new_decompressor: Callable[[], Any]) -> None:
        self._stream, self._new_decompressor = stream, new_decompressor
        self._decompressor = new_decompressor()

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        block = b""
        while not block:
            packed = b""
            if self._decompressor.eof:
                if not (packed := self._after_padding()):
                    return 0
                self._decompressor = self._new_decompressor()
            elif self._decompressor.needs_input and not (packed := self._stream.read(_BUFFER_BYTES)):
                raise EOFError("it ends inside a stream")
            block = self._decompressor.decompress(packed, len(buffer))
        buffer[: len(block)] = block
        return len(block)

    def _after_padding(self) -> bytes:
        rest = chain([self._decompressor.unused_data], iter(partial(self._stream.read, _BUFFER_BYTES), b""))
        return next(filter(None, (packed.lstrip(b"\0") for packed in rest)), b"")


def _concatenated(new_decompressor: Callable[[], Any], stream: IO[bytes]) -> io.BufferedIOBase:
    return io.BufferedReader(_ConcatenatedStreams(stream, new_decompressor), _BUFFER_BYTES)


class Compression(NamedTuple):
    name: str
    suffixes: tuple[str, ...]
    magic: bytes
    open: Callable[[Any], io.BufferedIOBase]


_COMPRESSIONS = (
    Compression("gzip", (".gz", ".gzip"), rb"\x1f\x8b", lambda stream: gzip.GzipFile(fileobj=stream)),
    # pzstd starts with a skippable frame.
    Compression("Zstandard", (".zst", ".zstd"), rb"\(\xb5/\xfd|P\*M\x18", _zstandard),
    Compression(
        "xz", (".xz",), rb"\xfd7zXZ\0", partial(_concatenated, partial(lzma.LZMADecompressor, lzma.FORMAT_XZ))
    ),
    Compression(
        "bzip2", (".bz2",), rb"BZh\d(?:1AY&SY|\x17rE8P\x90)", partial(_concatenated, bz2.BZ2Decompressor)
    ),
)

COMPRESSION_SUFFIXES = {suffix: each for each in _COMPRESSIONS for suffix in each.suffixes}


def named_compression(label: str) -> Compression | None:
    unnumbered = re.sub(r"\.\d+$", "", label.lower())
    return COMPRESSION_SUFFIXES.get(PurePath(unnumbered).suffix)


def compression_of(head: bytes, label: str) -> Compression | None:
    """By the first bytes, since a pipe has no name and a browser may unpack a file without renaming it."""
    for each in _COMPRESSIONS:
        if re.match(each.magic, head):
            return each
    # What is neither text nor a known format is compressed after all, and damaged at its start.
    is_text = len(head) >= _LONGEST_MAGIC_BYTES and not re.search(rb"[\0-\x08]", head)
    return None if is_text or signatures.signature_of(head) else named_compression(label)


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
            compression = compression_of(stream.peek(), label)
            yield stack.enter_context(compression.open(stream)) if compression else stream
    except (OSError, EOFError, zlib.error, lzma.LZMAError) as error:
        if not compression or getattr(error, "errno", None):
            raise InputError(f"cannot read {label}: {getattr(error, 'strerror', None) or error}") from error
        if "too much memory" in str(error):
            raise InputError(
                f"{label} was packed with a window over 128 MiB; pipe `zstd -dc --long=31` to --input -"
            ) from error
        raise InputError(f"{label}: damaged or truncated {compression.name} data ({error})") from error
