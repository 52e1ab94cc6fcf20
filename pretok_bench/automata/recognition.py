"""Finding a model in the catalogue by its meaning, whatever its spelling."""

from functools import cache

from pretok_bench import models
from pretok_bench.automata import marked_dfa
from pretok_bench.errors import UnsupportedError
from pretok_bench.models.chain import Model, Stage


def catalogue_equals(model: Model) -> list[str]:
    meaning = _meaning(model.stages)
    return [name for name, entry in models.catalogue().items() if _meaning(entry.stages) == meaning]


@cache
def _meaning(stages: tuple[Stage, ...]) -> bytes | tuple[Stage, ...]:
    """The canonical automaton. A model that has none equals only its own spelling."""
    try:
        return marked_dfa(stages).to_bytes()
    except UnsupportedError:
        return stages
