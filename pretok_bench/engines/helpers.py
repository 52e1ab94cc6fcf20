"""What a plug-in may ask of us about a model.

Start-up cost: every worker imports this module, and the parsers or the compiler would count as its engine's
memory. So they are imported only where the memo has no answer.
"""

import os
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from pretok_bench import loading, syntax
from pretok_bench.engines.memo import remembered
from pretok_bench.models.chain import Model, Stage, Stages
from pretok_bench.syntax.dialect import Dialect


def load_model(spec: str | os.PathLike[str] | Mapping[str, Any]) -> Model:
    """What `--model` takes, or the `pre_tokenizer` object of a tokenizer.json."""
    if not isinstance(spec, Mapping):
        return loading.load_model(spec)
    from pretok_bench.models.formats.pre_tokenizers import Chain

    chain = Chain()
    chain.add(dict(spec))
    return chain.model(str(spec.get("type")))


def translate(model: Model, target: str, *, as_written: bool = False) -> Stages:
    """The model's stages with each regex spelled for a dialect, or for the engine of that name.

    A stage's dialect then says only how to go on after an empty match. Raises UnsupportedError.
    """
    dialect = Dialect(target)
    if as_written:
        return tuple(replace(stage, dialect=dialect) for stage in model.stages)
    return tuple(replace(stage, regex=remembered(_translation, stage, dialect)) for stage in model.stages)


def rewrites(model: Model, translated: Stages) -> tuple[str, ...]:
    """The regexes that an engine was given, unless they are the model's own."""
    given = tuple(stage.regex for stage in translated)
    return () if given == tuple(stage.regex for stage in model.stages) else given


def recognize(model: Model, grammars: Mapping[str, Sequence[Stage]]) -> str | None:
    """The name of the grammar that splits every text as the model does, however it is spelled.

    Raises UnsupportedError if the model has no automaton.
    """
    chains = tuple((name, tuple(stages)) for name, stages in grammars.items())
    return remembered(_equal_grammar, tuple(model.stages), chains)


def _translation(stage: Stage, target: Dialect) -> str:
    return syntax.translate(stage.regex, stage.dialect, target)


def _equal_grammar(stages: Stages, grammars: Sequence[tuple[str, Stages]]) -> str | None:
    for name, chain in grammars:
        if chain == stages:
            return name
    from pretok_bench.tables import compiler

    # The likeliest come first, as each that is tried has to be compiled.
    spellings = {stage.regex for stage in stages}
    for name, chain in sorted(grammars, key=lambda each: spellings.isdisjoint(s.regex for s in each[1][-1:])):
        if compiler.differing_text(stages, chain) is None:
            return name
    return None
