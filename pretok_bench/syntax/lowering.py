"""From a reading to the dialect-free tree."""

from pretok_bench.syntax import tree
from pretok_bench.syntax.dialect import Dialect
from pretok_bench.syntax.parsed import (
    Backreference,
    Choice,
    Group,
    GroupKind,
    OneOf,
    Parsed,
    Quantified,
    SearchAnchor,
    Sequence,
    Shorthand,
    refusal,
    uncaptured,
    width,
)
from pretok_bench.syntax.reading import read
from pretok_bench.unicode.charset import CharSet


def meaning(regex: str, dialect: Dialect) -> tree.Node:
    """What the dialect's own engine makes of the regex, under Unicode 16.0.

    Raises PatternError if it is malformed or past a limit, UnsupportedError if no tree says it exactly.
    """
    return _lower(read(regex, dialect))


def _lower(node: Parsed) -> tree.Node:
    match node:
        case OneOf(members):
            return tree.Chars(members)
        case Sequence(items):
            return tree.Concat(tuple(map(_lower, items)))
        case Choice(branches):
            return tree.Alternation(tuple(map(_lower, branches)))
        case Quantified(body, least, most, lazy):
            return tree.Repeat(_lower(body), least, most, lazy)
        case Shorthand(body) | Group(body, GroupKind.CAPTURE):
            return _lower(body)
        case Group(body, GroupKind.ATOMIC):
            return tree.Atomic(_lower(body))
        case Group(body, GroupKind.AHEAD | GroupKind.NOT_AHEAD):
            return tree.Lookahead(_lower(body), negated=node.kind is GroupKind.NOT_AHEAD)
        case Group():
            return _lookbehind(node)
        case SearchAnchor():
            return tree.SearchStart()
        case Backreference():
            raise refusal("backreference", node)


def _lookbehind(group: Group) -> tree.Node:
    """Each alternative is one character or, as in `(?<=^|a)`, an anchor."""
    sets: list[CharSet] = []
    anchors: list[tree.Node] = []
    pending = [group.body]
    while pending:
        match branch := uncaptured(pending.pop()):
            case Choice(branches):
                pending.extend(branches)
            case OneOf():
                sets.append(branch.members)
            case Shorthand() if width(branch) == (0, 0):
                anchors.append(_lower(branch))
            case _:
                raise refusal("lookbehind of other than one character", group)
    negated = group.kind is GroupKind.NOT_BEHIND
    members = sets[0] if len(sets) == 1 else CharSet.union(sets)
    if not anchors:
        return tree.Lookbehind(members, negated)
    return tree.Lookahead(tree.Alternation((tree.Lookbehind(members, False), *anchors)), negated)
