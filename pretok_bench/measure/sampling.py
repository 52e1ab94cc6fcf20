"""Round-by-round sampling of anything that can time itself."""

import math
import time
from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass
from typing import Generic, TypeVar

from pretok_bench.errors import CallError

K = TypeVar("K", bound=Hashable)
Timer = Callable[[int, int], int]
"""(loops, warm_ups) -> the nanoseconds that `loops` passes took, after `warm_ups` untimed ones."""

# A pass longer than this hardly feels the caches that the contender before it left cold.
_LONG_PASS_NS = 3_000_000
_CALIBRATION_SHARE = 4


@dataclass(frozen=True)
class Pace:
    """Short samples keep the contenders close in time, so that a slow spell of the machine hits them all."""

    sample_ns: int = 400_000
    """A sample repeats its pass until it lasts about this long."""
    min_rounds: int = 3
    max_rounds: int = 40
    budget_s: float = 0.0
    """Rounds beyond the minimum are taken while this lasts."""


@dataclass(frozen=True)
class Samples(Generic[K]):
    pass_ns: dict[K, list[float]]
    """For each contender that did not fail, the time of one pass in each round."""
    failures: dict[K, CallError]


def take_samples(timers: Mapping[K, Timer], pace: Pace, first_round: int = 0) -> Samples[K]:
    """Calibrates, then gives each contender one turn a round. `first_round` continues the rotation."""
    deadline = time.monotonic() + pace.budget_s
    samples: Samples[K] = Samples({key: [] for key in timers}, {})
    plans: dict[K, tuple[int, int]] = {}

    def fail(key: K, error: CallError) -> None:
        samples.failures[key] = error
        del samples.pass_ns[key]

    for key, timer in timers.items():
        try:
            plans[key] = _calibrate(timer, pace.sample_ns)
        except CallError as error:
            fail(key, error)
    for number in range(pace.max_rounds):
        if number >= pace.min_rounds and time.monotonic() >= deadline:
            break
        for key in turn_order(list(samples.pass_ns), first_round + number):
            loops, warm_ups = plans[key]
            try:
                samples.pass_ns[key].append(max(timers[key](loops, warm_ups), 1) / loops)
            except CallError as error:
                fail(key, error)
    return samples


def turn_order(keys: list[K], round_number: int) -> list[K]:
    """Rotates by one each round and turns about after each lap, so that neighbours change too."""
    if not keys:
        return []
    laps, shift = divmod(round_number, len(keys))
    rotated = keys[shift:] + keys[:shift]
    return rotated[::-1] if laps % 2 else rotated


def _calibrate(timer: Timer, sample_ns: int) -> tuple[int, int]:
    """The loops and warm-up passes of one sample."""
    loops = 1
    while (elapsed_ns := max(timer(loops, 0), 1)) < sample_ns / _CALIBRATION_SHARE:
        loops = math.ceil(loops * min(sample_ns / elapsed_ns, 100))
    pass_ns = elapsed_ns / loops
    return max(1, round(sample_ns / pass_ns)), int(pass_ns < _LONG_PASS_NS)
