"""Long runs of each class and pair of classes at growing sizes: worst speed, growth and limits."""

import math
import time
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field
from itertools import combinations, permutations
from pathlib import Path
from typing import cast

from pretok_bench import outputs, results
from pretok_bench.automata.equivalence import representative
from pretok_bench.checking.examples import guiding_dfa
from pretok_bench.engines.spec import EngineSpec, load_engine
from pretok_bench.errors import CallError, InputError
from pretok_bench.measure.machine import cpu_name
from pretok_bench.models.chain import Model
from pretok_bench.progress import progress_bar
from pretok_bench.results import Status
from pretok_bench.results.stress import Endurance, Limit, Peak, Repetition, SimdRatio, Stress, StressedModel
from pretok_bench.version import __version__
from pretok_bench.workers.batch import Batch
from pretok_bench.workers.worker import DEFAULT_TIMEOUT_S, Worker

_SMALLEST_BYTES = 1_000
_CHECKED_BYTES = 10_000
_MAX_BYTES = 1_000_000_000
_SAMPLE_NS = 200_000
_MAX_REPEATED_NS = 50_000_000
_MAX_RETAKEN_NS = 200_000_000
_SECONDS_PER_SIZE = 0.5
# The ratio of our two paths is a claim about every repetition, so they get more of the time.
_SHARE_OF_PAIR = 8
# A repetition is not grown if one pass would take longer than both of these.
_MAX_PASS_NS = 1.5e9
_SLOWEST_NS_PER_BYTE = 100
_ALWAYS_GROWN = 2
_MAX_RETAKES = 12
_MAX_BREAKS = 3
_BISECTIONS = 4


@dataclass
class Profile:
    spec: EngineSpec
    ns_per_byte: dict[Repetition, dict[int, float]] = field(default_factory=dict)
    """The best pass, by repetition and size."""
    breaks: list[Limit] = field(default_factory=list)
    refusal: CallError | None = None

    def worst(self) -> Peak | None:
        """At each repetition's largest size, where the cost of a call counts least."""
        return _highest(
            [
                Peak(value=by_size[max(by_size)], on=repetition, bytes=max(by_size))
                for repetition, by_size in self.ns_per_byte.items()
            ]
        )

    def steepest(self) -> Peak | None:
        """The highest power of the size with which a repetition's time grew over its last two steps."""
        return _highest(
            [
                Peak(value=power, on=repetition, bytes=max(by_size))
                for repetition, by_size in self.ns_per_byte.items()
                if (power := _power(by_size)) is not None
            ]
        )

    def result(self, model: str) -> Endurance:
        tops = [max(by_size) for by_size in self.ns_per_byte.values()]
        return Endurance(
            model=model,
            engine=self.spec.name,
            status=cast(Status, self.refusal.status) if self.refusal else "ok",
            reason=self.refusal.reason if self.refusal else "",
            worst_ns_per_byte=self.worst(),
            steepest_power=self.steepest(),
            reached_bytes=max(tops, default=0),
            reached_by=tops.count(max(tops, default=0)),
            limits=self.breaks,
        )


def ladder(largest_bytes: int) -> list[int]:
    """Tenfold steps down from the largest, so that the last step is as wide as the others."""
    steps = max(1, round(math.log10(largest_bytes / _SMALLEST_BYTES)))
    return [largest_bytes // 10**step for step in range(steps, -1, -1)]


@dataclass(frozen=True)
class StressOptions:
    largest_bytes: int = 10_000_000
    timeout: float = DEFAULT_TIMEOUT_S
    json_path: Path | None = None
    command: str = ""
    """For a report that says how to repeat the run."""


def stress(
    models: Sequence[Model],
    engines: Sequence[EngineSpec],
    options: StressOptions,
    on_model: Callable[[Stress, str], object] = lambda so_far, name: None,
) -> Stress:
    """Saves the results so far, and calls `on_model` with them, as each model is done."""
    if not _CHECKED_BYTES <= options.largest_bytes <= _MAX_BYTES:
        raise InputError("--max-size must be from 10kB to 1GB")
    if options.json_path:
        outputs.claim(options.json_path)
    sizes = ladder(options.largest_bytes)
    found = Stress(
        command=options.command,
        tool_version=__version__,
        cpu=cpu_name(),
        smallest_bytes=sizes[0],
        largest_bytes=sizes[-1],
        results=[],
    )
    for model in models:
        with progress_bar(model.name, len(sizes) * len(engines), "step") as advance:
            _stress_model(model, engines, sizes, options.timeout, found, advance)
        if options.json_path:
            results.save(found, options.json_path)
        on_model(found, model.name)
    return found


def _stress_model(
    model: Model,
    engines: Sequence[EngineSpec],
    sizes: list[int],
    timeout: float,
    found: Stress,
    advance: Callable[[int], object],
) -> None:
    dfa, caveat = guiding_dfa(model)
    examples = sorted(map(representative, dfa.classes))
    repetitions = [
        *(Repetition(unit=example) for example in examples),
        *(Repetition(unit=first + second) for first, second in combinations(examples, 2)),
        *(Repetition(unit=first, end=second) for first, second in permutations(examples, 2)),
    ]
    profiles = [Profile(spec) for spec in engines]
    # Our two paths take turns on the same repetitions, so that their ratio is fair.
    ours = {load_engine(each.spec).kernel: each for each in reversed(profiles) if each.spec.kind == "fsm"}
    pair = [ours[kernel] for kernel in ("simd", "scalar") if kernel in ours]
    for group in (pair, *([profile] for profile in profiles if profile not in pair)):
        with ExitStack() as stack:
            workers = [stack.enter_context(Worker(each.spec, model, timeout=timeout)) for each in group]
            climb = _Climb(list(zip(group, workers, strict=True)), repetitions)
            for size in sizes:
                climb.take(size)
                advance(len(group))
            for worker in workers:
                if worker.has_started or worker.spec.name not in found.engines:
                    found.engines[worker.spec.name] = worker.info
    found.results += [profile.result(model.name) for profile in profiles]
    found.models[model.name] = stressed = StressedModel(
        repetitions=len(repetitions), notes=[caveat] if caveat else []
    )
    if worst := _highest(ratios := _ratios(pair)):
        simd, scalar = (profile.spec.name for profile in pair)
        stressed.simd_ratio = SimdRatio(simd=simd, scalar=scalar, worst=worst, comparisons=len(ratios))


class _Climb:
    def __init__(self, engines: list[tuple[Profile, Worker]], repetitions: list[Repetition]) -> None:
        self._engines = []
        self._repetitions = repetitions
        for profile, worker in engines:
            try:
                worker.start()
            except CallError as error:
                profile.refusal = error
            else:
                self._engines.append((profile, worker))
        self._profiles = [profile for profile, _ in self._engines]

    def take(self, size: int) -> None:
        """All at the first size. Later, the worst so far and as many others as there is time for."""
        repetitions = self._in_order(
            [repetition for repetition in self._repetitions if self._is_affordable(repetition, size)]
        )
        share = _SHARE_OF_PAIR if len(self._engines) > 1 else 1
        seconds = _SECONDS_PER_SIZE * share * max(1, size / 10_000_000)
        is_first = not any(profile.ns_per_byte for profile in self._profiles)
        deadline = math.inf if is_first else time.monotonic() + seconds
        for number, repetition in enumerate(repetitions):
            if not self._engines or (number >= _ALWAYS_GROWN and time.monotonic() > deadline):
                break
            self._measure(repetition, size)
        # The highest of hundreds of samples is mostly noise, so each record must stand a second time.
        retaken: set[Repetition] = set()
        while len(retaken) < _MAX_RETAKES and (doubtful := self._records(size) - retaken):
            for repetition in doubtful:
                if all(
                    self._pass_ns(each, repetition, size) < share * _MAX_RETAKEN_NS for each in self._profiles
                ):
                    self._measure(repetition, size)
            retaken |= doubtful

    def _records(self, size: int) -> set[Repetition]:
        peaks = [peak for each in self._profiles for peak in (each.worst(), each.steepest())]
        peaks.append(_highest([peak for peak in _ratios(self._profiles) if peak.bytes == size]))
        return {peak.on for peak in peaks if peak and peak.bytes == size}

    def _in_order(self, repetitions: list[Repetition]) -> list[Repetition]:
        """The slowest first; then single classes, as one long piece is what fills a stack; then the rest."""
        slowest = sorted(repetitions, key=self._latest_ns_per_byte, reverse=True)
        steepest = [
            peak.on for each in self._profiles if (peak := each.steepest()) and peak.on in repetitions
        ]
        singles = [repetition for repetition in repetitions if len(repetition.unit + repetition.end) == 1]
        spaces = [repetition for repetition in singles if repetition.unit == " "]
        return list(dict.fromkeys([*slowest[:1], *spaces, *steepest, *slowest[:3], *singles, *slowest]))

    def _latest_ns_per_byte(self, repetition: Repetition) -> float:
        by_size = self._profiles[0].ns_per_byte.get(repetition)
        return by_size[max(by_size)] if by_size else 0

    def _is_affordable(self, repetition: Repetition, size: int) -> bool:
        allowed_ns = max(_MAX_PASS_NS, _SLOWEST_NS_PER_BYTE * size)
        for profile in self._profiles:
            if any(each.on == repetition for each in profile.breaks):
                return False
            if self._pass_ns(profile, repetition, size) > allowed_ns:
                return False
        return bool(self._engines)

    def _pass_ns(self, profile: Profile, repetition: Repetition, size: int) -> float:
        """Measured, or foretold from the smaller sizes."""
        by_size = profile.ns_per_byte.get(repetition)
        if not by_size:
            return 0
        known, power = max(by_size), _power(by_size) or 1
        return float(by_size[known] * known * (size / known) ** (max(power, 2) if power > 1.5 else 1))

    def _measure(self, repetition: Repetition, size: int) -> None:
        batch = _batch(repetition, size)
        for profile, worker in list(self._engines):
            if any(each.on == repetition for each in profile.breaks):
                continue
            try:
                value = _best_pass_ns(worker, batch) / len(batch.data)
            except CallError as error:
                self._break(profile, worker, repetition, size, error)
            else:
                by_size = profile.ns_per_byte.setdefault(repetition, {})
                by_size[size] = min(value, by_size.get(size, value))

    def _break(
        self, profile: Profile, worker: Worker, repetition: Repetition, size: int, error: CallError
    ) -> None:
        low, high = (
            max((known for known in profile.ns_per_byte.get(repetition, {}) if known < size), default=0),
            size,
        )
        is_known = any(each.reason == error.reason for each in profile.breaks)
        for _ in range(0 if is_known or not low or error.status == "timeout" else _BISECTIONS):
            middle = round(math.sqrt(low * high))
            try:
                worker.load(_batch(repetition, middle))
                worker.time()
            except CallError:
                high = middle
            else:
                low = middle
        if error.status == "unsupported":
            profile.refusal = error
            self._engines.remove((profile, worker))
            return
        profile.breaks.append(
            Limit(on=repetition, survived_bytes=low, failed_bytes=high, reason=error.reason)
        )
        if error.status == "timeout" or len(profile.breaks) == _MAX_BREAKS:
            self._engines.remove((profile, worker))


def _best_pass_ns(worker: Worker, batch: Batch) -> float:
    worker.load(batch)
    if len(batch.data) <= _CHECKED_BYTES:
        worker.split(batch)
    # The first pass also pays for the pages of the span buffer, so it counts only where that is a small part.
    # On a virtual machine, fresh pages for a piece in each byte can cost 70 ns a byte.
    first_ns = max(1, worker.time())
    if first_ns > max(_MAX_RETAKEN_NS, 3 * _SLOWEST_NS_PER_BYTE * len(batch.data)):
        return first_ns
    loops = math.ceil(_SAMPLE_NS / first_ns)
    return max(1, min(worker.time(loops) for _ in range(2 if first_ns < _MAX_REPEATED_NS else 1))) / loops


def _power(by_size: dict[int, float]) -> float | None:
    if len(by_size) < 2:
        return None
    # Over two steps, since in one alone an engine that outgrows a cache can look quadratic.
    smaller, *_, larger = sorted(by_size)[-3:]
    return 1 + math.log(by_size[larger] / by_size[smaller], larger / smaller)


def _ratios(pair: list[Profile]) -> list[Peak]:
    """The time of the first over that of the second, for each repetition and size that both had."""
    if len(pair) != 2:
        return []
    return [
        Peak(value=value / scalar, on=repetition, bytes=size)
        for repetition, by_size in pair[0].ns_per_byte.items()
        for size, value in by_size.items()
        if (scalar := pair[1].ns_per_byte.get(repetition, {}).get(size))
    ]


def _batch(repetition: Repetition, size_bytes: int) -> Batch:
    unit, end = repetition.unit.encode(), repetition.end.encode()
    return Batch.of([unit * max(1, (size_bytes - len(end)) // len(unit)) + end])


def _highest(peaks: list[Peak]) -> Peak | None:
    return max(peaks, key=lambda peak: peak.value, default=None)
