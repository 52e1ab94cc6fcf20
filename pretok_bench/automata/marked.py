"""The marked DFA: a model's meaning as the language of correctly marked texts."""

from collections.abc import Iterable
from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property

import numpy as np

from pretok_bench.automata.alphabet import Alphabet
from pretok_bench.automata.arrays import (
    Array,
    arrays_from_bytes,
    arrays_to_bytes,
    distinct_rows,
    first_of_each,
    merge_states,
)
from pretok_bench.automata.limits import Budget, Numbering
from pretok_bench.unicode.charset import CharSet

DEAD = -1


class Mark(IntEnum):
    """What a split does with one character."""

    CONTINUE = 0
    START = 1
    DROP = 2


@dataclass(frozen=True, eq=False)
class MarkedDfa:
    """Reads (class, mark) pairs from state 0, and accepts exactly one marking of each text.

    `transitions[state, class, mark]` is a state or DEAD. The DFA is minimal and numbered canonically, so
    models that split every text alike have equal arrays.
    """

    alphabet: Alphabet
    transitions: Array
    accepting: Array

    @cached_property
    def classes(self) -> tuple[CharSet, ...]:
        return self.alphabet.classes()

    def marks(self, class_ids: Iterable[int]) -> int:
        """The one accepted marking of a string of classes, as a number with a digit for each character."""
        ways = {0: 0}
        for class_id in class_ids:
            ways = {
                target: marks * len(Mark) + mark
                for state, marks in ways.items()
                for mark, target in enumerate(self._moves[state][class_id])
                if target != DEAD
            }
        return next(marks for state, marks in ways.items() if self.accepting[state])

    def split(self, text: str) -> list[str]:
        """For short texts. It needs no kernel tables, which some automata are too large for."""
        marks = self.marks(self.alphabet.class_ids_of(np.array([*map(ord, text)], np.int32)).tolist())
        pieces, piece = [], ""
        for character in reversed(text):
            marks, mark = divmod(marks, len(Mark))
            if mark != Mark.DROP:
                piece = character + piece
            if mark == Mark.START:
                pieces.append(piece)
                piece = ""
        return pieces[::-1]

    @cached_property
    def _moves(self) -> list[list[list[int]]]:
        moves: list[list[list[int]]] = self.transitions.tolist()
        return moves

    def to_bytes(self) -> bytes:
        """Equal for two models exactly when they split every text alike."""
        return arrays_to_bytes(
            self.alphabet.starts, self.alphabet.class_ids, self.transitions, self.accepting
        )

    @classmethod
    def from_bytes(cls, data: bytes) -> "MarkedDfa":
        starts, class_ids, transitions, accepting = arrays_from_bytes(data)
        return cls(Alphabet(starts, class_ids), transitions, accepting.astype(bool))


def unsplit() -> MarkedDfa:
    """The model that leaves a text in one piece."""
    transitions = np.full((2, 1, len(Mark)), DEAD, np.int32)
    transitions[0, 0, Mark.START] = transitions[1, 0, Mark.CONTINUE] = 1
    return MarkedDfa(Alphabet.from_ranges(np.array([0]), np.array([0])), transitions, np.ones(2, bool))


def minimise(alphabet: Alphabet, transitions: Array, accepting: Array, budget: Budget) -> MarkedDfa:
    """Merges states and classes that behave alike. `transitions` has a row of (class, mark) cells a state."""
    # An extra last row makes DEAD an ordinary state, which absorbs those that can never accept.
    total = np.vstack([transitions, np.full(transitions.shape[1], DEAD)])
    accepting = np.append(accepting, False)
    groups = merge_states(total, accepting[:, None], budget)
    survivors = first_of_each(groups)
    merged = groups[total[survivors]]

    budget.spend(merged.size // 4)
    dead = groups[DEAD]
    order = Numbering(0)
    rows = [
        [DEAD if target == dead else order.number(target) for target in merged[state].tolist()]
        for state in order.keys
    ]
    by_class = np.array(rows, np.int32).reshape(len(rows), -1, len(Mark)).transpose(1, 0, 2)
    columns, class_ids = distinct_rows(by_class.reshape(len(by_class), -1))
    table = np.ascontiguousarray(columns.reshape(len(columns), len(rows), len(Mark)).transpose(1, 0, 2))
    return MarkedDfa(alphabet.merge_classes(class_ids), table, accepting[survivors[order.keys]])
