"""The model that a user names, with what only its automaton can tell about it.

Start-up cost: the compiler and numpy take longer to import than a whole warm load, so they wait until needed.
"""

import os
from collections.abc import Sequence
from dataclasses import replace

from pretok_bench import models
from pretok_bench.display import code_points, visible
from pretok_bench.errors import UnsupportedError
from pretok_bench.models.chain import Model, Stage, Stages


def load_model(spec: str | os.PathLike[str], dialect: str | None = None) -> Model:
    model = models.load_model(spec, dialect, split_alike)
    return _with_gap_note(model) if models.is_regex(spec) else model


def from_regexes(regexes: str | Sequence[str], dialect: str | None = None) -> Model:
    return _with_gap_note(models.from_regexes(regexes, dialect))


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
