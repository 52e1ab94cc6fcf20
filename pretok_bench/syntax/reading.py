"""What each engine makes of a regex."""

from functools import lru_cache

from pretok_bench.errors import PatternError, UnsupportedError
from pretok_bench.syntax.dialect import Dialect, Rules
from pretok_bench.syntax.parsed import Parsed
from pretok_bench.syntax.parser import MAX_NESTING
from pretok_bench.syntax.quirks import refuse_quirks

MAX_LENGTH = 10_000
# A rewrite adds groups of its own.
_MAX_REWRITTEN_NESTING = MAX_NESTING + 16


@lru_cache(maxsize=64)
def read(regex: str, dialect: Dialect) -> Parsed:
    if len(regex) > MAX_LENGTH:
        raise PatternError(f"the regex has {len(regex):,} characters; the limit is {MAX_LENGTH:,}")
    grammar = Dialect(dialect).rules.grammar
    root = grammar.reader(regex).parse()
    refuse_quirks(root, grammar)
    return root


@lru_cache(maxsize=1024)
def read_by(target: Rules, regex: str, folded: bool = False) -> Parsed | None:
    """None if the engine rejects the regex, or if we cannot tell what it does."""
    reader = target.grammar.target_reader or target.grammar.reader
    try:
        root = reader(regex, frozenset("i" if folded else ""), _MAX_REWRITTEN_NESTING).parse()
        refuse_quirks(root, target.grammar)
    except (PatternError, UnsupportedError):
        return None
    return root
