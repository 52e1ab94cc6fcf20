"""What `stress` found, as Markdown."""

from pretok_bench.measure.stress import SCALAR, VECTOR, Break, Profile, Run, Stress
from pretok_bench.report import figures, markup
from pretok_bench.report.figures import BLANK

# By the power of the size. A hundredfold size may cost a linear engine ten times as much for each byte.
_GROWTHS = ((1.6, "linear"), (2.5, "quadratic"))


def render(stress: Stress) -> str:
    header = ("engine", "worst ns/byte", "on", "growth", "reached", "limit")
    blocks = [
        f"## {markup.text(stress.model)}",
        markup.table(header, map(_row, stress.profiles), align="lr"),
        f"{figures.count(stress.runs, 'run')} from {figures.size(stress.sizes[0])} to "
        f"{figures.size(stress.sizes[-1])}. Where time is short, the slowest runs grow first.",
    ]
    if ratios := stress.against_scalar():
        worst = max(ratios, key=lambda ratio: ratio.value)
        blocks.append(
            f"At worst `{VECTOR}` takes {figures.times(worst.value)} the time of `{SCALAR}`, "
            f"on {_run(worst.run)} at {figures.size(worst.size_bytes)} ({len(ratios):,} comparisons)."
        )
    if stress.notes:
        blocks.append("\n".join(f"- {markup.text(note)}" for note in stress.notes))
    return "\n\n".join(blocks)


def _row(profile: Profile) -> list[str]:
    if profile.refusal:
        return [profile.spec.name, *[BLANK] * 4, f"{profile.refusal.status}: {profile.refusal.reason}"]
    worst, (size, runs) = profile.worst(), profile.reach()
    return [
        profile.spec.name,
        figures.figure(worst.value) if worst else BLANK,
        markup.Markdown(f"{_run(worst.run)} at {figures.size(worst.size_bytes)}") if worst else BLANK,
        _growth(profile),
        f"{figures.size(size)} on {figures.count(runs, 'run')}" if runs else BLANK,
        _limit(profile.breaks),
    ]


def _growth(profile: Profile) -> str:
    steepest = profile.steepest()
    if steepest is None:
        return BLANK
    name = next((name for bound, name in _GROWTHS if steepest.value < bound), "worse than quadratic")
    return name if name == "linear" else markup.Markdown(f"{name} on {_run(steepest.run)}")


def _limit(breaks: list[Break]) -> str:
    earliest = {each.reason: each for each in sorted(breaks, key=lambda each: each.failed_bytes)[::-1]}
    limits = []
    for each in earliest.values():
        failed = figures.size(each.failed_bytes)
        size = (
            f"between {figures.size(each.survived_bytes)} and {failed}"
            if each.survived_bytes
            else f"at {failed}"
        )
        limits.append(f"{markup.text(each.reason, 120)}, {size} of {_run(each.run)}")
    return markup.Markdown("; ".join(limits) or "none")


def _run(run: Run) -> str:
    return f"{markup.pieces([run.unit])}…" + (markup.pieces([run.end]) if run.end else "")
