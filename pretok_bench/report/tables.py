"""The tables of a run that timed splitters."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from statistics import geometric_mean

from pretok_bench.compare.comparison import Row
from pretok_bench.report import markup
from pretok_bench.report.comment import judged
from pretok_bench.report.figures import BLANK, count, duration, figure, mebibytes, size, times, with_spread
from pretok_bench.report.markup import Markdown
from pretok_bench.report.notices import REASON_LIMIT, bullets, name, names
from pretok_bench.results import Run
from pretok_bench.results.panels import (
    Panel,
    thread_sweeps,
    throughputs,
)


@dataclass(frozen=True)
class _Column:
    title: str
    cell: Callable[[str], str]
    """Given a fixture."""
    mean: str


def sections(run: Run, compared: list[Row]) -> Iterator[str]:
    sweeps = thread_sweeps(run)
    firsts = [sweep[0] for sweep in sweeps]
    noted = set()
    for panel in firsts:
        yield f"### {name(panel.setting.label())}"
        yield _fixture_table(run, panel, [row for row in compared if row.setting == panel.setting])
        if (model := panel.setting.model) not in noted:
            noted.add(model)
            yield bullets(_model_notes(run, model))
    if len(firsts) > 1:
        yield "### Geometric means by model and shape, ns/byte"
        yield _overview(run, firsts)
    if scaled := [sweep for sweep in sweeps if len(sweep) > 1]:
        yield "### Thread scaling, MB/s"
        yield _thread_table(scaled)
    if run.memory:
        yield "### Compile time and memory, each in a fresh process"
        yield _memory_table(run)


def legend(run: Run) -> str:
    """Two lines."""
    engines = list(dict.fromkeys(result.engine for result in run.results))
    ours = _fsm_pair(run, engines)
    first = "Times are median ns/byte ± half the interquartile range; lower is better."
    if ours:
        first += " *classify* is our splitter's first pass, *pipe* the whole split (classify + FSM)."
    second = "*match*: the piece boundaries equal the reference's."
    if _rivals(run, engines):
        subject = " / ".join(ours) or name(_subjects(run, engines)[0])
        second = f"*×vs*: how many times as fast as that engine, for {subject}. {second}"
    if interpreted := [engine for engine in engines if run.engine(engine).interpreted]:
        second += f" Times of {names(interpreted)} include the Python interpreter's cost."
    return f"{first}  \n{second}"


def _fsm_pair(run: Run, engines: list[str]) -> dict[str, str]:
    """Which engines fill the SIMD and scalar columns."""
    choices = {path: [e for e in engines if run.kernel(e) == path.lower()] for path in ("SIMD", "scalar")}
    return {path: found[0] for path, found in choices.items() if found}


def _subjects(run: Run, engines: list[str]) -> list[str]:
    """Whose speed-ups the ×vs columns give: our splitter's, else the user's, else the first engine's."""
    if ours := _fsm_pair(run, engines):
        return list(ours.values())
    ranked = [engine for engine in _ranked(run, engines) if engine != run.baseline] or engines
    return [next((engine for engine in ranked if run.engine(engine).own), ranked[0])]


def _rivals(run: Run, engines: list[str]) -> list[str]:
    skipped = {*_subjects(run, engines), *filter(run.kernel, engines)}
    if run.baseline is not None and not _fsm_pair(run, engines):
        # Δ base already relates the user's builds, and more exactly, as it pairs their rounds.
        skipped |= {run.baseline, *(engine for engine in engines if run.engine(engine).own)}
    return [engine for engine in _ranked(run, engines) if engine not in skipped]


def _ranked(run: Run, engines: list[str]) -> list[str]:
    timed = {result.engine for result in run.results if result.ns_per_byte}
    return [engine for engine in engines if engine in timed and run.engine(engine).ranked]


def _fixture_table(run: Run, panel: Panel, compared: list[Row]) -> str:
    ours = _fsm_pair(run, panel.engines)
    subjects = _subjects(run, panel.engines)
    passes = [_classify_column(panel, engine, f"classify {path}") for path, engine in ours.items()]
    columns = [
        *(column for column in passes if column),
        *(_time_column(panel, engine, f"pipe {path}") for path, engine in ours.items()),
        *(
            _time_column(panel, engine, name(engine))
            for engine in panel.engines
            if engine not in ours.values()
        ),
        *(_ratio_column(panel, subjects, rival) for rival in _rivals(run, panel.engines)),
        *(_change_column(row, alone=len(compared) == 1) for row in compared),
    ]
    rows = [
        [name(f), name(run.fixture(f).group), *(column.cell(f) for column in columns), _match(run, panel, f)]
        for f in panel.fixtures
    ]
    if timed := len(panel.timed_fixtures):
        label = [Markdown("**geometric mean**"), count(timed, "fixture")]
        rows.append([*label, *(column.mean for column in columns), ""])
    header = ["fixture", "group", *(Markdown(column.title) for column in columns), "match"]
    return markup.table(header, rows, "ll" + "r" * len(columns))


def _classify_column(panel: Panel, engine: str, title: str) -> _Column | None:
    found = {f: panel.results[f, engine].classify_ns_per_byte for f in panel.timings.get(engine, {})}
    timings = {fixture: value for fixture, value in found.items() if value}
    if not timings:
        return None
    mean = geometric_mean(timings.values()) if len(timings) == len(panel.timed_fixtures) else None
    return _Column(title, lambda fixture: figure(timings.get(fixture)), figure(mean))


def _time_column(panel: Panel, engine: str, title: str) -> _Column:
    def cell(fixture: str) -> str:
        result = panel.results.get((fixture, engine))
        if result is None:
            return BLANK
        if result.status != "ok":
            return result.status
        timing = panel.timings.get(engine, {}).get(fixture)
        return with_spread(timing, result) if timing else "not ranked"

    return _Column(title, cell, figure(panel.mean(engine)))


def _ratio_column(panel: Panel, subjects: list[str], rival: str) -> _Column:
    speedups = [panel.speedups(subject, rival) for subject in subjects]

    def joined(parts: list[str]) -> str:
        return " / ".join(parts) if set(parts) != {BLANK} else BLANK

    def mean(ratios: dict[str, float]) -> str:
        partial = f" (of {len(ratios)})" if len(ratios) < len(panel.timed_fixtures) else ""
        return times(geometric_mean(ratios.values())) + partial if ratios else BLANK

    return _Column(
        f"×vs {name(rival)}",
        lambda fixture: joined([times(ratios.get(fixture)) for ratios in speedups]),
        joined([mean(ratios) for ratios in speedups]),
    )


def _change_column(row: Row, alone: bool) -> _Column:
    cells: dict[str, str] = {cell.head.fixture: judged(cell.change) for cell in row.cells}
    title = "Δ base" if alone else f"Δ base, {name(row.engine)}"
    return _Column(title, lambda fixture: cells.get(fixture, BLANK), judged(row.change))


def _match(run: Run, panel: Panel, fixture: str) -> Markdown:
    results = [result for engine in panel.engines if (result := panel.results.get((fixture, engine)))]
    differing = {result.engine: result for result in results if result.status == "mismatch"}
    if wrong := [engine for engine, result in differing.items() if not run.excuses(result)]:
        return Markdown(f"**✗** {names(wrong)}")
    if not any(result.status == "ok" for result in results):
        return Markdown(BLANK)
    return Markdown(f"✓ except {names(differing)}" if differing else "✓")


def _model_notes(run: Run, model: str) -> Iterator[str]:
    info = run.model(model)
    yield from (markup.text(note, REASON_LIMIT) for note in info.notes)
    if rewritten := [engine for engine, regexes in info.rewrites.items() if regexes]:
        yield f"The pattern was respelled for {names(rewritten, shown=8)}, to keep its meaning."


def samples(run: Run) -> list[str]:
    """Which inputs were too large to time whole."""
    return [
        f"{name(fixture)} was timed on a sample of {size(info.bytes)}; `--sample` sets the size."
        for fixture, info in run.fixtures.items()
        if info.sampled and info.bytes
    ]


def _overview(run: Run, firsts: list[Panel]) -> str:
    engines = list(dict.fromkeys(engine for panel in firsts for engine in panel.timings)) or firsts[0].engines
    subjects, rivals = _subjects(run, engines), _rivals(run, engines)
    rows = [
        [
            name(panel.setting._replace(shape="whole").label()),
            name(panel.setting.shape),
            *(figure(panel.mean(engine)) for engine in engines),
            *(_ratio_column(panel, subjects, rival).mean for rival in rivals),
        ]
        for panel in firsts
    ]
    header = ["model", "shape", *map(name, engines), *(Markdown(f"×vs {name(rival)}") for rival in rivals)]
    return markup.table(header, rows, "ll" + "r" * (len(header) - 2))


def _thread_table(sweeps: list[list[Panel]]) -> str:
    counts = sorted({panel.setting.threads for sweep in sweeps for panel in sweep})
    rows = []
    for sweep in sweeps:
        for engine in sweep[0].timings:
            rates = throughputs(sweep, engine)
            start = next(iter(rates.values()), 1.0)
            cells = [
                f"{figure(rates[n])} ({times(rates[n] / start)})" if n in rates else BLANK for n in counts
            ]
            rows.append([name(sweep[0].setting.model), name(sweep[0].setting.shape), name(engine), *cells])
    header = ["model", "shape", "engine", *(count(number, "thread") for number in counts)]
    return markup.table(header, rows, "lll" + "r" * len(counts))


def _memory_table(run: Run) -> str:
    rows = []
    for each in run.memory:
        peak, idle = each.peak_rss_bytes, each.idle_rss_bytes
        added = max(peak - idle, 0) if peak is not None and idle is not None else None
        rows.append(
            [name(each.model), name(each.engine), duration(each.setup_ns), *map(mebibytes, (peak, added))]
        )
    return markup.table(["model", "engine", "compile time", "peak RSS", "above idle"], rows, "llrrr")
