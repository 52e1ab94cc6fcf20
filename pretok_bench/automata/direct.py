"""Scanners straight from a stage's walk, for when its marked DFA is too large.

A long count can give the DFA a state for most pairs of scanner states. Here the right scanner holds the
future, and the left one holds the walk's place under every future.
"""

import numpy as np

from pretok_bench.automata.arrays import Array, row_keys
from pretok_bench.automata.limits import Budget, Numbering
from pretok_bench.automata.marked import Mark
from pretok_bench.automata.scanners import Scanners, minimal_scanners
from pretok_bench.automata.stage import TEXT_START, Walk
from pretok_bench.models.chain import Stage
from pretok_bench.syntax.tree import Node


def stage_scanners(stage: Stage, root: Node, budget: Budget) -> Scanners:
    walk = Walk(stage, root, budget)
    future_dfa = walk.future_dfa
    earlier, pasts = future_dfa.earlier, future_dfa.past_after_class
    class_count, future_count = earlier.shape
    futures = np.arange(future_count)
    # Both are indexed by past, future and place.
    steps = [walk.steps(past) for past in range(future_dfa.past_count)]
    next_places, marks = (np.stack([table.T for table in tables]) for tables in zip(*steps, strict=True))
    leaders = _leaders(next_places, marks, earlier, pasts, budget)

    states = Numbering((0, np.full(future_count, TEXT_START, np.int16).tobytes()), future_count)
    left, mark_rows = [], []
    for past, key in states.keys:
        budget.spend(25 + 2 * class_count, 4 * earlier.size)
        places = np.frombuffer(key, np.int16)
        onward = leaders[pasts[:, None], futures, next_places[past, futures, places][earlier]]
        left.append([states.number(pair) for pair in zip(pasts.tolist(), row_keys(onward), strict=True)])
        mark_rows.append(np.append(Mark.DROP, marks[past, futures, places]).astype(np.uint8))
    # The end of the text gets a state of its own, since a character may leave the same future.
    right = 1 + earlier.T[np.append(0, futures)]
    return minimal_scanners(future_dfa.alphabet, np.array(left), right, np.array(mark_rows), budget)


def _leaders(next_places: Array, marks: Array, earlier: Array, pasts: Array, budget: Budget) -> Array:
    """For each past, future and place, the first place that marks the rest of every such text alike.

    Places start out grouped by their mark. Those that move otherwise than their leader then leave its group.
    """
    steps = np.broadcast_arrays(earlier, pasts[:, None], np.arange(earlier.shape[1]))
    moves = np.unique(np.reshape(steps, (3, -1)), axis=1)
    leaders = _first_alike(marks)
    changed: Array = np.ones(earlier.shape[1], bool)
    while changed.any():
        future, next_past, next_future = moves[:, changed[moves[0]] | changed[moves[2]]]
        budget.spend(50, max(len(future) * marks.shape[2], marks.size))
        after_move = leaders[next_past, next_future]
        strays = np.zeros(marks.shape, bool)
        for past in range(len(marks)):
            budget.spend(after_move.size // 50)
            reached = np.take_along_axis(after_move, next_places[past, future], axis=1)
            move, place = np.nonzero(reached != np.take_along_axis(reached, leaders[past, future], axis=1))
            strays[past, future[move], place] = True
        changed = np.asarray(strays.any(axis=(0, 2)))
        if changed.any():
            leaders[:, changed] = _first_alike(2 * leaders[:, changed].astype(np.int32) + strays[:, changed])
    return leaders


def _first_alike(keys: Array) -> Array:
    """For each cell, the first index along the last axis that has the same key."""
    rows = keys.reshape(-1, keys.shape[-1])
    first = np.zeros((len(rows), rows.max() + 1), np.int16)
    for index in reversed(range(rows.shape[1])):
        first[np.arange(len(rows)), rows[:, index]] = index
    return np.take_along_axis(first, rows, axis=1).reshape(keys.shape)
