"""What a regex means, free of any dialect: the only form that the automata read.

Flags, case folding, anchors and word boundaries are already spelled out as sets and lookarounds.
Alternatives keep their priority, as in a backtracking engine.
"""

from dataclasses import dataclass

from pretok_bench.unicode.charset import CharSet


@dataclass(frozen=True)
class Chars:
    """One character out of a set."""

    members: CharSet


@dataclass(frozen=True)
class Concat:
    """Each item in turn; with no items, the empty string."""

    items: tuple["Node", ...]


@dataclass(frozen=True)
class Alternation:
    branches: tuple["Node", ...]


@dataclass(frozen=True)
class Repeat:
    """`most` is None for no bound. A round of an unbounded repeat that consumes nothing is its last."""

    body: "Node"
    least: int
    most: int | None
    lazy: bool = False


@dataclass(frozen=True)
class Atomic:
    """Keeps the body's first match. A possessive repeat is an Atomic around a Repeat."""

    body: "Node"


@dataclass(frozen=True)
class Lookahead:
    body: "Node"
    negated: bool


@dataclass(frozen=True)
class Lookbehind:
    """The previous character exists and is in the set; or, negated, the opposite."""

    members: CharSet
    negated: bool


@dataclass(frozen=True)
class SearchStart:
    r"""`\G`: the place where the present search began."""


Node = Chars | Concat | Alternation | Repeat | Atomic | Lookahead | Lookbehind | SearchStart


def can_be_empty(node: Node) -> bool:
    match node:
        case Chars():
            return False
        case Concat(items):
            return all(map(can_be_empty, items))
        case Alternation(branches):
            return any(map(can_be_empty, branches))
        case Repeat(body, least):
            return least == 0 or can_be_empty(body)
        case Atomic(body):
            return can_be_empty(body)
        case _:
            return True
