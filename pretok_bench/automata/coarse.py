"""Smaller scanners that confuse some classes, and so know the marks of most text but not of all.

One rare class can be the reason for many others: only after `'` do contractions tell `s`, `l` and `r` from
other letters. A scanner that takes them all for one class is in a *set* of true states. In o200k:

    text        i         t         '         s         ␣
    left  →     {0}       {7}       {7}       {12}      {0, 7, 15, 16}
    right ←     {10..13}  {10..13}  {1, 17}   {10..13}  {2}
    mark        S         .         ?         .         S

A mark is known if all pairs from the two sets agree on it.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from pretok_bench.automata.arrays import Array, distinct_rows, first_of_each, merge_states, row_keys
from pretok_bench.automata.limits import Budget, Numbering
from pretok_bench.automata.marked import Mark
from pretok_bench.automata.scanners import Scanners, minimal_scanners

UNKNOWN = 3
"""In place of a mark."""

_MAX_SETS = 256


@dataclass(frozen=True, eq=False)
class SetScanner:
    transitions: Array
    sets: Array
    """`sets[state, true state]` is whether the first may stand for the second."""


@dataclass(frozen=True, eq=False)
class CoarseScanners:
    classes: Array
    """The coarse class of each true one."""
    left: SetScanner
    right: SetScanner
    marks: Array


def coarse_scanners(scanners: Scanners, max_classes: int) -> Iterator[CoarseScanners]:
    """A pair for each class without which the others would fall together into few enough."""
    count = scanners.left.shape[1]
    for rare in range(count if count > 2 else 0):
        classes = _classes_without(scanners, rare)
        if classes.max() >= min(max_classes, count - 1):
            continue
        left, right = _over_sets(scanners.left, classes), _over_sets(scanners.right, classes)
        if left and right:
            marks = _agreed_marks(scanners.marks, left, right)
            left, right = _minimal(left, marks), _minimal(right, marks.T)
            yield CoarseScanners(classes, left, right, _agreed_marks(scanners.marks, left, right))


def _classes_without(scanners: Scanners, rare: int) -> Array:
    """Numbers classes alike if no text without the rare one tells them apart. That one stays alone."""
    left, lefts = _reachable(np.delete(scanners.left, rare, axis=1))
    right, rights = _reachable(np.delete(scanners.right, rare, axis=1))
    rest = minimal_scanners(scanners.alphabet, left, right, scanners.marks[np.ix_(lefts, rights)], Budget())
    classes = distinct_rows(np.vstack([rest.left, rest.right]).T)[1]
    return np.insert(classes, rare, classes.max() + 1)


def _reachable(transitions: Array) -> tuple[Array, Array]:
    """The part that state 0 reaches, and the numbers that its states had."""
    states = np.array([0])
    while len(more := np.union1d(states, transitions[states])) > len(states):
        states = more
    return np.searchsorted(states, transitions[states]), states


def _over_sets(transitions: Array, classes: Array) -> SetScanner | None:
    """The subset construction, or None if it grows too large."""
    count = len(transitions)
    steps = np.zeros((count, classes.max() + 1, count), bool)
    steps[np.arange(count)[:, None], classes, transitions] = True
    sets = Numbering((np.arange(count) == 0).tobytes())
    rows = []
    for members in sets.keys:
        targets = row_keys(steps[np.frombuffer(members, bool)].any(axis=0))
        rows.append([sets.number(target) for target in targets])
        if len(sets.keys) > _MAX_SETS:
            return None
    return SetScanner(np.array(rows), np.frombuffer(b"".join(sets.keys), bool).reshape(-1, count))


def _agreed_marks(marks: Array, left: SetScanner, right: SetScanner) -> Array:
    occurs = np.array([left.sets @ (marks == mark) @ right.sets.T for mark in Mark])
    return np.where(occurs.sum(axis=0) == 1, occurs.argmax(axis=0), UNKNOWN)


def only_members(sets: Array) -> Array:
    """For each set its one member, or -1 if it has several."""
    return np.where(sets.sum(axis=1) == 1, sets.argmax(axis=1), -1)


def _minimal(scanner: SetScanner, marks: Array) -> SetScanner:
    """A set of one state is never merged, as exact code can take over from it."""
    numbers = merge_states(
        scanner.transitions, np.column_stack([marks, only_members(scanner.sets)]), Budget()
    )
    survivors = first_of_each(numbers)
    unions = (numbers[survivors, None] == numbers) @ scanner.sets
    return SetScanner(numbers[scanner.transitions[survivors]], unions)
