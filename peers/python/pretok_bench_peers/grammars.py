"""Finding which of an engine's fixed grammars a model is, however it is spelled."""

from collections.abc import Mapping

from pretok_bench import models
from pretok_bench.engines import Model, Stage, UnsupportedError

Chain = tuple[Stage, ...]


def from_catalogue(*names: str) -> dict[str, Chain]:
    return {name: models.load_model(name).stages for name in names}


def recognise(model: Model, grammars: Mapping[str, Chain], engine: str) -> str:
    """The name of the grammar that splits every text as the model does."""
    for name, chain in grammars.items():
        if chain == model.stages:
            return name
    # Imported late, to keep numpy out of the memory that the engine is charged with.
    from pretok_bench import automata

    refusal = f"{engine} has only fixed grammars, and this model"
    try:
        wanted = automata.marked_dfa(model.stages)
    except UnsupportedError as error:
        raise UnsupportedError(f"{refusal} cannot be compared with them: {error}") from error
    # The likeliest come first, as each that is tried has to be compiled.
    spellings = {stage.regex for stage in model.stages}
    for name in sorted(grammars, key=lambda name: grammars[name][-1].regex not in spellings):
        if automata.shortest_difference(wanted, automata.marked_dfa(grammars[name])) is None:
            return name
    raise UnsupportedError(f"{refusal} splits like none of them")
