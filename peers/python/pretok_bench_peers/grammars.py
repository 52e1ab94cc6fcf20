"""Finding which of an engine's fixed grammars a model is, however it is spelled."""

from collections.abc import Mapping

from pretok_bench.engines import Model, Stage, UnsupportedError, load_model, recognize

Chain = tuple[Stage, ...]


def from_catalogue(*names: str) -> dict[str, Chain]:
    return {name: load_model(f"catalogue:{name}").stages for name in names}


def pre_tokenizer(kind: str, **options: object) -> Chain:
    """One that Hugging Face tokenizers has built in."""
    return load_model({"type": kind, **options}).stages


def grammar_of(model: Model, grammars: Mapping[str, Chain], engine: str) -> str:
    refusal = f"{engine} has only fixed grammars, and this model"
    try:
        name = recognize(model, grammars)
    except UnsupportedError as error:
        raise UnsupportedError(f"{refusal} cannot be compared with them: {error}") from error
    if name is None:
        raise UnsupportedError(f"{refusal} splits like none of them")
    return name
