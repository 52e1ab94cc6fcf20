"""Telling a change in an engine from a change in the machine's speed between two runs.

A control is a third-party engine that did the same job with the same code in both runs. Whatever happened
to its times is the machine's doing, and is called the machine shift. Other engines are timed relative to it.
"""

import math
from dataclasses import dataclass, replace
from statistics import fmean, median

from pretok_bench.compare import noise
from pretok_bench.compare.noise import ByWorker, Observations
from pretok_bench.results import Run
from pretok_bench.results.matrix import ResultMatrix

# A rule of thumb. Beside a busy neighbour one engine slowed by 70% and another by 45%, so a control can
# be off by two fifths of its shift. The fitted slope is trusted to remove half of that.
_UNCERTAIN_SHARE_OF_SHIFT = 0.2


def differ(before: str, after: str) -> bool:
    """Whether both runs recorded something and it is not the same."""
    return bool(before and after and before != after)


def is_stock(run: Run, engine: str) -> bool:
    """Any other splitter may be the one under test, rebuilt under an unchanged version number."""
    info = run.engine(engine)
    return not info.own and (run.kind == "encode" or info.regex_library)


def is_control(base: Run, head: Run, model: str, engine: str) -> bool:
    def code(run: Run) -> object:
        info = run.engine(engine)
        return info.version, info.settings, info.build, info.own, run.model(model).rewrites.get(engine)

    same_pattern = not differ(base.model(model).hash, head.model(model).hash)
    return same_pattern and is_stock(head, engine) and code(base) == code(head)


@dataclass(frozen=True)
class MatrixPair:
    """One setting in two runs."""

    base: ResultMatrix
    head: ResultMatrix
    controls: list[str]

    def fixtures(self, engine: str) -> list[str]:
        """Those on which both runs timed the engine."""
        return [fixture for fixture in self.head.times(engine) if fixture in self.base.times(engine)]

    def raw_change(self, engine: str, fixtures: list[str]) -> float:
        """The change by the clock, with no correction."""
        before, after = self.base.times(engine), self.head.times(engine)
        return fmean(math.log(after[fixture] / before[fixture]) for fixture in fixtures)


def machine_shifts(pairs: list[MatrixPair]) -> dict[str, float]:
    """By control, how its own times changed, on average over all settings."""
    changes: dict[str, list[float]] = {}
    for pair in pairs:
        for control in pair.controls:
            if fixtures := pair.fixtures(control):
                changes.setdefault(control, []).append(pair.raw_change(control, fixtures))
    return {control: fmean(values) for control, values in changes.items()}


def corrected(
    pair: MatrixPair, engine: str, shifts: dict[str, float]
) -> tuple[dict[str, Observations], float]:
    """The engine's change on each fixture without the machine shift, and how far off that may be."""
    fixtures = pair.fixtures(engine)
    by_control, control_shifts = [], []
    for control in pair.controls:
        shared = [fixture for fixture in pair.fixtures(control) if fixture in fixtures]
        # No engine is its own control, so a change in one that only seemed unchanged still shows.
        if shared and control != engine:
            by_control.append(_relative_to(pair, engine, control, shared))
            control_shifts.append(pair.raw_change(control, shared))

    allowance = 0.0
    if by_control:
        changes = [noise.combined(each.values()).estimate().value for each in by_control]
        disagreement = (max(changes) - min(changes)) / 2
        allowance = max(disagreement, _UNCERTAIN_SHARE_OF_SHIFT * abs(median(control_shifts)))

    by_fixture = {}
    for fixture in fixtures:
        if against_controls := [each[fixture] for each in by_control if fixture in each]:
            by_fixture[fixture] = _consensus(against_controls)
        else:
            # No control ran beside it, so the shift that the controls met elsewhere must do.
            shift = median([change for control, change in shifts.items() if control != engine] or [0.0])
            base, head = pair.base.results[fixture, engine], pair.head.results[fixture, engine]
            by_fixture[fixture] = Observations(noise.log_times(base), noise.log_times(head), -shift)
            allowance = max(allowance, noise.RUN_TO_RUN)

    if engine in pair.controls:
        # Code that seems unchanged needs stronger evidence: it must have moved by the clock as well.
        change = fmean(each.estimate().value for each in by_fixture.values())
        unseen = abs(change) - pair.raw_change(engine, fixtures) * math.copysign(1, change)
        allowance = max(allowance, noise.RUN_TO_RUN) + max(unseen, 0.0)
        if not by_control and len(pair.head.timings) > 1:
            # The only control's change was taken for the machine shift, so it cannot count against it too.
            allowance += abs(change)
    return by_fixture, allowance


def _relative_to(pair: MatrixPair, engine: str, control: str, fixtures: list[str]) -> dict[str, Observations]:
    """Pairs the engine with the control round by round, and allows for how busy the machine was.

    A busy neighbour slows engines unequally, so their ratio moves with the load, for which the control's
    time stands. The workers of one run meet different loads, which shows by how much. That slope is fitted
    within each run, never across them, so it cannot absorb a change from one run to the other.
    """

    def ratios(matrix: ResultMatrix) -> list[ByWorker]:
        return [noise.log_ratios(matrix.results[f, engine], matrix.results[f, control]) for f in fixtures]

    def loads(matrix: ResultMatrix) -> list[ByWorker]:
        return [noise.log_times(matrix.results[f, control]) for f in fixtures]

    base_ratios, head_ratios = ratios(pair.base), ratios(pair.head)
    base_loads, head_loads = loads(pair.base), loads(pair.head)
    slope = noise.slope(base_loads + head_loads, base_ratios + head_ratios)

    # A shift that the calmest and the busiest workers both show is not load, and slows all engines equally.
    both = list(zip(base_loads, head_loads, strict=True))
    calmest = median(min(head.values()) - min(base.values()) for base, head in both)
    busiest = median(max(head.values()) - max(base.values()) for base, head in both)
    steady_shift = median([0.0, calmest, busiest])

    def without_load(ratio: ByWorker, load: ByWorker, shift: float) -> ByWorker:
        if not slope:
            return ratio
        return {worker: value - slope * (load[worker] - shift) for worker, value in ratio.items()}

    return {
        fixture: Observations(
            base=without_load(base_ratios[n], base_loads[n], 0.0),
            head=without_load(head_ratios[n], head_loads[n], steady_shift),
        )
        for n, fixture in enumerate(fixtures)
    }


def _consensus(against_controls: list[Observations]) -> Observations:
    """One fixture against several controls. The median outvotes one that did change after all."""
    changes = [each.estimate().value for each in against_controls]
    return replace(noise.combined(against_controls), offset=median(changes) - fmean(changes))
