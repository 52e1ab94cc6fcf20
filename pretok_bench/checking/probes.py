"""Strings of classes that reach each state of a marked DFA and tell its states and classes apart."""

from dataclasses import dataclass

import numpy as np

from pretok_bench.automata.arrays import Array
from pretok_bench.automata.marked import DEAD, Mark, MarkedDfa

Word = tuple[int, ...]

_MAX_SUFFIXES = 64
_MAX_FRAME_STATES = 256
_MAX_SEPARATORS = 24
_NO_MARKING = -1


@dataclass(frozen=True)
class Frame:
    """What to put around a character to see its class in the split."""

    before: Word
    after: Word
    chains: bool
    """It still works when many are joined into one text, which is far cheaper than a text for each."""


class Probes:
    def __init__(self, dfa: MarkedDfa) -> None:
        self.class_count = dfa.transitions.shape[1]
        self._dfa = dfa
        # An extra last row makes DEAD an ordinary state.
        self._table = np.concatenate([dfa.transitions, np.full_like(dfa.transitions[:1], DEAD)])
        self._accepting = np.append(dfa.accepting, False)
        self._access = self._find_access()
        self.prefixes = list(dict.fromkeys([*self._access.values(), (0,)]))
        """A shortest way to each state, shortest first. Any one character, wrongly marked, leads to DEAD."""
        self._outcomes, self.tells_all_states = self._find_suffixes()
        self.suffixes = list(self._outcomes)
        """Any two states accept different markings of one of these, if `tells_all_states`."""

    def frames(self, class_id: int) -> tuple[list[Frame], bool]:
        """A few frames in which no other class splits as this one does, and whether they tell all apart."""
        states = list(self._access)[:_MAX_FRAME_STATES]
        outcomes = np.array([self._before(outcome, states) for outcome in self._outcomes.values()])
        differs = outcomes != outcomes[:, :, [class_id]]
        lengths = np.add.outer([*map(len, self.suffixes)], [len(self._access[state]) for state in states])
        rivals = set(range(self.class_count)) - {class_id}
        found = []
        while rivals:
            gains = differs[:, :, sorted(rivals)].sum(axis=2) / (lengths + 4)
            suffix, state = np.unravel_index(gains.argmax(), gains.shape)
            if not gains[suffix, state]:
                break
            told = {rival for rival in rivals if differs[suffix, state, rival]}
            frame, told = self._chained(self._access[states[state]], class_id, self.suffixes[suffix], told)
            found.append(frame)
            rivals -= told
        return found or [Frame((class_id,), (), chains=True)], not rivals

    def _chained(self, before: Word, class_id: int, after: Word, rivals: set[int]) -> tuple[Frame, set[int]]:
        best = Frame(before, after, chains=False), set[int]()
        for separator in [(), *((other,) for other in range(self.class_count))][:_MAX_SEPARATORS]:
            right = (*before, class_id, *after, *separator)
            expected = self._dfa.marks(right * 3)
            wrong = {rival: (*before, rival, *after, *separator) for rival in rivals}
            told = {
                rival
                for rival, unit in wrong.items()
                if self._dfa.marks(right + unit + right) != expected != self._dfa.marks(unit * 3)
            }
            if len(told) > len(best[1]):
                best = Frame(before, after + separator, chains=True), told
            if told == rivals:
                break
        return best[0], best[1] or rivals

    def _find_access(self) -> dict[int, Word]:
        access: dict[int, Word] = {0: ()}
        queue = [0]
        for state in queue:
            for class_id, targets in enumerate(self._table[state].tolist()):
                for target in targets:
                    if target != DEAD and target not in access:
                        access[target] = (*access[state], class_id)
                        queue.append(target)
        return access

    def _find_suffixes(self) -> tuple[dict[Word, Array], bool]:
        """Lengthens suffixes at the front, and keeps those that part states not yet parted.

        A suffix's outcome numbers, for each state, the marking of the suffix that it accepts.
        """
        outcomes: dict[Word, Array] = {(): np.where(self._accepting, 0, _NO_MARKING)}
        blocks = np.unique(outcomes[()], return_inverse=True)[1]
        queue: list[Word] = [()]
        for suffix in queue:
            for class_id, column in enumerate(self._before(outcomes[suffix], slice(None)).T):
                outcome = np.unique(column, return_inverse=True)[1] + _NO_MARKING
                finer = np.unique(blocks * (len(blocks) + 1) + outcome, return_inverse=True)[1]
                if finer.max() > blocks.max():
                    if len(queue) == _MAX_SUFFIXES:
                        return outcomes, False
                    blocks, outcomes[class_id, *suffix] = finer, outcome
                    queue.append((class_id, *suffix))
        return outcomes, True

    def _before(self, outcome: Array, states: list[int] | slice) -> Array:
        """By state and class, the outcome of that class followed by the suffix. Only one mark can lead on."""
        later = outcome[self._table[states]]
        markings = np.where(later == _NO_MARKING, _NO_MARKING, later * len(Mark) + np.arange(len(Mark)))
        best: Array = markings.max(axis=2)
        return best
