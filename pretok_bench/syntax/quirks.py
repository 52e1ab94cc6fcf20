"""Shapes of regex on which an engine departs from plain backtracking."""

from pretok_bench.syntax import unicode
from pretok_bench.syntax.parsed import (
    OneOf,
    Parsed,
    Quantified,
    SearchAnchor,
    Sequence,
    can_be_empty,
    refusal,
    walk,
)


def refuse_quirks(root: Parsed, engine: str) -> None:
    """Raises UnsupportedError unless the engine does with this regex just what its tree says."""
    for node in walk(root):
        if isinstance(node, Quantified) and node.most not in (0, 1) and can_be_empty(node.body):
            raise refusal("repeat of something that can be empty", node)
        if engine == "fancy" and isinstance(node, SearchAnchor) and can_be_empty(root):
            raise refusal("search anchor in a regex that can match the empty string", node)
        if engine == "onig":
            _refuse_long_folds(node)


def _refuse_long_folds(node: Parsed) -> None:
    items = node.items if isinstance(node, Sequence) else (node,)
    letters = [
        item.literal if isinstance(item, OneOf) and item.folded and item.literal else " " for item in items
    ]
    if not "".join(letters).strip():
        return
    folded = "".join(letters).casefold()
    if any(long_fold in folded for long_fold in unicode.long_folds().values()):
        raise refusal("case folding between one letter and several, as in ß and ss", node)
