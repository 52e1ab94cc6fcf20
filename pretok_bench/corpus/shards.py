"""Sources as tasks of about equal size, which any process that sees the files can read for itself."""

import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from pathlib import Path
from typing import Any, TypeVar

from pretok_bench.corpus.files import TextFile
from pretok_bench.corpus.formats import FileFormat
from pretok_bench.corpus.opening import Pipe, Progress, compression_of
from pretok_bench.corpus.source import Source

T = TypeVar("T")
FindCut = Callable[[bytes], int | None]
"""Where in a window on a plain file it may be cut, if anywhere."""

_DIVISIBLE = (FileFormat.TEXT, FileFormat.JSON_LINES, FileFormat.PARQUET)
_WINDOW_BYTES = 1 << 10
_WINDOWS_TRIED = 64


@dataclass(frozen=True)
class Shard:
    row: int
    """Which of the sources it belongs to."""
    file: TextFile
    file_bytes: int
    size_bytes: int
    """Its share of the file, as that is stored. A pipe's is 0."""
    start: int = 0
    stop: int = sys.maxsize
    """In bytes; in Parquet, in row groups."""

    def documents(self, on_read: Progress | None = None) -> Iterator[Iterable[bytes]]:
        return self._read(self.file.documents, on_read)

    def batches(self, on_read: Progress | None = None) -> Iterator[Any]:
        return self._read(self.file.batches, on_read)

    def _read(
        self, read: Callable[[int, int, Progress], Iterator[T]], on_read: Progress | None
    ) -> Iterator[T]:
        told = 0

        def tell(size: int) -> None:
            # Buffers read past the shard's end, and Parquet's other columns are not read at all.
            nonlocal told
            size = size if self.is_pipe else min(size, self.size_bytes - told)
            told += size
            if on_read:
                on_read(size)

        yield from read(self.start, self.stop, tell)
        tell(self.size_bytes)

    @property
    def is_pipe(self) -> bool:
        return isinstance(self.file.origin, Pipe)


Task = Sequence[Shard]


def stored_bytes(sources: Iterable[Source]) -> int | None:
    """None if a pipe is among them."""
    origins = [file.origin for source in sources for file in source.files]
    paths = [origin for origin in origins if isinstance(origin, Path)]
    return sum(path.stat().st_size for path in paths) if len(paths) == len(origins) else None


def tasks_of(sources: Iterable[Source], task_bytes: int, find_cut: FindCut) -> Iterator[Task]:
    """Small files go together. Large ones are divided, where they can be read from the middle."""
    task: list[Shard] = []
    size = 0
    for row, source in enumerate(sources):
        for file in source.files:
            for shard in _shards(row, file, task_bytes, find_cut):
                if task and size + shard.size_bytes / 2 > task_bytes:
                    yield task
                    task, size = [], 0
                task.append(shard)
                size += shard.size_bytes
    if task:
        yield task


def after_line_end(window: bytes) -> int | None:
    return window.find(b"\n") + 1 or None


def _shards(row: int, file: TextFile, task_bytes: int, find_cut: FindCut) -> Iterator[Shard]:
    if isinstance(file.origin, Pipe):
        yield Shard(row, file, 0, 0)
        return
    size = file.origin.stat().st_size
    # Workers have a working folder of their own.
    path = file.origin.absolute()
    whole = Shard(row, replace(file, origin=path), size, size)
    count = -(-size // task_bytes)
    if count < 2 or _is_compressed(path) or file.format not in _DIVISIBLE:
        yield whole
    elif file.format is FileFormat.PARQUET:
        # Start-up cost: importing Arrow takes longer than most commands do.
        from pretok_bench.corpus import columnar

        with file.open() as stream:
            groups = columnar.row_group_count(stream, file.label) or 1
        for start, stop in pairwise(sorted({groups * part // count for part in range(count + 1)})):
            yield replace(
                whole, size_bytes=size * stop // groups - size * start // groups, start=start, stop=stop
            )
    else:
        start = 0
        for part in range(1, count):
            find = after_line_end if file.has_records else find_cut
            # A line of JSON ends sooner or later, but plain text may never have a place to cut.
            reach = task_bytes if file.has_records else _WINDOWS_TRIED * _WINDOW_BYTES
            cut = _cut_after(path, size * part // count, reach, find)
            if cut is not None and start < cut < size:
                yield replace(whole, size_bytes=cut - start, start=start, stop=cut)
                start = cut
        yield replace(whole, size_bytes=size - start, start=start)


def _is_compressed(path: Path) -> bool:
    with path.open("rb") as stream:
        return compression_of(stream.read(_WINDOW_BYTES), path.name) is not None


def _cut_after(path: Path, offset: int, reach: int, find_cut: FindCut) -> int | None:
    with path.open("rb") as stream:
        # A byte-order mark is no part of the text, so no window may show it.
        stream.seek(max(offset, 3))
        while (start := stream.tell()) < offset + reach and (window := stream.read(_WINDOW_BYTES)):
            if (cut := find_cut(window)) is not None:
                return start + cut
    return None
