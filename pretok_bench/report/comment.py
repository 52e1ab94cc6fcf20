"""A comparison as a pull-request comment."""

import re
from collections.abc import Collection
from dataclasses import dataclass
from statistics import geometric_mean

from pretok_bench.compare.comparison import Comparison, Row
from pretok_bench.compare.gate import rows_in_doubt
from pretok_bench.compare.noise import Change
from pretok_bench.report import grids, markup, notices, verdict
from pretok_bench.report.columns import judged
from pretok_bench.report.figures import BLANK, count, figure
from pretok_bench.report.grids import Column
from pretok_bench.report.markup import Markdown
from pretok_bench.report.notices import name, names
from pretok_bench.results import Result, Run
from pretok_bench.results.panels import Setting

GITHUB_LIMIT_BYTES = 65_536
# The rest is for the marker and the link that posting adds.
BUDGET_BYTES = GITHUB_LIMIT_BYTES - 1_024


@dataclass
class _Shown:
    """How much of each part the comment holds. Every part has its weightiest entries first."""

    warnings: int
    problems: int
    rows: int
    one_sided: int
    details: int


def comment(comparison: Comparison, fail_over: float | None = None, budget: int | None = BUDGET_BYTES) -> str:
    """The verdict, then as much of the rest as fits into `budget` bytes."""
    head = comparison.head
    headline = verdict.verdict(comparison, fail_over)
    warnings = list(verdict.warnings(comparison, fail_over))
    failed = [*comparison.mismatches(), *comparison.broken(), *comparison.unsupported()]
    problems = notices.problems(failed, head)
    rows = sorted(comparison.rows, key=_weight)
    in_doubt = rows_in_doubt(comparison, fail_over)
    one_sided = _one_sided(comparison)
    details = _details(comparison, failed)
    footer = _footer(comparison)
    # The verdict has already said so if the head is wrong.
    agreement = (
        "" if comparison.mismatches() or comparison.broken() else notices.agreement(_of_head(comparison))
    )

    def assemble(shown: _Shown) -> str:
        dropped = [
            count(len(part) - kept, noun)
            for part, kept, noun in (
                (details, shown.details, "per-fixture table"),
                (one_sided, shown.one_sided, "one-sided row"),
                (rows, shown.rows, "summary row"),
                (problems, shown.problems, "failure"),
                (warnings, shown.warnings, "warning"),
            )
            if kept < len(part)
        ]
        if shown.details < len(details):
            dropped[0] += f" ({names(label for label, _ in details[shown.details :])})"
        blocks = [
            headline,
            agreement,
            _fixes(comparison),
            notices.unread_records(comparison.head),
            notices.bullets(problems[: shown.problems]),
            _compact(summary(comparison, rows[: shown.rows], in_doubt)),
            notices.bullets(f"⚠️ {warning}" for warning in warnings[: shown.warnings]),
            notices.bullets(one_sided[: shown.one_sided]),
            *(block for _, block in details[: shown.details]),
            f"Dropped to fit a comment: {', '.join(dropped)}. `compare --full` prints it all."
            * bool(dropped),
            footer,
        ]
        return "\n\n".join(block for block in blocks if block) + "\n"

    shown = _Shown(len(warnings), len(problems), len(rows), len(one_sided), len(details))
    whole = assemble(shown)
    if budget is None or len(whole.encode()) <= budget:
        return whole
    # Trim the least weighty part first, but let no one part crowd the others out altogether.
    for floor in (20, 0):
        for part in ("details", "one_sided", "rows", "problems", "warnings"):
            most = getattr(shown, part)
            least = 0 if part == "details" else min(floor, most)
            while least < most:
                setattr(shown, part, middle := (least + most + 1) // 2)
                if len(assemble(shown).encode()) <= budget:
                    least = middle
                else:
                    most = middle - 1
            setattr(shown, part, least)
            if len((text := assemble(shown)).encode()) <= budget:
                return text
    return headline + "\n\nEverything else was dropped to fit a comment. `compare --full` prints it all.\n"


def _of_head(comparison: Comparison) -> Run:
    """Without a baseline that fails anywhere, since its faults are those of the base."""
    results, baseline = comparison.head.results, comparison.baseline
    has_failed = any(r.engine == baseline and r.status != "ok" for r in results)
    return comparison.head.model_copy(
        update={"results": [r for r in results if r.engine != baseline or not has_failed]}
    )


def _fixes(comparison: Comparison) -> str:
    """The wrong splits of the base that the head mends, with the first as an example."""
    if not (wrong := comparison.fixed()):
        return ""
    fixtures = count(len({result.fixture for result in wrong}), "fixture")
    example = notices.problems(wrong, comparison.base)[0]
    return f"✅ **Fixed:** the head is right on {fixtures} that the base gets wrong.\n\n- {example}"


def _weight(row: Row) -> tuple[bool, ...]:
    slower_somewhere = any(each.change.slower for each in row.fixtures)
    return not row.change.slower, not slower_somewhere, not row.change.faster, row.yardstick


def summary(comparison: Comparison, rows: list[Row], in_doubt: Collection[tuple[Setting, str]]) -> str:
    if not rows:
        return ""
    body = []
    for row in rows:
        sides = ([each.base for each in row.fixtures], [each.head for each in row.fixtures])
        means = [figure(geometric_mean(r.ns_per_byte for r in side if r.ns_per_byte)) for side in sides]
        figures = [" → ".join(means), judged(row.change), verdict.interval(row.change)]
        figures.append("cannot tell" if (row.setting, row.engine) in in_doubt else _outcome(row))
        engine = Markdown(name(row.engine) + " (unchanged)" * row.yardstick)
        body.append([name(row.setting.label()), engine, str(len(row.fixtures)), *map(Markdown, figures)])
    header = ["model", "engine", "fixtures", "ns/byte", "Δ base", verdict.interval_name(comparison), "result"]
    return markup.table(header, body, "llrrrrl")


def _outcome(row: Row) -> str:
    if row.change.slower or row.change.faster:
        return "**slower**" if row.change.slower else "**faster**"
    slower = sum(each.change.slower for each in row.fixtures)
    return f"**slower on {count(slower, 'fixture')}**" if slower else "within noise"


def _compact(table: str) -> str:
    """Without the padding, which would take a third of the budget. Bars inside cells are escaped."""
    if not table:
        return ""
    head, rule, *body = (
        re.sub(r"(?<!\\)\| +", "| ", re.sub(r" +\|", " |", line)) for line in table.split("\n")
    )
    return "\n".join([head, re.sub("-+", "--", rule), *body])


def _one_sided(comparison: Comparison) -> list[str]:
    groups: dict[tuple[str, Setting, str], list[str]] = {}
    for base, head in comparison.pairs:
        if not (base and head) and (result := base or head):
            key = "base" if base else "head", Setting.of(result), result.engine
            groups.setdefault(key, []).append(result.fixture)
    engines: dict[tuple[str, Setting, tuple[str, ...]], list[str]] = {}
    for (side, setting, engine), fixtures in groups.items():
        engines.setdefault((side, setting, tuple(fixtures)), []).append(engine)
    return [
        f"Only in the {side}: {names(alike, 12)} on {name(setting.label())}: {names(fixtures, 24)}."
        for (side, setting, fixtures), alike in engines.items()
    ]


def _details(comparison: Comparison, failed: list[Result]) -> list[tuple[str, str]]:
    """For each setting, its label and its per-fixture table."""
    changes = {each.head.key: each.change for row in comparison.rows for each in row.fixtures}
    cells: dict[Setting, dict[tuple[str, str], Markdown]] = {Setting.of(result): {} for result in failed}
    cells |= {row.setting: {} for row in sorted(comparison.rows, key=_weight)}
    for base, head in comparison.pairs:
        if base and head and (grid := cells.get(Setting.of(head))) is not None:
            grid[head.fixture, head.engine] = _cell(base, head, changes.get(head.key))

    blocks = []
    for setting, grid in cells.items():
        if not grid:
            continue
        fixtures, engines = (list(dict.fromkeys(part)) for part in zip(*grid, strict=True))
        columns = [Column(name(e), [grid.get((f, e), BLANK) for f in fixtures]) for e in engines]
        parts = grids.tables([Column("fixture", [*map(name, fixtures)], "l")], columns)
        table = "\n\n".join(map(_compact, parts))
        title = f"{markup.html(setting.label(), notices.NAME_LIMIT)}: ns/byte and Δ base by fixture"
        blocks.append((setting.label(), f"<details><summary>{title}</summary>\n\n{table}\n\n</details>"))
    return blocks


def _cell(base: Result, head: Result, change: Change | None) -> Markdown:
    before, after = (figure(r.ns_per_byte) if r.ns_per_byte else r.status for r in (base, head))
    if base.status == "ok" and head.status != "ok":
        after = f"**{after}**"
    return Markdown(f"{before} → {after}" + (f" ({judged(change)})" if change else ""))


def _footer(comparison: Comparison) -> str:
    runs = [f"Base: {notices.environment(comparison.base)}", f"Head: {notices.environment(comparison.head)}"]
    if comparison.baseline is not None:
        runs = [f"Run: {notices.environment(comparison.head)}"]
    return f"{verdict.method(comparison)}\n\n{notices.bullets(runs)}"
