"""Changes in time with their confidence intervals. Everything here is a natural logarithm of a ratio.

The unit of evidence is a fresh worker process, never a sample: the samples of one process share its memory
layout and its moment, so they agree with each other far better than two runs do.
"""

import math
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from itertools import combinations
from statistics import fmean, median

from pretok_bench.compare.student import critical_value
from pretok_bench.results import Result

CONFIDENCE = 0.95
FALSE_ALARMS = 0.01
"""How often noise alone may fail the gate. Means and single fixtures get half each."""
RESOLUTION = math.log(1.01)
"""No interval is narrower: two builds of one source differ this much by the placement of their code."""
RUN_TO_RUN = math.log(1.07)
"""How far two runs of one build differ on a quiet machine. It stands in for noise that was not measured."""

# Trimming a fifth hides the smaller hump of two-humped noise: with ten workers, one interval in nine misses.
_WORKERS_PER_TRIMMED = 10
_WORKERS_PER_DISTURBED = 5
_DISTURBED = math.log(2)
"""Past the 1.75 times that a busy neighbour on the same core has been seen to cost."""

# A slope needs several pairs of workers whose loads differ this much, nearly all of which agree.
_MIN_STEP = math.log(1.05)
_MIN_STEPS = 5
_MIN_SHARE_TOGETHER = 0.9
_MAX_WORKERS_FOR_SLOPE = 30

ByWorker = dict[int, float]
"""A value for each worker process."""


def _samples_by_worker(result: Result) -> dict[int, list[float]]:
    assert result.ns_per_byte is not None
    if not result.sample_workers:
        return {0: [math.log(result.ns_per_byte)]}
    samples: dict[int, list[float]] = {}
    for worker, elapsed_ns in zip(result.sample_workers, result.samples_ns, strict=True):
        samples.setdefault(worker, []).append(math.log(elapsed_ns / result.bytes))
    return samples


def log_times(result: Result) -> ByWorker:
    return {worker: median(samples) for worker, samples in _samples_by_worker(result).items()}


def log_ratios(result: Result, against: Result) -> ByWorker:
    """Two results of one run, paired round by round, so that what slowed both cancels."""
    ours, theirs = _samples_by_worker(result), _samples_by_worker(against)
    paired = {
        worker: median(a - b for a, b in zip(samples, theirs[worker], strict=False))
        for worker, samples in ours.items()
        if worker in theirs
    }
    if paired:
        return paired
    their_time = median(log_times(against).values())
    return {worker: time - their_time for worker, time in log_times(result).items()}


def _average(all_series: Sequence[ByWorker]) -> ByWorker:
    """Each worker's mean over the series. Going by offsets keeps a worker that lacks some of them in line."""
    centres = [fmean(series.values()) for series in all_series]
    offsets: dict[int, list[float]] = {}
    for series, centre in zip(all_series, centres, strict=True):
        for worker, value in series.items():
            offsets.setdefault(worker, []).append(value - centre)
    middle = fmean(centres)
    return {worker: middle + fmean(values) for worker, values in offsets.items()}


def slope(loads: Sequence[ByWorker], ratios: Sequence[ByWorker]) -> float:
    """How a ratio moves with the load, its denominator: the median slope between two workers (Theil-Sen).

    It is 0 unless the numerator plainly moves the same way. The denominator's own noise gives a slope of -1.
    """
    steps = []
    for load, ratio in zip(loads, ratios, strict=True):
        workers = sorted(load.keys() & ratio.keys())[:_MAX_WORKERS_FOR_SLOPE]
        for a, b in combinations(workers, 2):
            if abs(step := load[a] - load[b]) > _MIN_STEP:
                steps.append((abs(step), (ratio[a] - ratio[b]) / step))
    # The shorter steps are mostly noise.
    longer = [gradient for _, gradient in sorted(steps)[len(steps) // 2 :]]
    together = sum(gradient > -1 for gradient in longer)
    return median(longer) if together >= max(_MIN_STEPS, _MIN_SHARE_TOGETHER * len(longer)) else 0.0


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

    def margin(self, tail: float) -> float:
        """How far the value lies above the truth with probability `tail`."""
        return critical_value(tail, self.freedom) * math.sqrt(self.variance)


def estimate(series: ByWorker) -> Estimate:
    """A trimmed mean with Yuen's (1974) variance, so that one disturbed worker decides nothing."""
    values = sorted(series.values())
    if len(values) < 2:
        return Estimate(values[0])
    middle = median(values)
    disturbed = sum(abs(value - middle) > _DISTURBED for value in values)
    cut = max(len(values) // _WORKERS_PER_TRIMMED, min(disturbed, len(values) // _WORKERS_PER_DISTURBED))
    kept = values[cut : len(values) - cut]
    clipped = [kept[0]] * cut + kept + [kept[-1]] * cut
    centre = fmean(clipped)
    squares = sum((value - centre) ** 2 for value in clipped)
    return Estimate(fmean(kept), squares / len(kept) / (len(kept) - 1), len(kept) - 1)


@dataclass(frozen=True)
class Observations:
    """What the workers measured of one engine, on one fixture or on the mean of several."""

    base: ByWorker | None
    """None if `head` is already relative to the base."""
    head: ByWorker
    offset: float = 0.0
    """A correction, which is added to the head's values."""

    def estimate(self) -> Estimate:
        head = estimate({worker: value + self.offset for worker, value in self.head.items()})
        return head if self.base is None else head - estimate(self.base)


def combined(observations: Collection[Observations]) -> Observations:
    """The geometric mean, worker by worker, since one process times every fixture."""
    bases = [each.base for each in observations if each.base is not None]
    return Observations(
        _average(bases) if bases else None,
        _average([each.head for each in observations]),
        fmean(each.offset for each in observations),
    )


def pooled(estimates: Sequence[Estimate]) -> Estimate:
    """The average noise of estimates of one kind, which each of them is taken to have at least.

    A handful of workers can agree by luck. Among many estimates some will, and those must not stand out.
    """
    measured = [each for each in estimates if each.freedom]
    variance = fmean(each.variance for each in measured) if measured else 0.0
    return Estimate(0.0, variance, sum(each.freedom for each in measured))


@dataclass(frozen=True)
class TimeChange:
    """Head's time over base's: positive is slower."""

    value: float
    margin: float
    gate_margin: float
    """The wider margin that keeps the gate's false alarms rare."""
    allowance: float
    """The part of both margins that no number of workers would narrow."""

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

    @property
    def surely_slower(self) -> bool:
        return self.value > self.gate_margin


def share_of_risk(among: int, checks: int) -> float:
    """What one of `among` intervals may take of the risk of a miss, so that all hold together (Bonferroni).

    A run that may stop at any check has a chance to miss at each. They take 1/2, 1/4, 1/8... of the risk,
    which sum to less than the whole wherever and for whatever reason it stops.
    """
    return 0.5**checks / among


def time_change(
    observations: Observations, min_noise: Estimate, share: float, allowance: float
) -> TimeChange:
    """`share` is from `share_of_risk`, and `allowance` is for an error that the workers cannot show."""
    found = observations.estimate()
    if not found.freedom:
        allowance = max(allowance, RUN_TO_RUN)
        return TimeChange(found.value, allowance, allowance, allowance)
    allowance = math.hypot(allowance, RESOLUTION)

    def margin(risk: float) -> float:
        tail = risk * share / 2
        return math.hypot(max(found.margin(tail), min_noise.margin(tail)), allowance)

    return TimeChange(found.value, margin(1 - CONFIDENCE), margin(FALSE_ALARMS), allowance)
