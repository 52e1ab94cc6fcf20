"""A chain of stages as one marked DFA."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cache

import numpy as np

from pretok_bench import syntax
from pretok_bench.automata.alphabet import refine
from pretok_bench.automata.limits import Budget, Numbering
from pretok_bench.automata.marked import DEAD, Mark, MarkedDfa, minimise, unsplit
from pretok_bench.automata.prefix import PLAIN_START, prefixed
from pretok_bench.automata.stage import stage_dfa
from pretok_bench.errors import UnsupportedError
from pretok_bench.models.chain import Stage
from pretok_bench.syntax.tree import Node

OuterAndInner = tuple[int, int]


def chain_dfa(stages: Sequence[Stage], trees: Sequence[Node], budget: Budget) -> MarkedDfa:
    def composed(indices: range) -> MarkedDfa:
        dfa = unsplit()
        for index in indices:
            with _naming_stage(index, stages):
                own = stage_dfa(stages[index], trees[index], budget)
                dfa = own if index == indices.start else _compose(dfa, own, budget)
        return dfa

    for place, stage in enumerate(stages):
        if stage.prefix:
            inner = prefixed(composed(range(place, len(stages))), stage.prefix, budget)
            restart = PLAIN_START if stage.prefix.first_only else 0
            return _compose(composed(range(place)), inner, budget, restart)
    return composed(range(len(stages)))


def stage_trees(stages: Sequence[Stage]) -> list[Node]:
    trees = []
    for index, stage in enumerate(stages):
        with _naming_stage(index, stages):
            trees.append(syntax.meaning(stage.regex, stage.dialect))
    return trees


@contextmanager
def _naming_stage(index: int, stages: Sequence[Stage]) -> Iterator[None]:
    try:
        yield
    except UnsupportedError as error:
        if len(stages) == 1:
            raise
        raise UnsupportedError(f"stage {index + 1}: {error}") from None


def _compose(outer: MarkedDfa, inner: MarkedDfa, budget: Budget, restart: int = 0) -> MarkedDfa:
    """Runs `inner` afresh on each piece of `outer`. The outer marks are hidden, hence the subsets.

    It runs from state 0 on a piece that begins the text, and from `restart` on the others.
    """
    alphabet, class_pairs = refine(outer.alphabet, inner.alphabet)
    outer_classes, inner_classes = class_pairs.T

    @cache
    def moves(pair: OuterAndInner) -> list[tuple[int, OuterAndInner]]:
        budget.spend(10 + 3 * len(class_pairs))
        outer_state, inner_state = pair
        found = []
        for class_id, (on_continue, on_start, on_drop), going_on, afresh in zip(
            range(len(class_pairs)),
            outer.transitions[outer_state, outer_classes].tolist(),
            inner.transitions[inner_state, inner_classes].tolist(),
            inner.transitions[restart if inner_state else 0, inner_classes].tolist(),
            strict=True,
        ):
            options = [(mark, (on_continue, target)) for mark, target in enumerate(going_on)]
            if inner.accepting[inner_state]:
                options += [(mark, (on_start, target)) for mark, target in enumerate(afresh)]
                options.append((Mark.DROP, (on_drop, restart)))
            found += [(class_id * len(Mark) + mark, target) for mark, target in options if DEAD not in target]
        return found

    subsets = Numbering(frozenset({(0, 0)}))
    rows, accepting = [], []
    for subset in subsets.keys:
        targets: list[set[OuterAndInner]] = [set() for _ in range(len(class_pairs) * len(Mark))]
        budget.spend(len(targets) + sum(len(moves(pair)) for pair in subset) // 3)
        for pair in subset:
            for symbol, target in moves(pair):
                targets[symbol].add(target)
        rows.append([subsets.number(frozenset(found)) if found else DEAD for found in targets])
        accepting.append(any(outer.accepting[first] and inner.accepting[second] for first, second in subset))
    return minimise(alphabet, np.array(rows, np.int32), np.array(accepting), budget)
