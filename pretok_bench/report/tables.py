"""The tables of a run that timed splitters: the ranking first, then one narrow table for each question."""

from collections.abc import Iterator
from statistics import geometric_mean

from pretok_bench.compare.comparison import Row
from pretok_bench.report import columns, grids, markup
from pretok_bench.report import wide as wide_table
from pretok_bench.report.figures import BLANK, count, duration, figure, mebibytes, times
from pretok_bench.report.grids import NARROW, Column
from pretok_bench.report.markup import Markdown
from pretok_bench.report.notices import REASON_LIMIT, bullets, name, names
from pretok_bench.results import Run
from pretok_bench.results.panels import Panel, thread_sweeps, throughputs


def sections(run: Run, compared: list[Row], wide: bool) -> Iterator[str]:
    sweeps = thread_sweeps(run)
    firsts = [sweep[0] for sweep in sweeps]
    overview = [*_overview(run, firsts)] if len(firsts) > 1 else []
    yield from () if wide else overview
    noted = set()
    for panel in firsts:
        rows = [row for row in compared if row.setting == panel.setting]
        yield f"### {name(panel.setting.label())}"
        yield wide_table.table(run, panel, rows) if wide else _ranking(run, panel)
        if (model := panel.setting.model) not in noted:
            noted.add(model)
            yield bullets(_model_notes(run, model))
        if panel.timings and not wide:
            yield from _changes(panel, rows)
            yield from _by_fixture(run, panel)
    yield from overview if wide else ()
    if scaled := [sweep for sweep in sweeps if len(sweep) > 1 and sweep[0].timings]:
        yield "### Thread scaling, MB/s"
        yield from _threads(scaled)
    if run.memory:
        yield "### Compile time and memory, each in a fresh process"
        yield _memory(run)


def legend(run: Run, wide: bool) -> str:
    firsts = [sweep[0] for sweep in thread_sweeps(run)]
    engines = run.engine_names()
    parts = ["Times are medians, ± half the interquartile range. Means over fixtures are geometric."]
    if any(result.classify_ns_per_byte for result in run.results):
        parts.append("*classify* is the first of the splitter's two passes.")
    if wide:
        parts.append(wide_table.legend(run, engines, columns.timed_engines(firsts)))
    if any(len(timed) < len(panel.timed_fixtures) for panel in firsts for timed in panel.timings.values()):
        parts.append("*(of N)*: a mean over only N fixtures. A ratio covers those that both engines passed.")
    if interpreted := [engine for engine in engines if run.engine(engine).interpreted]:
        parts.append(f"Times of {names(interpreted)} include the Python interpreter's cost.")
    return " ".join(parts)


def _ranking(run: Run, panel: Panel) -> str:
    ranking = panel.ranking()
    rows = []
    for engine in [*ranking, *(engine for engine in panel.engines if engine not in ranking)]:
        figures = [BLANK] * 3
        if timed := panel.timings.get(engine):
            rate = figure(1000 / geometric_mean(timed.values()))
            figures = [columns.mean_of(panel, timed), rate, times(ranking[engine])]
        rows.append([name(engine), *figures, _splits(run, panel, engine)])
    return markup.table(["engine", "ns/byte", "MB/s", "time vs fastest", "match"], rows, "lrrrl")


def _splits(run: Run, panel: Panel, engine: str) -> Markdown:
    results = [result for (_, each), result in panel.results.items() if each == engine]
    right = sum(result.status == "ok" for result in results)
    differing = [result for result in results if result.status == "mismatch"]
    parts = []
    if any(not run.excuses(result) for result in differing):
        parts.append(f"**✗** differs on {len(differing)} of {len(results)}")
    elif differing:
        parts.append(f"differs on {len(differing)} of {len(results)}, tolerated")
    elif right:
        parts.append("✓" + f" {right} of {len(panel.fixtures)}" * (right < len(panel.fixtures)))
    parts += sorted({result.status for result in results} - {"ok", "mismatch"})
    if right and engine not in panel.timings:
        parts.append("not ranked")
    return Markdown(", ".join(parts))


def _changes(panel: Panel, compared: list[Row]) -> Iterator[str]:
    if compared:
        yield "#### Δ base by fixture"
        yield from grids.tables([columns.fixture_names(panel)], [columns.changes(panel, r) for r in compared])


def _by_fixture(run: Run, panel: Panel) -> Iterator[str]:
    fixtures = columns.fixture_names(panel)
    ranked = list(panel.ranking())
    with_spreads = [columns.timings(panel, engine, spread=True) for engine in ranked]
    spreads_fit = grids.width([fixtures, *with_spreads]) <= NARROW
    yield "#### ns/byte by fixture"
    if spreads_fit:
        yield grids.table([fixtures, *with_spreads])
    else:
        yield from grids.tables([fixtures], [columns.timings(panel, e, spread=False) for e in ranked])

    subjects, rivals = columns.contest(run, columns.timed_engines([panel]))
    rivals.sort(key=ranked.index)
    together = [columns.speedups(panel, subjects, rival) for rival in rivals]
    groups = [subjects] if grids.width([fixtures, *together]) <= NARROW else [[each] for each in subjects]
    for group in groups if rivals else ():
        yield f"#### Speed-up of {' / '.join(map(name, group))}: times as fast as each rival"
        yield from grids.tables([fixtures], [columns.speedups(panel, group, rival) for rival in rivals])

    if passes := [column for engine in panel.timings for column in _passes(panel, engine)]:
        yield "#### Classify against the whole split, ns/byte"
        for start in range(0, len(passes), 4):
            yield grids.table([fixtures, *passes[start : start + 4]])
    if not spreads_fit:
        yield "#### Spread of the samples"
        labels = Column("fixture", [*map(name, panel.fixtures)], "l")
        yield from grids.tables([labels], [columns.spreads(panel, engine) for engine in ranked])


def _passes(panel: Panel, engine: str) -> list[Column]:
    parts, wholes = panel.classify_times(engine), panel.timings[engine]
    if not parts:
        return []
    shares = {fixture: part / wholes[fixture] for fixture, part in parts.items()}
    cells = {fixture: f"{figure(part)} ({shares[fixture]:.0%})" for fixture, part in parts.items()}
    mean = f"{figure(geometric_mean(parts.values()))} ({geometric_mean(shares.values()):.0%})"
    return [
        columns.column(panel, Markdown(f"{name(engine)} classify"), lambda f: cells.get(f, BLANK), mean),
        columns.timings(panel, engine, spread=False).titled(Markdown(f"{name(engine)} whole")),
    ]


def _model_notes(run: Run, model: str) -> Iterator[str]:
    info = run.model(model)
    yield from (markup.text(note, REASON_LIMIT) for note in info.notes)
    if rewritten := [engine for engine, regexes in info.rewrites.items() if regexes]:
        yield f"The pattern was respelled for {names(rewritten, shown=8)}, to keep its meaning."


def _labels(panels: list[Panel]) -> list[Column]:
    return [
        Column("model", [name(p.setting._replace(shape="whole").label()) for p in panels], "l"),
        Column("shape", [name(panel.setting.shape) for panel in panels], "l"),
    ]


def _overview(run: Run, firsts: list[Panel]) -> Iterator[str]:
    engines = columns.timed_engines(firsts)
    if not engines:
        return
    subjects, rivals = columns.contest(run, engines)
    lags: dict[str, list[float]] = {engine: [] for engine in engines}
    for panel in firsts:
        for engine, lag in panel.ranking().items():
            lags[engine].append(lag or 1.0)
    engines.sort(key=lambda engine: geometric_mean(lags[engine]))
    labels = _labels(firsts)
    yield "### Mean ns/byte by model and shape"
    means = [Column(name(e), [columns.mean_of(p, p.timings.get(e, {})) for p in firsts]) for e in engines]
    yield from grids.tables(labels, means)
    for subject in subjects if rivals else ():
        yield f"#### Speed-up of {name(subject)}: times as fast as each rival"
        ratios = [
            Column(
                Markdown(f"×vs {name(rival)}"),
                [columns.mean_of(panel, panel.speedups(subject, rival), times) for panel in firsts],
            )
            for rival in sorted(rivals, key=engines.index)
        ]
        yield from grids.tables(labels, ratios)


def _threads(sweeps: list[list[Panel]]) -> Iterator[str]:
    rows = [
        (sweep[0], engine, throughputs(sweep, engine)) for sweep in sweeps for engine in sweep[0].ranking()
    ]

    def cell(rates: dict[int, float], threads: int) -> str:
        if threads not in rates:
            return BLANK
        return f"{figure(rates[threads])} ({times(rates[threads] / rates[min(rates)])})"

    labels = [
        Column("model", [name(panel.setting.model) for panel, _, _ in rows], "l"),
        Column("shape", [name(panel.setting.shape) for panel, _, _ in rows], "l"),
        Column("engine", [name(engine) for _, engine, _ in rows], "l"),
    ]
    counts = sorted({panel.setting.threads for sweep in sweeps for panel in sweep})
    figures = [Column(count(n, "thread"), [cell(rates, n) for _, _, rates in rows]) for n in counts]
    return grids.tables(labels, figures)


def _memory(run: Run) -> str:
    rows = []
    for each in run.memory:
        peak, idle = each.peak_rss_bytes, each.idle_rss_bytes
        added = max(peak - idle, 0) if peak is not None and idle is not None else None
        rows.append(
            [name(each.model), name(each.engine), duration(each.setup_ns), *map(mebibytes, (peak, added))]
        )
    return markup.table(["model", "engine", "compile time", "peak RSS", "above idle"], rows, "llrrr")
