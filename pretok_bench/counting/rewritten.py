"""Two splits of a text that the models normalize differently, lined up where both begin a word."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from pretok_bench.counting.changes import key_of
from pretok_bench.splitter import Splitter
from pretok_bench.splitter.cuts import CutFinder, shared_cut

_WINDOW_BYTES = 1 << 10


@dataclass(frozen=True)
class RewrittenChanges:
    pieces_a: int
    pieces_b: int
    changed_bytes: int
    keys: Counter[bytes]


def independent_parts(finders: Sequence[CutFinder], blocks: Iterable[bytes]) -> Iterator[bytes]:
    """Parts that both models take as they take the whole. A text with no place to cut is held whole."""
    held: list[bytes] = []
    for block in blocks:
        start = max(len(block) - _WINDOW_BYTES, 0)
        if (cut := shared_cut(finders, block[start:])) is None:
            held.append(block)
        else:
            yield b"".join([*held, block[: start + cut]])
            held = [block[start + cut :]]
    yield b"".join(held)


def rewritten_changes(a: Splitter, b: Splitter, text: bytes) -> RewrittenChanges:
    separators = bytes(set(a.normalizer.separators) & set(b.normalizer.separators))
    words = re.split(b"([%s])" % separators, text) if separators else [text]
    first, second = _WordSplit(a, words), _WordSplit(b, words)
    edges = np.flatnonzero(first.is_cut & second.is_cut)
    offsets = np.cumsum([0, *map(len, words)])[edges].tolist()
    rows_a, rows_b = first.rows[edges].tolist(), second.rows[edges].tolist()
    keys, changed_bytes = Counter[bytes](), 0
    for at in range(len(edges) - 1):
        of_a = first.pieces[rows_a[at] : rows_a[at + 1]]
        of_b = second.pieces[rows_b[at] : rows_b[at + 1]]
        if of_a != of_b:
            keys[key_of(text[offsets[at] : offsets[at + 1]], of_a, of_b)] += 1
            changed_bytes += offsets[at + 1] - offsets[at]
    return RewrittenChanges(len(first.pieces), len(second.pieces), changed_bytes, keys)


class _WordSplit:
    """One model's pieces. Before each word and after the last: whether it cuts, and the next piece's row."""

    def __init__(self, splitter: Splitter, words: list[bytes]) -> None:
        normalized = [*map(lru_cache(maxsize=None)(splitter.normalizer), words)]
        text, offsets = b"".join(normalized), np.cumsum([0, *map(len, normalized)])
        spans = splitter.spans(text)
        self.pieces = splitter.split(text)
        self.rows = spans[:, 0].searchsorted(offsets)
        self.is_cut = self.rows == spans[:, 1].searchsorted(offsets, "right")
