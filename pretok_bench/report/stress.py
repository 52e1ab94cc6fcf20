"""What `stress` found, as Markdown."""

from pretok_bench.report import markup, tables
from pretok_bench.report.figures import BLANK, count, figure, size, times
from pretok_bench.report.notices import provenance
from pretok_bench.results.stress import Endurance, Limit, Peak, Repetition, Stress, StressedModel

# By the power of the size. A hundredfold size may cost a linear engine ten times as much for each byte.
_GROWTHS = ((1.6, "linear"), (2.5, "quadratic"))


def render(stress: Stress) -> str:
    models = dict.fromkeys(each.model for each in stress.results)
    return markup.paragraphs([*(render_model(stress, model) for model in models), render_summary(stress)])


def render_model(stress: Stress, model: str) -> str:
    header = ("engine", "worst ns/byte", "on", "growth", "reached", "limit")
    stressed = stress.models.get(model) or StressedModel()
    blocks = [
        f"## {markup.text(model)}",
        tables.from_rows(header, [_row(each) for each in stress.results if each.model == model], align="lr"),
        f"{count(stressed.repetitions, 'run')} from {size(stress.smallest_bytes)} to "
        f"{size(stress.largest_bytes)}. Where time is short, the slowest runs grow first.",
    ]
    if ratio := stressed.simd_ratio:
        blocks.append(
            f"At worst {markup.code(ratio.simd)} takes {times(ratio.worst.value)} the time of "
            f"{markup.code(ratio.scalar)}, on {_place(ratio.worst)} ({ratio.comparisons:,} comparisons)."
        )
    return markup.paragraphs([*blocks, markup.bullets(map(markup.text, stressed.notes))])


def render_summary(stress: Stress) -> str:
    return provenance(f"pretok-bench {stress.tool_version} on {stress.cpu}", stress.engines, stress.command)


def _row(each: Endurance) -> list[str]:
    if each.status != "ok":
        return [each.engine, *[BLANK] * 4, f"{each.status}: {each.reason}"]
    worst = each.worst_ns_per_byte
    return [
        each.engine,
        figure(worst.value) if worst else BLANK,
        markup.Markdown(_place(worst)) if worst else BLANK,
        _growth(each.steepest_power),
        f"{size(each.reached_bytes)} on {count(each.reached_by, 'run')}" if each.reached_by else BLANK,
        _limits(each.limits),
    ]


def _growth(steepest: Peak | None) -> str:
    if steepest is None:
        return BLANK
    name = next((name for bound, name in _GROWTHS if steepest.value < bound), "worse than quadratic")
    return name if name == "linear" else markup.Markdown(f"{name} on {_shown(steepest.on)}")


def _limits(limits: list[Limit]) -> str:
    # For each reason, the limit at the smallest size.
    earliest = {each.reason: each for each in sorted(limits, key=lambda each: each.failed_bytes)[::-1]}
    shown = []
    for each in earliest.values():
        failed = size(each.failed_bytes)
        when = f"between {size(each.survived_bytes)} and {failed}" if each.survived_bytes else f"at {failed}"
        shown.append(f"{markup.text(each.reason, 120)}, {when} of {_shown(each.on)}")
    return markup.Markdown("; ".join(shown) or "none")


def _place(peak: Peak) -> str:
    return f"{_shown(peak.on)} at {size(peak.bytes)}"


def _shown(repetition: Repetition) -> str:
    end = markup.pieces([repetition.end]) if repetition.end else ""
    return f"{markup.pieces([repetition.unit])}…{end}"
