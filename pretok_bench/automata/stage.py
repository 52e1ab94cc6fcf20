"""One stage as a marked DFA.

Given the future at each place, a left-to-right walk follows the engine's own path with no backtracking.
The DFA does not know the future, so its state holds the walk's place under each future that agrees with
the marks so far.
"""

import numpy as np

from pretok_bench.automata.arrays import Array, row_keys
from pretok_bench.automata.futures import ENDS_HERE, FutureDfa, Situation
from pretok_bench.automata.limits import Budget, Numbering
from pretok_bench.automata.marked import DEAD, Mark, MarkedDfa, minimise
from pretok_bench.automata.nfa import Op, build_nfa
from pretok_bench.models.chain import Behavior, Stage
from pretok_bench.syntax.tree import Node

# The walk's place between two characters. Inside a match it is _IN_MATCH plus the NFA state to go on from.
TEXT_START, _IN_GAP, _AT_SEARCH_START, _IN_MATCH = range(4)


def stage_dfa(stage: Stage, root: Node, budget: Budget) -> MarkedDfa:
    walk = Walk(stage, root, budget)
    future_dfa = walk.future_dfa
    class_count, future_count = future_dfa.earlier.shape
    futures = np.arange(future_count)
    marks = np.array(Mark)[:, None]
    pasts = future_dfa.past_after_class.repeat(len(Mark)).tolist()
    steps = [walk.steps(past) for past in range(future_dfa.past_count)]
    nowhere = np.full(future_count, DEAD, np.int16).tobytes()

    states = Numbering((0, np.full(future_count, TEXT_START, np.int16).tobytes()), future_count)
    rows, accepting = [], []
    for past, key in states.keys:
        budget.spend(25 + 2 * class_count, len(pasts) * future_count)
        places = np.frombuffer(key, np.int16)
        next_places, next_marks = steps[past]
        agrees = (next_marks[places, futures] == marks) & (places != DEAD)
        onward = np.where(agrees, next_places[places, futures], DEAD).take(future_dfa.earlier, axis=1)
        targets = row_keys(onward.transpose(1, 0, 2).reshape(len(pasts), future_count))
        rows.append(
            [DEAD if pair[1] == nowhere else states.number(pair) for pair in zip(pasts, targets, strict=True)]
        )
        accepting.append(places[0] != DEAD)
    return minimise(future_dfa.alphabet, np.array(rows, np.int32), np.array(accepting), budget)


class Walk:
    def __init__(self, stage: Stage, root: Node, budget: Budget) -> None:
        nfa = build_nfa(root, budget)
        self.future_dfa = FutureDfa(nfa, budget)
        self._stage = stage
        self._entry = nfa.entry
        self._search_start_matters = any(state.op is Op.AT_SEARCH_START for state in nfa.states)
        self._follows, follow_indexes = np.unique(self.future_dfa.follows, return_inverse=True)
        # Indexed by the outcome itself, whose negative values count from the end.
        self._place_after_outcome = np.array([*(_IN_MATCH + follow_indexes[::-1]), DEAD], np.int16)

    def steps(self, past: int) -> tuple[Array, Array]:
        """The place after the next character, and that character's mark, by place and future."""
        outcomes = self.future_dfa.outcomes(Situation(past))
        mid_search = outcomes[self._entry]
        new_search = self.future_dfa.outcomes(Situation(past, at_search_start=True))[self._entry]
        retry = new_search
        if self._stage.dialect.retries_after_empty_match:
            retry = self.future_dfa.outcomes(Situation(past, at_search_start=True, must_consume=True))[
                self._entry
            ]

        outside = [
            self._search(TEXT_START, new_search, retry),
            self._search(_IN_GAP, mid_search, retry),
            self._search(_AT_SEARCH_START, new_search, retry),
        ]
        place_after_end, mark_after_end = self._search(_IN_MATCH, new_search, retry)
        inside = outcomes[self._follows]
        goes_on = inside < ENDS_HERE
        places = np.where(goes_on, self._place_in_match(inside), place_after_end)
        marks = np.where(goes_on, np.int8(self._mark(in_match=True, cut=False)), mark_after_end)
        return np.vstack([*(row for row, _ in outside), places]), np.vstack(
            [*(row for _, row in outside), marks]
        )

    def _search(self, place: int, first: Array, retry: Array) -> tuple[Array, Array]:
        """One step from outside a match, or from the very end of one, by future."""
        is_empty = first == ENDS_HERE
        outcome = np.where(is_empty, retry, first)
        in_match = outcome < ENDS_HERE
        skipped = (outcome == ENDS_HERE) & self._search_start_matters
        places = np.where(
            in_match, self._place_in_match(outcome), np.where(skipped, _AT_SEARCH_START, _IN_GAP)
        )
        marks = np.array(
            [
                [self._mark(match, self._cuts(place, empty, match)) for match in (False, True)]
                for empty in (False, True)
            ]
        )
        return places.astype(np.int16), marks[is_empty.astype(int), in_match.astype(int)].astype(np.int8)

    def _place_in_match(self, outcomes: Array) -> Array:
        return self._place_after_outcome[np.minimum(outcomes, ENDS_HERE)]

    def _cuts(self, place: int, empty_match: bool, in_match: bool) -> bool:
        if place == TEXT_START:
            return True
        after_match = place == _IN_MATCH
        if empty_match and (not after_match or self._stage.dialect.retries_after_empty_match):
            return self._cuts_between(after_match, True) or self._cuts_between(True, in_match)
        return (after_match or in_match) and self._cuts_between(after_match, in_match)

    def _cuts_between(self, left_is_match: bool, right_is_match: bool) -> bool:
        invert = self._stage.invert
        return self._stage.behavior.cuts_between(left_is_match != invert, right_is_match != invert)

    def _mark(self, in_match: bool, cut: bool) -> Mark:
        if self._stage.behavior is Behavior.REMOVED and in_match != self._stage.invert:
            return Mark.DROP
        return Mark.START if cut else Mark.CONTINUE
