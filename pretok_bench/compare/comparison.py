"""Base against head, as two runs or as two engines of one run. docs/comparing.md gives the reasoning."""

from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain

from pretok_bench.compare import controls, noise
from pretok_bench.compare.noise import Observations, TimeChange
from pretok_bench.errors import InputError
from pretok_bench.outputs import StrPath
from pretok_bench.results import Result, ResultKey, Run, load
from pretok_bench.results.matrix import Setting, matrices


@dataclass(frozen=True)
class FixtureChange:
    base: Result
    head: Result
    change: TimeChange


@dataclass(frozen=True)
class ComparisonRow:
    """One engine in one setting, over the fixtures that both sides timed."""

    setting: Setting
    engine: str
    fixtures: list[FixtureChange]
    change: TimeChange
    """The geometric mean over the fixtures."""
    is_control: bool


@dataclass
class Comparison:
    base: Run
    head: Run
    baseline: str | None = None
    """Set if both sides are engines of one run."""
    head_results: list[Result] = field(default_factory=list)
    base_results: dict[ResultKey, Result] = field(default_factory=dict)
    """Each under the key that its counterpart in the head has, or would have."""
    rows: list[ComparisonRow] = field(default_factory=list)
    machine_shifts: dict[str, float] = field(default_factory=dict)
    """By control engine, how its own times changed."""

    @cached_property
    def pairs(self) -> list[tuple[Result, Result]]:
        """Base and head, wherever both have a result."""
        return [(self.base_results[h.key], h) for h in self.head_results if h.key in self.base_results]

    @property
    def complete(self) -> bool:
        return self.base.complete and self.head.complete

    def only_in_head(self) -> list[Result]:
        return [result for result in self.head_results if result.key not in self.base_results]

    def only_in_base(self) -> list[Result]:
        in_head = {result.key for result in self.head_results}
        return [result for key, result in self.base_results.items() if key not in in_head]

    def under_test(self) -> list[ComparisonRow]:
        return [row for row in self.rows if not row.is_control] or self.rows

    def mismatches(self) -> list[Result]:
        """The head's. One that only the base has is a fault that the head mends."""
        return [result for result in self.head.mismatches() if result.engine != self.baseline]

    def new_mismatches(self) -> list[Result]:
        old = {head.key for base, head in self.pairs if base.status == "mismatch"}
        return [result for result in self.mismatches() if result.key not in old]

    def new_crashes(self) -> list[Result]:
        """An error gives no right split, and a timeout is past any threshold."""
        old = {head.key for base, head in self.pairs if base.crashed}
        crashed = [result for result in self.head_results if result.crashed and result.key not in old]
        return [result for result in crashed if not self.head.excuses(result)]

    def no_longer_supported(self) -> list[Result]:
        return [head for base, head in self.pairs if base.status == "ok" and head.status == "unsupported"]

    def newly_ok(self) -> list[Result]:
        """What the head runs rightly and the base did not, for whatever reason."""
        return [head for base, head in self.pairs if base.status != "ok" and head.status == "ok"]

    def fixed_mismatches(self) -> list[Result]:
        """The base's wrong results where the head is right."""
        right_in_head = {base.key for base, head in self.pairs if head.status == "ok"}
        return [result for result in self.base.mismatches() if result.key in right_in_head]


@dataclass(frozen=True)
class _PendingRow:
    """A row before its intervals, whose width depends on how many other rows there are."""

    setting: Setting
    engine: str
    by_fixture: dict[str, Observations]
    allowance: float = 0.0
    is_control: bool = False


def compare_files(base_path: StrPath, head_path: StrPath | None = None) -> Comparison:
    """Two saved runs, or the engines of one against its baseline."""
    run = load(base_path)
    if head_path is not None:
        return between_runs(run, load(head_path))
    if run.baseline is None:
        raise InputError(f"{base_path} was made without --baseline, so give a second run to compare it with")
    return against_baseline(run)


def between_runs(base: Run, head: Run) -> Comparison:
    if base.kind != head.kind:
        raise InputError("one run times splitters and the other whole tokenizers, so they cannot be compared")
    base_matrices = matrices(base)
    pairs = []
    for setting, matrix in matrices(head).items():
        if setting in base_matrices:
            unchanged = [e for e in matrix.engines if controls.is_control(base, head, setting.model, e)]
            pairs.append(controls.MatrixPair(base_matrices[setting], matrix, unchanged))
    shifts = controls.machine_shifts(pairs)

    pending = []
    for pair in pairs:
        for engine in pair.head.engines:
            if pair.fixtures(engine):
                by_fixture, allowance = controls.corrected(pair, engine, shifts)
                is_control = engine in pair.controls
                pending.append(_PendingRow(pair.head.setting, engine, by_fixture, allowance, is_control))

    base_results = {result.key: result for result in base.results}
    comparison = Comparison(base, head, None, head.results, base_results, machine_shifts=shifts)
    # One fixture is timed at a few moments only, and each run meets other moments.
    comparison.rows = _with_intervals(comparison, pending, min_fixture_allowance=noise.RUN_TO_RUN)
    return comparison


def against_baseline(run: Run) -> Comparison:
    """The engines under test against `run.baseline`, with which they took turns."""
    baseline, engines = run.baseline, run.engine_names()
    if baseline is None or (baseline not in engines and run.complete):
        raise InputError(f"the baseline {baseline!r} is not among the run's engines: {', '.join(engines)}")
    others = [engine for engine in engines if engine != baseline]
    # Beside a user's own builds, the other engines are there only for scale.
    tested = [engine for engine in others if run.engine(engine).is_users] or others

    comparison = Comparison(run, run, baseline)
    pending = []
    for setting, matrix in matrices(run).items():
        for engine in tested:
            by_fixture = {}
            for fixture in matrix.fixtures:
                base, head = matrix.results.get((fixture, baseline)), matrix.results.get((fixture, engine))
                if head:
                    comparison.head_results.append(head)
                if base:
                    comparison.base_results[base.key._replace(engine=engine)] = base
                if base and head and fixture in matrix.times(baseline) and fixture in matrix.times(engine):
                    by_fixture[fixture] = Observations(None, noise.log_ratios(head, base))
            if by_fixture:
                pending.append(_PendingRow(setting, engine, by_fixture))
    comparison.rows = _with_intervals(comparison, pending)
    return comparison


def _with_intervals(
    comparison: Comparison, pending: list[_PendingRow], min_fixture_allowance: float = 0.0
) -> list[ComparisonRow]:
    """The intervals of all rows under test hold together, and so do those of all their fixtures."""
    under_test = [row for row in pending if not row.is_control] or pending
    fixture_count = sum(len(row.by_fixture) for row in under_test)
    results = {(Setting.of(head), head.engine, head.fixture): (base, head) for base, head in comparison.pairs}

    # A row can look quiet by luck, so each is given at least the average noise of its engine.
    mean_noise, fixture_noise = {}, {}
    for engine in {row.engine for row in pending}:
        observed = [row.by_fixture.values() for row in pending if row.engine == engine]
        mean_noise[engine] = noise.pooled([noise.combined(each).estimate() for each in observed])
        fixture_noise[engine] = noise.pooled([each.estimate() for each in chain(*observed)])

    rows = []
    for row in pending:
        checks = comparison.head.model(row.setting.model).gate_checks
        share = noise.share_of_risk(fixture_count, checks)
        allowance = max(row.allowance, min_fixture_allowance)
        fixtures = []
        for fixture, observations in row.by_fixture.items():
            base, head = results[row.setting, row.engine, fixture]
            change = noise.time_change(observations, fixture_noise[row.engine], share, allowance)
            fixtures.append(FixtureChange(base, head, change))

        share = noise.share_of_risk(len(under_test), checks)
        mean = noise.combined(row.by_fixture.values())
        change = noise.time_change(mean, mean_noise[row.engine], share, row.allowance)
        rows.append(ComparisonRow(row.setting, row.engine, fixtures, change, row.is_control))
    return rows
