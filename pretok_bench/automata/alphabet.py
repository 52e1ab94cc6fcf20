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
    """Run i holds the code points from starts[i] up to the next start, all of class labels[i].

    Classes are numbered by their lowest code point. Surrogates, which no text holds, ride with U+D7FF.
    """

    starts: Array
    labels: Array

    @classmethod
    def from_runs(cls, starts: Array, labels: Array) -> "Alphabet":
        changes = np.diff(labels, prepend=-1) != 0
        return cls(starts[changes].astype(np.int32), labels[changes].astype(np.int32))

    def labels_of(self, code_points: Array) -> Array:
        return self.labels[np.searchsorted(self.starts, code_points, side="right") - 1]

    def relabel(self, new_labels: Array) -> "Alphabet":
        return Alphabet.from_runs(self.starts, new_labels[self.labels])

    def classes(self) -> tuple[CharSet, ...]:
        runs = np.column_stack([self.starts, np.append(self.starts[1:], CODE_POINT_LIMIT)])
        return tuple(
            CharSet.from_ranges(runs[self.labels == label].tolist()) for label in range(self.labels.max() + 1)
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
    membership, labels = distinct_rows(inside)
    return Alphabet.from_runs(starts, labels), membership


def refine(first: Alphabet, second: Alphabet) -> tuple[Alphabet, Array]:
    """The common refinement, and for each of its classes the pair of classes that it lies in."""
    starts = np.union1d(first.starts, second.starts)
    pairs, labels = distinct_rows(np.column_stack([first.labels_of(starts), second.labels_of(starts)]))
    return Alphabet.from_runs(starts, labels), pairs
