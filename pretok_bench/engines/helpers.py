"""What a plug-in may ask of us about a model. Late imports keep an engine's memory small."""

import os
from collections.abc import Mapping, Sequence
from typing import Any

from pretok_bench.engines.memo import remembered
from pretok_bench.models.chain import Model, Stage

_Chain = tuple[Stage, ...]


def load_model(spec: str | os.PathLike[str] | Mapping[str, Any]) -> Model:
    """What `--model` takes, or the `pre_tokenizer` object of a tokenizer.json."""
    from pretok_bench import splitter
    from pretok_bench.models.formats.pre_tokenizers import Chain

    if not isinstance(spec, Mapping):
        return splitter.load_model(spec)
    chain = Chain()
    chain.add(dict(spec))
    return Model(str(spec.get("type")), tuple(chain.stages))


def translate(model: Model, target: str, *, as_written: bool = False) -> tuple[Stage, ...]:
    """The model's stages with each regex spelled for a dialect, or for "onig", "regex" or "fancy".

    A stage's dialect then says only how to go on after an empty match. Raises UnsupportedError.
    """
    from pretok_bench.engines.rewriting import stages_for

    return stages_for(model, target, as_written)


def recognize(model: Model, grammars: Mapping[str, Sequence[Stage]]) -> str | None:
    """The name of the grammar that splits every text as the model does, however it is spelled.

    Raises UnsupportedError if the model has no automaton.
    """
    chains = tuple((name, tuple(stages)) for name, stages in grammars.items())
    return remembered(_equal_grammar, tuple(model.stages), chains)


def _equal_grammar(stages: _Chain, grammars: Sequence[tuple[str, _Chain]]) -> str | None:
    for name, chain in grammars:
        if chain == stages:
            return name
    from pretok_bench import automata

    wanted = automata.marked_dfa(stages)
    # The likeliest come first, as each that is tried has to be compiled.
    spellings = {stage.regex for stage in stages}
    for name, chain in sorted(grammars, key=lambda each: spellings.isdisjoint(s.regex for s in each[1][-1:])):
        if automata.shortest_difference(wanted, automata.marked_dfa(chain)) is None:
            return name
    return None
