"""The regexes that a regex engine is given for a model."""

from dataclasses import replace

from pretok_bench import syntax
from pretok_bench.engines.memo import remembered
from pretok_bench.models.chain import Model, Stage
from pretok_bench.syntax.dialect import Dialect


def stages_for(model: Model, target: str, as_written: bool) -> tuple[Stage, ...]:
    """The stages with each regex in the target's syntax. Their dialect now only rules empty matches."""
    dialect = Dialect(target)
    if as_written:
        return tuple(replace(stage, dialect=dialect) for stage in model.stages)
    return tuple(
        replace(s, regex=remembered(_translation, s.regex, s.dialect, dialect)) for s in model.stages
    )


def _translation(regex: str, dialect: Dialect, target: str) -> str:
    # Naming `syntax.translate` imports the parsers, which a worker that knows the answer must not.
    return syntax.translate(regex, dialect, target)


def rewrites(model: Model, stages: tuple[Stage, ...]) -> tuple[str, ...]:
    given = tuple(stage.regex for stage in stages)
    return () if given == tuple(stage.regex for stage in model.stages) else given
