"""A judgement in words: the one-line verdict, and the warnings that qualify it."""

from collections.abc import Iterator
from statistics import median

from pretok_bench.compare.comparison import Comparison
from pretok_bench.compare.drift import differ
from pretok_bench.compare.gate import Finding, Judgement, judge
from pretok_bench.compare.noise import CONFIDENCE, RUN_TO_RUN, Change
from pretok_bench.report.figures import count, more_or_less, percent
from pretok_bench.report.notices import name, names, where


def interval(change: Change) -> str:
    return f"{percent(change.low)} to {percent(change.high)}"


def interval_name(comparison: Comparison) -> str:
    """Drift between two runs is not measured but allowed for, so no confidence can be stated."""
    return "allowance" if comparison.baseline is None else f"{CONFIDENCE:.0%} interval"


def verdict(comparison: Comparison, fail_over: float | None = None) -> str:
    judgement = judge(comparison, fail_over)
    parts = [_fault(comparison, judgement)]
    if not judgement.fault and (dropped := comparison.unsupported()):
        parts.append(f"⚠️ **No longer supported:** {where(dropped)}.")
    # Beside a graver fault, "no change" would reassure about whatever little was compared.
    if judgement.fault in (None, "mismatch"):
        parts.append(_speed(comparison, judgement))
    if judgement.fault != "cut short" and not (comparison.base.complete and comparison.head.complete):
        parts.append("The measuring was cut short.")
    if judgement.gate == "cannot tell":
        parts.append(f"The {fail_over:g}% gate is undecided.")
    elif judgement.gate:
        parts.append(f"The {fail_over:g}% gate {judgement.gate}.")
    return " ".join(part for part in parts if part)


def _fault(comparison: Comparison, judgement: Judgement) -> str:
    culprits = judgement.culprits
    match judgement.fault:
        case "new mismatch":
            return f"❌ **New mismatch:** wrong output from {where(culprits)}."
        case "broken":
            return f"❌ **Broken:** a new {culprits[0].status} in {where(culprits)}."
        case "mismatch":
            return f"❌ **Mismatch, in the base too:** wrong output from {where(culprits)}."
        case "cut short":
            side = "base's " if comparison.head.complete else "head's " if comparison.base.complete else ""
            return f"❌ **Cut short:** the {side}measuring stopped before it was done."
        case "not compared":
            engines, models = names(r.engine for r in culprits), names(r.model for r in culprits)
            hint = " If it was renamed, use one name in both runs." * (not comparison.unsupported())
            return f"❌ **Not compared:** the head has no timing of {engines} on {models} to judge.{hint}"
    return ""


def _speed(comparison: Comparison, judgement: Judgement) -> str:
    findings = judgement.findings
    match judgement.speed:
        case "slower":
            return f"🔴 **Slower:** {_findings(comparison, findings)}."
        case "faster":
            return f"🟢 **Faster:** {_findings(comparison, findings)}."
        case "cannot tell":
            change = findings[0].change
            return (
                f"🟡 **Cannot tell:** the change in time of {_place(findings[0])} may be anywhere from "
                f"{interval(change)}{_others(findings)}."
            )
        case "no change":
            hidden = percent(findings[0].change.high)
            return f"⚪ **No change:** every mean is within noise, which leaves room for up to {hidden}."
    return "⚠️ **Nothing to compare:** no timing is on both sides."


def _findings(comparison: Comparison, findings: list[Finding]) -> str:
    change = findings[0].change
    bounds = f"{interval_name(comparison)}: {interval(change)}"
    return f"{_place(findings[0])} takes {more_or_less(change.value)} time ({bounds}){_others(findings)}"


def _place(finding: Finding) -> str:
    fixture = f", {name(finding.fixture)}" if finding.fixture else ""
    return f"{name(finding.row.engine)} on {name(finding.row.setting.label())}{fixture}"


def _others(findings: list[Finding]) -> str:
    return f", with {count(len(findings) - 1, 'more such case')}" if len(findings) > 1 else ""


def method(comparison: Comparison) -> str:
    if comparison.baseline is not None:
        workers = [len(set(each.head.sample_workers)) for row in comparison.rows for each in row.fixtures]
        fewest, most = min(workers, default=0), max(workers, default=0)
        processes = f", in {'up to ' * (fewest < most)}{most} fresh processes each" * (most > 1)
        how = f"The baseline, {name(comparison.baseline)}, took turns with the others in one run{processes}."
    else:
        how = "Drift between the runs is not cancelled."
        if comparison.drifts:
            moved = percent(median(comparison.drifts.values()))
            how = (
                f"The unchanged engines ({names(comparison.drifts)}) drifted by {moved}; Δ base cancels that."
            )
        how += (
            " The allowance is the measured noise plus a rule of thumb for drift, not a confidence interval."
        )
    return f"Δ base is the change in time: lower is better, and bold is beyond noise. {how}"


def warnings(comparison: Comparison, fail_over: float | None = None) -> Iterator[str]:
    allowance = percent(RUN_TO_RUN).lstrip("+")
    if comparison.baseline is None:
        yield from _differences(comparison)
        if comparison.rows and not comparison.drifts:
            yield (
                f"The runs share no unchanged engine to cancel drift, so {allowance} is allowed for it. "
                "Add one to both, or alternate the two builds in one run with `--baseline`."
            )
    timed = (side for row in comparison.rows for each in row.fixtures for side in (each.base, each.head))
    if any(len(set(result.sample_workers)) < 2 for result in timed):
        yield f"Some timings come from one process. Their noise is unknown, so {allowance} is allowed for it."
    if stuck := [h for b, h in comparison.pairs if b and h and b.crashed and h.crashed]:
        yield f"Both sides end in an error or a timeout: {where(stuck)}."
    if mended := comparison.mended():
        yield f"Left out of the means, as the base has no timing for them: {where(mended)}."
    if comparison.rows and judge(comparison, fail_over).gate == "cannot tell":
        if any(info.looks for info in comparison.head.models.values()):
            yield "The change is too near the threshold to judge, or needs a longer `--budget`."
        else:
            yield "Given `--baseline` and `--fail-over`, `bench` takes more workers until it can tell."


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
