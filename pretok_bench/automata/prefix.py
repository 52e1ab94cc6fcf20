"""A prefix as another start state."""

import numpy as np

from pretok_bench.automata.alphabet import partition, refine
from pretok_bench.automata.limits import Budget, Numbering
from pretok_bench.automata.marked import DEAD, Mark, MarkedDfa
from pretok_bench.models.chain import Prefix
from pretok_bench.unicode.charset import CharSet

PLAIN_START = 1


def prefixed(dfa: MarkedDfa, prefix: Prefix, budget: Budget) -> MarkedDfa:
    """State 0 begins a text that gets the prefix, and PLAIN_START one that does not. It is not minimal.

    The marks of the prefix are hidden, so a state is the set of the states that some marking of it leads to.
    """
    exceptions, is_exception = partition([CharSet.of(prefix.unless)])
    alphabet, class_pairs = refine(dfa.alphabet, exceptions)
    moves = dfa.transitions.tolist()

    def targets(states: frozenset[int], class_id: int, *marks: Mark) -> frozenset[int]:
        return frozenset(moves[state][class_id][mark] for state in states for mark in marks) - {DEAD}

    start = after_prefix = frozenset({0})
    for class_id in dfa.alphabet.class_ids_of(np.array([*map(ord, prefix.text)])).tolist():
        after_prefix = targets(after_prefix, class_id, *Mark)

    def first_targets(class_id: int, exception_class: int) -> list[frozenset[int]]:
        states = start if is_exception[exception_class, 0] else after_prefix
        # A piece that began in the prefix is seen to start here.
        starting = targets(states, class_id, Mark.CONTINUE, Mark.START)
        return [frozenset(), starting, targets(states, class_id, Mark.DROP)]

    def numbered(row: list[list[frozenset[int]]]) -> list[list[int]]:
        budget.spend(10 + 6 * len(row))
        return [[subsets.number(found) if found else DEAD for found in cell] for cell in row]

    # The empty set is no other state's key, so it can stand for state 0.
    subsets = Numbering(frozenset[int]())
    subsets.number(start)
    rows, accepting = [numbered([first_targets(*pair) for pair in class_pairs.tolist()])], [True]
    for states in filter(None, subsets.keys):
        class_ids = class_pairs[:, 0].tolist()
        rows.append(numbered([[targets(states, class_id, mark) for mark in Mark] for class_id in class_ids]))
        accepting.append(any(dfa.accepting[state] for state in states))
    return MarkedDfa(alphabet, np.array(rows, np.int32), np.array(accepting))
