"""The ids that a whole tokenizer gives a text: added tokens, normalizer, prefix, split and vocabulary."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cache, cached_property
from itertools import chain, groupby
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from pretok_bench.errors import InputError
from pretok_bench.models.chain import Model, SpecialToken, after_token, without_prefix
from pretok_bench.models.formats import normalizers
from pretok_bench.splitter import splitter_for
from pretok_bench.splitter.ids import IdRows, PieceEncoder
from pretok_bench.splitter.pipeline import DROP_ALL, PackedStretch, Pipeline, as_normalized, tokens_and_gaps
from pretok_bench.splitter.prefixing import Prefixer
from pretok_bench.splitter.streams import Stream
from pretok_bench.splitter.texts import pairs_of
from pretok_bench.tokenizer.normalizer import Normalizer
from pretok_bench.tokenizer.vocabulary import Vocabulary

# Where a prefix is cut depends on what follows it.
_MIN_STRETCH_BYTES = 4096

SplitText = Callable[[bytes], NDArray[Any]]


class Stretch(NamedTuple):
    """A part of the normalized text that begins where the last ended, and the byte spans of its pieces."""

    text: bytes
    spans: NDArray[Any]
    id_rows: IdRows = ()
    is_token: bool = False
    is_first: bool = False
    """No token comes before it."""
    is_continued: bool = False
    """It goes on from the last stretch, so no prefix comes between them."""


class TextSplitter:
    """All that a tokenizer does before its vocabulary. For one thread.

    `engine` splits what is between the tokens, in place of our own splitter.
    """

    def __init__(self, model: Model, tokens: Sequence[SpecialToken], engine: SplitText | None = None) -> None:
        if model.prefix and model.prefix.from_normalizer and any(token.normalized for token in tokens):
            # Such a token begins with the prefix, so that must really be in the text.
            prepend = normalizers.as_json([{"type": "Prepend", "prepend": model.prefix.text}])
            steps = (model.normalizer or ()) + prepend
            model = replace(model, normalizer=steps, stages=without_prefix(model.stages), piece_prefix=None)
        self.model, self.tokens, self._engine = model, tuple(tokens), engine
        self._prefixer = Prefixer(model)
        self._token_finder = Pipeline(Model(model.name, (DROP_ALL,), normalizer=model.normalizer), tokens)
        spellings = as_normalized(self.tokens, Normalizer(model.normalizer))
        self._contents = {
            spelt.content: own.content for spelt, own in zip(spellings, self.tokens, strict=True)
        }

    def vocabulary_pieces(self, text: bytes) -> list[bytes]:
        """Of a short text, to be shown: its added tokens, and its pieces with their prefixes."""
        return [piece for stretch in self.stretches([text]) for piece in self.pieces_of(stretch)]

    def pieces_of(self, stretch: Stretch) -> list[bytes]:
        if stretch.is_token:
            return [stretch.text]
        rows = self._prefixer.rows(stretch.text, stretch.spans, stretch.is_first, stretch.is_continued)
        return [*chain.from_iterable(rows)]

    def token_in(self, piece: bytes) -> str:
        """The piece may hold white space that the token took, or lack some that the last one took."""
        text = piece.decode()
        if text in self._contents:
            return self._contents[text]
        alike = (spelt for spelt in self._contents if spelt.strip() == text.strip())
        return self._contents[max(alike, key=lambda spelt: (spelt in text, len(spelt)))]

    def stretches(self, blocks: Iterable[bytes]) -> Iterator[Stretch]:
        sections = groupby(tokens_and_gaps(self._token_finder.stretches(blocks)), key=lambda part: part[0])
        for index, (is_token, group) in enumerate(sections):
            parts = (text for _, text in group)
            if is_token:
                yield from (Stretch(text, np.array([[0, len(text)]]), is_token=True) for text in parts)
                continue
            for number, (text, spans) in enumerate(self._split(parts, is_first=index == 0)):
                yield Stretch(text, spans, is_first=index == 0, is_continued=number > 0)

    def _split(self, parts: Iterable[bytes], is_first: bool) -> Iterable[tuple[bytes, NDArray[Any]]]:
        if self._engine:
            text = b"".join(parts)
            return [(text, self._engine(text))]
        min_bytes = math.inf if self._prefixer.needs_whole_text else _MIN_STRETCH_BYTES
        return _joined(self._streams[0 if is_first else 1]._stretches(parts), min_bytes)

    @cached_property
    def _streams(self) -> list[Stream]:
        """For the start of a text, and for what follows a token."""
        model = self.model
        return [
            splitter_for(replace(model, stages=each)).stream()
            for each in (model.stages, after_token(model.stages))
        ]


class TextEncoder(TextSplitter):
    """It cuts out the vocabulary's added tokens, and `more_tokens`. Its stretches have their ids."""

    def __init__(
        self,
        model: Model,
        vocabulary: Vocabulary,
        more_tokens: Sequence[SpecialToken] = (),
        engine: SplitText | None = None,
    ) -> None:
        super().__init__(model, (*more_tokens, *vocabulary.file.cut_out), engine)
        self._arguments = (model, vocabulary, more_tokens, engine)
        self.pieces = PieceEncoder(self.model, vocabulary)
        self._token_id = cache(self._find_token_id)

    def __reduce__(self) -> tuple[Any, ...]:
        return TextEncoder, self._arguments

    def ids(self, text: bytes) -> list[int]:
        return [*chain.from_iterable(row for stretch in self.stretches([text]) for row in stretch.id_rows)]

    def stretches(self, blocks: Iterable[bytes]) -> Iterator[Stretch]:
        for part in super().stretches(blocks):
            rows: IdRows
            if part.is_token:
                rows = [[self._token_id(part.text)], ()]
            else:
                rows = self.pieces.id_rows(part.text, part.spans, part.is_first, part.is_continued)
            yield part._replace(id_rows=rows)

    def _find_token_id(self, piece: bytes) -> int:
        content, vocabulary = self.token_in(piece), self.pieces.vocabulary
        if content not in vocabulary.file.added_ids:
            raise InputError(f"{vocabulary.name} has no id for the special token {content!r}")
        return vocabulary.file.added_ids[content]


def _joined(stretches: Iterable[PackedStretch], min_bytes: float) -> Iterator[tuple[bytes, NDArray[Any]]]:
    held, spans = bytearray(), []
    for text, pairs in stretches:
        spans.append(pairs_of(pairs) + len(held))
        held += text
        if len(held) >= min_bytes:
            yield bytes(held), np.concatenate(spans)
            held, spans = bytearray(), []
    if held:
        yield bytes(held), np.concatenate(spans)
