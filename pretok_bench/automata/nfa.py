"""A regex tree as an NFA whose alternatives keep their priority.

Moves that consume nothing never form a cycle. A loop whose body can be empty is built once for each
*freshness*: the number of enclosing loops whose present round has consumed nothing yet. A fresh round that
reaches its end leaves the loop, as it does in a backtracking engine.
"""

from dataclasses import dataclass
from enum import Enum, auto
from graphlib import TopologicalSorter
from typing import NamedTuple, assert_never

from pretok_bench.automata.limits import MAX_STATES, Budget, too_many
from pretok_bench.syntax import tree
from pretok_bench.unicode.charset import CharSet


class Op(Enum):
    CONSUME = auto()
    CHOOSE = auto()
    ENTER_ATOMIC = auto()
    LOOK_AHEAD = auto()
    LOOK_BEHIND = auto()
    AT_SEARCH_START = auto()
    END_LOOKAHEAD = auto()
    MATCH = auto()


class State(NamedTuple):
    op: Op
    targets: tuple[int, ...] = ()
    """By priority for CHOOSE; (continuation, body) for LOOK_AHEAD."""
    depth: int = 0
    """How many atomic groups enclose the state."""
    set_index: int = -1
    negated: bool = False


@dataclass(frozen=True)
class Nfa:
    """The first `consumers` states are those that consume. Every other state comes after its targets."""

    states: list[State]
    consumers: int
    entry: int
    sets: list[CharSet]


def build_nfa(root: tree.Node, budget: Budget) -> Nfa:
    builder = _Builder(budget)
    [entry] = builder.build(root, [builder.add(State(Op.MATCH))], 0)
    states = builder.states

    consumers = [number for number, state in enumerate(states) if state.op is Op.CONSUME]
    empty_moves = {number: state.targets for number, state in enumerate(states) if state.op is not Op.CONSUME}
    order = consumers + [
        number for number in TopologicalSorter(empty_moves).static_order() if number in empty_moves
    ]
    renumbered = {old: new for new, old in enumerate(order)}
    ordered = [
        states[old]._replace(targets=tuple(renumbered[target] for target in states[old].targets))
        for old in order
    ]
    return Nfa(ordered, len(consumers), renumbered[entry], list(builder.set_indexes))


class _Builder:
    """Builds back to front. Continuations and entries are lists of states, indexed by freshness."""

    def __init__(self, budget: Budget) -> None:
        self.states: list[State] = []
        self.set_indexes: dict[CharSet, int] = {}
        self._shared: dict[State, int] = {}
        self._budget = budget

    def add(self, state: State) -> int:
        if state not in self._shared:
            self._shared[state] = self._append(state)
        return self._shared[state]

    def build(self, node: tree.Node, after: list[int], depth: int) -> list[int]:
        self._budget.spend(3 * len(after))
        match node:
            case tree.Chars(members):
                return [self.add(State(Op.CONSUME, (after[0],), depth, self._index(members)))] * len(after)
            case tree.Concat(items):
                for item in reversed(items):
                    after = self.build(item, after, depth)
                return after
            case tree.Alternation(branches):
                entries = [self.build(branch, after, depth) for branch in branches]
                return [
                    self.add(State(Op.CHOOSE, tuple(entry[freshness] for entry in entries), depth))
                    for freshness in range(len(after))
                ]
            case tree.Repeat():
                return self._repeat(node, after, depth)
            case tree.Atomic(body):
                entries_inside = self.build(body, after, depth + 1)
                return [self.add(State(Op.ENTER_ATOMIC, (entry,), depth)) for entry in entries_inside]
            case tree.Lookahead(body, negated):
                [probe] = self.build(body, [self.add(State(Op.END_LOOKAHEAD))], 0)
                return [
                    self.add(State(Op.LOOK_AHEAD, (rest, probe), depth, negated=negated)) for rest in after
                ]
            case tree.Lookbehind(members, negated):
                index = self._index(members)
                return [self.add(State(Op.LOOK_BEHIND, (rest,), depth, index, negated)) for rest in after]
            case tree.SearchStart():
                return [self.add(State(Op.AT_SEARCH_START, (rest,), depth)) for rest in after]
            case _:
                assert_never(node)

    def _repeat(self, node: tree.Repeat, after: list[int], depth: int) -> list[int]:
        def another_round_or_leave(rounds: list[int]) -> list[int]:
            return [
                self.add(State(Op.CHOOSE, (leave, again) if node.lazy else (again, leave), depth))
                for again, leave in zip(rounds, after, strict=True)
            ]

        if node.most is None:
            head = self._append(State(Op.CHOOSE))
            if tree.can_be_empty(node.body):
                rounds = self.build(node.body, [head, *after], depth)[1:]
            else:
                rounds = self.build(node.body, [head], depth) * len(after)
            optional = another_round_or_leave(rounds)
            self.states[head] = self.states[optional[0]]
            entries, copies = (rounds, node.least - 1) if node.least else ([head, *optional[1:]], 0)
        else:
            entries, copies = after, node.least
            for _ in range(node.most - node.least):
                entries = another_round_or_leave(self.build(node.body, entries, depth))
        for _ in range(copies):
            entries = self.build(node.body, entries, depth)
        return entries

    def _append(self, state: State) -> int:
        if len(self.states) == MAX_STATES:
            raise too_many("states", MAX_STATES)
        self.states.append(state)
        return len(self.states) - 1

    def _index(self, members: CharSet) -> int:
        self._budget.spend(len(members.ranges) // 16)
        return self.set_indexes.setdefault(members, len(self.set_indexes))
