"""A regex as one engine reads it, with what it takes to write it down again.

Spellings and positions take no part in comparisons: two readings are equal when they mean the same.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from enum import Enum

from pretok_bench.errors import UnsupportedError
from pretok_bench.unicode.charset import CharSet


@dataclass(frozen=True)
class Part:
    text: str = field(default="", compare=False, kw_only=True)
    position: int = field(default=0, compare=False, kw_only=True)

    def __str__(self) -> str:
        return locate(self.text, self.position)


@dataclass(frozen=True)
class OneOf(Part):
    """A literal, a class or a class escape."""

    members: CharSet
    folded: bool = field(default=False, compare=False)
    fully_folded: str = field(default="", compare=False)
    """The literal, if the engine folds it together with its neighbours, as ss with ß."""
    properties: tuple[str, ...] = field(default=(), compare=False)
    """The names of the properties that it mentions."""


@dataclass(frozen=True)
class Shorthand(Part):
    r"""An anchor or `\R`, with its definition."""

    body: "Parsed"


@dataclass(frozen=True)
class Sequence(Part):
    items: tuple["Parsed", ...]


@dataclass(frozen=True)
class Choice(Part):
    branches: tuple["Parsed", ...]


@dataclass(frozen=True)
class Quantified(Part):
    body: "Parsed"
    least: int
    most: int | None
    lazy: bool


class GroupKind(Enum):
    """Each kind with its opening. A group that only groups leaves no trace."""

    CAPTURE = "("
    ATOMIC = "(?>"
    AHEAD = "(?="
    NOT_AHEAD = "(?!"
    BEHIND = "(?<="
    NOT_BEHIND = "(?<!"

    @property
    def looks_around(self) -> bool:
        return self not in (GroupKind.CAPTURE, GroupKind.ATOMIC)

    @property
    def looks_behind(self) -> bool:
        return self in (GroupKind.BEHIND, GroupKind.NOT_BEHIND)


@dataclass(frozen=True)
class Group(Part):
    body: "Parsed"
    kind: GroupKind


@dataclass(frozen=True)
class Backreference(Part):
    number: int
    width: tuple[int, int | None]


@dataclass(frozen=True)
class SearchAnchor(Part):
    pass


Parsed = OneOf | Shorthand | Sequence | Choice | Quantified | Group | Backreference | SearchAnchor


def locate(text: str, position: int) -> str:
    """A piece of a regex as it stands in a one-line message."""
    shown = "".join(c if c.isprintable() else c.encode("unicode_escape").decode() for c in text[:40])
    return f"`{shown}{'...' if len(text) > 40 else ''}` at position {position}"


def refusal(construct: str, part: Part) -> UnsupportedError:
    return UnsupportedError(f"{construct}: {part}")


def children(node: Parsed) -> tuple[Parsed, ...]:
    match node:
        case Sequence(items) | Choice(items):
            return items
        case Shorthand(body) | Quantified(body) | Group(body):
            return (body,)
        case _:
            return ()


def with_children(node: Parsed, change: Callable[[Parsed], Parsed]) -> Parsed:
    """The node with each child changed, from left to right."""
    match node:
        case Sequence(items):
            return replace(node, items=tuple(map(change, items)))
        case Choice(branches):
            return replace(node, branches=tuple(map(change, branches)))
        case Shorthand(body) | Quantified(body) | Group(body):
            return replace(node, body=change(body))
        case _:
            return node


def walk(node: Parsed) -> Iterator[Parsed]:
    """Every node, outermost and leftmost first."""
    pending = [node]
    while pending:
        yield (node := pending.pop())
        pending.extend(reversed(children(node)))


def written_parts(node: Parsed) -> Iterator[Parsed]:
    """As `walk`, but not into the definitions of shorthands."""
    yield node
    if not isinstance(node, Shorthand):
        for child in children(node):
            yield from written_parts(child)


def uncaptured(node: Parsed) -> Parsed:
    while isinstance(node, Group) and node.kind is GroupKind.CAPTURE:
        node = node.body
    return node


def width(node: Parsed) -> tuple[int, int | None]:
    """Bounds on the number of characters that a match consumes."""
    match node:
        case OneOf():
            return 1, 1
        case Backreference():
            return node.width
        case Group(_, kind) if kind.looks_around:
            return 0, 0
        case Quantified(body, least, most):
            low, high = width(body)
            if high == 0 or most == 0:
                return 0, 0
            return low * least, None if high is None or most is None else high * most
    widths = [width(child) for child in children(node)]
    lows = [low for low, _ in widths]
    highs = [high for _, high in widths if high is not None]
    bounded = len(highs) == len(lows)
    if isinstance(node, Choice):
        return min(lows), max(highs) if bounded else None
    return sum(lows), sum(highs) if bounded else None


def can_be_empty(node: Parsed) -> bool:
    return width(node)[0] == 0


def may_prefer_empty(node: Parsed) -> bool:
    """Whether an empty match may be tried before a longer one at the same place."""
    low, high = width(node)
    if low > 0 or high == 0:
        return False
    match node:
        case Choice(branches):
            last = max(index for index, branch in enumerate(branches) if width(branch)[1] != 0)
            return any(map(can_be_empty, branches[:last])) or may_prefer_empty(branches[last])
        case Quantified(_, least, most, True) if least != most:
            return True
        case Group(_, GroupKind.ATOMIC):
            return False
    return any(map(may_prefer_empty, children(node)))
