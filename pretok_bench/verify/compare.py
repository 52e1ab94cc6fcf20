"""Comparing whole span arrays."""

from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np

from pretok_bench.workers.batch import Batch, Spans, Splits

_PIECES_BEFORE = 2
_PIECES_AFTER = 3
_SHOWN_PIECE_CHARS = 60


@dataclass(frozen=True)
class Mismatch:
    """The first place where two splits of a batch part, with a few pieces of each around it."""

    text_index: int
    offset: int
    """In bytes from the start of that text: the first piece edge that only one of the splits has."""
    expected: list[str]
    actual: list[str]
    expected_has_edge: bool = field(default=False, compare=False)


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


def first_mismatch(batch: Batch, expected: Splits, actual: Splits) -> Mismatch | None:
    index = next(differing_texts(batch, expected, actual), None)
    return None if index is None else mismatch_in(batch, expected, actual, index)


def mismatch_in(batch: Batch, expected: Splits, actual: Splits, index: int) -> Mismatch:
    """Of a text that `differing_texts` has named."""
    text, ours, theirs = batch[index], expected[index].ravel(), actual[index].ravel()
    shared = min(len(ours), len(theirs))
    unequal = ours[:shared] != theirs[:shared]
    edge = int(unequal.argmax()) if unequal.any() else shared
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
