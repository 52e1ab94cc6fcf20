"""How the `regex` package ignores case, and where it does so unasked."""

import re

from pretok_bench.syntax.parsed import (
    Choice,
    Group,
    GroupKind,
    OneOf,
    Parsed,
    Quantified,
    Sequence,
    Shorthand,
    refusal,
    width,
)
from pretok_bench.unicode import sets
from pretok_bench.unicode.charset import CharSet

# The dotted and dotless i pair up as in Turkish too, which makes case no equivalence.
_OTHER_I = {"i": "İ", "İ": "i", "I": "ı", "ı": "I"}


def fold_case(members: CharSet) -> CharSet:
    others = "".join(other for letter, other in _OTHER_I.items() if ord(letter) in members)
    return sets.fold_case(members) | CharSet.of(others)


def refuse_folded_first_set(root: Parsed) -> None:
    """A search skips the characters outside the union of the leaves that can come first. If one of those
    ignores case, so does the union, and then a negated leaf loses the partners of what it excludes.
    """
    leaves, can_be_empty = _first_leaves(root)
    folds = any(leaf.folded and not re.fullmatch(r"\\[dDsSwWh]", leaf.text) for leaf in leaves)
    if can_be_empty or not folds or _has_no_first_set(leaves):
        return
    found = CharSet.union(map(_members_ignoring_case, leaves))
    for leaf in leaves:
        if not leaf.members <= found:
            raise refusal("negated class that `regex` folds, as another alternative ignores case", leaf)


def _first_leaves(node: Parsed) -> tuple[list[OneOf], bool]:
    """As the engine gathers them, and whether it goes on to what follows."""
    match node:
        case OneOf():
            return [node], False
        case Sequence(items):
            leaves = []
            for first, goes_on in map(_first_leaves, items):
                leaves += first
                if not goes_on:
                    return leaves, False
            return leaves, True
        case Choice(branches):
            found = list(map(_first_leaves, branches))
            return [leaf for first, _ in found for leaf in first], any(goes_on for _, goes_on in found)
        case Quantified(body, least):
            leaves, goes_on = _first_leaves(body)
            return leaves, goes_on or least == 0
        case Group(body, GroupKind.CAPTURE | GroupKind.ATOMIC | GroupKind.AHEAD):
            return _first_leaves(body)
        case Shorthand(body) if width(body)[0]:
            return _first_leaves(body)
    return [], True


def _has_no_first_set(leaves: list[OneOf]) -> bool:
    """It gives up on a dot, on one negated character, and on letters or classes of both kinds."""
    if any(leaf.text == "." or re.fullmatch(r"\[\^(?:\\x..|\\u....|\\?.)\]", leaf.text) for leaf in leaves):
        return True
    return len({leaf.folded for leaf in leaves if _is_letter_or_set(leaf)}) > 1


def _is_letter_or_set(leaf: OneOf) -> bool:
    if len(leaf.text) == 1:
        return leaf.text.swapcase() != leaf.text
    items = re.findall(r"\\[pPN]\{.*?\}|\\x..|\\u....|\\U.{8}|\\[pP].|\\[0-7]+|\\.|.", leaf.text, re.DOTALL)
    inside = items[1 + leaf.text.startswith("[^") : -1]
    return len(set(inside)) > 1 and "[" not in inside and not (len(inside) == 3 and inside[1] == "-")


def _members_ignoring_case(leaf: OneOf) -> CharSet:
    """At the least."""
    if leaf.folded or re.fullmatch(r"\[\^.-.\]", leaf.text):
        return leaf.members
    if not re.search(r"\^|\\[PDSW]|--|~~", leaf.text):
        return sets.fold_case(leaf.members)
    return ~fold_case(~leaf.members)
