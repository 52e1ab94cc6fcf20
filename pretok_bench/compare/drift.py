"""Telling a change in an engine from a change in the machine between two runs.

A yardstick is a third-party engine that did the same job with the same code in both runs. Whatever
happened to its times is the machine's doing, so the other engines are timed relative to it.
"""

import math
from dataclasses import dataclass, replace
from itertools import chain
from statistics import fmean, median

from pretok_bench.compare import noise
from pretok_bench.results import Run
from pretok_bench.results.panels import Panel

# A rule of thumb. Beside a busy neighbour one engine slowed by 70% and another by 45%, so a yardstick can
# be off by two fifths of its drift. The fitted slope is trusted to remove half of that.
_DOUBTED_SHARE_OF_DRIFT = 0.2


@dataclass(frozen=True)
class Evidence:
    """What the workers say of one engine on some fixtures."""

    base: noise.Series | None
    """None if `head` is already relative to the base."""
    head: noise.Series
    shift: float = 0.0

    def estimate(self) -> noise.Estimate:
        found = noise.estimate({worker: value + self.shift for worker, value in self.head.items()})
        return found if self.base is None else found - noise.estimate(self.base)


def combined(evidence: list[Evidence]) -> Evidence:
    """The geometric mean, worker by worker, since one process times every fixture."""
    bases = [each.base for each in evidence if each.base is not None]
    return Evidence(
        noise.average(bases) if bases else None,
        noise.average([each.head for each in evidence]),
        fmean(each.shift for each in evidence),
    )


def differ(before: str, after: str) -> bool:
    """Whether both runs recorded something and it is not the same."""
    return bool(before and after and before != after)


def is_stock(run: Run, engine: str) -> bool:
    """Any other splitter may be the one under test, rebuilt under an unchanged version number."""
    return not run.engine(engine).own and (run.kind == "encode" or run.is_regex_library(engine))


def _code(run: Run, engine: str) -> tuple[str, str, str, bool]:
    info = run.engine(engine)
    return info.version, info.settings, info.build, info.own


def yardsticks(base: Run, head: Run, model: str, engines: list[str]) -> list[str]:
    if differ(base.model(model).hash, head.model(model).hash):
        return []
    return [
        engine
        for engine in engines
        if is_stock(head, engine)
        and _code(base, engine) == _code(head, engine)
        and base.model(model).rewrites.get(engine) == head.model(model).rewrites.get(engine)
    ]


def shared_fixtures(base: Panel, head: Panel, engine: str) -> list[str]:
    return [fixture for fixture in head.timings.get(engine, {}) if fixture in base.timings.get(engine, {})]


def raw_change(base: Panel, head: Panel, engine: str, fixtures: list[str]) -> float:
    return fmean(math.log(head.timings[engine][f] / base.timings[engine][f]) for f in fixtures)


@dataclass(frozen=True)
class Correction:
    """One engine's change relative to one yardstick."""

    by_fixture: dict[str, Evidence]
    drift: float
    """How much the yardstick's own times changed."""


def relative_to(base: Panel, head: Panel, engine: str, yardstick: str, fixtures: list[str]) -> Correction:
    """Pairs the engine with the yardstick round by round, and allows for how busy the machine was.

    A neighbour on the same core can slow one engine by 70% and another by 45%, so their ratio moves with
    the load. The workers of one run meet different loads, which shows by how much. That slope is fitted
    within each run, never across them, so it cannot absorb a change from one run to the other.
    """
    ratios = [
        [noise.ratios(p.results[f, engine], p.results[f, yardstick]) for f in fixtures] for p in (base, head)
    ]
    loads = [[noise.levels(p.results[f, yardstick]) for f in fixtures] for p in (base, head)]
    slope = noise.slope([*chain(*loads)], [*chain(*ratios)])
    # Drift that shows in the calmest and the busiest spells alike is not load, and slows all engines equally.
    ends = [
        median(end(b.values()) - end(a.values()) for a, b in zip(*loads, strict=True)) for end in (min, max)
    ]
    steady = median([0.0, *ends])

    def unloaded(ratio: noise.Series, load: noise.Series, drift: float) -> noise.Series:
        return {w: value - slope * (load[w] - drift) for w, value in ratio.items()} if slope else ratio

    by_fixture = {
        fixture: Evidence(
            unloaded(ratios[0][n], loads[0][n], 0.0), unloaded(ratios[1][n], loads[1][n], steady)
        )
        for n, fixture in enumerate(fixtures)
    }
    return Correction(by_fixture, raw_change(base, head, yardstick, fixtures))


def consensus(evidence: list[Evidence]) -> Evidence:
    """One fixture against several yardsticks. The median outvotes one that did change after all."""
    changes = [each.estimate().value for each in evidence]
    return replace(combined(evidence), shift=median(changes) - fmean(changes))


def doubt(corrections: list[Correction]) -> float:
    """How far off the correction may be, since engines do not all drift alike."""
    changes = [combined([*each.by_fixture.values()]).estimate().value for each in corrections]
    drift = median(each.drift for each in corrections)
    return max((max(changes) - min(changes)) / 2, _DOUBTED_SHARE_OF_DRIFT * abs(drift))
