"""The regexes that a regex engine is given for a model."""

import re
from dataclasses import replace

from pretok_bench import syntax
from pretok_bench.models.chain import Model, Stage

# Errs towards yes: any escape or group opening that could name a group by number or by name.
_GROUP_REFERENCE = re.compile(r"\\[0-9gk]|\(\?(?:[0-9R&(]|[+-][0-9]|P[=>])")


def stages_for(model: Model, target: str, as_written: bool) -> tuple[Stage, ...]:
    """The stages with each regex in the target's syntax. They keep their dialect's rule for empty matches."""
    if as_written:
        return model.stages
    return tuple(replace(s, regex=syntax.translate(s.regex, s.dialect, target)) for s in model.stages)


def rewrites(model: Model, stages: tuple[Stage, ...]) -> tuple[str, ...]:
    return () if stages == model.stages else tuple(stage.regex for stage in stages)


def needs_captures(regex: str) -> bool:
    """Whether groups must capture. If not, an engine is spared the work."""
    return _GROUP_REFERENCE.search(regex) is not None
