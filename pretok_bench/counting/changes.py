"""Two splits of the same text, lined up.

Each byte becomes a 16-bit cell, which also holds a mark from either model:

    text   ␣  2  0  2  6
    a      P  .  .  .  .       │␣2026│         P: a piece starts, .: it goes on, D: the byte is dropped
    b      P  P  .  .  P       │␣│202│6│

A stretch starts at each cell in which no piece goes on. It is a change if any of its cells has two different
marks. Equal changes are equal strings of cells, so Arrow counts them without a Python object for each.
"""

import json
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import pyarrow.compute as pc
from numpy.typing import NDArray

from pretok_bench.corpus.arrays import strings_of
from pretok_bench.counting.frequencies import Frequencies, taken

Cells = NDArray[np.uint16]
LongSpans = NDArray[np.int64]

KEPT_CELLS = 256
"""A longer change is known by its start."""

_PIECE, _DROPPED = 1, 2
_SHIFT_B = 2
_MARK = 3
_CELL = np.dtype("<u2")
# No cell begins with this, as no text holds it.
_SPELLED_OUT = b"\xff"


@dataclass(frozen=True)
class SplitChange:
    text: str
    a: list[str]
    b: list[str]
    count: int
    is_clipped: bool


def cells_of(data: bytearray | memoryview, a: LongSpans, b: LongSpans) -> Cells:
    """Each span overlaps the data. The first may start before it, and the last end after it."""
    marks = _marks(len(data), a, 1) | _marks(len(data), b, 1 << _SHIFT_B)
    cells: Cells = marks.astype(_CELL) << 8 | np.frombuffer(data, np.uint8)
    return cells


def _marks(size: int, spans: LongSpans, unit: int) -> NDArray[np.uint8]:
    starts, ends = spans[:, 0], spans[:, 1]
    if len(spans) and starts[0] <= 0 and ends[-1] >= size and np.array_equal(starts[1:], ends[:-1]):
        marks = np.zeros(size, np.uint8)
    else:
        # Runs of dropped and of kept bytes take turns.
        runs = np.diff(spans.ravel().clip(0, size), prepend=0, append=size)
        marks = np.tile(np.array([_DROPPED * unit, 0], np.uint8), len(spans) + 1)[:-1].repeat(runs)
    marks[starts[np.count_nonzero(starts[:1] < 0) :]] = _PIECE * unit
    return marks


class Stretches:
    """Takes cells as they become known. The last stretch stays open, as the next cells may go on with it."""

    def __init__(self) -> None:
        self.changed_bytes = 0
        self._open: Cells = np.zeros(0, _CELL)
        self._hidden = 0
        """How many cells of the open stretch were not kept."""

    def add(self, cells: Cells, is_end: bool) -> Frequencies:
        """The changes that these cells complete."""
        cells = np.concatenate([self._open, cells], dtype=_CELL)
        a, b = cells & (_MARK << 8), cells >> _SHIFT_B & (_MARK << 8)
        differs = a != b
        cuts = np.flatnonzero((a != 0) & (b != 0))
        if is_end:
            cuts = np.append(cuts, len(cells))
        last = cuts[-1] if len(cuts) else 0
        changes = self._changes(cells, cuts, np.flatnonzero(differs[:last]))
        self._open = cells[last:]
        if last:
            self._hidden = 0
        if len(self._open) > KEPT_CELLS + 2:
            # One more cell shows that the change is clipped, and another whether the rest differs.
            rest = last + KEPT_CELLS + 1
            self._hidden += len(self._open) - KEPT_CELLS - 2
            self._open = np.append(cells[last:rest], cells[rest + differs[rest:].argmax()])
        return changes

    def _changes(self, cells: Cells, cuts: NDArray[np.int64], differing: NDArray[np.int64]) -> Frequencies:
        if not len(differing):
            return Frequencies.merged([])
        changed = cuts.searchsorted(differing, "right") - 1
        changed = changed[np.diff(changed, prepend=-1) != 0]
        sizes = cuts[changed + 1] - cuts[changed]
        self.changed_bytes += int(sizes.sum()) + (0 if changed[0] else self._hidden)
        keys = taken(strings_of(cells, cuts * _CELL.itemsize), changed)
        if sizes.max() > KEPT_CELLS:
            keys = pc.binary_slice(keys, 0, (KEPT_CELLS + 1) * _CELL.itemsize)
        return Frequencies.of(keys)


def key_of(text: bytes, a: list[bytes], b: list[bytes]) -> bytes:
    """For a change that cells cannot hold, since the pieces are not of the same text."""

    def clipped(pieces: list[bytes]) -> list[str]:
        kept, room = [], KEPT_CELLS
        for piece in pieces[:KEPT_CELLS]:
            kept.append(piece[: max(room, 0)].decode(errors="ignore"))
            room -= len(piece)
        return [*filter(None, kept)]

    is_clipped = max(len(text), sum(map(len, a)), sum(map(len, b))) > KEPT_CELLS
    return _SPELLED_OUT + json.dumps(["".join(clipped([text])), clipped(a), clipped(b), is_clipped]).encode()


def change_of(key: bytes, count: int) -> SplitChange:
    if key.startswith(_SPELLED_OUT):
        text, a, b, is_clipped = json.loads(key[1:])
        return SplitChange(text, a, b, count, is_clipped)
    data, marks = key[::2][:KEPT_CELLS], key[1::2][:KEPT_CELLS]

    def pieces(shift: int) -> list[str]:
        cuts = [at for at, mark in enumerate(marks) if mark >> shift & _MARK]
        kept = (data[s:e] for s, e in pairwise([*cuts, len(data)]) if marks[s] >> shift & _MARK == _PIECE)
        # Clipping may have cut the last character.
        return [text for piece in kept if (text := piece.decode(errors="ignore"))]

    is_clipped = len(key) > KEPT_CELLS * _CELL.itemsize
    return SplitChange(data.decode(errors="ignore"), pieces(0), pieces(_SHIFT_B), count, is_clipped)
