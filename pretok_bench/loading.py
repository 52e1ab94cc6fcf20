"""The model that a user names, with what only its automaton can tell about it.

Start-up cost: the compiler and numpy take longer to import than a whole warm load, so they wait until needed.
"""

import os
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from pretok_bench import models
from pretok_bench.display import code_points, visible
from pretok_bench.errors import InputError, UnsupportedError
from pretok_bench.models import llama_cpp
from pretok_bench.models.chain import Model, Stage, Stages


def load_model(spec: object, dialect: str | None = None) -> Model:
    """Takes a name, a path or a live tokenizer."""
    if not isinstance(spec, str | os.PathLike):
        from pretok_bench.models.live import live_model  # Start-up cost: workers read no model.

        return live_model(spec)
    model = models.load_model(spec, dialect, split_alike)
    return _with_gap_note(model) if models.is_regex(spec) else model


def load_models(specs: Sequence[str], dialect: str | None = None) -> list[Model]:
    """With distinct names. "all" is the whole catalogue, and "llama.cpp:all" every name of llama.cpp."""
    require_regex_for_dialect(specs, dialect)
    loaded = {spec: _with_equals_note(load_model(spec, dialect), spec) for spec in expand_all(specs)}
    if llama_cpp.ALL in specs:
        # The catalogue spells some of them otherwise.
        loaded |= {spec: replace(loaded[spec], name=name) for spec, name in llama_cpp.names_by_spec().items()}
    counts = Counter(model.name for model in loaded.values())
    return [model if counts[model.name] == 1 else replace(model, name=spec) for spec, model in loaded.items()]


def expand_all(specs: Sequence[str]) -> list[str]:
    names: list[str] = []
    for spec in specs:
        if spec == "all":
            names += map(models.catalogue_spec, models.catalogue())
        else:
            names += llama_cpp.names_by_spec() if spec == llama_cpp.ALL else [spec]
    return list(dict.fromkeys(names))


def require_regex_for_dialect(specs: Sequence[str], dialect: str | None) -> None:
    if dialect and not any(map(models.is_regex, specs)):
        raise InputError("--dialect goes with --regex or regex:R; a model has its own dialect")


def from_regexes(regexes: str | Sequence[str], dialect: str | None = None) -> Model:
    return _with_gap_note(models.from_regexes(regexes, dialect))


def without_normalizer(model: Model) -> Model:
    """For --raw."""
    return replace(model, normalizer=None)


def split_alike(one: Stages, other: Stages) -> bool:
    from pretok_bench.tables import recognition

    return recognition.split_alike(one, other)


def gap_note(stage: Stage) -> str | None:
    from pretok_bench.tables import compiler

    try:
        text = compiler.shortest_unmatched(stage)
    except UnsupportedError:
        return None
    if text is None:
        return None
    shown = f'"{visible(text)}"' if text.isascii() else f'"{visible(text)}" ({code_points(text)})'
    return (
        f"the regex can leave text unmatched, as in {shown}. Here such a gap is a piece, but findall and "
        "tiktoken would lose it"
    )


def _with_gap_note(model: Model) -> Model:
    """Only for a lone regex: in a chain, gaps are what the later stages are for."""
    note = gap_note(model.stages[0]) if len(model.stages) == 1 else None
    return replace(model, notes=(*model.notes, note)) if note else model


def _with_equals_note(model: Model, spec: str) -> Model:
    """For a tokenizer's own file, which is its own source, the catalogue's patterns that split like it."""
    if model.source != spec:
        return model
    from pretok_bench.tables import recognition

    equals = ", ".join(recognition.catalogue_equals(model))
    return replace(model, notes=(*model.notes, f"splits every text like {equals}")) if equals else model
