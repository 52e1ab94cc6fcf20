"""The regexes that a regex engine is given for a model."""

import re
from dataclasses import replace

from pretok_bench import syntax
from pretok_bench.models.chain import Model, Stage
from pretok_bench.syntax.dialect import Dialect

# PCRE2 has no loop of its own, but the one in its manual goes on as Python's does.
_OWN_RULE_FOR_EMPTY_MATCHES = {
    "fancy": Dialect.FANCY_REGEX,
    "onig": Dialect.ONIGURUMA,
    "pcre2": Dialect.PYTHON_REGEX,
    "regex": Dialect.PYTHON_REGEX,
}
# Errs towards yes: any escape or group opening that could name a group by number or by name.
_GROUP_REFERENCE = re.compile(r"\\[0-9gk]|\(\?(?:[0-9R&(]|[+-][0-9]|P[=>])")


def stages_for(model: Model, target: str, as_written: bool) -> tuple[Stage, ...]:
    """The stages with each regex in the target's syntax. Their dialect now only rules empty matches."""
    if as_written:
        return tuple(replace(stage, dialect=_OWN_RULE_FOR_EMPTY_MATCHES[target]) for stage in model.stages)
    return tuple(replace(s, regex=syntax.translate(s.regex, s.dialect, target)) for s in model.stages)


def rewrites(model: Model, stages: tuple[Stage, ...]) -> tuple[str, ...]:
    given = tuple(stage.regex for stage in stages)
    return () if given == tuple(stage.regex for stage in model.stages) else given


def needs_captures(regex: str) -> bool:
    """Whether groups must capture. If not, an engine is spared the work."""
    return _GROUP_REFERENCE.search(regex) is not None
