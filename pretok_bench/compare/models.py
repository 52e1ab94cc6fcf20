"""`diff`: whether two models split every text alike, and if not, where they differ."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from pretok_bench.compare.id_effects import IdEffects
from pretok_bench.diagnose.differences import differing_fixtures, kinds_of_difference, splitter_of
from pretok_bench.errors import InputError, UnsupportedError
from pretok_bench.loading import without_normalizer
from pretok_bench.models.chain import Model
from pretok_bench.results.verification import Cause, IdChange, LineCount
from pretok_bench.tables.compiler import marked_dfa
from pretok_bench.tokenizer.comparison import ModelPair
from pretok_bench.tokenizer.vocabulary import Vocabulary
from pretok_bench.unicode.charset import ANY, CharSet
from pretok_bench.workers.batch import Batch


@dataclass(frozen=True)
class Counterexample:
    text: str
    pieces: tuple[list[str], list[str]]
    """By each model."""
    spans: tuple[list[list[int]], ...] = ()
    """By each model, if the pieces are equal. Where text is dropped, they can come from different places."""
    normalized: str | None = None
    """What the splits got, if a normalizer that the models share changed the text."""


class ModelDiff:
    """Texts with an ignored character do not count. `names` are the models as the user wrote them."""

    def __init__(
        self, names: tuple[str, str], a: Model, b: Model, ignored: CharSet, raw: bool = False
    ) -> None:
        if ignored == ANY:
            raise InputError("--ignore names every character, so no text is left to compare")
        self.names, self.models, self._ignored, self._raw = names, (a, b), ignored, raw
        self.id_effects: IdEffects | None = None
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
            self.shortest = self._cut(found.text) if is_split else Counterexample(found.text, found.pieces)

    def only_ignored_differ(self) -> bool:
        try:
            return not self.shortest and bool(self._ignored) and self._pair.witness() is not None
        except UnsupportedError:
            return True

    def use_vocabulary(self, vocabulary: Vocabulary, real_texts: Sequence[str] = ()) -> None:
        """Call it before `causes`, which then come with a text whose ids differ, if one is found."""
        a, b = map(without_normalizer, self.models) if self._raw else self.models
        self.id_effects = IdEffects(a, b, self.are_whole, vocabulary, self._ignored, real_texts)

    @cached_property
    def causes(self) -> list[tuple[Counterexample, Cause]]:
        """Every kind of difference between the splits, the gravest first; or else the one example."""
        pair, effects = self._pair, self.id_effects
        if self.part == "split":
            ignored = self._ignored | pair.absent
            splits, search = (effects.splits, effects.search) if effects else (None, None)
            causes = kinds_of_difference(
                *pair.dfas, ignored, pair.normalizer, self.models[0].stages, splits, search
            )
            # A cause's shortest text may not survive the normalizer, but the one that changes ids does.
            texts = [next(filter(pair.cut_differently, _texts_of(cause)), None) for cause in causes]
            if found := [(self._cut(text), cause) for text, cause in zip(texts, causes, strict=True) if text]:
                return found
        if not (example := self.shortest):
            return []
        cause = Cause(
            summary=f"the {self.part} differs", expected=example.pieces[0], actual=example.pieces[1]
        )
        cause.text, cause.ids = example.text, effects.search_whole(example.text) if effects else None
        return [(example, cause)]

    @property
    def id_change(self) -> IdChange | None:
        return self.causes[0][1].ids if self.id_effects and self.shortest else None

    def fixture_lines(self) -> dict[str, LineCount]:
        """Lines with an ignored character would count, so there are none where any is ignored."""
        is_known = self.shortest and not self._ignored
        return self.id_effects.fixture_lines if self.id_effects and is_known else {}

    def differing_fixtures(self) -> list[str]:
        return [
            name for name, _ in differing_fixtures(*self._pair.dfas, self._ignored, self._pair.normalizer)
        ]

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
