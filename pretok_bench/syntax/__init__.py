"""Regex text in a dialect to a dialect-free tree, and back."""

from pretok_bench.syntax import tree
from pretok_bench.syntax.dialect import Dialect
from pretok_bench.syntax.inference import infer_dialect
from pretok_bench.syntax.lowering import lower
from pretok_bench.syntax.reading import read
from pretok_bench.syntax.spelling import escape
from pretok_bench.syntax.translation import translate
from pretok_bench.syntax.unicode import unassigned

__all__ = ["Dialect", "escape", "infer_dialect", "meaning", "translate", "unassigned"]


def meaning(regex: str, dialect: Dialect) -> tree.Node:
    """What the dialect's own engine makes of the regex, under Unicode 16.0.

    Raises PatternError if it is malformed or past a limit, UnsupportedError if no tree says it exactly.
    """
    return lower(read(regex, dialect))
