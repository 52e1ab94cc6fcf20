"""A comparison in words: the one-line verdict, the table behind it, and the warnings that qualify it."""

from collections.abc import Iterator
from statistics import geometric_mean, median

from pretok_bench.compare.comparison import Comparison, ComparisonRow
from pretok_bench.compare.controls import differ
from pretok_bench.compare.gate import GateDecision
from pretok_bench.compare.noise import CONFIDENCE, RUN_TO_RUN, TimeChange
from pretok_bench.report import tables
from pretok_bench.report.figures import count, figure, fraction_of, percent
from pretok_bench.report.markup import Markdown, name, names
from pretok_bench.report.notices import where


def verdict(decision: GateDecision) -> str:
    comparison = decision.comparison
    sentences = []
    if decision.fault:
        sentences.append(_fault(decision))
    elif dropped := comparison.no_longer_supported():
        sentences.append(f"⚠️ **No longer supported:** {where(dropped)}.")
    # Beside a graver fault, "no change" would reassure about whatever little was compared.
    if decision.fault in (None, "mismatch"):
        sentences.append(_speed(decision))
    if decision.fault != "cut short" and not comparison.complete:
        sentences.append("The measuring was cut short.")
    if decision.gate:
        outcome = "is undecided" if decision.gate == "cannot tell" else decision.gate
        sentences.append(f"The {decision.percent:g}% gate {outcome}.")
    return " ".join(sentences)


def _fault(decision: GateDecision) -> str:
    comparison, culprits = decision.comparison, decision.culprits
    match decision.fault:
        case "new mismatch":
            return f"❌ **New mismatch:** wrong output from {where(culprits)}."
        case "broken":
            return f"❌ **Broken:** a new {culprits[0].status} in {where(culprits)}."
        case "mismatch":
            return f"❌ **Mismatch, in the base too:** wrong output from {where(culprits)}."
        case "cut short":
            side = "base's " if comparison.head.complete else "head's " if comparison.base.complete else ""
            return f"❌ **Cut short:** the {side}measuring stopped before it was done."
        case _:
            engines, models = names(r.engine for r in culprits), names(r.model for r in culprits)
            line = f"❌ **Not compared:** the head has no timing of {engines} on {models} to judge."
            if comparison.no_longer_supported():
                return line
            return f"{line} If it was renamed, use one name in both runs."


def _speed(decision: GateDecision) -> str:
    if decision.speed == "nothing to compare":
        return "⚠️ **Nothing to compare:** no timing is on both sides."
    first, *rest = decision.findings
    change = first.change
    if decision.speed == "no change":
        hidden = percent(change.high)
        return f"⚪ **No change:** every mean is within noise, which leaves room for up to {hidden}."

    place = f"{name(first.row.engine)} on {name(first.row.setting.label())}"
    if first.fixture:
        place += f", {name(first.fixture)}"
    others = f", with {count(len(rest), 'more such case')}" if rest else ""
    if decision.speed == "cannot tell":
        bounds = _interval(change)
        return f"🟡 **Cannot tell:** the change in time of {place} may be anywhere from {bounds}{others}."
    amount = f"{abs(fraction_of(change.value)):,.1%}"
    bounds = f"{_interval_name(decision.comparison)}: {_interval(change)}"
    if decision.speed == "slower":
        return f"🔴 **Slower:** {place} takes {amount} more time ({bounds}){others}."
    return f"🟢 **Faster:** {place} takes {amount} less time ({bounds}){others}."


def _interval(change: TimeChange) -> str:
    return f"{percent(change.low)} to {percent(change.high)}"


def _interval_name(comparison: Comparison) -> str:
    """The machine shift between two runs is only allowed for, so no confidence can be stated."""
    return "allowance" if comparison.baseline is None else f"{CONFIDENCE:.0%} interval"


def change_cell(change: TimeChange) -> Markdown:
    """In bold if it is beyond noise."""
    text = percent(change.value)
    return Markdown(f"**{text}**" if change.slower or change.faster else text)


def summary(decision: GateDecision, rows: list[ComparisonRow], pad: bool = True) -> str:
    if not rows:
        return ""
    body = []
    for row in rows:
        before = geometric_mean(each.base.ns_per_byte for each in row.fixtures if each.base.ns_per_byte)
        after = geometric_mean(each.head.ns_per_byte for each in row.fixtures if each.head.ns_per_byte)
        cells = [
            name(row.setting.label()),
            f"{name(row.engine)} (unchanged)" if row.is_control else name(row.engine),
            str(len(row.fixtures)),
            f"{figure(before)} → {figure(after)}",
            change_cell(row.change),
            _interval(row.change),
            _row_verdict(decision, row),
        ]
        body.append([Markdown(cell) for cell in cells])
    header = [
        "model",
        "engine",
        "fixtures",
        "ns/byte",
        "Δ base",
        _interval_name(decision.comparison),
        "result",
    ]
    return tables.from_rows(header, body, "llrrrrl", pad)


def _row_verdict(decision: GateDecision, row: ComparisonRow) -> str:
    if decision.is_undecided(row):
        return "cannot tell"
    if row.change.slower or row.change.faster:
        return "**slower**" if row.change.slower else "**faster**"
    slower = sum(each.change.slower for each in row.fixtures)
    return f"**slower on {count(slower, 'fixture')}**" if slower else "within noise"


def method(comparison: Comparison) -> str:
    legend = "Δ base is the change in time: lower is better, and bold is beyond noise."
    if comparison.baseline is not None:
        workers = {each.head.workers for row in comparison.rows for each in row.fixtures}
        processes = ""
        if (most := max(workers, default=0)) > 1:
            processes = f", in {most if len(workers) == 1 else f'up to {most}'} fresh processes each"
        baseline = name(comparison.baseline)
        return f"{legend} The baseline, {baseline}, took turns with the others in one run{processes}."
    correction = "Any change in the machine's speed between the runs is not cancelled."
    if shifts := comparison.machine_shifts:
        moved = percent(median(shifts.values()))
        correction = (
            f"The times of the unchanged engines ({names(shifts)}) moved by {moved}; Δ base cancels that."
        )
    return (
        f"{legend} {correction} The allowance is the measured noise plus a rule of thumb for the machine's "
        "speed, not a confidence interval."
    )


def warnings(decision: GateDecision) -> list[str]:
    return [f"⚠️ {warning}" for warning in _warnings(decision)]


def _warnings(decision: GateDecision) -> Iterator[str]:
    comparison = decision.comparison
    allowance = f"{fraction_of(RUN_TO_RUN):.1%}"
    if comparison.baseline is None:
        yield from _differences(comparison)
        if comparison.rows and not comparison.machine_shifts:
            yield (
                f"The runs share no unchanged engine to show the machine's speed, so {allowance} is allowed "
                "for a change in it. Add one to both, or time both builds in one run with `--baseline`."
            )
    timed = [each for row in comparison.rows for each in row.fixtures]
    if any(each.base.workers < 2 or each.head.workers < 2 for each in timed):
        yield f"Some timings come from one process. Their noise is unknown, so {allowance} is allowed for it."
    if stuck := [head for base, head in comparison.pairs if base.crashed and head.crashed]:
        yield f"Both sides end in an error or a timeout: {where(stuck)}."
    if mended := comparison.newly_ok():
        yield f"Left out of the means, as the base has no timing for them: {where(mended)}."
    if comparison.rows and decision.gate == "cannot tell":
        if any(info.gate_checks for info in comparison.head.models.values()):
            yield "The change is too near the threshold to judge, or needs a longer `--budget`."
        else:
            yield (
                "With `--baseline`, `--fail-over` and a long enough `--budget`, "
                "`bench` takes more workers until it can tell."
            )


def _differences(comparison: Comparison) -> Iterator[str]:
    base, head = comparison.base, comparison.head
    facts = [
        ("The CPUs differ", base.machine.cpu, head.machine.cpu),
        ("The instruction sets differ", base.machine.isa, head.machine.isa),
        ("The Python versions differ", base.machine.python, head.machine.python),
        ("The pretok-bench versions differ", base.tool_version, head.tool_version),
    ]
    for engine, info in head.engines.items():
        facts.append((f"The versions of {name(engine)} differ", base.engine(engine).version, info.version))
        facts.append((f"The settings of {name(engine)} differ", base.engine(engine).settings, info.settings))
    for what, before, after in facts:
        if differ(before, after):
            yield f"{what}: {name(before)} in the base, {name(after)} in the head."

    texts = [f for f, info in head.fixtures.items() if differ(base.fixture(f).hash, info.hash)]
    texts += [
        new.fixture for old, new in comparison.pairs if old.bytes and new.bytes and old.bytes != new.bytes
    ]
    if texts:
        yield f"The fixture hashes or sizes differ, so the runs timed different text: {names(texts)}."
    if models := [m for m, info in head.models.items() if differ(base.model(m).hash, info.hash)]:
        yield f"The pattern hashes differ, so no engine counts as unchanged on {names(models)}."
