"""The regexes that a regex engine is given for a model."""

from dataclasses import replace

from pretok_bench import syntax
from pretok_bench.models.chain import Model, Stage
from pretok_bench.syntax.dialect import RULES_BY_ENGINE, Dialect

Translations = dict[tuple[str, Dialect, str], str]
translations: Translations = {}
"""By regex, dialect and target. One can take half a second, so workers inherit them."""


def stages_for(model: Model, target: str, as_written: bool) -> tuple[Stage, ...]:
    """The stages with each regex in the target's syntax. Their dialect now only rules empty matches."""
    if as_written:
        retries = RULES_BY_ENGINE[target].retries_after_empty_match
        alike = next(dialect for dialect in Dialect if dialect.retries_after_empty_match == retries)
        return tuple(replace(stage, dialect=alike) for stage in model.stages)
    for stage in model.stages:
        if (key := (stage.regex, stage.dialect, target)) not in translations:
            translations[key] = syntax.translate(*key)
    return tuple(replace(s, regex=translations[s.regex, s.dialect, target]) for s in model.stages)


def rewrites(model: Model, stages: tuple[Stage, ...]) -> tuple[str, ...]:
    given = tuple(stage.regex for stage in stages)
    return () if given == tuple(stage.regex for stage in model.stages) else given
