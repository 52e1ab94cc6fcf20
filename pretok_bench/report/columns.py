"""The columns that the narrow tables and the wide one share: a cell for each fixture, then the mean."""

from collections.abc import Callable, Iterable, Mapping
from statistics import geometric_mean

from pretok_bench.compare.comparison import Row
from pretok_bench.compare.noise import Change
from pretok_bench.report.figures import BLANK, figure, percent, plus_minus, side_by_side, times, with_spread
from pretok_bench.report.grids import Column
from pretok_bench.report.markup import Markdown
from pretok_bench.report.notices import name
from pretok_bench.results import Run
from pretok_bench.results.panels import Panel


def column(panel: Panel, title: str, cell: Callable[[str], str], mean: str, align: str = "r") -> Column:
    return Column(title, [*map(cell, panel.fixtures), *[mean] * bool(panel.timed_fixtures)], align)


def fixture_names(panel: Panel) -> Column:
    return column(panel, "fixture", name, Markdown("**geometric mean**"), "l")


def mean_of(panel: Panel, values: Mapping[str, float], shown: Callable[[float], str] = figure) -> str:
    """A mean over fewer fixtures than its neighbours' says how many."""
    if not values:
        return BLANK
    partial = f" (of {len(values)})" * (len(values) < len(panel.timed_fixtures))
    return shown(geometric_mean(values.values())) + partial


def timings(panel: Panel, engine: str, spread: bool) -> Column:
    def cell(fixture: str) -> str:
        result = panel.results.get((fixture, engine))
        if result is None:
            return BLANK
        if result.status != "ok":
            return result.status
        if timing := panel.timings.get(engine, {}).get(fixture):
            return with_spread(timing, result) if spread else figure(timing)
        return "not ranked"

    return column(panel, name(engine), cell, mean_of(panel, panel.timings.get(engine, {})))


def spreads(panel: Panel, engine: str) -> Column:
    timed = panel.timings[engine]
    cells = [plus_minus(panel.results[f, engine]) if f in timed else "" for f in panel.fixtures]
    return Column(name(engine), [cell or BLANK for cell in cells])


def speedups(panel: Panel, subjects: list[str], rival: str) -> Column:
    by_subject = [panel.speedups(subject, rival) for subject in subjects]
    return column(
        panel,
        Markdown(f"×vs {name(rival)}"),
        lambda fixture: side_by_side([times(ratios.get(fixture)) for ratios in by_subject]),
        side_by_side([mean_of(panel, ratios, times) for ratios in by_subject]),
    )


def judged(change: Change) -> Markdown:
    """A change in time, in bold if it is beyond noise."""
    text = percent(change.value)
    return Markdown(f"**{text}**" if change.slower or change.faster else text)


def changes(panel: Panel, row: Row) -> Column:
    cells: dict[str, str] = {each.head.fixture: judged(each.change) for each in row.fixtures}
    return column(panel, name(row.engine), lambda fixture: cells.get(fixture, BLANK), judged(row.change))


def kernels(run: Run, engines: list[str]) -> dict[str, str]:
    """The first of our own engines on each path."""
    choices = {path: [e for e in engines if run.kernel(e) == path.lower()] for path in ("SIMD", "scalar")}
    return {path: found[0] for path, found in choices.items() if found}


def contest(run: Run, timed: list[str]) -> tuple[list[str], list[str]]:
    """Whose speed-ups are given (our splitter's, else the user's, else the first engine's), and over whom."""
    if ours := kernels(run, timed):
        return list(ours.values()), [engine for engine in timed if not run.kernel(engine)]
    others = [engine for engine in timed if engine != run.baseline]
    subjects = ([engine for engine in others if run.engine(engine).own] or others)[:1]
    # Δ base already relates the user's builds, and more exactly, as it pairs their rounds.
    rivals = [e for e in others if e not in subjects and (run.baseline is None or not run.engine(e).own)]
    return subjects, rivals


def timed_engines(panels: Iterable[Panel]) -> list[str]:
    return list(dict.fromkeys(e for panel in panels for e in panel.engines if e in panel.timings))
