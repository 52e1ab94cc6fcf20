"""Scanner tables squeezed into the small byte lookups that a vector unit can do."""

from dataclasses import dataclass
from itertools import combinations_with_replacement

import numpy as np

from pretok_bench.automata.arrays import Array, distinct_rows

MAX_VECTOR_KEYS = 64
"""States of a scanner, and classes with the reset class, that the vector path can look up."""
MAX_VECTOR_ENTRIES = 256
ENTRIES_PER_SHUFFLE = 16

_RECTANGLES_PER_PLANE = 8
_MAX_SEARCH_STEPS = 400


@dataclass(frozen=True)
class PackedScanner:
    """The next state is `entries[offset[class] + min(row[state], limit[class])]`.

    Most classes lead most states to the same place. Rows are ordered so that those ties fall at the end of
    each column, where `limit` cuts them off.
    """

    row: bytes
    limit: bytes
    offset: bytes
    entries: bytes


def pack_scanner(transitions: Array) -> PackedScanner | None:
    """None if the scanner is too large for the vector path."""
    if max(transitions.shape) > MAX_VECTOR_KEYS:
        return None
    rows, row_of_state = distinct_rows(transitions.astype(np.uint8))
    starts = sorted(
        (_order_rows(rows, last) for last in range(len(rows))), key=lambda order: _size(rows, order)
    )
    order = _improved(rows, starts[0])
    columns = _trimmed_columns(rows[order])
    entries = _overlapped(columns)
    if len(entries) > MAX_VECTOR_ENTRIES:
        return None
    return PackedScanner(
        row=bytes(np.argsort(order)[row_of_state].tolist()),
        limit=bytes(len(column) - 1 for column in columns),
        offset=bytes(entries.index(column) for column in columns),
        entries=entries,
    )


def _overlapped(columns: list[bytes]) -> bytes:
    """A short string that holds every column."""
    entries = b""
    for column in sorted(columns, key=len, reverse=True):
        if column not in entries:
            overlap = max(size for size in range(len(column)) if entries.endswith(column[:size]))
            entries += column[overlap:]
    return entries


def _size(rows: Array, order: list[int]) -> int:
    return len(_overlapped(_trimmed_columns(rows[order])))


def _improved(rows: Array, order: list[int]) -> list[int]:
    """Moves one row at a time, and keeps each move that does no harm. Every 16 entries cost a shuffle."""
    size, count = _size(rows, order), len(order)
    is_worth_a_search = ENTRIES_PER_SHUFFLE < size < 2 * MAX_VECTOR_ENTRIES
    for move in range(min(_MAX_SEARCH_STEPS, 2 * count * count) if is_worth_a_search else 0):
        moved = order.copy()
        moved.insert(move % count, moved.pop((move // count + move) % count))
        if (moved_size := _size(rows, moved)) <= size:
            order, size = moved, moved_size
    return order


def _order_rows(rows: Array, last: int) -> list[int]:
    """From the bottom up, takes the row that breaks the fewest of the ties that still stand."""
    order = [last]
    tied = np.ones(rows.shape[1], bool)
    differs = rows != rows[last]
    while len(order) < len(rows):
        broken = (differs & tied).sum(axis=1)
        broken[order] = rows.shape[1] + 1
        order.append(int(broken.argmin()))
        tied &= ~differs[order[-1]]
    return order[::-1]


def _trimmed_columns(rows: Array) -> list[bytes]:
    columns = [column.tobytes() for column in rows.T]
    return [column.rstrip(column[-1:]) + column[-1:] for column in columns]


def pack_relation(holds: Array) -> list[tuple[bytes, bytes]]:
    """Planes (of_row, of_column): `holds[i, j]` when `of_row[i] & of_column[j]` is not 0 in some plane.

    Each bit is a rectangle of true cells.
    """
    rectangles = min(_cover(holds), [(rows, columns) for columns, rows in _cover(holds.T)], key=len)
    planes = []
    for first in range(0, len(rectangles), _RECTANGLES_PER_PLANE):
        rows, columns = zip(*rectangles[first : first + _RECTANGLES_PER_PLANE], strict=True)
        planes.append((np.packbits(rows, axis=0).tobytes(), np.packbits(columns, axis=0).tobytes()))
    return planes


def _cover(holds: Array) -> list[tuple[Array, Array]]:
    """Greedy. Each turn serves the cell that the fewest rectangles can, with the one that covers most."""
    shared = [one & other for one, other in combinations_with_replacement(distinct_rows(holds)[0], 2)]
    columns = distinct_rows(np.array(shared))[0]
    rows = columns.astype(np.float32) @ ~holds.T == 0
    choices = rows.T.astype(np.float32) @ columns
    uncovered = holds.copy()
    rectangles = []
    while uncovered.any():
        row, column = np.unravel_index(np.where(uncovered, choices, np.inf).argmin(), holds.shape)
        gains = ((rows.astype(np.float32) @ uncovered) * columns).sum(axis=1)
        best = (gains * rows[:, row] * columns[:, column]).argmax()
        rectangles.append((rows[best], columns[best]))
        uncovered &= ~np.outer(rows[best], columns[best])
    return rectangles
