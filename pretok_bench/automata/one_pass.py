"""Two scanners as one automaton that only reads forward, and can take back what it wrote.

Its output is a stack of offsets, which ends up as the start and the end of each piece in turn. A character's
offset belongs there twice if one piece ends and another starts at it, once if only one does, and else not at
all. The machine always pushes it twice, and pops the copies that later characters show to be wrong.
"""

from dataclasses import dataclass

import numpy as np

from pretok_bench.automata.arrays import Array, first_of_each, merge_states
from pretok_bench.automata.limits import MAX_EXTRA_STEPS, Budget, Numbering
from pretok_bench.automata.marked import Mark
from pretok_bench.automata.scanners import Scanners
from pretok_bench.errors import UnsupportedError

MAX_PENDING = 16
"""How many offsets on top of the stack may still be popped. Those below are final."""

_MAX_STATES = 300


@dataclass(frozen=True, eq=False)
class OnePass:
    """From state 0, each character pops `pops[state, class]` offsets, and then pushes its own twice.

    The classes are the scanners'. The last column of `pops` is for the end of the text, whose offset is
    pushed if a piece still lacks its end.
    """

    next: Array
    pops: Array


def build_one_pass(scanners: Scanners) -> OnePass | None:
    """None if the split needs more than a stack, as when digits are grouped from the right."""
    budget = Budget(MAX_EXTRA_STEPS)
    try:
        machine = _minimised(_explore(scanners, budget), budget)
        if not splits_like(machine, scanners, budget):
            raise AssertionError("the one-pass machine differs from its scanners")
    except UnsupportedError:
        return None
    return machine


def splits_like(machine: OnePass, scanners: Scanners, budget: Budget) -> bool:
    """Decides it for all texts, and that no more than MAX_PENDING offsets are ever pending.

    The search guesses the right scanner's state, and so knows at once which offsets are wrong. The machine
    must pop only those, and all of them before it pushes a right one or the text ends.
    """
    next_state, pops = machine.next.tolist(), machine.pops.tolist()
    next_left, marks = scanners.left.tolist(), scanners.marks.tolist()
    # For each right state, the next character's class and the right state after that character.
    ways_on: list[list[tuple[int, int]]] = [[] for _ in scanners.right]
    for (later, class_id), right in np.ndenumerate(scanners.right):
        ways_on[right].append((class_id, later))

    reached = [(0, 0, right, False, 0) for right in range(len(scanners.right))]
    seen = set(reached)
    for state, left, right, is_open, wrong in reached:
        budget.spend(1 + len(ways_on[right]))
        if wrong > MAX_PENDING or (right == 0 and pops[state][-1] != wrong):
            return False
        mark = marks[left][right]
        copies = int(is_open and mark != Mark.CONTINUE) + int(mark == Mark.START)
        stays_open = mark == Mark.START or (is_open and mark == Mark.CONTINUE)
        for class_id, later in ways_on[right]:
            kept = wrong - pops[state][class_id]
            if kept < 0 or (kept > 0 and copies > 0):
                return False
            after = (next_state[state][class_id], next_left[left][class_id], later, stays_open)
            if (key := (*after, kept + 2 - copies)) not in seen:
                seen.add(key)
                reached.append(key)
    return True


def _explore(scanners: Scanners, budget: Budget) -> OnePass:
    """A state is the left state and a matrix of truth values, with a column for each right state.

    Its first row says whether a piece is open. Each other row says whether a pending offset is right.
    """
    right_states, class_count = scanners.right.shape
    states = Numbering((0, bytes(right_states)))
    next_state, pops = [], []
    for left, key in states.keys:
        facts = np.frombuffer(key, bool).reshape(-1, right_states)
        if len(states.keys) > _MAX_STATES or len(facts) - 1 > MAX_PENDING:
            raise UnsupportedError("too much is pending")
        budget.spend(20 * class_count, facts.size * class_count)
        targets, popped = [], []
        for class_id, right in enumerate(scanners.right.T):
            is_open, pending, marks = facts[0, right], facts[1:, right], scanners.marks[left, right]
            ends, starts = is_open & (marks != Mark.CONTINUE), marks == Mark.START
            popped.append(_wrong_on_top(pending))
            stack = [*pending[: len(pending) - popped[-1]], ends | starts, ends & starts]
            while stack and stack[0].all():
                del stack[0]
            after = np.array([starts | (is_open & ~ends), *stack])
            targets.append(states.number((int(scanners.left[left, class_id]), after.tobytes())))
        next_state.append(targets)
        pops.append([*popped, _wrong_on_top(facts[1:, :1])])
    return OnePass(np.array(next_state), np.array(pops))


def _wrong_on_top(pending: Array) -> int:
    """How many of the offsets are wrong whatever follows."""
    may_be_right = [bool(row.any()) for row in pending]
    kept = sum(may_be_right)
    if not all(may_be_right[:kept]):
        raise UnsupportedError("a wrong offset lies under another")
    return len(pending) - kept


def _minimised(machine: OnePass, budget: Budget) -> OnePass:
    groups = merge_states(machine.next, machine.pops, budget)
    survivors = first_of_each(groups)
    return OnePass(groups[machine.next[survivors]], machine.pops[survivors])
