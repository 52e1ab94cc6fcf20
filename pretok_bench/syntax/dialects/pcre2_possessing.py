"""PCRE2 makes a repeat possessive if what follows seems disjoint, and is wrong about a few pairs."""

import re

from pretok_bench.syntax.parsed import (
    Choice,
    Group,
    OneOf,
    Parsed,
    Quantified,
    Sequence,
    refusal,
    written_parts,
)
from pretok_bench.unicode import properties, sets

OFF = "(*NO_AUTO_POSSESS)"

_FAMILIES = {".": "dot", r"\N": "dot", r"\R": "break", r"\w": "word", r"\s": "space", r"\D": "no category"}
_NAMED_FAMILIES = {"xwd": "word", "xan": "alphanumeric", "xsp": "space", "xps": "space", "cf": "format"}
_NAMED_FAMILIES |= dict.fromkeys(("m", "mn", "pc"), "mark or connector")
_MISJUDGED = (
    {"dot", "break"},
    {"word", "mark or connector"},
    {"space", "format"},
    {"script"},
    {"no category"},
    {"no category", "alphanumeric"},
)

_Leaves = dict[str, Parsed]
"""By their text."""


def refuse_wrong_possessives(root: Parsed) -> None:
    _first_leaves(root, {})


def _first_leaves(node: Parsed, following: _Leaves) -> _Leaves:
    """Checks each repeat on the way."""
    match node:
        case Sequence(items):
            for item in reversed(items):
                following = _first_leaves(item, following)
            return following
        case Choice(branches):
            return {
                text: leaf for branch in branches for text, leaf in _first_leaves(branch, following).items()
            }
        case Quantified(body, least, most):
            if least != most and any(_is_misjudged(body, leaf) for leaf in following.values()):
                raise refusal("repeat that PCRE2 wrongly makes possessive", node)
            next_round = {part.text: part for part in written_parts(body) if _family(part)}
            return _first_leaves(body, following | next_round) | (following if least == 0 else {})
        case Group(body, kind):
            return _first_leaves(body, following) | (following if kind.looks_around else {})
        case OneOf():
            return {node.text: node} if _family(node) else {}
    return {node.text: node} if _family(node) else following


def _is_misjudged(repeated: Parsed, following: Parsed) -> bool:
    if {_family(repeated), _family(following)} not in _MISJUDGED:
        return False
    if isinstance(repeated, OneOf) and isinstance(following, OneOf):
        overlap = repeated.members & following.members
        return bool(overlap) and repeated.members != following.members
    return True


def _family(node: Parsed) -> str | None:
    if not (found := re.fullmatch(r"\\([pP])\{?(\^?)(?:[\w -]+[:=])?([\w &-]+)\}?", node.text)):
        return _FAMILIES.get(node.text)
    if properties.look_up("sc", found[3], ()):
        return "script"
    if (found[1] == "P") != bool(found[2]):
        return "no category" if sets.category(found[3].replace("&", "C")) else None
    return _NAMED_FAMILIES.get(sets.loose(found[3]))
