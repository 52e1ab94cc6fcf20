"""Base against head, as two runs or as two engines of one run. docs/comparing.md gives the reasoning."""

import math
from dataclasses import dataclass, field
from itertools import chain
from statistics import fmean, median

from pretok_bench.compare import drift, noise
from pretok_bench.compare.drift import Evidence
from pretok_bench.compare.noise import Change
from pretok_bench.errors import InputError
from pretok_bench.results import Result, Run
from pretok_bench.results.panels import Panel, Setting, panels


@dataclass(frozen=True)
class FixtureChange:
    base: Result
    head: Result
    change: Change


@dataclass(frozen=True)
class Row:
    """One engine on one model, over the fixtures that both sides timed."""

    setting: Setting
    engine: str
    fixtures: list[FixtureChange]
    change: Change
    yardstick: bool


@dataclass
class Comparison:
    base: Run
    head: Run
    baseline: str | None = None
    """Set if both sides are engines of one run."""
    pairs: list[tuple[Result | None, Result | None]] = field(default_factory=list)
    rows: list[Row] = field(default_factory=list)
    drifts: dict[str, float] = field(default_factory=dict)
    """By yardstick, how its own times changed."""

    def on_trial(self) -> list[Row]:
        return [row for row in self.rows if not row.yardstick] or self.rows

    def mismatches(self) -> list[Result]:
        """The head's. One that only the base has is a fault that the head mends."""
        return [result for result in self.head.mismatches() if result.engine != self.baseline]

    def old_mismatches(self) -> list[Result]:
        """Those of `mismatches` that the base has too."""
        known = {h.key for b, h in self.pairs if b and h and b.status == "mismatch"}
        return [result for result in self.mismatches() if result.key in known]

    def unsupported(self) -> list[Result]:
        """What the base could run and the head cannot."""
        return [h for b, h in self.pairs if b and h and b.status == "ok" and h.status == "unsupported"]

    def broken(self) -> list[Result]:
        """The head's new crashes, which give no right split, and timeouts, which are past any threshold."""
        return [
            h for b, h in self.pairs if h and h.crashed and not (b and b.crashed) and not self.head.excuses(h)
        ]

    def fixed(self) -> list[Result]:
        """The base's wrong results where the head is right."""
        wrong = {result.key for result in self.base.mismatches()}
        return [
            *{b.key: b for b, h in self.pairs if b and h and b.key in wrong and h.status == "ok"}.values()
        ]

    def mended(self) -> list[Result]:
        """What the head runs rightly and the base did not."""
        return [h for b, h in self.pairs if b and h and b.status != "ok" and h.status == "ok"]


@dataclass
class _Draft:
    """A row before its intervals, whose width depends on how many others there are."""

    setting: Setting
    engine: str
    fixtures: list[tuple[Result, Result, Evidence]] = field(default_factory=list)
    doubt: float = 0.0
    yardstick: bool = False


def between_runs(base: Run, head: Run) -> Comparison:
    if base.kind != head.kind:
        raise InputError("one run times splitters and the other whole tokenizers, so they cannot be compared")
    before, after = ({result.key: result for result in run.results} for run in (base, head))
    comparison = Comparison(base, head, pairs=[(before.get(key), after.get(key)) for key in after | before])

    base_panels = panels(base)
    sides = [
        (base_panels[setting], panel, drift.yardsticks(base, head, setting.model, panel.engines))
        for setting, panel in panels(head).items()
        if setting in base_panels
    ]
    moves: dict[str, list[float]] = {}
    for old, new, yardsticks in sides:
        for engine in yardsticks:
            if fixtures := drift.shared_fixtures(old, new, engine):
                moves.setdefault(engine, []).append(drift.raw_change(old, new, engine, fixtures))
    comparison.drifts = {engine: fmean(changes) for engine, changes in moves.items()}

    drafts = [
        _across(old, new, engine, yardsticks, comparison.drifts)
        for old, new, yardsticks in sides
        for engine in new.engines
        if drift.shared_fixtures(old, new, engine)
    ]
    # One fixture is timed at a few moments only, and each run meets other moments.
    comparison.rows = _finish(head, drafts, fixture_doubt=noise.RUN_TO_RUN)
    return comparison


def _across(old: Panel, new: Panel, engine: str, yardsticks: list[str], drifts: dict[str, float]) -> _Draft:
    draft = _Draft(new.setting, engine, yardstick=engine in yardsticks)
    fixtures = drift.shared_fixtures(old, new, engine)
    # No engine is its own yardstick, so a change in one that only looked unchanged still shows.
    corrections = [
        drift.relative_to(old, new, engine, other, shared)
        for other in yardsticks
        if other != engine
        and (shared := [f for f in drift.shared_fixtures(old, new, other) if f in fixtures])
    ]
    elsewhere = median([change for other, change in drifts.items() if other != engine] or [0.0])
    draft.doubt = drift.doubt(corrections) if corrections else 0.0
    for fixture in fixtures:
        base, head = old.results[fixture, engine], new.results[fixture, engine]
        if against := [each.by_fixture[fixture] for each in corrections if fixture in each.by_fixture]:
            evidence = drift.consensus(against)
        else:
            evidence = Evidence(noise.levels(base), noise.levels(head), -elsewhere)
            draft.doubt = max(draft.doubt, noise.RUN_TO_RUN)
        draft.fixtures.append((base, head, evidence))

    if draft.yardstick:
        # Code that looks unchanged needs stronger evidence: it must have moved by the clock as well.
        raw = drift.raw_change(old, new, engine, fixtures)
        corrected = fmean(evidence.estimate().value for _, _, evidence in draft.fixtures)
        unseen = abs(corrected) - raw * math.copysign(1, corrected)
        draft.doubt = max(draft.doubt, noise.RUN_TO_RUN) + max(unseen, 0.0)
        if not corrections and len(new.timings) > 1:
            # The only yardstick's change is what the others were given as drift.
            draft.doubt += abs(corrected)
    return draft


def against_baseline(run: Run) -> Comparison:
    """The engines under test against `run.baseline`, with which they were alternated."""
    baseline = run.baseline
    engines = run.engine_names()
    if baseline is None or (baseline not in engines and run.complete):
        raise InputError(f"the baseline {baseline!r} is not among the run's engines: {', '.join(engines)}")
    others = [engine for engine in engines if engine != baseline]
    # Beside a user's own builds, the stock engines are there for scale and are not on trial.
    tested = [engine for engine in others if run.engine(engine).own and not run.kernel(engine)] or others

    comparison = Comparison(run, run, baseline)
    drafts = []
    for panel in panels(run).values():
        for engine in tested:
            draft = _Draft(panel.setting, engine)
            timed = panel.speedups(engine, baseline)
            for fixture in panel.fixtures:
                base, head = panel.results.get((fixture, baseline)), panel.results.get((fixture, engine))
                if base or head:
                    comparison.pairs.append((base, head))
                if base and head and fixture in timed:
                    draft.fixtures.append((base, head, Evidence(None, noise.ratios(head, base))))
            if draft.fixtures:
                drafts.append(draft)
    comparison.rows = _finish(run, drafts)
    return comparison


def _finish(head: Run, drafts: list[_Draft], fixture_doubt: float = 0.0) -> list[Row]:
    on_trial = [draft for draft in drafts if not draft.yardstick] or drafts
    fixture_count = sum(len(draft.fixtures) for draft in on_trial)
    rows = {}
    for engine in dict.fromkeys(draft.engine for draft in drafts):
        alike = [draft for draft in drafts if draft.engine == engine]
        means = [drift.combined([e for _, _, e in draft.fixtures]).estimate() for draft in alike]
        singles = [[evidence.estimate() for _, _, evidence in draft.fixtures] for draft in alike]
        pool_of_means, pool_of_singles = noise.pooled(means), noise.pooled([*chain(*singles)])
        for draft, mean, estimates in zip(alike, means, singles, strict=True):
            looks = head.model(draft.setting.model).looks
            change = noise.change(mean, pool_of_means, noise.share_of_risk(len(on_trial), looks), draft.doubt)
            share, doubt = noise.share_of_risk(fixture_count, looks), max(draft.doubt, fixture_doubt)
            fixtures = [
                FixtureChange(before, after, noise.change(found, pool_of_singles, share, doubt))
                for (before, after, _), found in zip(draft.fixtures, estimates, strict=True)
            ]
            rows[draft.setting, engine] = Row(draft.setting, engine, fixtures, change, draft.yardstick)
    return [rows[draft.setting, draft.engine] for draft in drafts]
