"""Two splits of the same text, lined up.

Each byte becomes a 16-bit cell, which also says what starts there under either model:

    text   ␣  2  0  2  6
    a      P  .  .  .  .       │␣2026│         P: a piece starts, G: a gap of dropped text, .: neither
    b      P  P  .  .  P       │␣│202│6│

A stretch runs from one place where both cut to the next. It is a change if any cell in it has two different
marks. Equal changes are equal strings of cells, so Arrow counts them without a Python object for each.
"""

from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np
import pyarrow.compute as pc
from numpy.typing import NDArray

from pretok_bench.census.frequencies import Frequencies, strings_of, taken

Cells = NDArray[np.uint16]
Spans = NDArray[np.int64]

KEPT_CELLS = 256
"""A longer change is known by its start."""

_PIECE, _GAP = 1, 2
_SHIFT_B = 2
_MARK = 3
_CELL = np.dtype("<u2")


@dataclass(frozen=True)
class Change:
    text: str
    a: list[str]
    b: list[str]
    count: int
    is_clipped: bool


def cells_of(data: bytes, a: Spans, b: Spans, text_starts: Any = ()) -> Cells:
    """Spans may reach past the data, or have started before it."""
    pairs = np.empty((len(data), 2), np.uint8)
    pairs[:, 0] = np.frombuffer(data, np.uint8)
    pairs[:, 1] = _marks(len(data), a, text_starts) + _marks(len(data), b, text_starts) * (1 << _SHIFT_B)
    return pairs.view(_CELL).ravel()


def _marks(size: int, spans: Spans, text_starts: Any) -> NDArray[np.uint8]:
    marks = np.zeros(size + 1, np.uint8)
    if len(text_starts):
        marks[text_starts] = _GAP
    if len(spans):
        starts, ends = spans[:, 0], spans[:, 1]
        marks[ends[: ends.searchsorted(size, "right")]] = _GAP
        marks[starts[int(starts[0] < 0) : starts.searchsorted(size)]] = _PIECE
    return marks[:size]


class Stretches:
    """Takes cells as they become known. The last stretch stays open, as the next cells may go on with it."""

    def __init__(self) -> None:
        self.changed_bytes = 0
        self._open: Cells = np.zeros(0, _CELL)
        self._hidden = 0
        """How many cells of the open stretch were not kept."""

    def add(self, cells: Cells, is_end: bool) -> Frequencies:
        """The changes that these cells complete."""
        cells = np.concatenate([self._open, cells])
        marks = (cells >> 8).astype(np.uint8)
        a, b = marks & _MARK, marks >> _SHIFT_B
        differs = a != b
        cuts = np.flatnonzero((a != 0) & (b != 0))
        if is_end:
            cuts = np.append(cuts, len(cells))
        changes = Frequencies.merged([])
        if len(cuts) > 1:
            if differs[: cuts[-1]].any():
                changes = self._changes(cells, cuts, differs)
            self._hidden = 0
        last = cuts[-1] if len(cuts) else 0
        self._open = cells[last:]
        if len(self._open) > KEPT_CELLS + 2:
            # One more cell shows that the change is clipped, and another whether the rest differs.
            rest = last + KEPT_CELLS + 1
            self._hidden += len(self._open) - KEPT_CELLS - 2
            self._open = np.append(cells[last:rest], cells[rest + differs[rest:].argmax()])
        return changes

    def _changes(self, cells: Cells, cuts: NDArray[np.int64], differs: NDArray[np.bool_]) -> Frequencies:
        is_changed = np.logical_or.reduceat(differs[: cuts[-1]], cuts[:-1])
        changed = np.flatnonzero(is_changed)
        sizes = cuts[changed + 1] - cuts[changed]
        self.changed_bytes += int(sizes.sum()) + self._hidden * bool(is_changed[0])
        keys = taken(strings_of(cells, cuts * _CELL.itemsize), changed)
        if sizes.max() > KEPT_CELLS:
            keys = pc.binary_slice(keys, 0, (KEPT_CELLS + 1) * _CELL.itemsize)
        return Frequencies.of(keys)


def change_of(key: bytes, count: int) -> Change:
    data, marks = key[::2][:KEPT_CELLS], key[1::2][:KEPT_CELLS]

    def pieces(shift: int) -> list[str]:
        cuts = [at for at, mark in enumerate(marks) if mark >> shift & _MARK]
        kept = (data[s:e] for s, e in pairwise([*cuts, len(data)]) if marks[s] >> shift & _MARK == _PIECE)
        # Clipping may have cut the last character.
        return [text for piece in kept if (text := piece.decode(errors="ignore"))]

    is_clipped = len(key) > KEPT_CELLS * _CELL.itemsize
    return Change(data.decode(errors="ignore"), pieces(0), pieces(_SHIFT_B), count, is_clipped)
