"""Shapes of regex on which an engine departs from plain backtracking, or from the other engines."""

from pretok_bench.syntax.grammar import Grammar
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
    can_be_empty,
    may_prefer_empty,
    refusal,
    walk,
    width,
    written_parts,
)
from pretok_bench.unicode import sets


def refuse_quirks(root: Parsed, grammar: Grammar) -> None:
    """Raises UnsupportedError unless the engine does with this regex just what its tree says."""
    for node in walk(root):
        if isinstance(node, Quantified) and not _has_plain_empty_rounds(node, grammar):
            raise refusal("repeat of something that can be empty", node)
        if _has_long_fold(node):
            raise refusal("case folding between one letter and several, as in ß and ss", node)
    grammar.refuse_own_quirks(root)


def refuse_unportable(root: Parsed) -> None:
    """Raises UnsupportedError for what no tree holds and only the regex's own engine can be trusted with."""
    nodes = list(walk(root))
    has_references = any(isinstance(node, Backreference) for node in nodes)
    for node in nodes:
        if isinstance(node, Group) and node.kind.looks_behind:
            branches = node.body.branches if isinstance(node.body, Choice) else (node.body,)
            if any(low != high for low, high in map(width, branches)):
                raise refusal("lookbehind of varying length", node)
            if any(isinstance(part, Group | Backreference) for part in written_parts(node.body)):
                raise refusal("group within a lookbehind", node)
        # Engines differ in what a group keeps when it is left, entered again or backtracked over.
        conditional = isinstance(node, Quantified) or (isinstance(node, Group) and node.kind.looks_around)
        if has_references and conditional and any(map(_captures, walk(node))):
            raise refusal("backreference beside a group that is repeated or in a lookaround", node)


def refuse_search_anchor_if_empty(root: Parsed) -> None:
    r"""For an engine whose `\G` after an empty match is not where ours is."""
    anchor = next((node for node in walk(root) if isinstance(node, SearchAnchor)), None)
    if anchor and can_be_empty(root):
        raise refusal("search anchor in a regex that can match the empty string", anchor)


def _captures(node: Parsed) -> bool:
    return isinstance(node, Group) and node.kind is GroupKind.CAPTURE


def _has_plain_empty_rounds(repeat: Quantified, grammar: Grammar) -> bool:
    """Engines stop an empty round in different ways, which shows only if a longer round could follow it."""
    if repeat.most in (0, 1) or not can_be_empty(repeat.body):
        return True
    if repeat.least > 1:
        return False
    if not may_prefer_empty(repeat.body):
        return True
    return grammar.ends_loop_at_empty_round and repeat.most is None and not any(map(_captures, walk(repeat)))


def _has_long_fold(node: Parsed) -> bool:
    letters = "".join(map(_fully_folded, node.items if isinstance(node, Sequence) else (node,))).strip()
    folded = sets.fold_fully(letters)
    return bool(folded) and any(fold in folded for fold in sets.long_folds().values())


def _fully_folded(node: Parsed) -> str:
    """The letters that an engine may join with their neighbours into one string; a space for the rest."""
    match node:
        case OneOf():
            return node.fully_folded or " "
        case Quantified(body, 1, 1):
            return _fully_folded(body)
        case Sequence(items):
            return "".join(map(_fully_folded, items))
        case _:
            return " "
