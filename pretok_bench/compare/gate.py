"""What a comparison comes to, and whether more workers could change that. See docs/comparing.md."""

import math
from dataclasses import dataclass
from typing import Literal

from pretok_bench.compare import drift
from pretok_bench.compare.comparison import Comparison, Row
from pretok_bench.compare.noise import Change
from pretok_bench.results import Result
from pretok_bench.results.panels import Setting

Speed = Literal["slower", "cannot tell", "faster", "no change", "nothing to compare"]
Fault = Literal["new mismatch", "broken", "mismatch", "cut short", "not compared"]
Gate = Literal["passes", "fails", "cannot tell"]

# With a margin this near its allowance, endless workers would narrow it by a tenth.
_NEARLY_ALL_ALLOWANCE = 1.1


@dataclass(frozen=True)
class Finding:
    """A change in a row's mean or, if `fixture` is set, on one of its fixtures."""

    row: Row
    change: Change
    fixture: str | None = None


@dataclass(frozen=True)
class Judgement:
    fault: Fault | None
    """The gravest thing that fails the gate whatever the timings say."""
    culprits: list[Result]
    """The results that show the fault."""
    speed: Speed
    findings: list[Finding]
    """The changes that show the speed, the weightiest first."""
    gate: Gate | None
    """None without a threshold."""

    @property
    def fails(self) -> bool:
        return self.gate == "fails"


def judge(comparison: Comparison, percent: float | None = None) -> Judgement:
    fault, culprits = _fault(comparison)
    gate: Gate | None = None
    if percent is not None:
        threshold = math.log1p(percent / 100)
        if past := _past(comparison, threshold):
            return Judgement(fault, culprits, "slower", past, "fails")
        if unsure := _unsure(comparison, threshold):
            return Judgement(fault, culprits, "cannot tell", unsure, "fails" if fault else "cannot tell")
        if fault or not (comparison.rows or comparison.mended()):
            gate = "fails"
        else:
            gate = "passes" if comparison.rows else "cannot tell"
    return Judgement(fault, culprits, *_speed(comparison), gate)


def rows_in_doubt(comparison: Comparison, percent: float | None) -> set[tuple[Setting, str]]:
    """By setting and engine, the rows that the gate can neither pass nor fail."""
    if percent is None:
        return set()
    threshold = math.log1p(percent / 100)
    unsure, past = (
        {(each.row.setting, each.row.engine) for each in find(comparison, threshold)}
        for find in (_unsure, _past)
    )
    return unsure - past


def unsettled_models(comparison: Comparison, percent: float) -> list[str]:
    """Those on which more workers could show on which side of the threshold the truth lies."""
    threshold = math.log1p(percent / 100)
    past = _past(comparison, threshold)
    if comparison.mismatches() or comparison.broken() or any(each.change.low > threshold for each in past):
        return []
    return list(
        dict.fromkeys(
            each.row.setting.model
            for each in past + _unsure(comparison, threshold)
            if each.change.margin > _NEARLY_ALL_ALLOWANCE * each.change.allowance
        )
    )


def _means(rows: list[Row]) -> list[Finding]:
    return sorted((Finding(row, row.change) for row in rows), key=lambda each: -each.change.value)


def _singles(rows: list[Row]) -> list[Finding]:
    found = (Finding(row, each.change, each.head.fixture) for row in rows for each in row.fixtures)
    return sorted(found, key=lambda each: -each.change.value)


def _past(comparison: Comparison, threshold: float) -> list[Finding]:
    def is_past(row: Row) -> bool:
        return row.change.surely_slower and row.change.value > threshold

    # The worst of many fixtures overstates its change, so there the whole interval must be past.
    singles = _singles([row for row in comparison.rows if not is_past(row)])
    return _means([*filter(is_past, comparison.rows)]) + [
        each for each in singles if each.change.surely_slower and each.change.low > threshold
    ]


def _unsure(comparison: Comparison, threshold: float) -> list[Finding]:
    """Some fixture's interval nearly always reaches the threshold, so one counts only if it looks past it."""
    rows = comparison.on_trial()
    singles = _singles([row for row in rows if row.change.high <= threshold])
    return _means([row for row in rows if row.change.high > threshold]) + [
        each for each in singles if each.change.slower and each.change.value > threshold
    ]


def _speed(comparison: Comparison) -> tuple[Speed, list[Finding]]:
    rows = comparison.rows
    slower = _means([row for row in rows if row.change.slower])
    slower += [
        each for each in _singles([row for row in rows if not row.change.slower]) if each.change.slower
    ]
    if slower:
        return "slower", slower
    if faster := _means([row for row in rows if row.change.faster]):
        return "faster", faster[::-1]
    if rows:
        return "no change", sorted(_means(comparison.on_trial()), key=lambda each: -each.change.high)
    return "nothing to compare", []


def _fault(comparison: Comparison) -> tuple[Fault | None, list[Result]]:
    mismatches = comparison.mismatches()
    old = {result.key for result in comparison.old_mismatches()}
    if new := [result for result in mismatches if result.key not in old]:
        return "new mismatch", new
    if broken := comparison.broken():
        return "broken", broken
    if mismatches:
        return "mismatch", mismatches
    if not (comparison.base.complete and comparison.head.complete):
        return "cut short", []
    if escaped := _escaped(comparison):
        return "not compared", escaped
    return None, []


def _escaped(comparison: Comparison) -> list[Result]:
    """What was timed of an engine under test that has no timing on the other side, as after a renaming.

    The head may cover less than the base: fewer models or fixtures, or fewer stock engines.
    """
    base, head = comparison.base, comparison.head
    compared = {(row.engine, row.setting) for row in comparison.rows}
    tried = {row.engine for row in comparison.rows if not row.yardstick}

    def is_lone(result: Result) -> bool:
        return (result.engine, Setting.of(result)) not in compared

    if comparison.baseline is not None:
        return [
            h
            for b, h in comparison.pairs
            if b and h and b.ns_per_byte and h.engine not in tried and not head.kernel(h.engine)
            if head.engine(h.engine).own and head.engine(h.engine).ranked
        ]
    lone = [b for b, _ in comparison.pairs if b and b.ns_per_byte and is_lone(b)]
    # One that lost a model and gained another may have had the model renamed.
    moved = {h.engine for b, h in comparison.pairs if h and not b and h.ns_per_byte and is_lone(h)}
    present = {row.engine for row in comparison.rows} - moved
    return [
        result
        for result in lone
        if result.engine not in present and base.engine(result.engine).ranked
        if not drift.is_stock(base, result.engine)
        # Our own splitter cannot be renamed, so it may be left out while something else is on trial.
        if not (base.kernel(result.engine) and tried and result.engine not in moved)
    ]
