"""What a comparison comes to, and whether it fails `--fail-over`. docs/comparing.md lists the verdicts."""

import math
from dataclasses import dataclass
from typing import Literal

from pretok_bench.compare.comparison import Comparison, ComparisonRow
from pretok_bench.compare.controls import is_stock
from pretok_bench.compare.noise import TimeChange
from pretok_bench.errors import InputError
from pretok_bench.results import Result
from pretok_bench.results.matrix import Setting

GateFault = Literal["new mismatch", "broken", "mismatch", "cut short", "not compared"]
GateResult = Literal["passes", "fails", "cannot tell"]
SpeedVerdict = Literal["slower", "cannot tell", "faster", "no change", "nothing to compare"]


@dataclass(frozen=True)
class Finding:
    """A change in a row's mean or, if `fixture` is set, on one of its fixtures."""

    row: ComparisonRow
    change: TimeChange
    fixture: str | None = None


class GateDecision:
    def __init__(self, comparison: Comparison, percent: float | None) -> None:
        self.comparison = comparison
        self.percent = percent
        self.fault, self.culprits = _gravest_fault(comparison)
        """What fails the gate whatever the timings say, and the results that show it."""
        self.threshold = math.inf if percent is None else math.log1p(percent / 100)
        self.over_threshold = _over_threshold(comparison, self.threshold)
        self.maybe_over_threshold = _maybe_over_threshold(comparison, self.threshold)
        self.speed, self.findings = self._speed()
        """The verdict on speed, and the changes that show it, the weightiest first."""

    @property
    def gate(self) -> GateResult | None:
        if self.percent is None:
            return None
        if self.fault or self.over_threshold:
            return "fails"
        if not self.comparison.rows:
            # A head that mends a base which ran nothing has no timing to be judged against.
            return "cannot tell" if self.comparison.newly_ok() else "fails"
        return "cannot tell" if self.maybe_over_threshold else "passes"

    @property
    def fails(self) -> bool:
        return self.gate == "fails"

    def is_undecided(self, row: ComparisonRow) -> bool:
        """Whether the gate can neither pass nor fail this row."""
        may_fail = any(finding.row is row for finding in self.maybe_over_threshold)
        return may_fail and not any(finding.row is row for finding in self.over_threshold)

    def _speed(self) -> tuple[SpeedVerdict, list[Finding]]:
        if self.over_threshold:
            return "slower", self.over_threshold
        if self.maybe_over_threshold:
            return "cannot tell", self.maybe_over_threshold
        rows = self.comparison.rows
        means = _of_means([row for row in rows if row.change.slower])
        fixtures = _of_fixtures([row for row in rows if not row.change.slower])
        if slower := means + [each for each in fixtures if each.change.slower]:
            return "slower", slower
        if faster := _of_means([row for row in rows if row.change.faster]):
            return "faster", faster[::-1]
        if rows:
            means = _of_means(self.comparison.under_test())
            return "no change", sorted(means, key=lambda each: -each.change.high)
        return "nothing to compare", []


def judge(comparison: Comparison, percent: float | None = None) -> GateDecision:
    """Without `percent` there is a verdict, but no gate."""
    return GateDecision(comparison, percent)


def parse_percent(value: str) -> float:
    try:
        percent = float(value.removesuffix("%"))
    except ValueError:
        percent = math.nan
    if not 0 <= percent < math.inf:
        raise InputError(f"{value!r} is not a percentage of 0 or more, such as 5")
    return percent


def _of_means(rows: list[ComparisonRow]) -> list[Finding]:
    return sorted((Finding(row, row.change) for row in rows), key=lambda each: -each.change.value)


def _of_fixtures(rows: list[ComparisonRow]) -> list[Finding]:
    findings = (Finding(row, each.change, each.head.fixture) for row in rows for each in row.fixtures)
    return sorted(findings, key=lambda each: -each.change.value)


def _over_threshold(comparison: Comparison, threshold: float) -> list[Finding]:
    def is_over(row: ComparisonRow) -> bool:
        return row.change.surely_slower and row.change.value > threshold

    means = _of_means([row for row in comparison.rows if is_over(row)])
    fixtures = _of_fixtures([row for row in comparison.rows if not is_over(row)])
    # The worst of many fixtures overstates its change, so there the whole interval must be over.
    return means + [each for each in fixtures if each.change.surely_slower and each.change.low > threshold]


def _maybe_over_threshold(comparison: Comparison, threshold: float) -> list[Finding]:
    rows = comparison.under_test()
    means = _of_means([row for row in rows if row.change.high > threshold])
    fixtures = _of_fixtures([row for row in rows if row.change.high <= threshold])
    # Some fixture's interval nearly always reaches the threshold, so one counts only if its value is over.
    return means + [each for each in fixtures if each.change.slower and each.change.value > threshold]


def _gravest_fault(comparison: Comparison) -> tuple[GateFault | None, list[Result]]:
    if culprits := comparison.new_mismatches():
        return "new mismatch", culprits
    if culprits := comparison.new_crashes():
        return "broken", culprits
    if culprits := comparison.mismatches():
        return "mismatch", culprits
    if not comparison.complete:
        return "cut short", []
    if (
        culprits := _untimed_builds(comparison)
        if comparison.baseline is not None
        else _lost_timings(comparison)
    ):
        return "not compared", culprits
    return None, []


def _untimed_builds(comparison: Comparison) -> list[Result]:
    """In one run, the results of a user's build that has no timing to set against the baseline's."""
    compared = {row.engine for row in comparison.rows}
    untimed = []
    for base, head in comparison.pairs:
        info = comparison.head.engine(head.engine)
        if base.ns_per_byte and info.is_users and info.ranked and head.engine not in compared:
            untimed.append(head)
    return untimed


def _lost_timings(comparison: Comparison) -> list[Result]:
    """Of two runs, the base's timings of an engine under test that the head lacks, as after a renaming.

    The head may cover less than the base: fewer models or fixtures, or fewer stock engines.
    """
    compared = {(row.engine, row.setting) for row in comparison.rows}

    def is_uncompared(result: Result) -> bool:
        return bool(result.ns_per_byte) and (result.engine, Setting.of(result)) not in compared

    # An engine that lost a model and gained another may have had the model renamed.
    gained_a_model = {result.engine for result in comparison.only_in_head() if is_uncompared(result)}
    has_row = {row.engine for row in comparison.rows}
    tests_something = any(not row.is_control for row in comparison.rows)

    def may_be_missing(engine: str) -> bool:
        info = comparison.base.engine(engine)
        if is_stock(comparison.base, engine) or not info.ranked:
            return True
        if engine in gained_a_model:
            return False
        # Our own splitter cannot be renamed, so it may be left out while something else is under test.
        return engine in has_row or (bool(info.kernel) and tests_something)

    in_base = [base for base, _ in comparison.pairs] + comparison.only_in_base()
    return [result for result in in_base if is_uncompared(result) and not may_be_missing(result.engine)]
