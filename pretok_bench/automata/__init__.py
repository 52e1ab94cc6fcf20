"""A chain of stages to a marked DFA and on to two scanners; equivalence.

The constructions, and numpy with them, are imported only when the cache cannot answer.
"""

from collections.abc import Sequence
from contextlib import suppress
from typing import TYPE_CHECKING

from pretok_bench.errors import UnsupportedError
from pretok_bench.models.chain import Model, Stage
from pretok_bench.tables.cache import cached

if TYPE_CHECKING:
    from pretok_bench.automata.marked import MarkedDfa
    from pretok_bench.automata.scanners import Scanners


def marked_dfa(stages: Sequence[Stage]) -> "MarkedDfa":
    """Raises UnsupportedError for what an automaton cannot express within the limits."""
    from pretok_bench.automata.marked import MarkedDfa

    def build() -> bytes:
        from pretok_bench.automata.chain import chain_dfa, stage_trees
        from pretok_bench.automata.limits import Budget

        return chain_dfa(stages, stage_trees(stages), Budget()).to_bytes()

    return MarkedDfa.from_bytes(cached("dfa", stages, build))


def plain_scanners(stages: Sequence[Stage]) -> "Scanners":
    """Raises like `marked_dfa`, but a single stage may have scanners though its DFA is too large."""
    from pretok_bench.automata.limits import MAX_EXTRA_STEPS, Budget
    from pretok_bench.automata.scanners import Scanners, build_scanners

    def build() -> bytes:
        from pretok_bench.automata.chain import stage_trees
        from pretok_bench.automata.direct import stage_scanners

        try:
            return build_scanners(marked_dfa(stages), Budget()).to_bytes()
        except UnsupportedError:
            if len(stages) == 1:
                with suppress(UnsupportedError):
                    return stage_scanners(
                        stages[0], stage_trees(stages)[0], Budget(MAX_EXTRA_STEPS)
                    ).to_bytes()
            raise

    return Scanners.from_bytes(cached("scanners", stages, build))


def shortest_difference(first: "MarkedDfa", second: "MarkedDfa") -> str | None:
    """A shortest text that the two split differently, or None if they split every text alike."""
    from pretok_bench.automata import equivalence

    return equivalence.shortest_difference(first, second)


def shortest_unmatched(stage: Stage) -> str | None:
    """A shortest text of which the regex's matches leave a part out, if any. Raises like `marked_dfa`."""

    def build() -> bytes:
        from pretok_bench.automata import gaps

        return (gaps.shortest_unmatched(stage.regex, stage.dialect) or "").encode()

    return cached("gap", [stage], build).decode() or None


def split_alike(one: tuple[Stage, ...], other: tuple[Stage, ...]) -> bool:
    """Whether the two are proved to split every text alike."""
    from pretok_bench.automata import recognition

    return recognition.split_alike(one, other)


def catalogue_equals(model: Model) -> list[str]:
    """The names of the catalogue's models that split every text as this one does."""
    from pretok_bench.automata import recognition

    return recognition.catalogue_equals(model)
