"""Partitions of the code points into classes."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from pretok_bench.automata.arrays import Array, distinct_rows
from pretok_bench.automata.limits import MAX_SETS, too_many
from pretok_bench.unicode.charset import CODE_POINT_LIMIT, CharSet

_FIRST_SURROGATE, _AFTER_SURROGATES = 0xD800, 0xE000


@dataclass(frozen=True, eq=False)
class Alphabet:
    """Range i holds the code points from starts[i] up to the next start, all of class class_ids[i].

    Classes are numbered by their lowest code point. Surrogates, which no text holds, ride with U+D7FF.
    """

    starts: Array
    class_ids: Array

    @classmethod
    def from_ranges(cls, starts: Array, class_ids: Array) -> "Alphabet":
        changes = np.diff(class_ids, prepend=-1) != 0
        return cls(starts[changes].astype(np.int32), class_ids[changes].astype(np.int32))

    def class_ids_of(self, code_points: Array) -> Array:
        return self.class_ids[np.searchsorted(self.starts, code_points, side="right") - 1]

    def merge_classes(self, new_ids: Array) -> "Alphabet":
        return Alphabet.from_ranges(self.starts, new_ids[self.class_ids])

    def classes(self) -> tuple[CharSet, ...]:
        ranges = np.column_stack([self.starts, [*self.starts[1:].tolist(), CODE_POINT_LIMIT]])
        return tuple(
            CharSet.from_ranges(ranges[self.class_ids == class_id].tolist())
            for class_id in range(self.class_ids.max() + 1)
        )


def partition(sets: Sequence[CharSet]) -> tuple[Alphabet, Array]:
    """The coarsest alphabet that cuts across no set, and whether each class lies in each set."""
    if len(sets) > MAX_SETS:
        raise too_many("distinct character sets", MAX_SETS)
    edges = [np.array(members.ranges, np.int64).ravel() for members in sets]
    starts = np.setdiff1d(
        np.concatenate([[0, _AFTER_SURROGATES], *edges]), [_FIRST_SURROGATE, CODE_POINT_LIMIT]
    )
    inside = np.empty((len(starts), len(sets)), bool)
    for index, set_edges in enumerate(edges):
        inside[:, index] = np.searchsorted(set_edges, starts, side="right") % 2
    membership, class_ids = distinct_rows(inside)
    return Alphabet.from_ranges(starts, class_ids), membership


def refine(first: Alphabet, second: Alphabet) -> tuple[Alphabet, Array]:
    """The common refinement, and for each of its classes the pair of classes that it lies in."""
    starts = np.union1d(first.starts, second.starts)
    pairs, class_ids = distinct_rows(
        np.column_stack([first.class_ids_of(starts), second.class_ids_of(starts)])
    )
    return Alphabet.from_ranges(starts, class_ids), pairs
