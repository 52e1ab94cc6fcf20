"""A marked DFA as two scanners that guess nothing (a bimachine)."""

from dataclasses import dataclass

import numpy as np

from pretok_bench.automata.alphabet import Alphabet
from pretok_bench.automata.arrays import (
    Array,
    arrays_from_bytes,
    arrays_to_bytes,
    first_of_each,
    merge_states,
    row_keys,
)
from pretok_bench.automata.limits import MAX_CLASSES, Budget, Numbering, too_many
from pretok_bench.automata.marked import Mark, MarkedDfa


@dataclass(frozen=True, eq=False)
class Scanners:
    """Character i gets `marks[left state before i, right state from i on]`.

    `left[state, class]` reads from the start of the text and `right[state, class]` from its end, both from
    state 0. The end of the text itself is marked DROP, which closes the last piece.
    """

    alphabet: Alphabet
    left: Array
    right: Array
    marks: Array

    def to_bytes(self) -> bytes:
        return arrays_to_bytes(
            self.alphabet.starts, self.alphabet.class_ids, self.left, self.right, self.marks
        )

    @classmethod
    def from_bytes(cls, data: bytes) -> "Scanners":
        starts, class_ids, left, right, marks = arrays_from_bytes(data)
        return cls(Alphabet(starts, class_ids), left, right, marks)


def build_scanners(dfa: MarkedDfa, budget: Budget) -> Scanners:
    _check_classes(dfa.alphabet)
    left, reachable = _left_scanner(dfa, budget)
    right, next_marks = _right_scanner(dfa, budget)

    # A text has one marking, so exactly one state is both reachable and able to finish: the sum picks it.
    budget.spend(reachable.size * len(right) // 20_000, len(left) * len(right))
    marks = (reachable.astype(np.float32) @ next_marks.T.astype(np.float32) - 1).astype(np.uint8)
    return minimal_scanners(dfa.alphabet, left, right, marks, budget)


def minimal_scanners(alphabet: Alphabet, left: Array, right: Array, marks: Array, budget: Budget) -> Scanners:
    _check_classes(alphabet)
    left, left_survivors = _minimise(left, marks, budget)
    right, right_survivors = _minimise(right, marks.T, budget)
    return Scanners(alphabet, left, right, marks[np.ix_(left_survivors, right_survivors)])


def _check_classes(alphabet: Alphabet) -> None:
    if alphabet.class_ids.max() >= MAX_CLASSES:
        raise too_many("character classes", MAX_CLASSES)


def _left_scanner(dfa: MarkedDfa, budget: Budget) -> tuple[Array, Array]:
    """A state is the set of DFA states that some marking of the text so far reaches."""
    state_count, class_count, _ = dfa.transitions.shape
    class_ids = np.arange(class_count)[:, None]
    subsets = Numbering((np.arange(state_count) == 0).tobytes(), state_count)
    rows = []
    for key in subsets.keys:
        budget.spend(15 + class_count, dfa.transitions.size)
        reached = np.zeros((class_count, state_count + 1), bool)
        reached[class_ids, dfa.transitions[np.frombuffer(key, bool)]] = True
        rows.append([subsets.number(target) for target in row_keys(reached[:, :-1])])
    return np.array(rows), np.frombuffer(b"".join(subsets.keys), bool).reshape(-1, state_count)


def _right_scanner(dfa: MarkedDfa, budget: Budget) -> tuple[Array, Array]:
    """A state gives each DFA state 1 + the first mark with which it accepts the rest of the text, or 0."""
    state_count, class_count, _ = dfa.transitions.shape
    targets_by_mark = np.ascontiguousarray(dfa.transitions.T, np.intp)
    vectors = Numbering((dfa.accepting * (1 + Mark.DROP)).astype(np.uint8).tobytes(), state_count)
    rows = []
    for key in vectors.keys:
        budget.spend(15 + class_count, dfa.transitions.size)
        can_finish = np.append(np.frombuffer(key, np.uint8) > 0, False).view(np.uint8)
        earlier = np.zeros((class_count, state_count), np.uint8)
        for mark, targets in enumerate(targets_by_mark):
            earlier += can_finish.take(targets) * (1 + mark)
        rows.append([vectors.number(target) for target in row_keys(earlier)])
    return np.array(rows), np.frombuffer(b"".join(vectors.keys), np.uint8).reshape(-1, state_count)


def _minimise(transitions: Array, outputs: Array, budget: Budget) -> tuple[Array, Array]:
    groups = merge_states(transitions, outputs, budget)
    survivors = first_of_each(groups)
    return groups[transitions[survivors]].astype(np.uint16), survivors
