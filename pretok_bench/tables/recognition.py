"""Finding a model in the catalogue by its meaning, whatever its spelling.

Patterns that count into the hundreds take seconds to compile. Their *sketch*, with long counts cut short,
splits short texts as they do, which is nearly always enough to rule them out.
"""

from dataclasses import replace
from functools import cache

from pretok_bench import models
from pretok_bench.automata.chain import chain_dfa, stage_trees
from pretok_bench.automata.equivalence import shortest_difference
from pretok_bench.automata.limits import Budget
from pretok_bench.automata.marked import MarkedDfa
from pretok_bench.errors import UnsupportedError
from pretok_bench.models.chain import Model, Stages
from pretok_bench.syntax import tree
from pretok_bench.tables.cache import cached
from pretok_bench.tables.compiler import marked_dfa

_SHORT_TEXT = 8


def catalogue_equals(model: Model) -> list[str]:
    return [name for name, entry in models.catalogue().items() if split_alike(model.stages, entry.stages)]


def split_alike(one: Stages, other: Stages) -> bool:
    """A model with no automaton equals only its own spelling."""
    if one == other:
        return True
    try:
        if _sketch(one) or _sketch(other):
            sketches = (MarkedDfa.from_bytes(_sketch(stages) or _exact(stages)) for stages in (one, other))
            difference = shortest_difference(*sketches)
            if difference is not None and len(difference) <= _SHORT_TEXT:
                return False
        return _exact(one) == _exact(other)
    except UnsupportedError:
        return False


@cache
def _exact(stages: Stages) -> bytes:
    return marked_dfa(stages).to_bytes()


@cache
def _sketch(stages: Stages) -> bytes:
    """Empty if there is no long count to cut."""

    def build() -> bytes:
        trees = stage_trees(stages)
        shortened = list(map(_shorten_counts, trees))
        return b"" if shortened == trees else chain_dfa(stages, shortened, Budget()).to_bytes()

    return cached("sketch", stages, build)


def _shorten_counts(node: tree.Node) -> tree.Node:
    match node:
        case tree.Concat(children) | tree.Alternation(children):
            return type(node)(tuple(map(_shorten_counts, children)))
        case tree.Repeat(body, least, most, lazy) if not tree.can_be_empty(body):
            unreachable = _SHORT_TEXT + 1
            return tree.Repeat(
                _shorten_counts(body), min(least, unreachable), most and min(most, unreachable), lazy
            )
        case tree.Repeat() | tree.Atomic() | tree.Lookahead():
            return replace(node, body=_shorten_counts(node.body))
        case _:
            return node
