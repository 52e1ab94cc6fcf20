"""Rewriting a regex so that another engine reads it as its own engine does."""

from functools import lru_cache

from pretok_bench.errors import PatternError, UnsupportedError
from pretok_bench.syntax.dialect import Dialect, Rules
from pretok_bench.syntax.parsed import Parsed
from pretok_bench.syntax.quirks import refuse_quirks, refuse_unportable
from pretok_bench.syntax.reading import read, read_by, reading_by
from pretok_bench.syntax.writing import Writer, with_atomic_groups_spelt_out

MAX_REWRITTEN_LENGTH = 50_000


@lru_cache(maxsize=256)
def translate(regex: str, dialect: Dialect, target: str) -> str:
    """The regex for `target`, which names a dialect or its engine.

    The text is unchanged if the target reads it alike. Raises UnsupportedError if no rewrite is exact.
    """
    rules = Dialect(target).rules
    own_engine = rules is Dialect(dialect).rules
    try:
        root = read(regex, dialect)
    except UnsupportedError:
        if own_engine:
            return rules.grammar.for_target_build(regex)
        raise
    reads_alike = read_by(rules, regex) == root
    if not (reads_alike and own_engine):
        refuse_unportable(root)
    return regex if reads_alike else rewrite(root, rules)


def rewrite(root: Parsed, target: Rules, source: Rules | None = None) -> str:
    """With the `source` of the reading, the text is for people: see `Writer`."""
    grammar = target.grammar
    spelt_out = root if grammar.has_atomic_groups else with_atomic_groups_spelt_out(root)
    # Some engines fold several letters at once, which spelling out each letter's cases prevents.
    for may_fold in (True, False) if grammar.has_inline_flags else (False,):
        written = Writer(target, may_fold, source).alternatives(spelt_out, folded=False)
        if len(written) > MAX_REWRITTEN_LENGTH:
            raise UnsupportedError(
                f"for {target.engine} the regex grows past {MAX_REWRITTEN_LENGTH:,} characters"
            )
        written = grammar.finish(grammar.preamble + written)
        try:
            reading_by(target, written)
        except (PatternError, UnsupportedError) as error:
            obstacle = error
        else:
            return written
    refuse_quirks(root, grammar)
    raise UnsupportedError(
        f"no rewrite of the regex is known to mean the same to {target.engine}: {obstacle}"
    )
