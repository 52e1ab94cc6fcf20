"""What a comparison comes to: the one-line verdict, and the warnings that qualify it."""

from collections.abc import Iterator
from statistics import median

from pretok_bench.compare.comparison import Comparison, Finding
from pretok_bench.compare.drift import differ
from pretok_bench.compare.noise import RUN_TO_RUN, Change
from pretok_bench.report.figures import count, percent
from pretok_bench.report.notices import name, names
from pretok_bench.results import Result


def interval(change: Change) -> str:
    return f"{percent(change.low)} to {percent(change.high)}"


def word(change: Change) -> str:
    return "slower" if change.slower else "faster" if change.faster else "within noise"


def verdict(comparison: Comparison, fail_over: float | None = None) -> str:
    line = _outcome(comparison, fail_over)
    if not (comparison.base.complete and comparison.head.complete):
        line += " The measuring was cut short."
    if fail_over is not None:
        line += f" The {fail_over:g}% gate {'fails' if comparison.fails(fail_over) else 'passes'}."
    return line


def _outcome(comparison: Comparison, fail_over: float | None) -> str:
    mismatches = comparison.mismatches()
    old = {result.key for result in comparison.old_mismatches()}
    if new := [result for result in mismatches if result.key not in old]:
        return f"❌ **New mismatch:** wrong output from {_where(new)}."
    if broken := comparison.broken():
        return f"❌ **Broken:** a new {broken[0].status} in {_where(broken)}."
    speed = _speed(comparison, fail_over)
    if mismatches:
        return f"❌ **Mismatch, in the base too:** wrong output from {_where(mismatches)}. {speed}"
    if dropped := comparison.unsupported():
        return f"⚠️ **No longer supported:** {_where(dropped)}. {speed}"
    return speed


def _speed(comparison: Comparison, fail_over: float | None) -> str:
    if slowdowns := comparison.slowdowns(fail_over or 0.0) or comparison.slowdowns():
        return f"🔴 **Slower:** {_findings(slowdowns)}."
    if speedups := comparison.speedups():
        return f"🟢 **Faster:** {_findings(speedups)}."
    if not comparison.rows:
        return "⚠️ **Nothing to compare:** no timing is on both sides."
    rows = [row for row in comparison.rows if not row.yardstick] or comparison.rows
    hidden = percent(max(row.change.high for row in rows))
    return f"⚪ **No change:** every mean is within noise, which leaves room for up to {hidden}."


def _where(results: list[Result]) -> str:
    first = results[0]
    rest = f" and in {count(len(results) - 1, 'more case')}" if len(results) > 1 else ""
    return f"{name(first.engine)} on {name(first.model)}, {name(first.fixture)}{rest}"


def _findings(findings: list[Finding]) -> str:
    first = findings[0]
    place = name(first.row.setting.label()) + (f", {name(first.fixture)}" if first.fixture else "")
    rest = f", and {len(findings) - 1:,} more" if len(findings) > 1 else ""
    change = f"{percent(first.change.value)} time ({interval(first.change)})"
    return f"{name(first.row.engine)} on {place} takes {change}{rest}"


def method(comparison: Comparison) -> str:
    if comparison.baseline is not None:
        how = f"The baseline, {name(comparison.baseline)}, took turns with the others in one run."
    elif comparison.drifts:
        moved = percent(median(comparison.drifts.values()))
        how = f"The unchanged engines ({names(comparison.drifts)}) drifted by {moved}; Δ base cancels that."
    else:
        how = "Drift between the runs is not cancelled."
    return f"Δ base is the change in time, by geometric mean over fixtures: lower is better. {how}"


def warnings(comparison: Comparison) -> Iterator[str]:
    allowance = f"allow {percent(RUN_TO_RUN).lstrip('+')}"
    if comparison.baseline is None:
        yield from _differences(comparison)
        if comparison.rows and not comparison.drifts:
            yield (
                f"The runs share no unchanged engine to cancel drift, so the intervals {allowance} for it. "
                "Add one to both, or alternate the two builds in one run with `--baseline`."
            )
    timed = (side for row in comparison.rows for cell in row.cells for side in (cell.base, cell.head))
    if any(len(set(result.sample_workers)) < 2 for result in timed):
        yield f"Some timings come from one process. Their noise is unknown, so their intervals {allowance}."
    if stuck := [h for b, h in comparison.pairs if b and h and b.crashed and h.crashed]:
        yield f"Both sides end in an error or a timeout: {_where(stuck)}."
    if fixed := [h for b, h in comparison.pairs if b and h and b.status != "ok" and h.status == "ok"]:
        yield f"Right in the head, with no timing in the base: {_where(fixed)}."


def _differences(comparison: Comparison) -> Iterator[str]:
    base, head = comparison.base, comparison.head
    facts = [
        ("The CPUs differ", base.machine.cpu, head.machine.cpu),
        ("The instruction sets differ", base.machine.isa, head.machine.isa),
        ("The Python versions differ", base.machine.python, head.machine.python),
        ("The pretok-bench versions differ", base.tool_version, head.tool_version),
    ]
    for engine, new in head.engines.items():
        old = base.engine(engine)
        facts.append((f"The versions of {name(engine)} differ", old.version, new.version))
        facts.append((f"The settings of {name(engine)} differ", old.settings, new.settings))
    for what, before, after in facts:
        if differ(before, after):
            yield f"{what}: {name(before)} in the base, {name(after)} in the head."

    texts = [f for f, info in head.fixtures.items() if differ(base.fixture(f).hash, info.hash)]
    texts += [
        h.fixture for b, h in comparison.pairs if b and h and b.bytes and h.bytes and b.bytes != h.bytes
    ]
    if texts:
        yield f"The fixture hashes or sizes differ, so the runs timed different text: {names(texts)}."
    if models := [m for m, info in head.models.items() if differ(base.model(m).hash, info.hash)]:
        yield f"The pattern hashes differ, so no engine counts as unchanged on {names(models)}."
