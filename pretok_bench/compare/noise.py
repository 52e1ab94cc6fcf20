"""Changes in time with their confidence intervals. Everything here is a natural logarithm of a ratio.

The unit of evidence is a fresh worker process, never a sample: the samples of one process share its memory
layout and its moment, so they agree with each other far better than two runs do.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations
from statistics import fmean, median

from pretok_bench.compare.student import critical_value
from pretok_bench.results import Result

CONFIDENCE = 0.95
RESOLUTION = math.log(1.01)
"""No interval is narrower: two builds of one source differ this much by the placement of their code."""
RUN_TO_RUN = math.log(1.07)
"""How far two runs of one build drift on a quiet machine. It stands in for noise that was not measured."""
_TRIMMED_SHARE = 0.2
_LEAST_STEP = math.log(1.05)
_LEAST_STEPS = 5
_MOST_WORKERS_FOR_SLOPE = 30

Series = dict[int, float]
"""A value for each worker process."""


def _samples_by_worker(result: Result) -> dict[int, list[float]]:
    assert result.ns_per_byte is not None
    if not result.sample_workers:
        return {0: [math.log(result.ns_per_byte)]}
    samples: dict[int, list[float]] = {}
    for worker, elapsed_ns in zip(result.sample_workers, result.samples_ns, strict=True):
        samples.setdefault(worker, []).append(math.log(elapsed_ns / result.bytes))
    return samples


def levels(result: Result) -> Series:
    return {worker: median(samples) for worker, samples in _samples_by_worker(result).items()}


def ratios(result: Result, against: Result) -> Series:
    """Two results of one run, paired round by round, so that what slowed both cancels."""
    ours, theirs = _samples_by_worker(result), _samples_by_worker(against)
    paired = {
        worker: median(a - b for a, b in zip(samples, theirs[worker], strict=False))
        for worker, samples in ours.items()
        if worker in theirs
    }
    if paired:
        return paired
    their_level = median(levels(against).values())
    return {worker: level - their_level for worker, level in levels(result).items()}


def average(all_series: Sequence[Series]) -> Series:
    """The mean of the series, and how far each worker typically lies from it."""
    centres = [estimate(series).value for series in all_series]
    offsets: dict[int, list[float]] = {}
    for series, centre in zip(all_series, centres, strict=True):
        for worker, value in series.items():
            offsets.setdefault(worker, []).append(value - centre)
    typical = {worker: median(values) for worker, values in offsets.items()}
    shift = fmean(centres) - estimate(typical).value
    return {worker: shift + offset for worker, offset in typical.items()}


def slope(causes: Sequence[Series], effects: Sequence[Series]) -> float:
    """The median slope between two workers of one series (Theil and Sen), or 0 if there are too few."""
    steps = sorted(
        (abs(cause[a] - cause[b]), (effect[a] - effect[b]) / (cause[a] - cause[b]))
        for cause, effect in zip(causes, effects, strict=True)
        for a, b in combinations(sorted(cause.keys() & effect.keys())[:_MOST_WORKERS_FOR_SLOPE], 2)
        if abs(cause[a] - cause[b]) > _LEAST_STEP
    )
    # The shorter steps are mostly noise.
    longer = [gradient for _, gradient in steps[len(steps) // 2 :]]
    return median(longer) if len(longer) >= _LEAST_STEPS else 0.0


@dataclass(frozen=True)
class Estimate:
    value: float
    variance: float = 0.0
    """Of `value`, as seen across workers."""
    freedom: float = 0.0
    """The degrees of freedom of `variance`; 0 if there was but one worker."""

    def __sub__(self, other: "Estimate") -> "Estimate":
        total = self.variance + other.variance
        if not (self.freedom and other.freedom):
            return Estimate(self.value - other.value)
        if total < 1e-18:
            return Estimate(self.value - other.value, 0.0, self.freedom + other.freedom)
        # Welch (1947), as the two runs need not be equally noisy.
        freedom = total**2 / (self.variance**2 / self.freedom + other.variance**2 / other.freedom)
        return Estimate(self.value - other.value, total, freedom)


def estimate(series: Series) -> Estimate:
    """A trimmed mean with Yuen's (1974) variance, so that one disturbed worker decides nothing."""
    values = sorted(series.values())
    if len(values) < 2:
        return Estimate(values[0])
    cut = int(len(values) * _TRIMMED_SHARE)
    kept = values[cut : len(values) - cut]
    clipped = [kept[0]] * cut + kept + [kept[-1]] * cut
    centre = fmean(clipped)
    squares = sum((value - centre) ** 2 for value in clipped)
    return Estimate(fmean(kept), squares / len(kept) / (len(kept) - 1), len(kept) - 1)


def pooled(estimates: Sequence[Estimate]) -> list[Estimate]:
    """Estimates of one kind, each taken to be at least as noisy as their average.

    A handful of workers can agree by luck. Among many estimates some will, and those must not stand out.
    """
    measured = [each for each in estimates if each.freedom]
    typical = fmean(each.variance for each in measured) if measured else 0.0
    freedom = sum(each.freedom for each in measured)
    return [Estimate(e.value, max(e.variance, typical), freedom) if e.freedom else e for e in estimates]


@dataclass(frozen=True)
class Change:
    """Head's time over base's: positive is slower."""

    value: float
    margin: float

    @property
    def low(self) -> float:
        return self.value - self.margin

    @property
    def high(self) -> float:
        return self.value + self.margin

    @property
    def slower(self) -> bool:
        return self.low > 0

    @property
    def faster(self) -> bool:
        return self.high < 0


def change(found: Estimate, among: int, doubt: float = 0.0) -> Change:
    """An interval that holds together with `among` others (Bonferroni), widened by `doubt`."""
    if not found.freedom:
        return Change(found.value, max(doubt, RUN_TO_RUN))
    quantile = critical_value((1 - CONFIDENCE) / 2 / among, found.freedom)
    return Change(found.value, math.hypot(quantile * math.sqrt(found.variance), doubt, RESOLUTION))
