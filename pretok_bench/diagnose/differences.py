"""Every kind of difference between two models, sorted into causes as an engine's faults are."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import product

import numpy as np
from numpy.typing import NDArray

from pretok_bench import corpus
from pretok_bench.automata.equivalence import first_disagreements
from pretok_bench.automata.marked import DEAD, Mark, MarkedDfa
from pretok_bench.checking.examples import Examples
from pretok_bench.checking.spans import Evidence
from pretok_bench.diagnose.causes import Causes
from pretok_bench.models.chain import Stage
from pretok_bench.results.verification import Cause
from pretok_bench.unicode.charset import CharSet
from pretok_bench.workers.batch import Batch, Split, Splits

_MAX_TRIES = 500
_EXCERPT_REACHES = sorted(product((0, 1, 2, 3, 4, 8, 16, 256), repeat=2), key=sum)
"""How many characters an excerpt takes before and after an edge. The cheapest come first."""


@dataclass(frozen=True)
class _FilteredEvidence(Evidence):
    """Evidence of which only some wrong edges count."""

    counted: NDArray[np.bool_]

    def wrong_edges(self) -> tuple[NDArray[np.int64], NDArray[np.int64], NDArray[np.bool_]]:
        places, indices, is_expected = super().wrong_edges()
        return places[self.counted], indices[self.counted], is_expected[self.counted]


def kinds_of_difference(
    first: MarkedDfa,
    second: MarkedDfa,
    ignored: CharSet,
    normalize: Callable[[bytes], bytes],
    stages: Sequence[Stage],
    splits: tuple[Split, Split] | None = None,
    search: Callable[[Causes], object] | None = None,
) -> list[Cause]:
    """The gravest first. `first`, made of `stages`, stands for the right split.

    `splits` are a faster way to run the two, and `search` looks for changes of ids.
    """
    right, given = splits or (splitter_of(first), splitter_of(second))
    causes = Causes(Examples(first, avoided=ignored), right, _MAX_TRIES)
    # These come first, as they hold a shortest text of each kind.
    if texts := first_disagreements(first, second, ignored):
        causes.add_suite_texts(Evidence.of(Batch.encoded(texts), right, given), given, "")
    for name, evidence in differing_fixtures(first, second, ignored, normalize):
        causes.add_real_text(evidence, given, name)
    if search:
        search(causes)
    return [
        cause.model_copy(update={"code_points": [code for code in cause.code_points if code not in ignored]})
        for cause in causes.ranked(stages)
        if not any(ord(character) in ignored for character in cause.text or "")
    ]


def differing_fixtures(
    first: MarkedDfa, second: MarkedDfa, ignored: CharSet, normalize: Callable[[bytes], bytes] = bytes
) -> Iterator[tuple[str, Evidence]]:
    right, given = splitter_of(first), splitter_of(second)
    for source in corpus.fixtures():
        evidence = Evidence.of(Batch.of([normalize(b"".join(source.texts()))]), right, given)
        if (counted := _counted_edges(evidence, right, given, ignored)).any():
            yield source.name, _FilteredEvidence(**vars(evidence), counted=counted)


def _counted_edges(evidence: Evidence, right: Split, given: Split, ignored: CharSet) -> NDArray[np.bool_]:
    """For each wrong edge of one text, whether it is also wrong in an excerpt with no ignored character.

    The excerpts do not depend on what is ignored, so ignoring more can only leave out more edges. Deleting
    the ignored characters would not do: their neighbours would meet, in a text that nobody wrote.
    """
    places, data = evidence.wrong_edges()[0], evidence.batch.data
    ignored_before = np.cumsum([0, *(ord(character) in ignored for character in data.decode())])
    if not ignored_before[-1]:
        return np.ones(len(places), np.bool_)
    offsets = _character_offsets(data)
    positions = np.searchsorted(offsets, places)
    counted = np.zeros(len(places), np.bool_)
    for before, after in _EXCERPT_REACHES:
        starts, ends = np.maximum(positions - before, 0), np.minimum(positions + after, len(offsets) - 1)
        edges = np.flatnonzero(~counted & (ignored_before[starts] == ignored_before[ends]))
        starts, ends = offsets[starts[edges]], offsets[ends[edges]]
        excerpts = Batch.of([data[start:end] for start, end in zip(starts, ends, strict=True)])
        found, indices, _ = Evidence.of(excerpts, right, given).wrong_edges()
        is_same_edge = found - excerpts.bounds[indices] == (places[edges] - starts)[indices]
        counted[edges[indices[is_same_edge]]] = True
    return counted


def _character_offsets(data: bytes) -> NDArray[np.int64]:
    """Where each character starts, and where the last one ends."""
    return np.append(np.flatnonzero(np.frombuffer(data, np.uint8) & 0xC0 != 0x80), len(data))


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
        offsets = _character_offsets(batch.data)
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
