"""Long runs of each class and pair of classes at growing sizes: worst speed, growth and limits."""

import math
import time
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field
from itertools import combinations, permutations

from pretok_bench.automata.equivalence import representative
from pretok_bench.engines.registry import EngineSpec
from pretok_bench.models.chain import Model
from pretok_bench.verify.suite import guiding_dfa
from pretok_bench.workers.batch import Batch
from pretok_bench.workers.worker import CallError, Worker

VECTOR, SCALAR = "fsm", "fsm-scalar"

_SMALLEST_BYTES = 1_000
_CHECKED_BYTES = 10_000
_SAMPLE_NS = 200_000
_LONGEST_REPEATED_NS = 50_000_000
_LONGEST_RETAKEN_NS = 200_000_000
_SECONDS_PER_SIZE = 0.5
# The ratio of our two paths is a claim about every run, so they get more of the time.
_SHARE_OF_PAIR = 8
# A run is not grown if one pass would take longer than both of these.
_LONGEST_PASS_NS = 1.5e9
_SLOWEST_NS_PER_BYTE = 100
_ALWAYS_GROWN = 2
_MOST_RETAKES = 12
_MOST_BREAKS = 3
_BISECTIONS = 4


@dataclass(frozen=True)
class Run:
    """`unit` over and over, then `end`."""

    unit: str
    end: str = ""

    def batch(self, size_bytes: int) -> Batch:
        unit, end = self.unit.encode(), self.end.encode()
        return Batch.of([unit * max(1, (size_bytes - len(end)) // len(unit)) + end])


@dataclass(frozen=True)
class Peak:
    value: float
    run: Run
    size_bytes: int


@dataclass(frozen=True)
class Break:
    run: Run
    survived_bytes: int
    failed_bytes: int
    reason: str


@dataclass
class Profile:
    spec: EngineSpec
    ns_per_byte: dict[Run, dict[int, float]] = field(default_factory=dict)
    """The best pass, by run and size."""
    breaks: list[Break] = field(default_factory=list)
    refusal: CallError | None = None

    def worst(self) -> Peak | None:
        """At each run's largest size, where the cost of a call counts least."""
        return _highest(
            [Peak(by_size[max(by_size)], run, max(by_size)) for run, by_size in self.ns_per_byte.items()]
        )

    def steepest(self) -> Peak | None:
        """The highest power of the size with which a run's time grew over its last two steps."""
        return _highest(
            [
                Peak(power, run, max(by_size))
                for run, by_size in self.ns_per_byte.items()
                if (power := _power(by_size)) is not None
            ]
        )

    def reach(self) -> tuple[int, int]:
        """The largest size that was split, and how many runs were taken to it."""
        tops = [max(by_size) for by_size in self.ns_per_byte.values()]
        return max(tops, default=0), tops.count(max(tops, default=0))

    @property
    def fails(self) -> bool:
        """A third party's limit is a finding. One of ours or the user's is a fault."""
        return self.spec.own and bool(self.breaks or (self.refusal and self.refusal.status != "unsupported"))


@dataclass
class Stress:
    model: str
    runs: int
    sizes: list[int]
    profiles: list[Profile]
    notes: list[str]

    def against_scalar(self) -> list[Peak]:
        """The time of `fsm` over that of `fsm-scalar`, for each run and size that both had."""
        return _ratios(self.profiles)


def ladder(largest_bytes: int) -> list[int]:
    """Tenfold steps down from the largest, so that the last step is as wide as the others."""
    steps = max(1, round(math.log10(largest_bytes / _SMALLEST_BYTES)))
    return [largest_bytes // 10**step for step in range(steps, -1, -1)]


def stress(
    model: Model, engines: Sequence[EngineSpec], sizes: list[int], timeout: float, step: Callable[[], object]
) -> Stress:
    dfa, caveat = guiding_dfa(model)
    examples = sorted(map(representative, dfa.classes))
    runs = [
        *map(Run, examples),
        *(Run(first + second) for first, second in combinations(examples, 2)),
        *(Run(first, second) for first, second in permutations(examples, 2)),
    ]
    profiles = [Profile(spec) for spec in engines]
    # Our two paths take turns on the same runs, so that their ratio is fair.
    pair = [profile for profile in profiles if profile.spec.name in (VECTOR, SCALAR)]
    for group in (pair, *([profile] for profile in profiles if profile not in pair)):
        with ExitStack() as stack:
            workers = [stack.enter_context(Worker(each.spec, model, timeout=timeout)) for each in group]
            climb = _Climb(list(zip(group, workers, strict=True)), runs)
            for size in sizes:
                climb.take(size)
                for _ in group:
                    step()
    return Stress(model.name, len(runs), sizes, profiles, [caveat] if caveat else [])


class _Climb:
    def __init__(self, engines: list[tuple[Profile, Worker]], runs: list[Run]) -> None:
        self._engines = []
        self._runs = runs
        for profile, worker in engines:
            try:
                worker.start()
            except CallError as error:
                profile.refusal = error
            else:
                self._engines.append((profile, worker))
        self._profiles = [profile for profile, _ in self._engines]

    def take(self, size: int) -> None:
        """Every run at the first size. Later, the worst so far and as many others as there is time for."""
        runs = self._in_order([run for run in self._runs if self._is_affordable(run, size)])
        share = _SHARE_OF_PAIR if len(self._engines) > 1 else 1
        seconds = _SECONDS_PER_SIZE * share * max(1, size / 10_000_000)
        is_first = not any(profile.ns_per_byte for profile in self._profiles)
        deadline = math.inf if is_first else time.monotonic() + seconds
        for number, run in enumerate(runs):
            if not self._engines or (number >= _ALWAYS_GROWN and time.monotonic() > deadline):
                break
            self._measure(run, size)
        # The highest of hundreds of samples is mostly noise, so each record must stand a second time.
        retaken: set[Run] = set()
        while len(retaken) < _MOST_RETAKES and (doubtful := self._records(size) - retaken):
            for run in doubtful:
                if all(
                    self._pass_ns(each, run, size) < share * _LONGEST_RETAKEN_NS for each in self._profiles
                ):
                    self._measure(run, size)
            retaken |= doubtful

    def _records(self, size: int) -> set[Run]:
        peaks = [peak for each in self._profiles for peak in (each.worst(), each.steepest())]
        peaks.append(_highest([peak for peak in _ratios(self._profiles) if peak.size_bytes == size]))
        return {peak.run for peak in peaks if peak and peak.size_bytes == size}

    def _in_order(self, runs: list[Run]) -> list[Run]:
        """The slowest first; then single classes, as one long piece is what fills a stack; then the rest."""
        slowest = sorted(runs, key=self._latest_ns_per_byte, reverse=True)
        steepest = [peak.run for each in self._profiles if (peak := each.steepest()) and peak.run in runs]
        singles = [run for run in runs if len(run.unit + run.end) == 1]
        spaces = [run for run in singles if run.unit == " "]
        return list(dict.fromkeys([*slowest[:1], *spaces, *steepest, *slowest[:3], *singles, *slowest]))

    def _latest_ns_per_byte(self, run: Run) -> float:
        by_size = self._profiles[0].ns_per_byte.get(run)
        return by_size[max(by_size)] if by_size else 0

    def _is_affordable(self, run: Run, size: int) -> bool:
        allowed_ns = max(_LONGEST_PASS_NS, _SLOWEST_NS_PER_BYTE * size)
        for profile in self._profiles:
            if any(each.run == run for each in profile.breaks):
                return False
            if self._pass_ns(profile, run, size) > allowed_ns:
                return False
        return bool(self._engines)

    def _pass_ns(self, profile: Profile, run: Run, size: int) -> float:
        """Measured, or foretold from the smaller sizes."""
        by_size = profile.ns_per_byte.get(run)
        if not by_size:
            return 0
        known, power = max(by_size), _power(by_size) or 1
        return float(by_size[known] * known * (size / known) ** (max(power, 2) if power > 1.5 else 1))

    def _measure(self, run: Run, size: int) -> None:
        batch = run.batch(size)
        for profile, worker in list(self._engines):
            if any(each.run == run for each in profile.breaks):
                continue
            try:
                value = _best_pass_ns(worker, batch) / len(batch.data)
            except CallError as error:
                self._break(profile, worker, run, size, error)
            else:
                by_size = profile.ns_per_byte.setdefault(run, {})
                by_size[size] = min(value, by_size.get(size, value))

    def _break(self, profile: Profile, worker: Worker, run: Run, size: int, error: CallError) -> None:
        low, high = (
            max((known for known in profile.ns_per_byte.get(run, {}) if known < size), default=0),
            size,
        )
        is_known = any(each.reason == error.reason for each in profile.breaks)
        for _ in range(0 if is_known or not low or error.status == "timeout" else _BISECTIONS):
            middle = round(math.sqrt(low * high))
            try:
                worker.load(run.batch(middle))
                worker.time()
            except CallError:
                high = middle
            else:
                low = middle
        profile.breaks.append(Break(run, low, high, error.reason))
        if error.status == "timeout" or len(profile.breaks) == _MOST_BREAKS:
            self._engines.remove((profile, worker))


def _best_pass_ns(worker: Worker, batch: Batch) -> float:
    worker.load(batch)
    if len(batch.data) <= _CHECKED_BYTES:
        worker.split()
    # The first pass also pays for the pages of the span buffer, so it counts only where that is a small part.
    first_ns = max(1, worker.time())
    if first_ns > max(_LONGEST_REPEATED_NS, _SLOWEST_NS_PER_BYTE // 2 * len(batch.data)):
        return first_ns
    loops = math.ceil(_SAMPLE_NS / first_ns)
    return max(1, min(worker.time(loops) for _ in range(2 if first_ns < _LONGEST_REPEATED_NS else 1))) / loops


def _power(by_size: dict[int, float]) -> float | None:
    if len(by_size) < 2:
        return None
    # Over two steps, since in one alone an engine that outgrows a cache can look quadratic.
    smaller, *_, larger = sorted(by_size)[-3:]
    return 1 + math.log(by_size[larger] / by_size[smaller], larger / smaller)


def _ratios(profiles: list[Profile]) -> list[Peak]:
    times = {profile.spec.name: profile.ns_per_byte for profile in profiles}
    return [
        Peak(value / scalar, run, size)
        for run, by_size in times.get(VECTOR, {}).items()
        for size, value in by_size.items()
        if (scalar := times.get(SCALAR, {}).get(run, {}).get(size))
    ]


def _highest(peaks: list[Peak]) -> Peak | None:
    return max(peaks, key=lambda peak: peak.value, default=None)
