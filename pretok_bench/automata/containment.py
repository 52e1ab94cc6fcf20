"""Deciding which words can lie inside a piece, whatever text stands around them."""

from collections.abc import Sequence

import numpy as np

from pretok_bench.automata.arrays import Array, row_keys
from pretok_bench.automata.limits import Budget, Numbering
from pretok_bench.automata.marked import Mark, MarkedDfa

_FIRST, _NOWHERE = 0, 1
"""The states before a word, and after one that no piece can hold."""


class Words:
    """Many texts, laid out once so that an automaton can read them all in step."""

    def __init__(self, words: Sequence[str]) -> None:
        lengths = np.array([len(word) for word in words], np.int64)
        codes = np.frombuffer("".join(words).encode("utf-32-le"), "<u4")
        occurs = np.bincount(codes) > 0
        self._code_points = np.flatnonzero(occurs)
        characters = (np.cumsum(occurs) - 1)[codes]
        self._longest_first = np.argsort(-lengths, kind="stable")
        starts = (np.cumsum(lengths) - lengths)[self._longest_first]
        # Column i has character i of each word that is long enough. Those words come first.
        heights = len(words) - np.cumsum(np.bincount(lengths))[:-1]
        self._columns = [characters[starts[:height] + index] for index, height in enumerate(heights)]

    def inside_no_piece(self, dfa: MarkedDfa) -> Array:
        """For each word, whether the split cuts it or drops a part of it in every text that holds it."""
        transitions = _uncut_reader(dfa)
        class_ids = dfa.alphabet.class_ids_of(self._code_points)
        states = np.full(len(self._longest_first), _FIRST)
        for column in self._columns:
            cells = states[: len(column)] * transitions.shape[1] + class_ids.take(column)
            states[: len(column)] = transitions.take(cells)
        verdicts = np.empty(len(states), bool)
        verdicts[self._longest_first] = states == _NOWHERE
        return verdicts


def _uncut_reader(dfa: MarkedDfa) -> Array:
    """A state is the set of DFA states in which the word so far can end, with no cut inside it.

    The DFA is minimal, so some text leads to each of its states, and some text leads on to acceptance. A word
    may therefore begin in any state, and it can lie inside a piece as long as its set is not empty.
    """
    state_count, class_count, _ = dfa.transitions.shape
    class_ids = np.arange(class_count)[:, None]
    budget = Budget()
    subsets = Numbering(b"", state_count)
    subsets.number(bytes(state_count))
    rows = []
    for key in subsets.keys:
        budget.spend(15 + class_count, dfa.transitions.size)
        if key:
            targets = dfa.transitions[np.frombuffer(key, bool)][:, :, [Mark.CONTINUE]]
        else:
            targets = dfa.transitions[:, :, [Mark.CONTINUE, Mark.START]]
        # The last column takes DEAD.
        reached = np.zeros((class_count, state_count + 1), bool)
        reached[class_ids, targets] = True
        rows.append([subsets.number(target) for target in row_keys(reached[:, :-1])])
    return np.array(rows)
