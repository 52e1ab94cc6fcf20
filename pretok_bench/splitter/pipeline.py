"""What a whole tokenizer does to a text: it cuts out tokens, normalizes the rest, and splits that."""

from array import array
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property, lru_cache
from itertools import chain, groupby

from pretok_bench.errors import UnsupportedError
from pretok_bench.models.chain import Behavior, Model, SpecialToken, Stage, after_token, without_prefix
from pretok_bench.splitter.streams import Stream
from pretok_bench.splitter.tokens import new_kernel
from pretok_bench.syntax.dialect import Dialect
from pretok_bench.tables import compiled_tables
from pretok_bench.tokenizer.normalizer import Normalizer

PackedStretch = tuple[bytes, bytearray]
"""A part of the text that begins where the last ended, and the uint32 pairs of the pieces in it."""

DROP_ALL = Stage(r"[\s\S]+", Dialect.ONIGURUMA, Behavior.REMOVED)

# `Splitter.normalize` makes a pipeline for each text.
_kernel_of = lru_cache(maxsize=8)(new_kernel)


def as_normalized(tokens: Sequence[SpecialToken], normalizer: Normalizer) -> list[SpecialToken]:
    """A `normalized` token is looked for in normalized text, so it is normalized too."""
    return [
        replace(token, content=normalizer.of_str(token.content)) if normalizer and token.normalized else token
        for token in tokens
    ]


def require_known_prefix(model: Model) -> None:
    """For whoever normalizes a text and then splits it."""
    later = after_token(model.stages)
    if later == model.stages or not Normalizer(model.normalizer).may_move_start():
        return
    if compiled_tables(later) != compiled_tables(model.stages):
        raise UnsupportedError(
            f"cannot reproduce {model.name}: its prefix moves cuts, and with the scheme `first` tokenizers "
            "leaves it out when the normalizer removes the start of a text; --raw leaves out the normalizer"
        )


class Pipeline:
    """For one thread. After an error it is in mid-text, so use it no more."""

    def __init__(self, model: Model, tokens: Sequence[SpecialToken]) -> None:
        require_known_prefix(model)
        self._model, self._normalizer = model, Normalizer(model.normalizer)
        prefix = model.prefix
        has_prepend = prefix and prefix.from_normalizer and any(token.normalized for token in tokens)
        self._prepended = prefix.text if prefix and has_prepend else ""
        """A prefix that must really be in the text, as a token may begin with it."""
        is_two_step = self._normalizer or self._prepended
        self._early = [token for token in tokens if is_two_step and not token.normalized]
        self._late = [token for token in tokens if not is_two_step or token.normalized]
        self.has_token_step = bool(tokens and is_two_step)
        """If not, normalizing a text and then splitting it gives the same."""

    def normalized(self, blocks: Iterable[bytes]) -> Iterator[bytes]:
        for is_token, parts in self._sections(blocks):
            yield from parts if is_token else self._normalizer.parts(parts)

    def stretches(self, blocks: Iterable[bytes]) -> Iterator[PackedStretch]:
        """Of the normalized text."""
        for index, (is_token, parts) in enumerate(self._sections(blocks)):
            if is_token:
                yield from ((token, bytearray(array("I", [0, len(token)]))) for token in parts)
                continue
            stream, parts = self._streams[min(index, 1)], self._normalizer.parts(parts)
            if added := self._prepended.encode():
                yield from _without_start(stream._stretches(chain([added], parts)), len(added))
            else:
                yield from stream._stretches(parts)

    @cached_property
    def _streams(self) -> list[Stream]:
        """For the start of a text, and for what follows an early token."""
        stages = without_prefix(self._model.stages) if self._prepended else self._model.stages
        tokens = as_normalized(self._late, self._normalizer)
        tokens = [replace(token, content=self._prepended + token.content) for token in tokens]
        chains = [stages, after_token(stages)] if self._early else [stages]
        return [Stream(_kernel_of(each, tuple(tokens))) for each in chains]

    @cached_property
    def _token_finder(self) -> Stream:
        """Its only pieces are the early tokens."""
        return Stream(_kernel_of((DROP_ALL,), tuple(self._early)))

    def _sections(self, blocks: Iterable[bytes]) -> Iterator[tuple[bool, Iterable[bytes]]]:
        """By turns, a run of early tokens and the parts of the text between two."""
        if not self._early:
            yield False, blocks
            return
        parts = tokens_and_gaps(self._token_finder._stretches(blocks))
        for is_token, group in groupby(parts, key=lambda part: part[0]):
            yield is_token, (text for _, text in group)


def tokens_and_gaps(stretches: Iterable[PackedStretch]) -> Iterator[tuple[bool, bytes]]:
    """For stretches whose only pieces are tokens: each part, and whether it is one."""
    for text, pairs in stretches:
        edges = [0, *array("I", pairs), len(text)]
        for index in range(len(edges) - 1):
            if part := text[edges[index] : edges[index + 1]]:
                yield index % 2 == 1, part


def _without_start(stretches: Iterable[PackedStretch], size: int) -> Iterator[PackedStretch]:
    for text, pairs in stretches:
        if not size:
            yield text, pairs
            continue
        edges = array("I", (max(edge - size, 0) for edge in array("I", pairs)))
        while edges and not edges[1]:
            del edges[:2]
        yield text[size:], bytearray(edges)
        size = max(size - len(text), 0)
