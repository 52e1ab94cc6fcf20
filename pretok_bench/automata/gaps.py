"""Text that a regex does not match."""

import numpy as np

from pretok_bench import syntax
from pretok_bench.automata.equivalence import plainness, representative, shortest_dropped
from pretok_bench.automata.futures import ENDS_HERE, FutureDfa, Situation
from pretok_bench.automata.limits import MAX_EXTRA_STEPS, Budget
from pretok_bench.automata.nfa import build_nfa
from pretok_bench.automata.stage import stage_dfa
from pretok_bench.models.chain import Behavior, Stage
from pretok_bench.syntax.dialect import Dialect


def shortest_unmatched(regex: str, dialect: Dialect) -> str | None:
    """A shortest text of which the matches leave a part out. Raises UnsupportedError past the limits.

    Most regexes either match at every place or miss some one character, and both show without a DFA.
    """
    root, budget = syntax.meaning(regex, dialect), Budget(MAX_EXTRA_STEPS)
    nfa = build_nfa(root, budget)
    future_dfa = FutureDfa(nfa, budget)
    must_consume = dialect.retries_after_empty_match
    misses = [
        future_dfa.outcomes(Situation(past, True, must_consume))[nfa.entry][future_dfa.earlier] >= ENDS_HERE
        for past in range(future_dfa.past_count)
    ]
    if not np.any(misses):
        return None
    classes = future_dfa.alphabet.classes()
    if alone := [representative(classes[class_id]) for class_id in np.flatnonzero(misses[0][:, 0])]:
        return min(alone, key=plainness)
    return shortest_dropped(stage_dfa(Stage(regex, dialect, Behavior.REMOVED, invert=True), root, budget))
