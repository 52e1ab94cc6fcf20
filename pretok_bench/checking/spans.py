"""Comparing whole span arrays."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise
from typing import Self

import numpy as np
from numpy.typing import NDArray

from pretok_bench.workers.batch import Batch, Ids, Spans, Split, Splits

_ALL_PIECES_UP_TO_BYTES = 60
_PIECES_BEFORE = 2
_PIECES_AFTER = 3
_SHOWN_PIECE_CHARS = 60
_IDS_BEFORE, _IDS_AFTER = 3, 5


@dataclass(frozen=True)
class Mismatch:
    """The first place where two splits of a batch part, with a few pieces of each around it."""

    text_index: int
    offset: int
    """In bytes from the start of that text: the first piece edge that only one of the splits has.

    For an encoder, the number of ids that agree. Its pieces are ids too.
    """
    expected: list[str]
    actual: list[str]
    expected_has_edge: bool = field(default=False, compare=False)


@dataclass(frozen=True)
class Evidence:
    """A batch, both splits, and the indices of the texts on which they differ."""

    batch: Batch
    expected: Splits
    actual: Splits
    wrong: list[int]

    @classmethod
    def of(cls, batch: Batch, right: Split, given: Split) -> Self:
        expected, actual = right(batch), given(batch)
        return cls(batch, expected, actual, list(differing_texts(batch, expected, actual)))

    def mismatch(self, index: int) -> Mismatch:
        """With all the pieces, if the text is short."""
        found, text = mismatch_in(self.batch, self.expected, self.actual, index), self.batch[index]
        if len(text) > _ALL_PIECES_UP_TO_BYTES:
            return found
        return replace(
            found, expected=pieces(text, self.expected[index]), actual=pieces(text, self.actual[index])
        )

    def wrong_edges(self) -> tuple[NDArray[np.int64], NDArray[np.int64], NDArray[np.bool_]]:
        """Each piece edge that only one split has: its place in the batch, its text, if it is expected."""
        size, bounds = len(self.batch.data), self.batch.bounds
        # With a spare place after each text, the end of one is not the start of the next.
        starts = bounds[:-1] + np.arange(len(self.batch))
        edges = np.zeros((2, size + len(self.batch)), np.uint8)
        for marks, splits in zip(edges, (self.expected, self.actual), strict=True):
            spans = splits.spans + np.repeat(starts, np.diff(splits.rows))[:, None]
            marks[spans[:, 0]] |= 1
            marks[spans[:, 1]] |= 2
        places = np.flatnonzero(edges[0] != edges[1])
        indices = np.searchsorted(starts, places, side="right") - 1
        kept = np.isin(indices, self.wrong)
        places, indices = places[kept], indices[kept]
        return places - indices, indices, edges[0, places] > edges[1, places]


def character_edges(split: Split, texts: Sequence[str]) -> list[list[int]]:
    """Each text's piece edges by character, so that the splits of different texts can be compared."""
    splits = split(batch := Batch.encoded(texts))
    is_lead = np.append(np.frombuffer(batch.data, np.uint8) & 0xC0 != 0x80, True)
    # Two to a character, and an odd number inside one.
    numbers = 2 * np.cumsum(is_lead) + ~is_lead
    starts = np.repeat(batch.bounds[:-1], np.diff(splits.rows))[:, None]
    edges = (numbers[splits.spans + starts] - numbers[starts]).ravel().tolist()
    return [edges[2 * first : 2 * last] for first, last in pairwise(splits.rows.tolist())]


def differing_texts(batch: Batch, expected: Splits, actual: Splits) -> Iterator[int]:
    """The indices, in order, of the texts that are split differently."""
    if np.array_equal(expected.rows, actual.rows) and np.array_equal(expected.spans, actual.spans):
        return
    counts = np.diff(expected.rows)
    differs = counts != np.diff(actual.rows)
    comparable = np.flatnonzero(~differs)
    ours, theirs = (splits.spans[np.repeat(~differs, np.diff(splits.rows))] for splits in (expected, actual))
    differs[np.repeat(comparable, counts[comparable])[(ours != theirs).any(axis=1)]] = True
    inferred = expected.inferred or actual.inferred
    for index in map(int, np.flatnonzero(differs)):
        # Where text is dropped, a string can fit in several places. Then only the strings can be judged.
        if not (inferred and _same_strings(batch[index], expected[index], actual[index])):
            yield index


def mismatch_in(batch: Batch, expected: Splits, actual: Splits, index: int) -> Mismatch:
    """Of a text that `differing_texts` has named."""
    text, ours, theirs = batch[index], expected[index].ravel(), actual[index].ravel()
    shared = min(len(ours), len(theirs))
    unequal = ours[:shared] != theirs[:shared]
    edge = int(unequal.argmax()) if unequal.any() else shared
    if isinstance(actual, Ids):
        around = slice(max(edge - _IDS_BEFORE, 0), edge + _IDS_AFTER)
        return Mismatch(index, edge, [*map(str, ours[around])], [*map(str, theirs[around])])
    offset = min(int(edges[edge]) for edges in (ours, theirs) if edge < len(edges))
    window = slice(max(0, edge // 2 - _PIECES_BEFORE), edge // 2 + _PIECES_AFTER)
    right, given = (
        [_shorten(piece) for piece in pieces(text, splits[index][window])] for splits in (expected, actual)
    )
    return Mismatch(index, offset, right, given, edge < len(ours) and int(ours[edge]) == offset)


def pieces(text: bytes, spans: Spans) -> list[str]:
    """The pieces, to be shown. The bytes of a character that was cut apart appear as escapes."""
    return [text[start:end].decode(errors="backslashreplace") for start, end in spans.tolist()]


def _same_strings(text: bytes, ours: Spans, theirs: Spans) -> bool:
    return len(ours) == len(theirs) and all(
        text[a:b] == text[c:d] for (a, b), (c, d) in zip(ours.tolist(), theirs.tolist(), strict=True)
    )


def _shorten(piece: str) -> str:
    half = _SHOWN_PIECE_CHARS // 2
    return piece if len(piece) <= _SHOWN_PIECE_CHARS else f"{piece[:half]}…{piece[-half:]}"
