"""Running a compiled splitter over loaded texts, on one thread. No numpy here: workers stay light."""

import ctypes
import gc
import mmap
import operator
import time
from array import array
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise
from typing import NamedTuple

from pretok_bench.engines.protocol import Context, NativeSplitter, PythonSplitter
from pretok_bench.native import _loops
from pretok_bench.workers import serve
from pretok_bench.workers.serve import CallError

_SPAN_BYTES = 8
# A text has at most one piece per byte. The slack lets a vector store run past the last span.
_SLACK_SPANS = 64
_CANARY = b"\xa5" * 4096
_ERRORS = {-1: "the span buffer is too small"}
_ERROR_MEMORY = -2
_FICKLE = "split the texts rightly when checked, and otherwise when timed"
_PROT_NONE = 0


@dataclass(frozen=True, kw_only=True)
class ManyTextSplitter(PythonSplitter):
    """For an engine to which each call is a long way."""

    split_many: Callable[[Sequence[str]], Sequence[Sequence[str]]]
    time_many: Callable[[Sequence[str], int], tuple[int, int] | None] = lambda texts, loops: None
    """The pieces of the last pass and the nanoseconds of all, if the engine has a clock of its own."""


class RawSplits(NamedTuple):
    """The fields of a `Splits`, as bytes."""

    spans: bytes
    rows: bytes
    inferred: bool


class Interval(NamedTuple):
    """Timed passes over the texts. All threads read the same clock."""

    pieces: int
    start_ns: int
    end_ns: int


class _Watch(ctypes.Structure):
    """The `struct watch` of native/loops_module.c."""

    _fields_ = tuple((name, ctypes.c_void_p) for name in ("split", "context", "progress", "room", "room_end"))


class NativeRunner:
    def __init__(self, splitter: NativeSplitter, context: Context, data: bytes, bounds: "array[int]") -> None:
        self._splitter = splitter
        self._context = context
        self._data = data
        self._bounds = bounds
        self._rows = array("q", bytes(8 * len(bounds)))
        self._capacity = len(data) + _SLACK_SPANS
        # Pages that no span reaches cost no memory.
        self._spans = mmap.mmap(-1, self._capacity * _SPAN_BYTES + len(_CANARY), mmap.MAP_PRIVATE)
        self._spans[-len(_CANARY) :] = _CANARY
        self._checked: bytes | None = None

    def split(self, singly: bool = False) -> RawSplits:
        splitter = self._splitter
        if splitter.batch and not singly:
            count = self.time(1).pieces
        else:
            watch = _Watch(splitter.split, self._context.address, _address(serve.progress))
            if singly:
                longest = max(map(operator.sub, self._bounds[1:], self._bounds), default=0)
                _pages, watch.room, watch.room_end = _between_guard_pages(longest)
            count = self._repeat(_loops.WATCHED_SPLIT, 0, ctypes.addressof(watch), 1).pieces
        self._rows[-1] = count
        self._checked = self._spans[: count * _SPAN_BYTES]
        return RawSplits(self._checked, self._rows.tobytes(), inferred=False)

    def time(self, loops: int) -> Interval:
        return self._repeat(self._splitter.split, self._splitter.batch, self._context.address, loops)

    def time_classify(self, loops: int) -> Interval:
        return self._repeat(self._splitter.classify, 0, self._context.address, loops)

    def check_timed_pass(self) -> None:
        if self._checked is not None and self._spans[: len(self._checked)] != self._checked:
            raise CallError("error", _FICKLE)

    def confirm(self) -> None:
        if (checked := self._checked) is None:
            return
        # Else a splitter that has stopped writing would be credited with its old spans.
        self._spans[: len(checked)] = bytes(len(checked))
        if self.split().spans != checked:
            raise CallError("error", _FICKLE)

    def _repeat(self, split: int, batch: int, context: int, loops: int) -> Interval:
        buffers = self._data, self._bounds, self._spans, self._rows
        interval = Interval(*_loops.repeat(split, batch, context, *buffers, self._capacity, loops))
        if self._spans[-len(_CANARY) :] != _CANARY:
            self._spans[-len(_CANARY) :] = _CANARY
            raise CallError("error", "wrote past the end of the span buffer")
        if interval.pieces > self._capacity:
            raise CallError("error", "returned more spans than the buffer holds")
        if interval.pieces == _ERROR_MEMORY and _ERROR_MEMORY not in self._splitter.errors:
            raise MemoryError
        if (code := interval.pieces) < 0:
            raise CallError("error", {**_ERRORS, **self._splitter.errors}.get(code, f"returned error {code}"))
        return interval


def _address(buffer: mmap.mmap | memoryview) -> int:
    return ctypes.addressof(ctypes.c_char.from_buffer(buffer))


def _between_guard_pages(size_bytes: int) -> tuple[mmap.mmap, int, int]:
    """The owner, the start and the end of room for that many bytes, with no access on either side."""
    page = mmap.PAGESIZE
    pages = mmap.mmap(-1, (size_bytes // page + 3) * page, mmap.MAP_PRIVATE)
    start, end = _address(pages) + page, _address(pages) + len(pages) - page
    for guard in (start - page, end):
        if ctypes.pythonapi.mprotect(ctypes.c_void_p(guard), ctypes.c_size_t(page), _PROT_NONE):
            raise OSError("cannot set a guard page")
    return pages, start, end


class PythonRunner:
    def __init__(self, splitter: PythonSplitter, data: bytes, bounds: Sequence[int]) -> None:
        self._splitter = splitter
        self._texts = [data[start:end].decode() for start, end in pairwise(bounds)]
        self._checked: list[int] | None = None
        """A hash of each text's pieces."""

    def split(self, singly: bool = False) -> RawSplits:
        starts: list[int] = []
        ends: list[int] = []
        rows, hashes = array("q", [0]), []
        for text, pieces in zip(self._texts, self._answers(), strict=True):
            if _cover(text, pieces):
                edges = [
                    *accumulate(map(len, pieces if text.isascii() else map(str.encode, pieces)), initial=0)
                ]
                starts += edges[:-1]
                ends += edges[1:]
            else:
                for start, end in _in_bytes(text, self._places(text, pieces)):
                    starts.append(start)
                    ends.append(end)
            rows.append(len(starts))
            hashes.append(hash(tuple(pieces)))
        spans = array("I", bytes(_SPAN_BYTES * len(starts)))
        spans[::2], spans[1::2] = array("I", starts), array("I", ends)
        self._checked = hashes
        return RawSplits(spans.tobytes(), rows.tobytes(), inferred=self._splitter.locate is None)

    def time(self, loops: int) -> Interval:
        splitter, texts = self._splitter, self._texts
        if isinstance(splitter, ManyTextSplitter) and (timed := splitter.time_many(texts, loops)):
            return Interval(timed[0], 0, timed[1])
        split, pieces = splitter.split, 0
        # As in timeit: when a collection falls is chance.
        gc.disable()
        try:
            start_ns = time.perf_counter_ns()
            for _ in range(loops):
                pieces = sum(map(len, map(split, texts)))
            return Interval(pieces, start_ns, time.perf_counter_ns())
        finally:
            gc.enable()

    def check_timed_pass(self) -> None:
        """A timed pass keeps no pieces, as holding them would slow it. `confirm` makes up for that."""

    def confirm(self) -> None:
        if self._checked not in (None, [hash(tuple(pieces)) for pieces in self._answers()]):
            raise CallError("error", _FICKLE)

    def _answers(self) -> Iterator[Sequence[str]]:
        splitter, progress = self._splitter, serve.progress
        many = isinstance(splitter, ManyTextSplitter) and splitter.split_many
        for pieces in many(self._texts) if many else map(splitter.split, self._texts):
            if not isinstance(pieces, list | tuple):
                raise CallError("error", f"returned {type(pieces).__name__}, not a list of str")
            if progress[serve.FORKED]:
                raise CallError("error", "it forks")
            progress[0] += 1
            yield pieces

    def _places(self, text: str, pieces: Sequence[str]) -> Sequence[tuple[int, int]]:
        if not self._splitter.locate:
            return _seek(text, pieces)
        places = self._splitter.locate(text)
        if [text[start:end] for start, end in places] != list(pieces):
            raise CallError("error", "its pieces and their offsets disagree")
        return places


def _cover(text: str, pieces: Sequence[str]) -> bool:
    """Whether the pieces join up to the text, so that their lengths give their places."""
    try:
        return "".join(pieces) == text
    except TypeError:
        return False


def _seek(text: str, pieces: Sequence[object]) -> list[tuple[int, int]]:
    places = []
    end = 0
    for piece in pieces:
        if not isinstance(piece, str):
            raise CallError("error", f"returned a piece of type {type(piece).__name__}, not str")
        start = text.find(piece, end)
        if start < 0:
            offset = len(text[:end].encode())
            raise CallError(
                "error", f"returned {piece[:40]!r}, which is not in the text from byte {offset} on"
            )
        end = start + len(piece)
        places.append((start, end))
    return places


def _in_bytes(text: str, places: Iterable[tuple[int, int]]) -> Iterator[tuple[int, int]]:
    if text.isascii():
        yield from places
        return
    done = offset = 0
    for start, end in places:
        first = offset + len(text[done:start].encode())
        offset = first + len(text[start:end].encode())
        yield first, offset
        done = end
