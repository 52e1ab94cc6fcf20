"""The compiler's results for a chain of stages, through the cache.

Each function raises UnsupportedError for what an automaton cannot express within the limits.
"""

from collections.abc import Sequence
from contextlib import suppress

from pretok_bench.automata import gaps
from pretok_bench.automata.chain import chain_dfa, stage_trees
from pretok_bench.automata.direct import stage_scanners
from pretok_bench.automata.equivalence import shortest_difference
from pretok_bench.automata.limits import MAX_EXTRA_STEPS, Budget
from pretok_bench.automata.marked import MarkedDfa
from pretok_bench.automata.scanners import Scanners, build_scanners
from pretok_bench.errors import UnsupportedError
from pretok_bench.models.chain import Stage
from pretok_bench.tables.cache import cached


def marked_dfa(stages: Sequence[Stage]) -> MarkedDfa:
    def build() -> bytes:
        return chain_dfa(stages, stage_trees(stages), Budget()).to_bytes()

    return MarkedDfa.from_bytes(cached("dfa", stages, build))


def plain_scanners(stages: Sequence[Stage]) -> Scanners:
    """A single stage may have scanners though its DFA is too large."""

    def build() -> Scanners:
        try:
            return build_scanners(marked_dfa(stages), Budget())
        except UnsupportedError:
            if len(stages) == 1 and not stages[0].prefix:
                with suppress(UnsupportedError):
                    return stage_scanners(stages[0], stage_trees(stages)[0], Budget(MAX_EXTRA_STEPS))
            raise

    return Scanners.from_bytes(cached("scanners", stages, lambda: build().to_bytes()))


def differing_text(first: Sequence[Stage], second: Sequence[Stage]) -> str | None:
    """A shortest text that the two split differently, or None if they split every text alike."""
    return shortest_difference(marked_dfa(first), marked_dfa(second))


def shortest_unmatched(stage: Stage) -> str | None:
    """A shortest text of which the regex's matches leave a part out, if any."""

    def build() -> bytes:
        return (gaps.shortest_unmatched(stage.regex, stage.dialect) or "").encode()

    return cached("gap", [stage], build).decode() or None
