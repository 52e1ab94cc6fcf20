"""Between which two characters a text may be cut, whatever stands around them, without changing a piece.

The scanners are minimal, so two of their states differ only if some text gets other marks from them. That
makes the condition exact: where it fails, `breaking_texts` has a text that shows it.
"""

from collections.abc import Iterable, Iterator

import numpy as np

from pretok_bench.automata.arrays import Array
from pretok_bench.automata.equivalence import plainness, representative
from pretok_bench.automata.marked import Mark
from pretok_bench.automata.scanners import Scanners
from pretok_bench.unicode.charset import CharSet

Pairs = tuple[CharSet, CharSet]
"""Each character of the first set, followed by each of the second."""


def unsafe_pairs(scanners: Scanners, may_part_a_piece: bool = False) -> list[Pairs]:
    """Those between which a cut can change the marks of some text.

    With `may_part_a_piece`, the one change that is allowed is that a piece ends at the cut.
    """
    left, right, marks = scanners.left, scanners.right, scanners.marks
    if may_part_a_piece:
        marks = np.where(marks == Mark.CONTINUE, Mark.START, marks)
    classes = scanners.alphabet.classes()
    after = [np.unique(states) for states in left.T]
    before = [np.unique(states) for states in right.T]

    def is_safe(a: int, b: int) -> bool:
        return bool(
            (left[after[a], b] == left[0, b]).all()
            and (right[before[b], a] == right[0, a]).all()
            and (marks[np.ix_(after[a], before[b])] == marks[0, before[b]]).all()
        )

    return [
        (first, CharSet.union(second for b, second in enumerate(classes) if not is_safe(a, b)))
        for a, first in enumerate(classes)
    ]


def breaking_texts(scanners: Scanners, first: str, second: str) -> Iterator[tuple[str, str]]:
    """What may stand before and after the two characters, so that a cut between them changes the marks."""
    left, right, marks = scanners.left, scanners.right, scanners.marks
    a, b = scanners.alphabet.class_ids_of(np.array([ord(first), ord(second)])).tolist()
    examples = enumerate(map(representative, scanners.alphabet.classes()))
    symbols = dict(sorted(examples, key=lambda example: plainness(example[1])))

    def reached(scanner: Array, starts: Iterable[tuple[int, ...]]) -> dict[tuple[int, ...], tuple[int, str]]:
        """Runs of a scanner in step: for their states, which start leads there and by which shortest text."""
        ways: dict[tuple[int, ...], tuple[int, str]] = {}
        queue = [(states, number, "") for number, states in enumerate(starts)]
        for states, number, text in queue:
            if states not in ways:
                ways[states] = number, text
                rows = scanner[[*states]].T.tolist()
                queue += [(tuple(rows[class_id]), number, text + each) for class_id, each in symbols.items()]
        return ways

    pasts = {state: text for (state,), (_, text) in reached(left, [(0,)]).items()}
    futures = {state: text[::-1] for (state,), (_, text) in reached(right, [(0,)]).items()}
    past_states, past_texts = np.array([*pasts]), [*pasts.values()]
    future_states, future_texts = np.array([*futures]), [*futures.values()]
    after_first, before_second = left[past_states, a], right[future_states, b]

    for past, future in np.argwhere(marks[np.ix_(after_first, before_second)] != marks[0, before_second])[:1]:
        yield past_texts[past], future_texts[future]
    starts = [(state, left[0, b]) for state in left[after_first, b]]
    for (whole, fresh), (past, text) in reached(left, starts).items():
        for future in np.flatnonzero(marks[whole, future_states] != marks[fresh, future_states])[:1]:
            yield past_texts[past], text + future_texts[future]
    starts = [(state, right[0, a]) for state in right[before_second, a]]
    for (whole, fresh), (future, text) in reached(right, starts).items():
        for past in np.flatnonzero(marks[past_states, whole] != marks[past_states, fresh])[:1]:
            yield past_texts[past] + text[::-1], future_texts[future]
