"""Telling a change in an engine from a change in the machine between two runs.

A yardstick is a third-party engine that did the same job with the same code in both runs. Whatever
happened to its times is the machine's doing, so the other engines are timed relative to it.
"""

import math
from dataclasses import dataclass
from statistics import fmean, median

from pretok_bench.report import noise
from pretok_bench.report.panels import FSM_ENGINES, Panel
from pretok_bench.results import Run

# Any other splitter may be the one under test, rebuilt under an unchanged version number.
_REGEX_LIBRARIES = ("onig", "pcre2", "regex", "fancy")
# With one yardstick nothing shows how alike engines drift, so this share of the drift stays in doubt.
_LONE_YARDSTICK_DOUBT = 0.25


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
    """The geometric mean over fixtures, worker by worker, since one process times them all."""
    bases = [each.base for each in evidence if each.base is not None]
    return Evidence(
        noise.average(bases) if bases else None,
        noise.average([each.head for each in evidence]),
        fmean(each.shift for each in evidence),
    )


def differ(before: str, after: str) -> bool:
    """Whether both runs recorded something and it is not the same."""
    return bool(before and after and before != after)


def yardsticks(base: Run, head: Run, model: str, engines: list[str]) -> list[str]:
    if differ(base.model(model).hash, head.model(model).hash):
        return []
    return [
        engine
        for engine in engines
        if (engine in _REGEX_LIBRARIES if head.kind == "split" else engine not in FSM_ENGINES)
        and not head.engine(engine).own
        and base.engine(engine) == head.engine(engine)
        and base.model(model).rewrites.get(engine) == head.model(model).rewrites.get(engine)
    ]


def shared_fixtures(base: Panel, head: Panel, engine: str) -> list[str]:
    return [fixture for fixture in head.timings.get(engine, {}) if fixture in base.timings.get(engine, {})]


def raw_change(base: Panel, head: Panel, engine: str, fixtures: list[str]) -> float:
    return fmean(math.log(head.timings[engine][f] / base.timings[engine][f]) for f in fixtures)


def relative_to(
    base: Panel, head: Panel, engine: str, fixture: str, controls: list[str]
) -> tuple[Evidence, dict[str, float]]:
    """The engine's change against the median yardstick, and its change against each."""

    def paired(panel: Panel, control: str) -> noise.Series:
        return noise.ratios(panel.results[fixture, engine], panel.results[fixture, control])

    before = [paired(base, control) for control in controls]
    after = [paired(head, control) for control in controls]
    changes = [Evidence(b, a).estimate().value for b, a in zip(before, after, strict=True)]
    evidence = Evidence(noise.average(before), noise.average(after), median(changes) - fmean(changes))
    return evidence, dict(zip(controls, changes, strict=True))


def doubt(changes: list[float], drift: float) -> float:
    """How far off the correction may be, given an engine's change against each yardstick.

    A busy machine does not slow all code alike. The yardsticks' disagreement shows by how much.
    """
    if len(changes) == 1:
        return _LONE_YARDSTICK_DOUBT * abs(drift)
    return (max(changes) - min(changes)) / 2
