"""A comparison, or what `verify` or `diff` found, as a pull-request comment that fits GitHub's limit."""

from bisect import bisect_right
from collections.abc import Callable
from functools import partial

from pretok_bench.compare.comparison import Comparison, ComparisonRow
from pretok_bench.compare.gate import GateDecision
from pretok_bench.compare.noise import TimeChange
from pretok_bench.report import markup, notices, saved_diff, tables, verdict, verification
from pretok_bench.report.figures import BLANK, count, figure
from pretok_bench.report.markup import Markdown, bullets, name, names, paragraphs
from pretok_bench.report.tables import Column
from pretok_bench.results import Result, Run, SavedDiff, Verification
from pretok_bench.results.matrix import Setting

GITHUB_LIMIT_BYTES = 65_536
# The rest is for the marker and the link that posting adds.
BUDGET_BYTES = GITHUB_LIMIT_BYTES - 1_024
# So that one long list cannot crowd the others out, each keeps this many entries for as long as it can.
_MIN_ENTRIES = 20


def comparison_comment(decision: GateDecision, budget_bytes: int | None = BUDGET_BYTES) -> str:
    """The verdict, then as much of the rest as fits."""
    comparison, head = decision.comparison, decision.comparison.head
    headline = verdict.verdict(decision)
    wrong = comparison.mismatches() + comparison.new_crashes()
    # The verdict has already said so if the head is wrong.
    agreement = "" if wrong else notices.agreement(_without_failed_baseline(comparison))
    opening = paragraphs([headline, agreement, _fixes(comparison), notices.unread_records(head)])
    footer = _footer(comparison)

    # Each list has its weightiest entries first.
    failed = wrong + comparison.no_longer_supported()
    problems = notices.problems(failed, head)
    rows = sorted(comparison.rows, key=_weight)
    warnings = verdict.warnings(decision)
    one_sided = _one_sided(comparison)
    details = _details(comparison, failed)
    # In the order in which they are trimmed.
    totals = {
        "per-fixture table": len(details),
        "one-sided row": len(one_sided),
        "summary row": len(rows),
        "failure": len(problems),
        "warning": len(warnings),
    }

    def assemble(kept: dict[str, int]) -> str:
        dropped = [count(total - kept[part], part) for part, total in totals.items() if kept[part] < total]
        if lost := details[kept["per-fixture table"] :]:
            dropped[0] += f" ({names(label for label, _ in lost)})"
        blocks = [
            opening,
            bullets(problems[: kept["failure"]]),
            verdict.summary(decision, rows[: kept["summary row"]], pad=False),
            bullets(warnings[: kept["warning"]]),
            bullets(one_sided[: kept["one-sided row"]]),
            *(table for _, table in details[: kept["per-fixture table"]]),
        ]
        if dropped:
            blocks.append(f"Dropped to fit a comment: {', '.join(dropped)}. `compare --full` prints it all.")
        return paragraphs([*blocks, footer]) + "\n"

    whole = assemble(totals)
    if budget_bytes is None or len(whole.encode()) <= budget_bytes:
        return whole
    return (
        _trimmed(assemble, totals, budget_bytes)
        or f"{headline}\n\nEverything else was dropped to fit a comment. `compare --full` prints it all.\n"
    )


def _trimmed(
    assemble: Callable[[dict[str, int]], str], totals: dict[str, int], budget_bytes: int
) -> str | None:
    """Shortens one part after another, each no more than it must, until the text fits."""
    kept = dict(totals)

    def size_with(part: str, entries: int) -> int:
        return len(assemble(kept | {part: entries}).encode())

    for min_entries in (_MIN_ENTRIES, 0):
        for part in totals:
            fewest = 0 if part == "per-fixture table" else min(min_entries, kept[part])
            choices = range(fewest, kept[part] + 1)
            if fitting := bisect_right(choices, budget_bytes, key=partial(size_with, part)):
                return assemble(kept | {part: choices[fitting - 1]})
            kept[part] = fewest
    return None


def _without_failed_baseline(comparison: Comparison) -> Run:
    """The faults of a baseline are those of the base."""
    head = comparison.head
    if all(result.status == "ok" for result in head.results if result.engine == comparison.baseline):
        return head
    return head.model_copy(update={"results": [r for r in head.results if r.engine != comparison.baseline]})


def _fixes(comparison: Comparison) -> str:
    """The wrong splits of the base that the head mends, with the first as an example."""
    if not (wrong := comparison.fixed_mismatches()):
        return ""
    fixtures = count(len({result.fixture for result in wrong}), "fixture")
    example = notices.problems(wrong, comparison.base)[0]
    return f"✅ **Fixed:** the head is right on {fixtures} that the base gets wrong.\n\n- {example}"


def _weight(row: ComparisonRow) -> tuple[bool, ...]:
    slower_somewhere = any(each.change.slower for each in row.fixtures)
    return not row.change.slower, not slower_somewhere, not row.change.faster, row.is_control


def _one_sided(comparison: Comparison) -> list[str]:
    """What only one side measured. Engines with the same fixtures share a line."""
    lines = []
    for side, results in (("head", comparison.only_in_head()), ("base", comparison.only_in_base())):
        fixtures_of: dict[tuple[Setting, str], list[str]] = {}
        for result in results:
            fixtures_of.setdefault((Setting.of(result), result.engine), []).append(result.fixture)
        engines_of: dict[tuple[Setting, tuple[str, ...]], list[str]] = {}
        for (setting, engine), fixtures in fixtures_of.items():
            engines_of.setdefault((setting, tuple(fixtures)), []).append(engine)
        lines += [
            f"Only in the {side}: {names(engines, 12)} on {name(setting.label())}: {names(fixtures, 24)}."
            for (setting, fixtures), engines in engines_of.items()
        ]
    return lines


def _details(comparison: Comparison, failed: list[Result]) -> list[tuple[str, str]]:
    """For each setting, its label and its per-fixture table. Those with failures come first."""
    changes = {each.head.key: each.change for row in comparison.rows for each in row.fixtures}
    cells: dict[Setting, dict[tuple[str, str], Markdown]] = {}
    for base, head in comparison.pairs:
        of_setting = cells.setdefault(Setting.of(head), {})
        of_setting[head.fixture, head.engine] = _cell(base, head, changes.get(head.key))
    order = [Setting.of(result) for result in failed]
    order += [row.setting for row in sorted(comparison.rows, key=_weight)]
    return [
        (each.label(), _folded_table(each, cells[each])) for each in dict.fromkeys(order) if each in cells
    ]


def _folded_table(setting: Setting, cells: dict[tuple[str, str], Markdown]) -> str:
    fixtures = dict.fromkeys(fixture for fixture, _ in cells)
    engines = dict.fromkeys(engine for _, engine in cells)
    labels = Column("fixture", [name(fixture) for fixture in fixtures], "l")
    columns = [Column(name(engine), [cells.get((f, engine), BLANK) for f in fixtures]) for engine in engines]
    title = f"{markup.html_name(setting.label())}: ns/byte and Δ base by fixture"
    return (
        f"<details><summary>{title}</summary>\n\n{tables.fitted([labels], columns, pad=False)}\n\n</details>"
    )


def _cell(base: Result, head: Result, change: TimeChange | None) -> Markdown:
    before, after = (figure(each.ns_per_byte) if each.ns_per_byte else each.status for each in (base, head))
    if base.status == "ok" and head.status != "ok":
        after = f"**{after}**"
    if change:
        after += f" ({verdict.change_cell(change)})"
    return Markdown(f"{before} → {after}")


def _footer(comparison: Comparison) -> str:
    runs = {"Base": comparison.base, "Head": comparison.head}
    if comparison.baseline is not None:
        runs = {"Run": comparison.head}
    environments = bullets(f"{title}: {notices.environment(run)}" for title, run in runs.items())
    return paragraphs([verdict.method(comparison), environments])


def verification_comment(found: Verification, budget_bytes: int) -> str:
    return _folded(found, verification.headline(found), verification.render(found), budget_bytes)


def diff_comment(found: SavedDiff, budget_bytes: int) -> str:
    return _folded(found, saved_diff.headline(found), saved_diff.details(found), budget_bytes)


def _folded(found: Verification | SavedDiff, headline: str, report: str, budget_bytes: int) -> str:
    """One line, then the report if it fits."""
    fold = "<details open>" if found.failed() else "<details>"
    whole = f"{headline}\n\n{fold}<summary>{found.kind}</summary>\n\n{report}\n\n</details>\n"
    if len(whole.encode()) <= budget_bytes:
        return whole
    return f"{headline}\n\nIts report is too long to show here. `report {found.kind}.json` prints it.\n"
