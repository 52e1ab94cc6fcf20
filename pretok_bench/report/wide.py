"""`--wide`: every figure of a panel in one table. Scripts read it, so its headings do not change."""

from pretok_bench.compare.comparison import Row
from pretok_bench.report import columns, grids
from pretok_bench.report.figures import BLANK, count, figure
from pretok_bench.report.grids import Column
from pretok_bench.report.markup import Markdown
from pretok_bench.report.notices import name, names
from pretok_bench.results import Run
from pretok_bench.results.panels import Panel


def table(run: Run, panel: Panel, compared: list[Row]) -> str:
    ours = columns.kernels(run, panel.engines)
    subjects, rivals = columns.contest(run, columns.timed_engines([panel]))
    covered = count(len(panel.timed_fixtures), "fixture")
    return grids.table(
        [
            columns.fixture_names(panel),
            columns.column(panel, "group", lambda fixture: name(run.fixture(fixture).group), covered, "l"),
            *(_classify(panel, e, f"classify {path}") for path, e in ours.items() if panel.classify_times(e)),
            *(columns.timings(panel, e, spread=True).titled(f"pipe {path}") for path, e in ours.items()),
            *(columns.timings(panel, e, spread=True) for e in panel.engines if e not in ours.values()),
            *(columns.speedups(panel, subjects, rival) for rival in rivals),
            *(_change(panel, row, alone=len(compared) == 1) for row in compared),
            columns.column(panel, "match", lambda fixture: _match(run, panel, fixture), "", "l"),
        ]
    )


def legend(run: Run, engines: list[str], timed: list[str]) -> str:
    parts = [f"*pipe {path}* is {name(engine)}." for path, engine in columns.kernels(run, engines).items()]
    subjects, rivals = columns.contest(run, timed)
    if rivals:
        parts.append(f"*×vs*: how many times as fast as that engine, for {' / '.join(map(name, subjects))}.")
    return " ".join([*parts, "*match*: the piece boundaries equal the reference's."])


def _classify(panel: Panel, engine: str, title: str) -> Column:
    timings = panel.classify_times(engine)
    return columns.column(panel, title, lambda f: figure(timings.get(f)), columns.mean_of(panel, timings))


def _change(panel: Panel, row: Row, alone: bool) -> Column:
    return columns.changes(panel, row).titled(Markdown("Δ base" + f", {name(row.engine)}" * (not alone)))


def _match(run: Run, panel: Panel, fixture: str) -> Markdown:
    results = [result for engine in panel.engines if (result := panel.results.get((fixture, engine)))]
    differing = {result.engine: result for result in results if result.status == "mismatch"}
    if wrong := [engine for engine, result in differing.items() if not run.excuses(result)]:
        return Markdown(f"**✗** {names(wrong)}")
    if not any(result.status == "ok" for result in results):
        return Markdown(BLANK)
    return Markdown(f"✓ except {names(differing)}" if differing else "✓")
