"""The run of scoreboard.py as Markdown."""

from collections.abc import Callable, Iterator, Mapping, Sequence

from pretok_bench.report import markup
from pretok_bench.report.figures import BLANK, count, figure, mean_of, size
from pretok_bench.report.markup import Markdown
from pretok_bench.report.tables import from_rows
from pretok_bench.results import Run
from pretok_bench.results.matrix import ResultMatrix, matrices

FLOOR = "floor"
RIVALS = {
    "bitcannon": "bitcannon",
    "logos": "logos",
    "pcre2": "PCRE2-JIT",
    "fancy": "fancy-regex",
    "onig": "Oniguruma",
    "regex": "Python regex",
}
HEADLINE_RIVALS = ("bitcannon", "pcre2", "onig")
INSTRUCTION_SETS = {"fsm-avx512": "AVX-512", "fsm-avx2": "AVX2", "fsm-neon": "NEON", "fsm-scalar": "scalar"}

Models = Mapping[str, ResultMatrix]


def render(run: Run, c_compiler: str, rust_compiler: str) -> str:
    models = {setting.model: matrix for setting, matrix in matrices(run).items()}
    ours = [engine for engine in INSTRUCTION_SETS if engine in run.engine_names()]
    blocks = [
        *introduction(run),
        headline(models, [engine for engine in ours if engine != "fsm-scalar"] or ours),
        "The best rival is the fastest of those below on each file. gigatoken is not measured.\n"
        "Only we are held to an instruction set. In every row, bitcannon uses AVX-512 if the CPU has it.",
        *against_each_rival(models, ours),
        *losses(models, ours),
        *against_the_floor(models, ours),
        *what_ran(run, c_compiler, rust_compiler),
        *each_file(models, ours),
    ]
    return markup.paragraphs(blocks) + "\n"


def best_rival(matrix: ResultMatrix, file: str) -> str:
    timed = [rival for rival in RIVALS if file in matrix.times(rival)]
    return min(timed, key=lambda rival: matrix.times(rival)[file])


def leads_on_the_best(matrix: ResultMatrix, engine: str) -> dict[str, float]:
    times = matrix.times(engine)
    return {file: matrix.times(best_rival(matrix, file))[file] / time for file, time in times.items()}


def with_worst(matrix: ResultMatrix, ratios: Mapping[str, float], worst_of: Callable[..., str] = min) -> str:
    if not ratios:
        return BLANK
    file = worst_of(ratios, key=ratios.get)
    return Markdown(f"{mean_of(matrix, ratios)} ({figure(ratios[file])} {markup.name(file)})")


def introduction(run: Run) -> Iterator[str]:
    total_bytes = sum(fixture.bytes or 0 for fixture in run.fixtures.values())
    yield "# Scoreboard"
    yield (
        f"Our splitter against its rivals, on one thread of {markup.text(run.machine.cpu)}, "
        f"on {run.date[:10]}. A figure is the geometric mean over {count(len(run.fixtures), 'file')} "
        f"({size(total_bytes)} in all), and × says how many times as fast we are.\n"
        "`benchmarks/scoreboard.py` wrote this page, and checked every split before it was timed. "
        "[Performance](../docs/performance.md) has the method."
    )


def headline(models: Models, ours: Sequence[str]) -> str:
    header = ["ours", "model", "ns/byte", "× best rival", "on our worst file"]
    header += [f"× {RIVALS[rival]}" for rival in HEADLINE_RIVALS]
    rows = []
    for engine in ours:
        for model, matrix in models.items():
            leads = leads_on_the_best(matrix, engine)
            row = [INSTRUCTION_SETS[engine], model, mean_of(matrix, matrix.times(engine))]
            row += [mean_of(matrix, leads), figure(min(leads.values()))]
            rows.append(row + [mean_of(matrix, matrix.speedups(engine, rival)) for rival in HEADLINE_RIVALS])
    return from_rows(header, rows, "ll" + "r" * len(header[2:]))


def against_each_rival(models: Models, ours: Sequence[str]) -> Iterator[str]:
    yield "## Against each rival"
    yield f"The brackets give our worst file. A rival has {BLANK} for a model that it cannot run."
    for engine in ours:
        rows = [["× best rival", *(with_worst(m, leads_on_the_best(m, engine)) for m in models.values())]]
        for rival, title in RIVALS.items():
            rows.append([f"× {title}", *(with_worst(m, m.speedups(engine, rival)) for m in models.values())])
        yield from_rows([INSTRUCTION_SETS[engine], *models], rows)


def losses(models: Models, ours: Sequence[str]) -> Iterator[str]:
    lines = []
    for engine in ours:
        places = []
        for model, matrix in models.items():
            if lost := [file for file, lead in leads_on_the_best(matrix, engine).items() if lead < 1]:
                places.append(f"\n  - {model}: {', '.join(map(markup.name, lost))}")
        verdict = "loses on these files:" if places else "beats every rival on every file."
        lines.append(f"Our {INSTRUCTION_SETS[engine]} code {verdict}{''.join(places)}")
    yield "## Where we lose"
    yield markup.bullets(lines)


def against_the_floor(models: Models, ours: Sequence[str]) -> Iterator[str]:
    yield "## Against the floor"
    yield (
        "The floor is a loop that only reads the text and writes as many spans as it has pieces. "
        "Our rows say how many times as long we take, so here lower is better."
    )
    rows = [["the floor, ns/byte", *(mean_of(matrix, matrix.times(FLOOR)) for matrix in models.values())]]
    for engine in ours:
        cells = [with_worst(matrix, matrix.speedups(FLOOR, engine), max) for matrix in models.values()]
        rows.append([INSTRUCTION_SETS[engine], *cells])
    yield from_rows(["", *models], rows)


def what_ran(run: Run, c_compiler: str, rust_compiler: str) -> Iterator[str]:
    commit = f" at commit {run.commit[:7]}" if run.commit else ""
    if run.dirty:
        commit += " with uncommitted changes"
    workers = max(result.workers for result in run.results)
    references = dict.fromkeys(RIVALS.get(model.reference, model.reference) for model in run.models.values())
    yield "## What ran"
    yield (
        f"pretok-bench {run.tool_version}{commit}, built by {c_compiler}, on {run.machine.system} "
        f"with Python {run.machine.python}. The rivals in Rust were built by {rust_compiler}.\n"
        f"Each engine was timed in {count(workers, 'fresh worker')}. "
        f"The right splits came from {' and '.join(references)}."
    )
    rows = [[title, run.engine(rival).version, run.engine(rival).settings] for rival, title in RIVALS.items()]
    yield from_rows(["rival", "version", "settings"], rows, pad=False)
    notes = [f"{name}: {note}" for name, model in run.models.items() for note in model.notes]
    notes += [
        f"{result.model}: {result.engine} has no time for {result.fixture}: {result.reason}"
        for result in run.results
        if result.status not in ("ok", "unsupported")
    ]
    yield markup.bullets(map(markup.remark, notes))


def each_file(models: Models, ours: Sequence[str]) -> Iterator[str]:
    yield "## Each file"
    yield "All figures are in ns/byte. The chart calls our splitter `fsm`."
    yield "![ns/byte of each engine on each file, for gpt2](../docs/gpt2-time.png)"
    for model, matrix in models.items():
        rows = []
        for file in matrix.fixtures:
            rival = best_rival(matrix, file)
            times = [figure(matrix.times(engine).get(file)) for engine in (FLOOR, *ours, rival)]
            rows.append([file, *times, RIVALS[rival]])
        header = [model, FLOOR, *(INSTRUCTION_SETS[engine] for engine in ours), "best rival", "which is"]
        yield from_rows(header, rows, "l" + "r" * len(header[1:-1]))
