"""The token ids of a split: those of its pieces, each encoded alone."""

import re
from collections.abc import Sequence
from functools import cached_property
from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pretok_bench.models.chain import Model
from pretok_bench.splitter.prefixing import Prefixer
from pretok_bench.tokenizer.normalizer import Normalizer
from pretok_bench.tokenizer.vocabulary import Vocabulary

IdRows = Sequence[Sequence[int]]
"""The ids of each piece, and then those of a prefix that no piece follows."""
IdsWithLines = NDArray[np.int64]
"""Two rows: the ids, and the line of the text in which each token starts."""


class PieceEncoder:
    """For any split, right or wrong, of a text that is normalized and holds no added token."""

    def __init__(self, model: Model, vocabulary: Vocabulary) -> None:
        self.model, self.vocabulary, self.prefixer = model, vocabulary, Prefixer(model)
        self.normalizer = Normalizer(model.normalizer)

    def ids(self, text: bytes, spans: NDArray[Any]) -> list[int]:
        return self.vocabulary.ids(self.prefixer.pieces(text, spans))

    def id_rows(
        self, text: bytes, spans: NDArray[Any], is_first: bool = True, is_continued: bool = False
    ) -> IdRows:
        """The flags are those of `Prefixer.rows`."""
        if self.model.prefix:
            return [*map(self.vocabulary.ids, self.prefixer.rows(text, spans, is_first, is_continued))]
        return [*map(self.vocabulary.encode, self.prefixer.pieces(text, spans)), ()]

    def with_lines(self, text: bytes, spans: NDArray[Any], rows: IdRows) -> IdsWithLines:
        counts = np.fromiter(map(len, rows), np.int64, len(rows))
        ids = np.fromiter(chain.from_iterable(rows), np.int64)
        line_feeds = np.flatnonzero(np.frombuffer(text, np.uint8) == ord("\n"))
        lines = np.searchsorted(line_feeds, np.append(spans[:, 0], max(len(text) - 1, 0)))
        # A split may drop line feeds, so those in tokens are counted only within a piece.
        passed = np.append(0, np.cumsum(self._line_feeds.take(ids, mode="clip")))
        return np.stack([ids, (lines - passed[np.cumsum(counts) - counts]).repeat(counts) + passed[:-1]])

    def reaches_split(self, text: str) -> bool:
        """Whether the whole tokenizer hands this text to its split as it is."""
        if self.vocabulary.file.cut_out and self._added_tokens.search(text):
            return False
        return self.normalizer.of_str(text) == text

    @cached_property
    def _added_tokens(self) -> re.Pattern[str]:
        return re.compile("|".join(re.escape(token.content) for token in self.vocabulary.file.cut_out))

    @cached_property
    def _line_feeds(self) -> NDArray[np.int64]:
        """By id. The last entry stands for all greater ids."""
        holders = {id_: token.count(b"\n") for id_, token in self.vocabulary.tokens.items() if b"\n" in token}
        counts = np.zeros(max(holders, default=0) + 2, np.int64)
        counts[[*holders]] = [*holders.values()]
        return counts


def changed_lines(a: IdsWithLines, b: IdsWithLines) -> NDArray[np.int64]:
    """The numbers of the lines whose ids differ."""
    size = 1 + max(a[1].max(initial=0), b[1].max(initial=0))
    is_changed = np.bincount(a[1], minlength=size) != np.bincount(b[1], minlength=size)
    a, b = (side[:, ~is_changed[side[1]]] for side in (a, b))
    is_changed[a[1, a[0] != b[0]]] = True
    return np.flatnonzero(is_changed)


def count_lines(text: bytes) -> int:
    return text.count(b"\n") + (text[-1:] not in (b"", b"\n"))
