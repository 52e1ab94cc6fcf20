"""What each engine makes of a regex."""

from functools import lru_cache

from pretok_bench.errors import PatternError, UnsupportedError
from pretok_bench.syntax.dialect import Dialect, Rules
from pretok_bench.syntax.parsed import Group, GroupKind, Parsed, may_prefer_empty
from pretok_bench.syntax.parser import MAX_NESTING
from pretok_bench.syntax.quirks import refuse_quirks

MAX_LENGTH = 10_000
# A rewrite adds groups of its own.
_MAX_REWRITTEN_NESTING = MAX_NESTING + 16


@lru_cache(maxsize=64)
def read(regex: str, dialect: Dialect) -> Parsed:
    root = read_despite_faults(regex, dialect)
    Dialect(dialect).rules.grammar.refuse_faults(root)
    return root


def read_despite_faults(regex: str, dialect: Dialect) -> Parsed:
    return _read(regex, dialect)[0]


def cautions(regex: str, dialect: Dialect) -> tuple[str, ...]:
    """What users should be told about this reading. Raises like `read`."""
    return _read(regex, dialect)[1]


@lru_cache(maxsize=64)
def _read(regex: str, dialect: Dialect) -> tuple[Parsed, tuple[str, ...]]:
    if len(regex) > MAX_LENGTH:
        raise PatternError(f"the regex has {len(regex):,} characters; the limit is {MAX_LENGTH:,}")
    rules = Dialect(dialect).rules
    reader = rules.grammar.reader(regex)
    root = reader.parse()
    refuse_quirks(root, rules.grammar)
    if rules.steps_past_empty_match and may_prefer_empty(root):
        root = Group(root, GroupKind.ATOMIC, text=root.text, position=root.position)
    return root, tuple(dict.fromkeys(reader.cautions))


def read_by(target: Rules, regex: str, folded: bool = False) -> Parsed | None:
    """None if the engine rejects the regex, or if we cannot tell what it does."""
    try:
        return reading_by(target, regex, folded)
    except (PatternError, UnsupportedError):
        return None


@lru_cache(maxsize=1024)
def read_part_by(target: Rules, part: str, folded: bool = False) -> Parsed | None:
    """As `read_by`, for a part of a rewrite."""
    return read_by(target, target.grammar.preamble + part, folded)


def reading_by(target: Rules, regex: str, folded: bool = False) -> Parsed:
    reader = target.grammar.target_reader or target.grammar.reader
    root = reader(regex, frozenset("i" if folded else ""), _MAX_REWRITTEN_NESTING).parse()
    refuse_quirks(root, target.grammar)
    target.grammar.refuse_faults(root)
    return root
