"""Every kind of difference between two models, sorted into causes as an engine's faults are."""

from collections.abc import Iterator
from functools import cache

import numpy as np

from pretok_bench import corpus
from pretok_bench.automata.equivalence import first_disagreements
from pretok_bench.automata.marked import DEAD, Mark, MarkedDfa
from pretok_bench.results.verification import Cause
from pretok_bench.unicode.charset import CharSet
from pretok_bench.verify.causes import Causes
from pretok_bench.verify.compare import Evidence, Split, batch_of
from pretok_bench.verify.examples import Examples
from pretok_bench.workers.batch import Batch, Splits

_MOST_TRIES = 500


def kinds_of_difference(first: MarkedDfa, second: MarkedDfa, ignored: CharSet) -> list[Cause]:
    """The gravest first, by the fixtures that each hits. `first` stands for the right split."""
    right, given = splitter_of(first), splitter_of(second)
    causes = Causes(Examples(first, avoided=ignored), right, _MOST_TRIES)
    # These come first, as they hold a shortest text of each kind.
    if texts := first_disagreements(first, second, ignored):
        causes.add_cases(Evidence.of(batch_of(texts), right, given), given, "")
    for name, evidence in differing_fixtures(first, second, ignored):
        causes.add_real_text(evidence, given, name)
    return causes.ranked()


def differing_fixtures(
    first: MarkedDfa, second: MarkedDfa, ignored: CharSet
) -> Iterator[tuple[str, Evidence]]:
    right, given = splitter_of(first), splitter_of(second)
    for source in corpus.fixtures():
        text = b"".join(source.texts()).decode()
        kept = text.translate({ord(character): None for character in set(text) if ord(character) in ignored})
        if (evidence := Evidence.of(batch_of([kept]), right, given)).wrong:
            yield source.name, evidence


def splitter_of(dfa: MarkedDfa) -> Split:
    """In linear time, and without the kernel's tables, which some automata are too large for."""
    moves = dfa.transitions.tolist()

    @cache
    def before(live: frozenset[int], class_id: int) -> frozenset[int]:
        return frozenset(state for state, row in enumerate(moves) if not live.isdisjoint(row[class_id]))

    @cache
    def step(state: int, class_id: int, live: frozenset[int]) -> tuple[int, int]:
        return next((m, to) for m, to in enumerate(moves[state][class_id]) if to != DEAD and to in live)

    accepting = frozenset(np.flatnonzero(dfa.accepting).tolist())

    def marks(class_ids: list[int]) -> list[int]:
        # Backward, the states from which the rest of the text can be accepted. Forward, the one way on.
        lives = [accepting]
        for class_id in reversed(class_ids):
            lives.append(before(lives[-1], class_id))
        found, state = [], 0
        for class_id, live in zip(class_ids, lives[-2::-1], strict=True):
            mark, state = step(state, class_id, live)
            found.append(mark)
        return found

    def split(batch: Batch) -> Splits:
        octets = np.frombuffer(batch.data, np.uint8)
        offsets = np.append(np.flatnonzero(octets & 0xC0 != 0x80), len(octets))
        codes = np.frombuffer(batch.data.decode().encode("utf-32-le"), "<i4")
        class_ids, bounds = dfa.alphabet.class_ids_of(codes).tolist(), np.searchsorted(offsets, batch.bounds)
        ranges = zip(bounds[:-1].tolist(), bounds[1:].tolist(), strict=True)
        marked = np.array([mark for a, b in ranges for mark in marks(class_ids[a:b])] + [Mark.DROP])
        starts = np.flatnonzero(marked == Mark.START)
        ends = np.flatnonzero((marked[:-1] != Mark.DROP) & (marked[1:] != Mark.CONTINUE)) + 1
        rows = np.searchsorted(starts, bounds)
        spans = np.column_stack([offsets[starts], offsets[ends]])
        return Splits((spans - np.repeat(batch.bounds[:-1], np.diff(rows))[:, None]).astype(np.uint32), rows)

    return split
