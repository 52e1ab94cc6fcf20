"""The tables of a run that timed splitters: an overview, each model's ranking, then threads and memory."""

from collections.abc import Iterator
from statistics import geometric_mean

from pretok_bench.compare.comparison import ComparisonRow
from pretok_bench.report import by_fixture, tables
from pretok_bench.report.figures import BLANK, count, duration, figure, mean_of, mebibytes, times
from pretok_bench.report.markup import Markdown, bullets, name, names, remark
from pretok_bench.report.tables import Column
from pretok_bench.results import Run
from pretok_bench.results.matrix import ResultMatrix, thread_sweeps, throughputs


def sections(run: Run, compared: list[ComparisonRow], wide: bool) -> Iterator[str]:
    sweeps = thread_sweeps(run)
    # More threads show only in the table of thread scaling.
    matrices = [sweep[0] for sweep in sweeps]
    if not wide:
        yield from _overview(run, matrices)
    noted = set()
    for matrix in matrices:
        rows = [row for row in compared if row.setting == matrix.setting]
        yield f"### {name(matrix.setting.label())}"
        yield by_fixture.wide_table(run, matrix, rows) if wide else _ranking(run, matrix)
        if (model := matrix.setting.model) not in noted:
            noted.add(model)
            yield bullets(_model_notes(run, model))
        if matrix.timings and not wide:
            yield from by_fixture.narrow_tables(run, matrix, rows)
    if wide:
        yield from _overview(run, matrices)
    if scaled := [sweep for sweep in sweeps if len(sweep) > 1 and sweep[0].timings]:
        yield "### Thread scaling, MB/s"
        yield _threads(scaled)
    if run.memory:
        yield "### Compile time and memory, each in a fresh process"
        yield _memory(run)


def legend(run: Run, wide: bool) -> str:
    matrices = [sweep[0] for sweep in thread_sweeps(run)]
    parts = ["Times are medians, ± half the interquartile range. Means over fixtures are geometric."]
    if any(result.classify_ns_per_byte for result in run.results):
        parts.append("*classify* is the splitter's first step.")
    if wide:
        parts.append(by_fixture.wide_legend(run, matrices))
    if any(len(timed) < len(each.timed_fixtures) for each in matrices for timed in each.timings.values()):
        parts.append("*(of N)*: a mean over only N fixtures. A ratio covers those that both engines passed.")
    if interpreted := [engine for engine in run.engine_names() if run.engine(engine).interpreted]:
        parts.append(f"Times of {names(interpreted)} include the Python interpreter's cost.")
    return " ".join(parts)


def _overview(run: Run, matrices: list[ResultMatrix]) -> Iterator[str]:
    engines = by_fixture.timed_engines(matrices)
    if len(matrices) < 2 or not engines:
        return
    rankings = [matrix.ranking() for matrix in matrices]
    engines.sort(key=lambda e: geometric_mean(ranking[e] or 1.0 for ranking in rankings if e in ranking))
    labels = [
        Column("model", [name(matrix.setting._replace(shape="whole").label()) for matrix in matrices], "l"),
        Column("shape", [name(matrix.setting.shape) for matrix in matrices], "l"),
    ]
    means = [Column(name(e), [mean_of(matrix, matrix.times(e)) for matrix in matrices]) for e in engines]
    yield "### Mean ns/byte by model and shape"
    yield tables.fitted(labels, means)

    def speedups(subject: str, rival: str) -> Column:
        cells = [mean_of(matrix, matrix.speedups(subject, rival), times) for matrix in matrices]
        return Column(Markdown(f"×vs {name(rival)}"), cells)

    subjects, rivals = by_fixture.subjects_and_rivals(run, matrices)
    if rivals:
        for subject in subjects:
            yield f"#### Speed-up of {name(subject)}: times as fast as each rival"
            yield tables.fitted(labels, [speedups(subject, rival) for rival in engines if rival in rivals])


def _ranking(run: Run, matrix: ResultMatrix) -> str:
    rows = []
    for engine, time_ratio in matrix.ranking().items():
        timed = matrix.times(engine)
        rate = figure(1000 / geometric_mean(timed.values()))
        rows.append(
            [name(engine), mean_of(matrix, timed), rate, times(time_ratio), _match(run, matrix, engine)]
        )
    for engine in matrix.engines:
        if not matrix.times(engine):
            rows.append([name(engine), BLANK, BLANK, BLANK, _match(run, matrix, engine)])
    return tables.from_rows(["engine", "ns/byte", "MB/s", "time vs fastest", "match"], rows, "lrrrl")


def _match(run: Run, matrix: ResultMatrix, engine: str) -> Markdown:
    results = matrix.results_of(engine).values()
    right = sum(result.status == "ok" for result in results)
    differing = [result for result in results if result.status == "mismatch"]
    parts = []
    if any(not run.excuses(result) for result in differing):
        parts.append(f"**✗** differs on {len(differing)} of {len(results)}")
    elif differing:
        parts.append(f"differs on {len(differing)} of {len(results)}, tolerated")
    elif right:
        parts.append("✓" if right == len(matrix.fixtures) else f"✓ {right} of {len(matrix.fixtures)}")
    parts += sorted({result.status for result in results} - {"ok", "mismatch"})
    if right and not matrix.times(engine):
        parts.append("not ranked")
    return Markdown(", ".join(parts))


def _model_notes(run: Run, model: str) -> Iterator[str]:
    info = run.model(model)
    yield from map(remark, info.notes)
    if rewritten := [engine for engine, regexes in info.rewrites.items() if regexes]:
        yield f"The pattern was respelled for {names(rewritten, shown=8)}, to keep its meaning."


def _threads(sweeps: list[list[ResultMatrix]]) -> str:
    rows = [(sweep, engine) for sweep in sweeps for engine in sweep[0].ranking()]
    labels = [
        Column("model", [name(sweep[0].setting.model) for sweep, _ in rows], "l"),
        Column("shape", [name(sweep[0].setting.shape) for sweep, _ in rows], "l"),
        Column("engine", [name(engine) for _, engine in rows], "l"),
    ]

    def cell(sweep: list[ResultMatrix], engine: str, threads: int) -> str:
        rates = throughputs(sweep, engine)
        if threads not in rates:
            return BLANK
        return f"{figure(rates[threads])} ({times(rates[threads] / rates[min(rates)])})"

    thread_counts = sorted({matrix.setting.threads for sweep in sweeps for matrix in sweep})
    columns = [Column(count(n, "thread"), [cell(*row, n) for row in rows]) for n in thread_counts]
    return tables.fitted(labels, columns)


def _memory(run: Run) -> str:
    rows = []
    for each in run.memory:
        peak, idle = each.peak_rss_bytes, each.idle_rss_bytes
        added = max(peak - idle, 0) if peak is not None and idle is not None else None
        figures = [duration(each.setup_ns), mebibytes(peak), mebibytes(added)]
        rows.append([name(each.model), name(each.engine), *figures])
    return tables.from_rows(["model", "engine", "compile time", "peak RSS", "above idle"], rows, "llrrr")
