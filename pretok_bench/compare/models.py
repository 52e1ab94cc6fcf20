"""`diff`: whether two models split every text alike, and if not, where they differ."""

from dataclasses import dataclass

from pretok_bench.automata.equivalence import shortest_difference
from pretok_bench.automata.marked import MarkedDfa
from pretok_bench.diagnose.differences import differing_fixtures, kinds_of_difference, splitter_of
from pretok_bench.errors import InputError, UnsupportedError
from pretok_bench.models.chain import Model
from pretok_bench.results.verification import Cause
from pretok_bench.tables.compiler import marked_dfa
from pretok_bench.unicode.charset import ANY, CharSet
from pretok_bench.workers.batch import Batch


@dataclass(frozen=True)
class Counterexample:
    text: str
    pieces: tuple[list[str], list[str]]
    """By each model."""
    spans: tuple[list[list[int]], ...] = ()
    """By each model, if the pieces are equal. Where text is dropped, they can come from different places."""


class ModelDiff:
    """Texts with an ignored character do not count. `names` are the models as the user wrote them."""

    def __init__(self, names: tuple[str, str], a: Model, b: Model, ignored: CharSet) -> None:
        if ignored == ANY:
            raise InputError("--ignore names every character, so no text is left to compare")
        self.names = names
        self._dfas = _automaton(names[0], a), _automaton(names[1], b)
        self._ignored = ignored
        text = shortest_difference(*self._dfas, ignored=ignored)
        self.shortest = None if text is None else self._counterexample(text)
        """None if they are equal."""

    def only_ignored_differ(self) -> bool:
        return not self.shortest and bool(self._ignored) and shortest_difference(*self._dfas) is not None

    def causes(self) -> list[tuple[Counterexample, Cause]]:
        """Every kind of difference, the gravest first."""
        causes = kinds_of_difference(*self._dfas, self._ignored) if self.shortest else []
        return [(self._counterexample(cause.text or ""), cause) for cause in causes]

    def differing_fixtures(self) -> list[str]:
        return [name for name, _ in differing_fixtures(*self._dfas, self._ignored)]

    def _counterexample(self, text: str) -> Counterexample:
        a, b = (dfa.split(text) for dfa in self._dfas)
        if a != b:
            return Counterexample(text, (a, b))
        spans = tuple(splitter_of(dfa)(Batch.encoded([text])).spans.tolist() for dfa in self._dfas)
        return Counterexample(text, (a, b), spans)


def _automaton(name: str, model: Model) -> MarkedDfa:
    try:
        return marked_dfa(model.stages)
    except UnsupportedError as error:
        raise UnsupportedError(f"cannot decide, as {name} has no automaton: {error}") from None
