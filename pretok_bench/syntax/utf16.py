"""What engines that run on UTF-16 do between the two halves of a character beyond U+FFFF."""

from collections.abc import Callable
from typing import NamedTuple

from pretok_bench.syntax.parsed import (
    Backreference,
    Choice,
    Group,
    GroupKind,
    OneOf,
    Parsed,
    Quantified,
    Sequence,
    Shorthand,
    can_be_empty,
    children,
    may_prefer_empty,
    refusal,
    written_parts,
)
from pretok_bench.unicode.charset import CODE_POINT_LIMIT, CharSet

PAIRED = CharSet.from_ranges([(0x10000, CODE_POINT_LIMIT)])
NOT_AT_HALF = r"(?!\p{Cs})"
EMPTY_MATCH_CAUTION = (
    "the engine may also find an empty match between the two UTF-16 halves of a character beyond U+FFFF, "
    "where no split can cut"
)


class Inside(NamedTuple):
    """What a part of a regex may do when it is tried between the halves."""

    takers: tuple[OneOf, ...] = ()
    """The leaves that may take the second half."""
    passes: bool = False
    """Whether it may match the empty string."""
    is_guarded: bool = False
    """Whether it may fail one half earlier for another reason than its leaves."""


def inside_pair(node: Parsed, takes_half: Callable[[OneOf], bool]) -> Inside:
    match node:
        case OneOf():
            return Inside((node,) if takes_half(node) else ())
        case Sequence(items):
            found = Inside(passes=True)
            for item in items:
                takers, passes, is_guarded = inside_pair(item, takes_half)
                found = Inside(found.takers + takers, passes, found.is_guarded or is_guarded)
                if not passes:
                    break
            return found
        case Choice(branches):
            each = [inside_pair(branch, takes_half) for branch in branches]
            return Inside(
                tuple(leaf for one in each for leaf in one.takers),
                any(one.passes for one in each),
                any(one.is_guarded and (one.passes or bool(one.takers)) for one in each),
            )
        case Quantified(body, least):
            found = inside_pair(body, takes_half)
            return found._replace(passes=found.passes or least == 0)
        case Group(body, GroupKind.CAPTURE):
            return inside_pair(body, takes_half)
        case Group(body, GroupKind.ATOMIC):
            found = inside_pair(body, takes_half)
            return found._replace(is_guarded=found.is_guarded or not isinstance(body, Quantified))
        case Group(body, GroupKind.AHEAD):
            found = inside_pair(body, takes_half)
            return Inside((), found.passes or bool(found.takers), True)
        case Group(body, GroupKind.BEHIND):
            leaves = (part for part in written_parts(body) if isinstance(part, OneOf))
            return Inside((), can_be_empty(body) or any(map(takes_half, leaves)), True)
        case Group(OneOf() as leaf) if node.text == NOT_AT_HALF and takes_half(leaf):
            pass
        case Group() | Backreference() | Shorthand(text=r"\B"):
            return Inside((), True, True)
    return Inside()


def refuse_half_matches(root: Parsed, inside: Inside) -> None:
    """A match from the second half is harmless only if one from the first half always comes before it."""
    for leaf in inside.takers:
        if inside.is_guarded or may_prefer_empty(root) or not leaf.members >= PAIRED:
            raise refusal("class that may match the second UTF-16 half of a character", leaf)


def holds_pairs(leaf: OneOf) -> bool:
    return bool(leaf.members & PAIRED)


def refuse_halves(node: Parsed, is_last: bool) -> None:
    """In JavaScript without `u`, a class takes one half. That is harmless in a run that nothing shortens."""
    match node:
        case OneOf() if holds_pairs(node):
            raise refusal("class that, without the flag u, may match one UTF-16 half of a character", node)
        case Quantified(OneOf(), 0 | 1, None, False) if is_last:
            pass
        case Group(OneOf(), kind) if kind.looks_around:
            pass
        case Shorthand():
            pass
        case Sequence(items):
            for item in reversed(items):
                refuse_halves(item, is_last)
                is_last &= isinstance(item, Quantified) and item.least == 0
        case _:
            keeps_place = isinstance(node, Choice) or (isinstance(node, Group) and not node.kind.looks_around)
            for child in children(node):
                refuse_halves(child, is_last and keeps_place)
