"""The token ids of a split: those of its pieces, each encoded alone."""

import re
from collections.abc import Sequence
from functools import cached_property
from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pretok_bench.models.chain import Model
from pretok_bench.tokenizer.vocabulary import Vocabulary


class PieceEncoder:
    """For any split of a text that the model's normalizer has been over, right or wrong."""

    def __init__(self, model: Model, vocabulary: Vocabulary) -> None:
        self.model, self.vocabulary = model, vocabulary

    def pieces(self, text: bytes, spans: NDArray[Any]) -> list[bytes]:
        """As the vocabulary gets them."""
        return [text[start:end] for start, end in spans.tolist()]

    def ids_by_piece(self, text: bytes, spans: NDArray[Any]) -> list[Sequence[int]]:
        """A row for each span."""
        return [*map(self.vocabulary.encode, self.pieces(text, spans))]

    def ids(self, text: bytes, spans: NDArray[Any]) -> list[int]:
        return self.vocabulary.ids(self.pieces(text, spans))

    def ids_with_lines(self, text: bytes, spans: NDArray[Any]) -> NDArray[np.int64]:
        """Two rows: the ids, and the line of the text in which each token starts."""
        by_piece = self.ids_by_piece(text, spans)
        counts = np.fromiter(map(len, by_piece), np.int64, len(by_piece))
        ids = np.fromiter(chain.from_iterable(by_piece), np.int64)
        line_feeds = np.flatnonzero(np.frombuffer(text, np.uint8) == ord("\n"))
        # A split may drop line feeds, so tokens are trusted for them only within a piece.
        passed = np.append(0, np.cumsum(self._line_feeds.take(ids, mode="clip")))
        starts = np.searchsorted(line_feeds, spans[:, 0]) - passed[np.cumsum(counts) - counts]
        return np.stack([ids, starts.repeat(counts) + passed[:-1]])

    def reaches_split(self, text: str) -> bool:
        """Whether the whole tokenizer hands this text to its split as it is."""
        return not (self.vocabulary.file.cut_out and self._added_tokens.search(text))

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


def changed_lines(a: NDArray[np.int64], b: NDArray[np.int64]) -> NDArray[np.int64]:
    """The lines whose ids differ, of two results of `ids_with_lines`."""
    size = 1 + max(a[1].max(initial=0), b[1].max(initial=0))
    is_changed = np.bincount(a[1], minlength=size) != np.bincount(b[1], minlength=size)
    a, b = (side[:, ~is_changed[side[1]]] for side in (a, b))
    is_changed[a[1, a[0] != b[0]]] = True
    return np.flatnonzero(is_changed)


def count_lines(text: bytes) -> int:
    return text.count(b"\n") + (text[-1:] not in (b"", b"\n"))
