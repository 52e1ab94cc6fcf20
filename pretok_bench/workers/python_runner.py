"""Running a splitter that gives its pieces as strings, and finding their offsets off the clock."""

from __future__ import annotations

import gc
import time
from array import array
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate

from ..engines.protocol import BatchSplitter, PythonSplitter
from ..errors import CallError
from .runner import UNSTEADY, RawOutput, StringRunner, TimedPasses, calling_the_engine
from .serve import report_text_done


class PythonRunner(StringRunner):
    def __init__(self, splitter: PythonSplitter | BatchSplitter, data: bytes, bounds: Sequence[int]) -> None:
        super().__init__(data, bounds)
        self._splitter = splitter
        self._locate = splitter.locate if isinstance(splitter, PythonSplitter) else None
        self._checked: list[int] | None = None
        """A hash of each text's pieces."""

    def run(self, singly: bool = False) -> RawOutput:
        starts: list[int] = []
        ends: list[int] = []
        rows, hashes = array("q", [0]), []
        for text, pieces in self._answers():
            if _cover(text, pieces):
                sizes = map(len, pieces if text.isascii() else map(str.encode, pieces))
                edges = list(accumulate(sizes, initial=0))
                starts += edges[:-1]
                ends += edges[1:]
            else:
                for start, end in _in_bytes(text, self._places(text, pieces)):
                    starts.append(start)
                    ends.append(end)
            rows.append(len(starts))
            hashes.append(hash(tuple(pieces)))
        spans = array("I", [0, 0]) * len(starts)
        spans[::2], spans[1::2] = array("I", starts), array("I", ends)
        self._checked = hashes
        return RawOutput(spans.tobytes(), rows.tobytes(), inferred=self._locate is None)

    def time(self, loops: int) -> TimedPasses:
        """It keeps no pieces, as holding them would slow it. `confirm` makes up for that."""
        splitter, texts = self._splitter, self._texts
        if isinstance(splitter, BatchSplitter):
            assert splitter.time
            pieces, elapsed_ns = splitter.time(texts, loops)
            return TimedPasses(pieces, 0, elapsed_ns)
        split, pieces = splitter.split, 0
        # As in timeit: when a collection falls is chance.
        gc.disable()
        try:
            with calling_the_engine():
                start_ns = time.perf_counter_ns()
                for _ in range(loops):
                    pieces = sum(map(len, map(split, texts)))
                return TimedPasses(pieces, start_ns, time.perf_counter_ns())
        finally:
            gc.enable()

    def confirm(self) -> None:
        if self._checked not in (None, [hash(tuple(pieces)) for _, pieces in self._answers()]):
            raise CallError("error", UNSTEADY)

    def _answers(self) -> Iterator[tuple[str, Sequence[str]]]:
        with calling_the_engine():
            answers: Iterable[Sequence[str]]
            if isinstance(self._splitter, BatchSplitter):
                answers = self._splitter.split(self._texts, report_text_done)
            else:
                answers = map(self._splitter.split, self._texts)
            for text, pieces in zip(self._texts, answers):
                if not isinstance(pieces, (list, tuple)):
                    raise CallError("error", f"returned {type(pieces).__name__}, not a list of str")
                report_text_done()
                yield text, pieces

    def _places(self, text: str, pieces: Sequence[str]) -> Sequence[tuple[int, int]]:
        if not self._locate:
            return _seek(text, pieces)
        places = self._locate(text)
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
