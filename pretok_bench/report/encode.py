"""The tables of a run that timed whole tokenizers."""

from collections.abc import Iterator, Sequence
from statistics import geometric_mean

from pretok_bench.report import tables
from pretok_bench.report.figures import (
    BLANK,
    count,
    duration,
    figure,
    mebibytes,
    side_by_side,
    times,
    with_spread,
)
from pretok_bench.report.markup import Markdown, bullets, name, remark
from pretok_bench.results import Result, Run
from pretok_bench.results.matrix import ResultMatrix, Setting

_LEGEND = (
    "Each library turns `str` into `list[int]`, on one thread unless a column says otherwise. Figures are "
    "medians, ± half the interquartile range; a library's row is their geometric mean over the fixtures.  \n"
    "*first*: a fresh process meets the text for the first time. *warm*: the same text again, which flatters "
    "libraries that cache. Two figures in a cell are first / warm."
)
_SHARE_HEADER = ("est. split ns/byte", "est. split share", "est. speed-up with fsm")


def sections(run: Run) -> Iterator[str]:
    for model in dict.fromkeys(result.model for result in run.results):
        yield from _ModelTables(run, model).sections()
    yield _LEGEND


class _ModelTables:
    def __init__(self, run: Run, model: str) -> None:
        self.run, self.model = run, model
        self.results = [result for result in run.results if result.model == model]
        self.first, self.warm = self._matrix(first_pass=True), self._matrix(first_pass=False)
        self.wrong = {result.engine for result in self.results if result.status == "mismatch"}

        has_all_first_passes = self.first.timings.keys() >= self.warm.timings.keys()
        ranking = (self.first if has_all_first_passes else self.warm).ranking()
        self.ranked = [engine for engine in ranking if self.warm.times(engine) and engine not in self.wrong]
        self.engines = self.ranked + [engine for engine in self.warm.engines if engine not in self.ranked]
        in_given_order = [engine for engine in self.warm.engines if engine in self.ranked]
        self.baseline = run.baseline or next(iter(in_given_order or self.warm.timings), "")

    def _matrix(self, first_pass: bool) -> ResultMatrix:
        # The fixtures are recorded before the pooled text, which may share a setting with them.
        setting = Setting.of(self.results[0])._replace(first_pass=first_pass)
        results = [r for r in self.results if Setting.of(r) == setting and not self._is_pooled(r)]
        return ResultMatrix(self.run, setting, results)

    def _is_pooled(self, result: Result) -> bool:
        return self.run.fixture(result.fixture).pooled

    def sections(self) -> Iterator[str]:
        yield f"### {name(self.warm.setting.label())}"
        yield self._summary()
        yield bullets(map(remark, self.run.model(self.model).notes))
        calls = {
            engine: self.run.engine(engine).settings for engine in self.engines if self.warm.times(engine)
        }
        if any(calls.values()):
            yield "#### The calls that were timed"
            yield bullets(f"{name(engine)}: {remark(call)}" for engine, call in calls.items() if call)
        if self.ranked:
            yield "#### The split's share (estimates)"
            yield self._shares()
            yield (
                "The split is our timing of the engine that the library uses, not a measurement inside the "
                "library. It is blank where we cannot time that engine."
            )
        pooled = [result for result in self.results if self._is_pooled(result)]
        if on_one_thread := [result for result in pooled if result.threads == 1]:
            yield "#### Single texts and batches, warm MB/s"
            yield _pooled_table(on_one_thread, self.engines, by_threads=False)
        if any(result.threads > 1 for result in pooled):
            yield "#### Thread scaling of batches, warm MB/s"
            yield _pooled_table([result for result in pooled if result.batch], self.engines, by_threads=True)
        if loaded := {r.engine for r in self.warm.results.values() if r.status != "unsupported"}:
            yield "#### By fixture"
            yield self._by_fixture([engine for engine in self.engines if engine in loaded])

    def _summary(self) -> str:
        footprints = {each.engine: each for each in self.run.memory if each.model == self.model}
        rows = []
        for engine in self.engines:
            fixtures = [] if engine in self.wrong else list(self.warm.times(engine))
            footprint = footprints.get(engine)
            row = [
                self._label(engine, fixtures),
                name(self.run.engine(engine).version),
                *self._speed_cells(engine, fixtures),
                duration(footprint.setup_ns if footprint else None),
                mebibytes(footprint.peak_rss_bytes if footprint else None),
                self._ids_cell([result for result in self.results if result.engine == engine]),
            ]
            rows.append(row)
        header = ["library", "version", *self._speed_header(), "load time", "peak RSS", "ids"]
        return tables.from_rows(header, rows, "llrrrrrrr")

    def _shares(self) -> str:
        rows = []
        for engine in self.ranked:
            fixtures = list(self.warm.times(engine))
            first, warm = self._passes(engine, fixtures)
            split_engine = next((result.split.engine for result in warm if result.split), BLANK)
            whole = side_by_side([figure(_ns_per_byte(each)) if each else BLANK for each in (first, warm)])
            rows.append(
                [self._label(engine, fixtures), name(split_engine), whole, *_share_cells(first, warm)]
            )
        return tables.from_rows(["library", "split engine", "encode ns/byte", *_SHARE_HEADER], rows, "llrrrr")

    def _by_fixture(self, engines: list[str]) -> str:
        rows = []
        for fixture in self.warm.fixtures:
            for engine in engines:
                if result := self.warm.results.get((fixture, engine)):
                    speeds = self._speed_cells(engine, [fixture])
                    shares = _share_cells(*self._passes(engine, [fixture]))
                    rows.append([name(fixture), name(engine), *speeds, *shares, self._ids_cell([result])])
        header = ["fixture", "library", *self._speed_header(), *_SHARE_HEADER, "ids"]
        return tables.from_rows(header, rows, "llrrrrrrrr")

    def _passes(self, engine: str, fixtures: Sequence[str]) -> list[list[Result]]:
        """For the first pass and the warm one, a timed result on each of the fixtures, or none at all."""
        return [
            [matrix.results[f, engine] for f in fixtures]
            if matrix.times(engine).keys() >= set(fixtures)
            else []
            for matrix in (self.first, self.warm)
        ]

    def _label(self, engine: str, fixtures: Sequence[str]) -> Markdown:
        if 0 < len(fixtures) < len(self.warm.timed_fixtures):
            return Markdown(f"{name(engine)} ({len(fixtures)} of {len(self.warm.timed_fixtures)} fixtures)")
        return name(engine)

    def _speed_header(self) -> list[str]:
        against = Markdown(f"×vs {name(self.baseline)}" if self.baseline else "×vs")
        return ["first MB/s", "warm MB/s", "M tokens/s", "latency per text", against]

    def _speed_cells(self, engine: str, fixtures: Sequence[str]) -> list[str]:
        rates, token_rates, latencies = zip(*map(_speeds, self._passes(engine, fixtures)), strict=True)
        speedups = []
        for matrix in (self.first, self.warm):
            ratios = [ratio for f, ratio in matrix.speedups(engine, self.baseline).items() if f in fixtures]
            speedups.append(times(geometric_mean(ratios)) if ratios else BLANK)
        return [*rates, side_by_side(token_rates), side_by_side(latencies), side_by_side(speedups)]

    def _ids_cell(self, results: Sequence[Result]) -> str:
        statuses = {result.status for result in results}
        if "mismatch" in statuses:
            return Markdown("**✗** differ")
        if crashes := statuses & {"error", "timeout"}:
            return ", ".join(sorted(crashes))
        if "ok" not in statuses:
            return "unsupported"
        return "reference" if results[0].engine == self.run.model(self.model).reference else "✓"


def _ns_per_byte(results: Sequence[Result]) -> float:
    return geometric_mean(result.ns_per_byte for result in results if result.ns_per_byte)


def _speeds(results: list[Result]) -> tuple[str, str, str]:
    """MB/s, millions of tokens a second, and the time for one text."""
    if not results:
        return BLANK, BLANK, BLANK
    cost = _ns_per_byte(results)
    # A text may give no tokens at all.
    tokens_per_byte = [result.pieces / result.bytes for result in results if result.pieces and result.bytes]
    text_bytes = geometric_mean(max(result.bytes, 1) / max(result.texts, 1) for result in results)
    return (
        with_spread(1000 / cost, results[0]) if len(results) == 1 else figure(1000 / cost),
        figure(1000 * geometric_mean(tokens_per_byte) / cost) if tokens_per_byte else BLANK,
        duration(cost * text_bytes),
    )


def _share_cells(first: list[Result], warm: list[Result]) -> list[str]:
    """The split's ns/byte, its share of both passes, and the speed-up of both with fsm."""
    splits = [result.split for result in warm if result.split]
    if not splits or len(splits) < len(warm):
        return [BLANK, BLANK, BLANK]
    theirs = geometric_mean(split.ns_per_byte for split in splits)
    fsm_costs = [split.fsm_ns_per_byte for split in splits if split.fsm_ns_per_byte]
    ours = geometric_mean(fsm_costs) if len(fsm_costs) == len(splits) else None
    shares, speedups = [], []
    for results in (first, warm):
        whole = _ns_per_byte(results) if results else 0
        # A part that outlasts the whole shows that the estimate does not hold for this library.
        holds = theirs < whole
        shares.append(f"{theirs / whole:.0%}" if holds else BLANK)
        speedups.append(times(whole / (whole - theirs + ours)) if holds and ours else BLANK)
    return [figure(theirs), side_by_side(shares), side_by_side(speedups)]


def _pooled_table(results: list[Result], engines: list[str], by_threads: bool) -> str:
    """A column for each way of feeding the pooled text."""
    by_cell = {(result.engine, Setting.of(result)): result for result in results}

    def title(setting: Setting) -> str:
        call = "batch" if setting.batch else "single"
        parts = [setting.shape, count(setting.threads, "thread") if by_threads else call]
        if setting.special_tokens:
            parts.append("special tokens")
        return name(", ".join(parts))

    def cell(engine: str, setting: Setting) -> str:
        result = by_cell.get((engine, setting))
        if result is None or result.status == "unsupported":
            return BLANK
        if result.ns_per_byte is None:
            return result.status
        rate = figure(1000 / result.ns_per_byte)
        on_one_thread = by_cell.get((engine, setting._replace(threads=1)))
        if setting.threads > 1 and on_one_thread and on_one_thread.ns_per_byte:
            return f"{rate} ({times(on_one_thread.ns_per_byte / result.ns_per_byte)})"
        return rate

    def position(setting: Setting) -> tuple[bool, bool, str, bool, int]:
        return setting.special_tokens, setting.shape != "lines", setting.shape, setting.batch, setting.threads

    settings = sorted(set(map(Setting.of, results)), key=position)
    present = {result.engine for result in results}
    rows = [[name(e), *(cell(e, setting) for setting in settings)] for e in engines if e in present]
    return tables.from_rows(["library", *map(title, settings)], rows, "l" + "r" * len(settings))
