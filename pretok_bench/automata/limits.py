"""Bounds on the compiler's work, so that a hopeless pattern is refused in seconds."""

from collections.abc import Hashable
from typing import Generic, TypeVar

from pretok_bench.errors import UnsupportedError

MAX_SETS = 1_024
MAX_CLASSES = 255
MAX_STATES = 20_000
MAX_CELLS = 40_000_000
MAX_STEPS = 6_000_000
MAX_EXTRA_STEPS = 2_500_000
"""For work beside the main construction, which must not make a refusal slow."""

_CELLS_PER_STEP = 150

K = TypeVar("K", bound=Hashable)


def too_many(what: str, limit: int) -> UnsupportedError:
    return UnsupportedError(f"too many {what}: the automaton needs more than {limit:,}")


class Budget:
    """Counts work, not time, so that a pattern compiles on every machine or on none.

    A step is about one numpy call or a few lines of Python.
    """

    def __init__(self, steps: int = MAX_STEPS) -> None:
        self._limit = self._steps_left = steps

    def spend(self, steps: int, cells: int = 0) -> None:
        """Call before the work. `cells` is the size of the largest array that it builds."""
        if cells > MAX_CELLS:
            raise too_many("states or table cells", MAX_CELLS)
        self._steps_left -= steps + cells // _CELLS_PER_STEP
        if self._steps_left < 0:
            raise too_many("states or construction steps", self._limit)


class Numbering(Generic[K]):
    """Numbers states in order of discovery. Looping over `keys` while numbering is a breadth-first search."""

    def __init__(self, first: K, cells_per_key: int = 1) -> None:
        self.keys = [first]
        self._numbers = {first: 0}
        self._limit = min(MAX_STATES, MAX_CELLS // max(cells_per_key, 1))

    def number(self, key: K) -> int:
        number = self._numbers.setdefault(key, len(self.keys))
        if number == len(self.keys):
            if number == self._limit:
                raise too_many("states", self._limit)
            self.keys.append(key)
        return number
