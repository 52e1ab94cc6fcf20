"""Running a compiled splitter over loaded texts, on one thread. No numpy here: workers stay light."""

import gc
import mmap
import time
from array import array
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

from pretok_bench.engines.protocol import Context, NativeSplitter, PythonSplitter
from pretok_bench.native import _loops
from pretok_bench.workers.serve import CallError

_SPAN_BYTES = 8
# A text has at most one piece per byte. The slack lets a vector store run past the last span.
_SLACK_SPANS = 64
_CANARY = b"\xa5" * 4096
_ERRORS = {-1: "the span buffer is too small", -2: "out of memory"}


@dataclass(frozen=True, kw_only=True)
class ManyTextSplitter(PythonSplitter):
    """For an engine that is only checked, and to which each call is a long way."""

    split_many: Callable[[Sequence[str]], Sequence[Sequence[str]]]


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

    def split(self, singly: bool = False) -> RawSplits:
        batch = 0 if singly else self._splitter.batch
        self._rows[-1] = count = self._repeat(self._splitter.split, batch, 1).pieces
        return RawSplits(self._spans[: count * _SPAN_BYTES], self._rows.tobytes(), inferred=False)

    def time(self, loops: int) -> Interval:
        return self._repeat(self._splitter.split, self._splitter.batch, loops)

    def time_classify(self, loops: int) -> Interval:
        return self._repeat(self._splitter.classify, 0, loops)

    def _repeat(self, split: int, batch: int, loops: int) -> Interval:
        buffers = self._data, self._bounds, self._spans, self._rows
        interval = Interval(
            *_loops.repeat(split, batch, self._context.address, *buffers, self._capacity, loops)
        )
        if self._spans[-len(_CANARY) :] != _CANARY:
            self._spans[-len(_CANARY) :] = _CANARY
            raise CallError("error", "wrote past the end of the span buffer")
        if interval.pieces > self._capacity:
            raise CallError("error", "returned more spans than the buffer holds")
        if (code := interval.pieces) < 0:
            raise CallError("error", {**_ERRORS, **self._splitter.errors}.get(code, f"returned error {code}"))
        return interval


class PythonRunner:
    def __init__(self, splitter: PythonSplitter, data: bytes, bounds: Sequence[int]) -> None:
        self._splitter = splitter
        self._texts = [data[start:end].decode() for start, end in pairwise(bounds)]

    def split(self, singly: bool = False) -> RawSplits:
        spans, rows = array("I"), array("q", [0])
        splitter, texts, locate = self._splitter, self._texts, self._splitter.locate
        answers = (
            splitter.split_many(texts)
            if isinstance(splitter, ManyTextSplitter)
            else map(splitter.split, texts)
        )
        for text, pieces in zip(texts, answers, strict=True):
            if not isinstance(pieces, list | tuple):
                raise CallError("error", f"returned {type(pieces).__name__}, not a list of str")
            places = locate(text) if locate else _seek(text, pieces)
            if locate and [text[start:end] for start, end in places] != list(pieces):
                raise CallError("error", "its pieces and their offsets disagree")
            _append_in_bytes(text, places, spans)
            rows.append(len(spans) // 2)
        return RawSplits(spans.tobytes(), rows.tobytes(), inferred=locate is None)

    def time(self, loops: int) -> Interval:
        split, texts = self._splitter.split, self._texts
        pieces = 0
        # As in timeit: when a collection falls is chance.
        gc.disable()
        try:
            start_ns = time.perf_counter_ns()
            for _ in range(loops):
                pieces = sum(map(len, map(split, texts)))
            return Interval(pieces, start_ns, time.perf_counter_ns())
        finally:
            gc.enable()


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


def _append_in_bytes(text: str, places: Sequence[tuple[int, int]], spans: "array[int]") -> None:
    if text.isascii():
        spans.extend(edge for place in places for edge in place)
        return
    done = offset = 0
    for start, end in places:
        if start != done:
            offset += len(text[done:start].encode())
        spans.append(offset)
        offset += len(text[start:end].encode())
        spans.append(offset)
        done = end
