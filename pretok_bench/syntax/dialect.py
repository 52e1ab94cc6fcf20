"""The regex dialects that patterns are written in, and the one table of what each means."""

from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property
from importlib import import_module
from typing import TYPE_CHECKING

from pretok_bench.errors import ModelError

if TYPE_CHECKING:
    from pretok_bench.syntax.grammar import Grammar


@dataclass(frozen=True, eq=False)
class Rules:
    """All that we know of one dialect, and so of the engine that defines it."""

    engine: str
    module: str
    """Its file in dialects/."""
    retries_after_empty_match: bool
    """How the engine goes from match to match.

    True: after an empty match it looks for a non-empty one at the same place, and an empty match may
    touch the match before it. False: an empty match that touches the match before it is ignored, and
    the search resumes one character later.
    """
    steps_past_empty_match: bool = False
    """A third way: an empty match may touch the match before it, but no longer one is sought in its place.

    That is the way of retrying, for a regex that keeps its first match. So it is read as an atomic group.
    """
    may_be_inferred: bool = False
    """Each further dialect that is tried would make ambiguous some regexes that need no dialect today."""

    @cached_property
    def grammar(self) -> "Grammar":
        """Loaded at first use: warm loads need no parser, and its import must not count as compile time."""
        grammar: Grammar = import_module(f"pretok_bench.syntax.dialects.{self.module}").GRAMMAR
        return grammar


class Dialect(StrEnum):
    ONIGURUMA = "oniguruma"
    FANCY_REGEX = "fancy-regex"
    PYTHON_REGEX = "python-regex"
    JAVASCRIPT = "javascript"
    JAVA = "java"
    PCRE2 = "pcre2"

    @classmethod
    def _missing_(cls, value: object) -> "Dialect":
        """A dialect also goes by its engine's name. Case and the separators - and _ do not count."""
        name = str(value).lower().replace("-", "").replace("_", "")
        for dialect in cls:
            if name in (dialect.replace("-", ""), dialect.engine):
                return dialect
        raise ModelError(f"unknown dialect {value!r}; choose from {', '.join(cls)}")

    @property
    def rules(self) -> Rules:
        return _RULES[self]

    @property
    def engine(self) -> str:
        """The name of the engine that defines the dialect."""
        return self.rules.engine

    @property
    def retries_after_empty_match(self) -> bool:
        return self.rules.retries_after_empty_match


_RULES: dict[Dialect, Rules] = {
    Dialect.ONIGURUMA: Rules("onig", "oniguruma", retries_after_empty_match=False, may_be_inferred=True),
    Dialect.FANCY_REGEX: Rules("fancy", "fancy", retries_after_empty_match=False, may_be_inferred=True),
    Dialect.PYTHON_REGEX: Rules(
        "regex", "python_regex", retries_after_empty_match=True, may_be_inferred=True
    ),
    Dialect.JAVASCRIPT: Rules(
        "v8", "javascript", retries_after_empty_match=True, steps_past_empty_match=True
    ),
    Dialect.JAVA: Rules("openjdk", "java", retries_after_empty_match=True, steps_past_empty_match=True),
    # It has no loop of its own, but the one in its manual goes on as Python's.
    Dialect.PCRE2: Rules("pcre2", "pcre2", retries_after_empty_match=True),
}
