"""What a difference between two models does to the ids that one vocabulary gives."""

from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import pairwise

import numpy as np

from pretok_bench import corpus
from pretok_bench.counting.tokens import TokenTally
from pretok_bench.diagnose.causes import Causes
from pretok_bench.diagnose.id_lines import lines_at
from pretok_bench.diagnose.id_search import IdSearch, Side
from pretok_bench.diagnose.shrink import Shrinker
from pretok_bench.loading import without_normalizer
from pretok_bench.models.chain import Model
from pretok_bench.results.verification import IdChange, LineCount
from pretok_bench.splitter import splitter_for
from pretok_bench.splitter.encoding import TextEncoder
from pretok_bench.splitter.ids import PieceEncoder
from pretok_bench.tokenizer.vocabulary import Vocabulary
from pretok_bench.unicode.charset import CharSet
from pretok_bench.workers.batch import Batch, Split, Splits


class IdEffects:
    """Unless the models `are_whole`, their normalizers only decide which texts may be shown.

    `real_texts` are searched before the fixtures.
    """

    def __init__(
        self,
        a: Model,
        b: Model,
        are_whole: bool,
        vocabulary: Vocabulary,
        ignored: CharSet,
        real_texts: Sequence[str],
    ) -> None:
        self.vocabulary, self.models = vocabulary, (a, b)
        self._ignored, self._users_texts = ignored, real_texts
        self.splits = _by_kernel(a), _by_kernel(b)
        if not are_whole:
            a, b = without_normalizer(a), without_normalizer(b)
        self._encoders = TextEncoder(a, vocabulary), TextEncoder(b, vocabulary)

    @property
    def fixture_lines(self) -> dict[str, LineCount]:
        return self._on_fixtures[0]

    def search(self, causes: Causes) -> None:
        """For splits that differ."""
        a, b = (
            Side(split, PieceEncoder(model, self.vocabulary))
            for split, model in zip(self.splits, self.models, strict=True)
        )
        texts = [*map(self._encoders[0].pieces.normalizer.of_str, self._real_texts())]
        IdSearch(causes, a, b, self._ignored).run(texts)

    def search_whole(self, witness: str) -> IdChange | None:
        """For prefixes or normalizers that differ, as they do on the witness."""
        if not (text := self._first_changing([witness, *self._real_texts()])):
            return None
        shrinker = Shrinker(self._first_changing, text)
        shrinker.shorten()
        (a, b), data = self._encoders, shrinker.text.encode()
        return IdChange(
            text=shrinker.text,
            expected=a.ids(data),
            actual=b.ids(data),
            expected_pieces=[*map(bytes.decode, a.vocabulary_pieces(data))],
            actual_pieces=[*map(bytes.decode, b.vocabulary_pieces(data))],
        )

    def _first_changing(self, texts: Iterable[str]) -> str | None:
        a, b = self._encoders
        counted = (text for text in texts if not any(ord(character) in self._ignored for character in text))
        return next((text for text in counted if a.ids(text.encode()) != b.ids(text.encode())), None)

    def _real_texts(self) -> Sequence[str]:
        return [*self._users_texts, *self._on_fixtures[1]]

    @cached_property
    def _on_fixtures(self) -> tuple[dict[str, LineCount], list[str]]:
        counts, texts = {}, []
        for source in corpus.fixtures():
            tally, text = TokenTally(), b"".join(source.texts())
            texts += lines_at(text, tally.add_text(self._encoders, text))
            counts[source.name] = LineCount(lines=tally.lines, changed=tally.changed_lines)
        return counts, texts


def _by_kernel(model: Model) -> Split:
    splitter = splitter_for(model)

    def split(batch: Batch) -> Splits:
        texts = [batch.data[start:end] for start, end in pairwise(batch.bounds.tolist())]
        spans, first_rows = splitter.spans_batch(texts)
        return Splits(spans, np.append(first_rows, len(spans)))

    return split
