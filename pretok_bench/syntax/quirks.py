"""Shapes of regex on which an engine departs from plain backtracking, or from the other engines."""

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
)
from pretok_bench.unicode import sets


def refuse_quirks(root: Parsed, engine: str) -> None:
    """Raises UnsupportedError unless the engine does with this regex just what its tree says."""
    nodes = list(walk(root))
    for node in nodes:
        if isinstance(node, Quantified) and not _has_plain_empty_rounds(node, engine):
            raise refusal("repeat of something that can be empty", node)
        if _has_long_fold(node):
            raise refusal("case folding between one letter and several, as in ß and ss", node)
        if engine == "fancy" and _fancy_rewrites_wrongly(node):
            raise refusal("repeats that fancy-regex merges into something else", node)
    anchor = next((node for node in nodes if isinstance(node, SearchAnchor)), None)
    if engine == "fancy" and anchor and can_be_empty(root):
        raise refusal("search anchor in a regex that can match the empty string", anchor)


def refuse_unportable(root: Parsed) -> None:
    """Raises UnsupportedError for what no tree holds and only the regex's own engine can be trusted with."""
    nodes = list(walk(root))
    has_references = any(isinstance(node, Backreference) for node in nodes)
    for node in nodes:
        if isinstance(node, Group) and node.kind.looks_behind:
            branches = node.body.branches if isinstance(node.body, Choice) else (node.body,)
            if any(low != high for low, high in map(width, branches)):
                raise refusal("lookbehind of varying length", node)
            if any(isinstance(part, Group | Backreference) for part in _outside_shorthands(node.body)):
                raise refusal("group within a lookbehind", node)
        # Engines differ in what a group keeps when it is left, entered again or backtracked over.
        conditional = isinstance(node, Quantified) or (isinstance(node, Group) and node.kind.looks_around)
        if has_references and conditional and any(map(_captures, walk(node))):
            raise refusal("backreference beside a group that is repeated or in a lookaround", node)


def _captures(node: Parsed) -> bool:
    return isinstance(node, Group) and node.kind is GroupKind.CAPTURE


def _outside_shorthands(node: Parsed) -> list[Parsed]:
    match node:
        case Sequence(parts) | Choice(parts):
            return [inner for part in parts for inner in _outside_shorthands(part)]
        case Quantified(body):
            return _outside_shorthands(body)
        case _:
            return [node]


def _has_plain_empty_rounds(repeat: Quantified, engine: str) -> bool:
    """Engines stop an empty round in different ways, which shows only if a longer round could follow it."""
    if repeat.most in (0, 1) or not can_be_empty(repeat.body):
        return True
    if repeat.least > 1:
        return False
    if not may_prefer_empty(repeat.body):
        return True
    return engine in ("onig", "pcre2") and repeat.most is None and not any(map(_captures, walk(repeat)))


def _has_long_fold(node: Parsed) -> bool:
    letters = "".join(map(_fully_folded, node.items if isinstance(node, Sequence) else (node,))).casefold()
    return bool(letters.strip()) and any(fold in letters for fold in sets.long_folds().values())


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


def _fancy_rewrites_wrongly(node: Parsed) -> bool:
    """It turns `x+y?x+` into `x+(?:yx+)?`, and `(?:x+(?:yx*)?)+` into `x+(?:yx*)*`."""
    match node:
        case Sequence(items):
            return any(map(_is_merged_wrongly, items, items[1:], items[2:]))
        case Quantified(body, least, None, False) if least <= 1:
            inner = _innermost(body)
            if isinstance(inner, Sequence) and len(inner.items) > 1:
                last = inner.items[-1]
                if isinstance(last, Quantified) and isinstance(last.body, Sequence) and last.most == 1:
                    return any(_are_like_runs(inner.items[0], end) for end in (last, *last.body.items[-1:]))
                return len(inner.items) > 2 and _are_like_runs(inner.items[0], last)
    return False


def _is_merged_wrongly(left: Parsed, middle: Parsed, right: Parsed) -> bool:
    if not (_are_like_runs(left, right) and isinstance(middle, Quantified) and can_be_empty(middle)):
        return False
    match left, middle, right:
        case Quantified(OneOf(run), first), Quantified(OneOf(gap), lazy=False), Quantified(OneOf(), second):
            return bool(first and second) or bool(run & gap)
    return True


def _are_like_runs(left: Parsed, right: Parsed) -> bool:
    runs = all(
        isinstance(side, Quantified) and not side.lazy and width(side)[1] is None for side in (left, right)
    )
    return runs and _innermost(left) == _innermost(right)


def _innermost(node: Parsed) -> Parsed:
    while isinstance(node, Quantified):
        node = node.body
    return node
