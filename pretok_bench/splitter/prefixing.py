"""Putting a model's prefix back. Spans leave it out, but the vocabulary gets it."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pretok_bench.models.chain import Model, without_prefix
from pretok_bench.splitter import Splitter


class Prefixer:
    def __init__(self, model: Model) -> None:
        self._prefix = model.prefix
        earlier, later = model.stages[: model.prefix_place], model.stages[model.prefix_place :]
        self._earlier = Splitter(Model(model.name, earlier)) if earlier and later else None
        self._later = Splitter(Model(model.name, without_prefix(later))) if later else None

    @property
    def needs_whole_text(self) -> bool:
        """The prefix goes before the pieces of an earlier stage, which a part of the text does not show."""
        return bool(self._earlier)

    def rows(
        self, text: bytes, spans: NDArray[Any], is_first: bool = True, is_continued: bool = False
    ) -> list[list[bytes]]:
        """For each span, its piece, after any that the prefix makes alone. One more row holds the rest.

        `is_first` is false after an added token, and `is_continued` is true where the text began earlier.
        """
        rows = [[text[start:end]] for start, end in spans.tolist()] + [[]]
        for start, alone, joined in self._prefixes(text, spans, is_first and not is_continued, is_continued):
            row = rows[np.searchsorted(spans[:, 0], start)]
            row[-1:] = filter(None, [*alone, joined + b"".join(row[-1:])])
        return rows

    def pieces(self, text: bytes, spans: NDArray[Any]) -> list[bytes]:
        """Of a whole text."""
        if not self._prefix:
            # A list for each span would keep the garbage collector busy.
            return [text[start:end] for start, end in zip(*spans.T.tolist(), strict=True)]
        return [piece for row in self.rows(text, spans) for piece in row]

    def _prefixes(
        self, text: bytes, spans: NDArray[Any], is_first: bool, is_continued: bool
    ) -> Iterator[tuple[int, list[bytes], bytes]]:
        """Each place that gets the prefix, the pieces that it makes alone, and what joins the next one."""
        if not self._prefix:
            return
        if self._earlier:
            given = self._earlier.spans(text).tolist()
        elif self._later:
            given = [] if is_continued else [(0, len(text))]
        else:
            given = spans.tolist()
        for start, end in given:
            beginning = text[start : start + 4].decode(errors="ignore")
            if added := self._prefix.before(beginning, is_first and start == 0).encode():
                yield start, *self._divided(added, text[start:end])

    def _divided(self, prefix: bytes, text: bytes) -> tuple[list[bytes], bytes]:
        if not self._later:
            return [], prefix
        spans = self._later.spans(prefix + text)[: len(prefix)].tolist()
        alone = [prefix[start:end] for start, end in spans if end <= len(prefix)]
        return alone, b"".join(prefix[start:] for start, end in spans if end > len(prefix))
