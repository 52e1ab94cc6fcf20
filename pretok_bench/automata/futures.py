"""What a backtracking engine would find from each NFA state, worked out right to left.

The *outcome* of a state at a place in the text is one integer:

    -2 - q   a match is reached, and its first step is the consuming state q
    -1       the match ends here
    d >= 0   failure, after leaving every atomic group deeper than d

A choice inside d atomic groups tries its next alternative only on a failure of d: a lower one has left the
innermost group, which forbids coming back. A *future* is the outcome of every consuming state, which is all
that the rest of the text can ever decide. Futures are the states of a DFA that reads right to left.
"""

from dataclasses import dataclass

import numpy as np

from pretok_bench.automata.alphabet import partition
from pretok_bench.automata.arrays import Array, distinct_rows, row_keys
from pretok_bench.automata.limits import Budget, Numbering
from pretok_bench.automata.nfa import Nfa, Op

ENDS_HERE = -1
_BATCH_CELLS = 4_000_000


@dataclass(frozen=True)
class Situation:
    """What an outcome depends on besides the future."""

    past: int
    """The previous character, as far as the lookbehinds can tell. 0 is the start of the text."""
    at_search_start: bool = False
    must_consume: bool = False


class FutureDfa:
    """`earlier[c, f]` is the future before a character of class c that is followed by future f.

    Future 0 is the end of the text.
    """

    def __init__(self, nfa: Nfa, budget: Budget) -> None:
        self._nfa = nfa
        self._budget = budget
        self.alphabet, membership = partition(nfa.sets)

        looked_behind = np.zeros(len(nfa.sets), bool)
        looked_behind[[state.set_index for state in nfa.states if state.op is Op.LOOK_BEHIND]] = True
        no_character = np.zeros_like(looked_behind)
        self._pasts, class_ids = distinct_rows(np.vstack([no_character, membership & looked_behind]))
        self.past_count = len(self._pasts)
        self.past_after_class = class_ids[1:]

        consumers = nfa.states[: nfa.consumers]
        self.follows = np.array([state.targets[0] for state in consumers], np.intp)
        self._depths = np.array([state.depth for state in consumers], np.int8)
        self._consumes = membership[:, [state.set_index for state in consumers]]
        self._futures, self.earlier = self._explore()

    def outcomes(self, situation: Situation) -> Array:
        """The outcome of every state (rows) under every future (columns)."""
        return self._evaluate(self._futures, situation)

    def _explore(self) -> tuple[Array, Array]:
        futures = Numbering(self._depths.tobytes(), len(self._nfa.states))
        batch_size = max(1, _BATCH_CELLS // len(self._nfa.states))
        blocks: list[Array] = []
        done = 0
        while batch := futures.keys[done : done + batch_size]:
            done += len(batch)
            later = self._as_matrix(batch)
            block = np.empty((len(self._consumes), len(batch)), np.int32)
            for past in np.unique(self.past_after_class):
                onward = np.maximum(self._evaluate(later, Situation(past))[self.follows].T, ENDS_HERE)
                for class_id in np.flatnonzero(self.past_after_class == past):
                    self._budget.spend(8 + len(batch), onward.size)
                    before = np.where(self._consumes[class_id], onward, self._depths).astype(np.int8)
                    block[class_id] = [futures.number(key) for key in row_keys(before)]
            blocks.append(block)
        return self._as_matrix(futures.keys), np.hstack(blocks)

    def _as_matrix(self, keys: list[bytes]) -> Array:
        return np.frombuffer(b"".join(keys), np.int8).reshape(len(keys), self._nfa.consumers)

    def _evaluate(self, futures: Array, situation: Situation) -> Array:
        states, consumers = self._nfa.states, self._nfa.consumers
        moves = sum(len(state.targets) for state in states[consumers:])
        self._budget.spend(5 + 2 * moves, (len(states) + moves) * len(futures))
        outcomes = np.empty((len(states), len(futures)), np.int16)
        first_steps = -2 - np.arange(consumers, dtype=np.int16)
        outcomes[:consumers] = np.where(futures < 0, first_steps, futures).T
        for number, (op, targets, depth, set_index, negated) in enumerate(states[consumers:], consumers):
            outcome: Array | int
            match op:
                case Op.CHOOSE:
                    outcome = outcomes[targets[-1]] if targets else depth
                    for target in reversed(targets[:-1]):
                        preferred = outcomes[target]
                        outcome = np.where(preferred < depth, preferred, outcome)
                case Op.ENTER_ATOMIC:
                    outcome = np.minimum(outcomes[targets[0]], depth)
                case Op.LOOK_AHEAD:
                    outcome = np.where((outcomes[targets[1]] < 0) != negated, outcomes[targets[0]], depth)
                case Op.LOOK_BEHIND:
                    outcome = (
                        outcomes[targets[0]] if self._pasts[situation.past, set_index] != negated else depth
                    )
                case Op.AT_SEARCH_START:
                    outcome = outcomes[targets[0]] if situation.at_search_start else depth
                case Op.MATCH if situation.must_consume:
                    outcome = 0
                case _:
                    outcome = ENDS_HERE
            outcomes[number] = outcome
        return outcomes
