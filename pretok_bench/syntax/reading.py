"""What each engine makes of a regex."""

from functools import lru_cache

from pretok_bench.errors import PatternError, UnsupportedError
from pretok_bench.syntax.dialect import Dialect
from pretok_bench.syntax.dialects.fancy import FancyParser
from pretok_bench.syntax.dialects.oniguruma import BundledOnigurumaParser, OnigurumaParser
from pretok_bench.syntax.dialects.pcre2 import Pcre2Parser
from pretok_bench.syntax.dialects.python_regex import PythonRegexParser
from pretok_bench.syntax.parsed import Parsed
from pretok_bench.syntax.parser import MAX_NESTING, Parser
from pretok_bench.syntax.quirks import refuse_quirks

MAX_LENGTH = 10_000
# A rewrite adds groups of its own.
_MAX_REWRITTEN_NESTING = MAX_NESTING + 16

OWN_ENGINE = {Dialect.ONIGURUMA: "onig", Dialect.FANCY_REGEX: "fancy", Dialect.PYTHON_REGEX: "regex"}
_ENGINE_PARSERS: dict[str, type[Parser]] = {
    "onig": BundledOnigurumaParser,
    "pcre2": Pcre2Parser,
    "regex": PythonRegexParser,
    "fancy": FancyParser,
}


@lru_cache(maxsize=64)
def read(regex: str, dialect: Dialect) -> Parsed:
    if len(regex) > MAX_LENGTH:
        raise PatternError(f"the regex has {len(regex):,} characters; the limit is {MAX_LENGTH:,}")
    engine = OWN_ENGINE[dialect]
    root = (OnigurumaParser if dialect == Dialect.ONIGURUMA else _ENGINE_PARSERS[engine])(regex).parse()
    refuse_quirks(root, engine)
    return root


@lru_cache(maxsize=1024)
def read_by(engine: str, regex: str, folded: bool = False) -> Parsed | None:
    """None if the engine rejects the regex, or if we cannot tell what it does."""
    try:
        root = _ENGINE_PARSERS[engine](
            regex, frozenset("i" if folded else ""), _MAX_REWRITTEN_NESTING
        ).parse()
        refuse_quirks(root, engine)
    except (PatternError, UnsupportedError):
        return None
    return root
