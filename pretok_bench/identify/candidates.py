"""Known splits beside the model's: proved equal, or else ranked by their agreement on the fixtures."""

from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from itertools import product

import numpy as np

from pretok_bench import corpus, models
from pretok_bench.automata.arrays import Array
from pretok_bench.automata.marked import MarkedDfa
from pretok_bench.errors import UnsupportedError
from pretok_bench.models.chain import Model, without_prefix
from pretok_bench.splitter import Splitter
from pretok_bench.tables.compiler import marked_dfa
from pretok_bench.tokenizer.comparison import ModelPair
from pretok_bench.unicode.charset import CharSet

_ODD_TEXT = "".join(map("".join, product("aAst'1 \n\r./é中\u0301", repeat=3))).encode()
"""Pairings that the fixtures lack, for telling apart the splits that agree equally well on those."""


@dataclass(frozen=True)
class Candidate:
    model: Model
    dfa: MarkedDfa
    """Of its stages, without any prefix."""
    is_equal: bool
    """As `diff --raw` decides it: with the prefixes, and without the normalizers."""
    is_equal_but_for_prefix: bool
    agreement: float
    """On the fixtures: the pieces that both it and the model give, as a share of those that either gives."""
    odd_agreement: float
    pieces: int
    """How many it gives on the fixtures. A finer split gives more."""

    @property
    def nearness(self) -> tuple[bool, bool, float, float]:
        return self.is_equal, self.is_equal_but_for_prefix, self.agreement, self.odd_agreement


class Subject:
    """The model to be identified."""

    def __init__(self, model: Model) -> None:
        self.model = model
        self._texts = b"".join(text for source in corpus.fixtures() for text in source.texts()), _ODD_TEXT
        try:
            self.dfa = marked_dfa(without_prefix(model.stages))
            self._pieces = self._pieces_of(model)
        except UnsupportedError as error:
            raise UnsupportedError(f"cannot decide, as {model.name} has no automaton: {error}") from None

    def compare(self, other: Model) -> Candidate:
        dfa, pieces = marked_dfa(without_prefix(other.stages)), self._pieces_of(other)
        agreement, odd_agreement = map(_agreement, pieces, self._pieces)
        has_equal_stages = dfa.to_bytes() == self.dfa.to_bytes()
        has_prefix = self.model.prefix or other.prefix
        is_equal = has_equal_stages and (not has_prefix or self._is_proved_equal(other))
        return Candidate(
            other, dfa, is_equal, has_equal_stages and not is_equal, agreement, odd_agreement, len(pieces[0])
        )

    @cached_property
    def catalogue(self) -> list[Candidate]:
        """The entries that have an automaton, the nearest first. The model's own spelling leads its ties."""
        candidates = []
        for entry in models.catalogue().values():
            with suppress(UnsupportedError):
                candidates.append(self.compare(entry))
        return sorted(
            candidates, key=lambda each: (each.nearness, each.model.stages == self.model.stages), reverse=True
        )

    def differing_text(self, other: Model) -> str | None:
        """A shortest one. None also where prefixes are not proved equal, yet no text was found to differ."""
        with suppress(UnsupportedError):
            if witness := ModelPair(self.model, other, raw=True).witness():
                return witness.text
        return None

    def sole_cause(self, other: Model, text: str) -> str:
        """The characters of a differing text beyond ASCII, if no text without them differs."""
        rare = "".join(sorted({character for character in text if not character.isascii()}))
        return rare if rare and self._is_proved_equal(other, ignored=rare) else ""

    def _is_proved_equal(self, other: Model, ignored: str = "") -> bool:
        try:
            return ModelPair(self.model, other, raw=True).witness(CharSet.of(ignored)) is None
        except UnsupportedError:
            return False

    def _pieces_of(self, model: Model) -> list[Array]:
        """For each text, each span as one number."""
        splitter = Splitter(model)
        return [splitter.spans(text).view(np.uint64).ravel() for text in self._texts]


def _agreement(pieces: Array, others: Array) -> float:
    common = len(np.intersect1d(pieces, others, assume_unique=True))
    either = len(pieces) + len(others) - common
    return common / either if either else 1.0
