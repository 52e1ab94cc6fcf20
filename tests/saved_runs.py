"""Made-up runs with known true times, and what a reader sees of the Markdown made from them."""

import random
from html.parser import HTMLParser

import cmarkgfm
from cmarkgfm.cmark import Options

from pretok_bench import results
from pretok_bench.results import EngineInfo, FixtureInfo, Machine, ModelInfo, Result, Run

SPEEDS = {"fsm": 0.5, "fsm-scalar": 4.0, "onig": 50.0, "pcre2": 8.0, "regex": 60.0}
BUILDS = {"base": 2.0, "head": 2.0}
FIXTURES = ("eng_Latn", "tha_Thai", "code_mixed", "math_latex")
SIZE_BYTES = 10_000


def made_up_run(
    speeds=SPEEDS, models=("gpt2",), fixtures=FIXTURES, factor=None, noise=0.0, seed=0, workers=6, **fields
):
    """`factor(model, fixture, engine)` scales a true time; each worker strays from it by about `noise`."""
    generator = random.Random(seed)
    rows = []
    for model in models:
        luck = {engine: [generator.lognormvariate(0, noise) for _ in range(workers)] for engine in speeds}
        for fixture in fixtures:
            for engine, speed in speeds.items():
                true_ns = SIZE_BYTES * speed * (factor(model, fixture, engine) if factor else 1)
                numbers = [worker for worker in range(workers) for _ in range(3)]
                samples = [true_ns * luck[engine][n] * generator.lognormvariate(0, noise) for n in numbers]
                rows.append(
                    Result(
                        model=model,
                        fixture=fixture,
                        engine=engine,
                        bytes=SIZE_BYTES,
                        status="ok",
                        samples_ns=samples,
                        sample_workers=numbers,
                        classify_ns_per_byte=speed / 2 if engine.startswith("fsm") else None,
                    )
                )
    return Run(
        machine=Machine(cpu="Test CPU", isa="avx2"),
        date="2026-01-02T03:04:05+00:00",
        engines={engine: _described(engine) for engine in speeds},
        models={model: ModelInfo(hash="pattern", reference="onig") for model in models},
        fixtures={fixture: FixtureInfo(group="text", hash="text") for fixture in fixtures},
        results=rows,
        **fields,
    )


def _described(engine):
    is_stock = engine in ("onig", "pcre2", "regex")
    kernel = {"fsm": "simd", "fsm-scalar": "scalar"}.get(engine, "")
    return EngineInfo(
        version="1.0", own=not is_stock, regex_library=is_stock, kernel=kernel, interpreted=engine == "regex"
    )


def scaled(everything=1.0, **by_engine):
    return lambda model, fixture, engine: everything * by_engine.get(engine, 1.0)


def spoil(run, engine, status="mismatch", fixture="eng_Latn", reason="first differs at byte 7", **fields):
    """Turns the engine's results on one fixture into failures."""
    for number, result in enumerate(run.results):
        if (result.engine, result.fixture) == (engine, fixture):
            run.results[number] = Result(**result.key._asdict(), status=status, reason=reason, **fields)
    return run


def saved(run, path):
    results.save(run, path)
    return str(path)


class Page(HTMLParser):
    """Markdown as GitHub's own renderer shows it, with raw HTML let through so that any would be seen."""

    def __init__(self, markdown):
        super().__init__()
        self.tags, self.tables, self.text, self.outside_code = set(), [], "", ""
        self._open = []
        self.feed(cmarkgfm.github_flavored_markdown_to_html(markdown, options=Options.CMARK_OPT_UNSAFE))

    def handle_starttag(self, tag, attrs):
        self.tags.add(tag)
        self._open.append(tag)
        if tag == "table":
            self.tables.append([])
        elif tag == "tr":
            self.tables[-1].append([])
        elif tag in ("td", "th"):
            self.tables[-1][-1].append("")

    def handle_endtag(self, tag):
        self._open.pop()

    def handle_data(self, data):
        self.text += data
        if "code" not in self._open:
            self.outside_code += data
        if "td" in self._open or "th" in self._open:
            self.tables[-1][-1][-1] += data

    def records(self, number):
        header, *rows = self.tables[number]
        return [dict(zip(header, row, strict=True)) for row in rows]
