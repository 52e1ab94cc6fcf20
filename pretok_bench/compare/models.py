"""`diff`: whether two models split every text alike, and if not, where they differ."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

from pretok_bench.compare.id_effects import IdEffects
from pretok_bench.corpus import Source
from pretok_bench.diagnose.differences import differing_fixtures, kinds_of_difference, splitter_of
from pretok_bench.errors import InputError, UnsupportedError
from pretok_bench.loading import without_normalizer
from pretok_bench.models.chain import Model
from pretok_bench.results.verification import Cause, IdChange, LineCount
from pretok_bench.splitter import splitter_for
from pretok_bench.splitter.encoding import TextEncoder
from pretok_bench.tables.compiler import marked_dfa
from pretok_bench.tokenizer.comparison import ModelPair
from pretok_bench.tokenizer.vocabulary import Vocabulary
from pretok_bench.unicode.charset import ANY, CharSet
from pretok_bench.workers.batch import Batch
from pretok_bench.workers.jobs import Jobs

if TYPE_CHECKING:
    from pretok_bench.counting.effects import Effect

_CHANGES_SEARCHED = 50


@dataclass(frozen=True)
class Counterexample:
    text: str
    pieces: tuple[list[str], list[str]]
    """By each model."""
    spans: tuple[list[list[int]], ...] = ()
    """By each model, if the pieces are equal. Where text is dropped, they can come from different places."""
    normalized: str | None = None
    """What the splits got, if a normalizer that the models share changed the text."""
    is_of_split: bool = True
    """Or else of the prefixes or the normalizers."""


class ModelDiff:
    """Texts with an ignored character do not count. `names` are the models as the user wrote them."""

    def __init__(
        self, names: tuple[str, str], a: Model, b: Model, ignored: CharSet, raw: bool = False
    ) -> None:
        if ignored == ANY:
            raise InputError("--ignore names every character, so no text is left to compare")
        self.names, self.models, self._ignored, self._raw = names, (a, b), ignored, raw
        self.id_effects: IdEffects | None = None
        self.input_effects: dict[str, Effect] = {}
        """By input. `measure` sets these two."""
        for name, model in zip(names, self.models, strict=True):
            _require_automaton(name, model)
        self._pair = ModelPair(a, b, raw)
        self.are_whole = self._pair.are_whole
        found = self._pair.witness(ignored)
        self.part = found.part if found else None
        """Where the difference was found: in the "split", the "prefix" or the "normalizer"."""
        self.shortest = None
        """None if they are equal."""
        if found:
            is_split = found.part == "split"
            self.shortest = (
                self._cut(found.text)
                if is_split
                else Counterexample(found.text, found.pieces, is_of_split=False)
            )

    def only_ignored_differ(self) -> bool:
        try:
            return not self.shortest and bool(self._ignored) and self._pair.witness() is not None
        except UnsupportedError:
            return True

    def measure(
        self,
        sources: Sequence[Source],
        vocabulary: Vocabulary | None,
        jobs: Jobs,
        note: Callable[[str], object],
    ) -> None:
        """What the difference does to the inputs and to ids. Call it before `causes`, which then have ids."""
        a, b = map(without_normalizer, self.models) if self._raw else self.models
        if sources:
            from pretok_bench.counting.effects import effects_on  # Start-up cost: it brings in Arrow.

            encoders = (TextEncoder(a, vocabulary), TextEncoder(b, vocabulary)) if vocabulary else None
            self.input_effects = effects_on(sources, splitter_for(a), splitter_for(b), jobs, encoders)
        if not vocabulary:
            return
        effects = self.input_effects.values()
        real_texts = [change.text for effect in effects for change in effect.commonest(_CHANGES_SEARCHED)]
        try:
            self.id_effects = IdEffects(a, b, self.are_whole, vocabulary, self._ignored, real_texts)
        except UnsupportedError as error:
            # A model can be small enough to compare, and yet too large for the kernel.
            note(f"token ids are left out: {error}")

    @cached_property
    def causes(self) -> list[tuple[Counterexample, Cause]]:
        """Every kind of difference: that of the prefixes or the normalizers, and then the gravest first."""
        if not self.shortest:
            return []
        if self.part == "split":
            return self._split_causes() or [self._shortest_as_cause]
        return [self._shortest_as_cause, *self._split_causes()]

    @property
    def id_change(self) -> IdChange | None:
        if not (self.id_effects and self.shortest):
            return None
        _, gravest = self.causes[0] if self.part == "split" else self._shortest_as_cause
        return gravest.ids

    def input_lines(self) -> dict[str, LineCount]:
        """By input, how many lines change their ids."""
        effects = self.input_effects if self.id_effects else {}
        return {
            name: LineCount(lines=e.tokens.lines, changed=e.tokens.changed_lines)
            for name, e in effects.items()
        }

    def fixture_lines(self) -> dict[str, LineCount]:
        """Lines with an ignored character would count, so there are none where any is ignored."""
        is_known = self.shortest and not self._ignored
        return self.id_effects.fixture_lines if self.id_effects and is_known else {}

    def differing_fixtures(self) -> list[str]:
        return [
            name for name, _ in differing_fixtures(*self._pair.dfas, self._ignored, self._pair.normalizer)
        ]

    def _split_causes(self) -> list[tuple[Counterexample, Cause]]:
        pair, effects = self._pair, self.id_effects
        if pair.dfas[0].to_bytes() == pair.dfas[1].to_bytes():
            return []
        ignored, stages = self._ignored | pair.absent, self.models[0].stages
        splits, search = (effects.splits, effects.search) if effects else (None, None)
        found = []
        for cause in kinds_of_difference(*pair.dfas, ignored, pair.normalizer, stages, splits, search):
            if cause.ids and pair.is_normalized_differently(cause.ids.text):
                cause.ids = None
            # A cause's shortest text may not survive the normalizer, but the one that changes ids does.
            for text in _texts_of(cause):
                if pair.cut_differently(text) and not pair.is_normalized_differently(text):
                    found.append((self._cut(text), cause))
                    break
        return found

    @cached_property
    def _shortest_as_cause(self) -> tuple[Counterexample, Cause]:
        example = self.shortest
        assert example
        cause = Cause(
            summary=f"the {self.part} differs",
            text=example.text,
            expected=example.pieces[0],
            actual=example.pieces[1],
            ids=self.id_effects.search_whole(example.text) if self.id_effects else None,
        )
        return example, cause

    def _cut(self, text: str) -> Counterexample:
        normalized, (a, b) = self._pair.normalizer.of_str(text), self._pair.cut(text)
        spans: tuple[list[list[int]], ...] = ()
        if a == b:
            spans = tuple(
                splitter_of(dfa)(Batch.encoded([normalized])).spans.tolist() for dfa in self._pair.dfas
            )
        return Counterexample(text, (a, b), spans, None if normalized == text else normalized)


def _texts_of(cause: Cause) -> list[str]:
    return [cause.text or "", cause.ids.text if cause.ids else ""]


def _require_automaton(name: str, model: Model) -> None:
    try:
        marked_dfa(model.stages)
    except UnsupportedError as error:
        raise UnsupportedError(f"cannot decide, as {name} has no automaton: {error}") from None
