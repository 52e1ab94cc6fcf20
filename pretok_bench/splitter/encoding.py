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
from pretok_bench.splitter import Splitter, splitter_for
from pretok_bench.splitter.ids import IdRows, PieceEncoder
from pretok_bench.splitter.pipeline import DROP_ALL, PackedStretch, Pipeline, as_normalized, tokens_and_gaps
from pretok_bench.splitter.streams import Stream
from pretok_bench.splitter.texts import pairs_of
from pretok_bench.tokenizer.vocabulary import Vocabulary

# Where a prefix is cut depends on what follows it.
_MIN_STRETCH_BYTES = 4096


class Stretch(NamedTuple):
    """A part of the normalized text that begins where the last ended, and the byte spans of its pieces."""

    text: bytes
    spans: NDArray[Any]
    id_rows: IdRows = ()
    is_token: bool = False


class TextEncoder:
    """For one thread. It cuts out the vocabulary's added tokens, and `more_tokens`.

    `engine` splits what is between them, in place of our own splitter.
    """

    def __init__(
        self,
        model: Model,
        vocabulary: Vocabulary,
        more_tokens: Sequence[SpecialToken] = (),
        engine: Callable[[bytes], NDArray[Any]] | None = None,
    ) -> None:
        self._arguments, self._engine = (model, vocabulary, more_tokens, engine), engine
        self.tokens = (*more_tokens, *vocabulary.file.cut_out)
        if model.prefix and model.prefix.from_normalizer and any(token.normalized for token in self.tokens):
            # Such a token begins with the prefix, so that must really be in the text.
            prepend = normalizers.as_json([{"type": "Prepend", "prepend": model.prefix.text}])
            steps = (model.normalizer or ()) + prepend
            model = replace(model, normalizer=steps, stages=without_prefix(model.stages), piece_prefix=None)
        self.pieces = PieceEncoder(model, vocabulary)
        self._token_finder = Pipeline(
            Model(model.name, (DROP_ALL,), normalizer=model.normalizer), self.tokens
        )
        spellings = as_normalized(self.tokens, self.pieces.normalizer)
        self._contents = {
            spelt.content: own.content for spelt, own in zip(spellings, self.tokens, strict=True)
        }
        self._token_id = cache(self._find_token_id)

    def __reduce__(self) -> tuple[Any, ...]:
        return TextEncoder, self._arguments

    def ids(self, text: bytes) -> list[int]:
        return [*chain.from_iterable(row for stretch in self.stretches([text]) for row in stretch.id_rows)]

    def vocabulary_pieces(self, text: bytes) -> list[bytes]:
        """Of a short text, to be shown: its added tokens, and its pieces with their prefixes."""
        pieces = []
        for index, stretch in enumerate(self.stretches([text])):
            rows = self.pieces.prefixer.rows(stretch.text, stretch.spans, is_first=index == 0)
            pieces += [stretch.text] if stretch.is_token else [*chain.from_iterable(rows)]
        return pieces

    def stretches(self, blocks: Iterable[bytes], is_continued: bool = False) -> Iterator[Stretch]:
        """`is_continued` is true for a later part of a text, which gets no prefix at its start."""
        sections = groupby(tokens_and_gaps(self._token_finder.stretches(blocks)), key=lambda part: part[0])
        for index, (is_token, group) in enumerate(sections):
            parts = (text for _, text in group)
            if is_token:
                for text in parts:
                    yield Stretch(
                        text, np.array([[0, len(text)]]), [[self._token_id(text)], ()], is_token=True
                    )
                continue
            for number, (text, spans) in enumerate(self._split(parts, is_first=index == 0)):
                goes_on = number > 0 or (is_continued and index == 0)
                yield Stretch(text, spans, self.pieces.id_rows(text, spans, index == 0, goes_on))

    def limit_on_cuts(self) -> Splitter:
        """A text may be encoded in parts wherever this splitter has a sure cut."""
        if self.pieces.prefixer.needs_whole_text:
            return Splitter(Model("never cuts", ()))
        return Splitter(self.pieces.model, self.tokens)

    def _split(self, parts: Iterable[bytes], is_first: bool) -> Iterable[tuple[bytes, NDArray[Any]]]:
        if self._engine:
            text = b"".join(parts)
            return [(text, self._engine(text))]
        min_bytes = math.inf if self.pieces.prefixer.needs_whole_text else _MIN_STRETCH_BYTES
        return _joined(self._streams[0 if is_first else 1]._stretches(parts), min_bytes)

    @cached_property
    def _streams(self) -> list[Stream]:
        """For the start of a text, and for what follows a token."""
        model = self.pieces.model
        return [
            splitter_for(replace(model, stages=each)).stream()
            for each in (model.stages, after_token(model.stages))
        ]

    def _find_token_id(self, piece: bytes) -> int:
        """The piece may also hold white space that the token has taken."""
        text, vocabulary = piece.decode(), self.pieces.vocabulary
        spelt = text if text in self._contents else max(filter(text.__contains__, self._contents), key=len)
        if (content := self._contents[spelt]) not in vocabulary.file.added_ids:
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
