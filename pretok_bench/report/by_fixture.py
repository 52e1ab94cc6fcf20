"""The tables of `bench` that have a row for each fixture and then the mean: the narrow ones, and `--wide`."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from statistics import geometric_mean

from pretok_bench.compare.comparison import ComparisonRow
from pretok_bench.report import tables
from pretok_bench.report.figures import (
    BLANK,
    count,
    figure,
    mean_of,
    plus_minus,
    side_by_side,
    times,
    with_spread,
)
from pretok_bench.report.markup import Markdown, name, names
from pretok_bench.report.tables import PREFERRED_WIDTH, Column
from pretok_bench.report.verdict import change_cell
from pretok_bench.results import Run
from pretok_bench.results.matrix import ResultMatrix

_PASS_COLUMNS_PER_TABLE = 4


def narrow_tables(run: Run, matrix: ResultMatrix, compared: list[ComparisonRow]) -> Iterator[str]:
    """One table for each question, under its heading."""
    fixtures = _fixtures(matrix)
    if compared:
        yield "#### Δ base by fixture"
        yield tables.fitted([fixtures], [_changes(matrix, row, name(row.engine)) for row in compared])

    ranked = list(matrix.ranking())
    timings = [_timings(matrix, engine, spread=True) for engine in ranked]
    spreads_fit = tables.width([fixtures, *timings]) <= PREFERRED_WIDTH
    if not spreads_fit:
        timings = [_timings(matrix, engine, spread=False) for engine in ranked]
    yield "#### ns/byte by fixture"
    yield tables.fitted([fixtures], timings)

    subjects, rivals = subjects_and_rivals(run, [matrix])
    if rivals:
        rivals.sort(key=ranked.index)
        shared = [_speedups(matrix, subjects, rival) for rival in rivals]
        can_share_cells = tables.width([fixtures, *shared]) <= PREFERRED_WIDTH
        for group in [subjects] if can_share_cells else [[subject] for subject in subjects]:
            yield f"#### Speed-up of {' / '.join(map(name, group))}: times as fast as each rival"
            yield tables.fitted([fixtures], [_speedups(matrix, group, rival) for rival in rivals])

    if passes := [column for engine in matrix.timings for column in _passes(matrix, engine)]:
        yield "#### Classify against the whole split, ns/byte"
        for start in range(0, len(passes), _PASS_COLUMNS_PER_TABLE):
            yield tables.from_columns([fixtures, *passes[start : start + _PASS_COLUMNS_PER_TABLE]])

    if not spreads_fit:
        yield "#### Spread of the samples"
        labels = Column("fixture", [name(fixture) for fixture in matrix.fixtures], "l")
        yield tables.fitted([labels], [_spreads(matrix, engine) for engine in ranked])


def wide_table(run: Run, matrix: ResultMatrix, compared: list[ComparisonRow]) -> str:
    """Every figure in one table. Scripts read it, so its headings do not change."""
    groups = {fixture: name(run.fixture(fixture).group) for fixture in matrix.fixtures}
    covered = count(len(matrix.timed_fixtures), "fixture")
    columns = [_fixtures(matrix), _column(matrix, "group", groups, covered, "l")]

    ours = _our_engines(run, matrix.engines)
    for path, engine in ours.items():
        if classify := matrix.classify_times(engine):
            cells = {fixture: figure(time) for fixture, time in classify.items()}
            columns.append(_column(matrix, f"classify {path}", cells, mean_of(matrix, classify)))
    for path, engine in ours.items():
        columns.append(replace(_timings(matrix, engine, spread=True), title=f"pipe {path}"))
    columns += [_timings(matrix, e, spread=True) for e in matrix.engines if e not in ours.values()]

    subjects, rivals = subjects_and_rivals(run, [matrix])
    columns += [_speedups(matrix, subjects, rival) for rival in rivals]
    for row in compared:
        title = "Δ base" if len(compared) == 1 else Markdown(f"Δ base, {name(row.engine)}")
        columns.append(_changes(matrix, row, title))
    matches = {fixture: _match(run, matrix, fixture) for fixture in matrix.fixtures}
    return tables.from_columns([*columns, _column(matrix, "match", matches, "", "l")])


def wide_legend(run: Run, matrices: list[ResultMatrix]) -> str:
    ours = _our_engines(run, run.engine_names())
    parts = [f"*pipe {path}* is {name(engine)}." for path, engine in ours.items()]
    subjects, rivals = subjects_and_rivals(run, matrices)
    if rivals:
        parts.append(f"*×vs*: how many times as fast as that engine, for {' / '.join(map(name, subjects))}.")
    return " ".join([*parts, "*match*: the piece boundaries equal the reference's."])


def timed_engines(matrices: list[ResultMatrix]) -> list[str]:
    return list(dict.fromkeys(e for matrix in matrices for e in matrix.engines if matrix.times(e)))


def subjects_and_rivals(run: Run, matrices: list[ResultMatrix]) -> tuple[list[str], list[str]]:
    """Whose speed-ups are given (our splitter's, else the user's, else the first engine's), and over whom."""
    timed = timed_engines(matrices)
    if ours := _our_engines(run, timed):
        return list(ours.values()), [engine for engine in timed if not run.engine(engine).kernel]
    others = [engine for engine in timed if engine != run.baseline]
    own = [engine for engine in others if run.engine(engine).own]
    subjects = (own or others)[:1]
    # Δ base already relates the user's builds, and more exactly, as it pairs their rounds.
    left_out = subjects if run.baseline is None else subjects + own
    return subjects, [engine for engine in others if engine not in left_out]


def _our_engines(run: Run, engines: list[str]) -> dict[str, str]:
    """The first of our own engines on each path."""
    found = {}
    for path in ("SIMD", "scalar"):
        if on_path := [engine for engine in engines if run.engine(engine).kernel == path.lower()]:
            found[path] = on_path[0]
    return found


def _column(
    matrix: ResultMatrix, title: str, cells: Mapping[str, str], mean: str, align: str = "r"
) -> Column:
    body = [cells.get(fixture, BLANK) for fixture in matrix.fixtures]
    return Column(title, [*body, mean] if matrix.timed_fixtures else body, align)


def _fixtures(matrix: ResultMatrix) -> Column:
    cells = {fixture: name(fixture) for fixture in matrix.fixtures}
    return _column(matrix, "fixture", cells, Markdown("**geometric mean**"), "l")


def _timings(matrix: ResultMatrix, engine: str, spread: bool) -> Column:
    cells = {}
    for fixture, result in matrix.results_of(engine).items():
        if time := matrix.times(engine).get(fixture):
            cells[fixture] = with_spread(time, result) if spread else figure(time)
        else:
            cells[fixture] = "not ranked" if result.status == "ok" else result.status
    return _column(matrix, name(engine), cells, mean_of(matrix, matrix.times(engine)))


def _spreads(matrix: ResultMatrix, engine: str) -> Column:
    cells = {fixture: plus_minus(matrix.results[fixture, engine]) for fixture in matrix.times(engine)}
    return Column(name(engine), [cells.get(fixture) or BLANK for fixture in matrix.fixtures])


def _speedups(matrix: ResultMatrix, subjects: list[str], rival: str) -> Column:
    by_subject = [matrix.speedups(subject, rival) for subject in subjects]
    cells = {f: side_by_side([times(ratios.get(f)) for ratios in by_subject]) for f in matrix.fixtures}
    means = side_by_side([mean_of(matrix, ratios, times) for ratios in by_subject])
    return _column(matrix, Markdown(f"×vs {name(rival)}"), cells, means)


def _changes(matrix: ResultMatrix, row: ComparisonRow, title: str) -> Column:
    cells = {each.head.fixture: change_cell(each.change) for each in row.fixtures}
    return _column(matrix, title, cells, change_cell(row.change))


def _passes(matrix: ResultMatrix, engine: str) -> list[Column]:
    parts, wholes = matrix.classify_times(engine), matrix.times(engine)
    if not parts:
        return []
    shares = {fixture: part / wholes[fixture] for fixture, part in parts.items()}
    cells = {fixture: f"{figure(part)} ({shares[fixture]:.0%})" for fixture, part in parts.items()}
    mean = f"{figure(geometric_mean(parts.values()))} ({geometric_mean(shares.values()):.0%})"
    return [
        _column(matrix, Markdown(f"{name(engine)} classify"), cells, mean),
        replace(_timings(matrix, engine, spread=False), title=Markdown(f"{name(engine)} whole")),
    ]


def _match(run: Run, matrix: ResultMatrix, fixture: str) -> Markdown:
    results = [result for engine in matrix.engines if (result := matrix.results.get((fixture, engine)))]
    differing = {result.engine: result for result in results if result.status == "mismatch"}
    if wrong := [engine for engine, result in differing.items() if not run.excuses(result)]:
        return Markdown(f"**✗** {names(wrong)}")
    if not any(result.status == "ok" for result in results):
        return Markdown(BLANK)
    return Markdown(f"✓ except {names(differing)}" if differing else "✓")
