"""`diff`: whether two models split every text alike, and if not, where they differ."""

from dataclasses import dataclass

from pretok_bench.diagnose.differences import differing_fixtures, kinds_of_difference, splitter_of
from pretok_bench.errors import InputError, UnsupportedError
from pretok_bench.models.chain import Model
from pretok_bench.results.verification import Cause
from pretok_bench.tables.compiler import marked_dfa
from pretok_bench.tokenizer.comparison import ModelPair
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
        self.names, self.models, self._ignored = names, (a, b), ignored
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

    def causes(self) -> list[tuple[Counterexample, Cause | None]]:
        """Every kind of difference between the splits, the gravest first; or else the one example."""
        pair = self._pair
        found: list[tuple[Counterexample, Cause | None]] = []
        if self.part == "split":
            causes = kinds_of_difference(*pair.dfas, self._ignored | pair.absent, pair.normalizer)
            found = [(self._cut(c.text), c) for c in causes if c.text and pair.cut_differently(c.text)]
        return found or ([(self.shortest, None)] if self.shortest else [])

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


def _require_automaton(name: str, model: Model) -> None:
    try:
        marked_dfa(model.stages)
    except UnsupportedError as error:
        raise UnsupportedError(f"cannot decide, as {name} has no automaton: {error}") from None
