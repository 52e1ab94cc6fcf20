"""The tables of a run that timed whole tokenizers."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from statistics import geometric_mean

from pretok_bench.report import markup
from pretok_bench.report.figures import BLANK, duration, figure, mebibytes, side_by_side, times, with_spread
from pretok_bench.report.markup import Markdown
from pretok_bench.report.notices import REASON_LIMIT, bullets, name
from pretok_bench.results import Result, Run
from pretok_bench.results.panels import Panel, panels

_LEGEND = (
    "Each library turns `str` into `list[int]`, on one thread unless a column says otherwise. Figures are "
    "medians, ± half the interquartile range; a library's row is their geometric mean over the fixtures.  \n"
    "*first*: a fresh process meets the text for the first time. *warm*: the same text again, which flatters "
    "libraries that cache. Two figures in a cell are first / warm."
)


@dataclass(frozen=True)
class _Passes:
    """One model's fixtures, on a first pass and warm."""

    first: Panel
    warm: Panel
    baseline: str

    def __iter__(self) -> Iterator[Panel]:
        return iter((self.first, self.warm))

    def covered(self, engine: str) -> list[str]:
        return [
            fixture for fixture in self.warm.timed_fixtures if fixture in self.warm.timings.get(engine, {})
        ]

    def results(self, engine: str, fixtures: Sequence[str]) -> list[list[Result]]:
        """For each pass, a timed result for every one of the fixtures, or none at all."""
        return [
            [panel.results[fixture, engine] for fixture in fixtures]
            if panel.timings.get(engine, {}).keys() >= set(fixtures)
            else []
            for panel in self
        ]


def sections(run: Run) -> Iterator[str]:
    every = panels(run)
    for model in dict.fromkeys(setting.model for setting in every):
        own = [panel for setting, panel in every.items() if setting.model == model]
        yield from _model_sections(run, model, own)
    yield _LEGEND


def _model_sections(run: Run, model: str, own: list[Panel]) -> Iterator[str]:
    warm, first = (_fixtures_only(run, own, first_pass) for first_pass in (False, True))
    order = (first if first.timings.keys() >= warm.timings.keys() else warm).ranking()
    ranked = [engine for engine in order if engine in warm.timings and not _differs(run, model, engine)]
    in_given_order = [engine for engine in warm.engines if engine in ranked] or list(warm.timings)
    passes = _Passes(first, warm, run.baseline or next(iter(in_given_order), ""))
    engines = [*ranked, *(engine for engine in warm.engines if engine not in ranked)]

    yield f"### {name(warm.setting.label())}"
    yield _summary(run, passes, engines)
    yield bullets(markup.text(note, REASON_LIMIT) for note in run.model(model).notes)
    if calls := [engine for engine in engines if run.engine(engine).settings and engine in warm.timings]:
        yield "#### The calls that were timed"
        yield bullets(f"{name(e)}: {markup.text(run.engine(e).settings, REASON_LIMIT)}" for e in calls)
    if ranked:
        yield "#### The split's share (estimates)"
        yield _share_table(passes, ranked)
        yield (
            "The split is our timing of the engine that the library uses, not a measurement inside the "
            "library. It is blank where we cannot time that engine."
        )
    pooled = [result for panel in own for result in panel.results.values() if _is_pooled(run, result)]
    if feeds := [result for result in pooled if result.threads == 1]:
        yield "#### Single texts and batches, warm MB/s"
        yield _pooled_table(feeds, engines, by_threads=False)
    if any(result.threads > 1 for result in pooled):
        yield "#### Thread scaling of batches, warm MB/s"
        yield _pooled_table([result for result in pooled if result.batch], engines, by_threads=True)
    loaded = {result.engine for result in warm.results.values() if result.status != "unsupported"}
    if loaded:
        yield "#### By fixture"
        yield _fixture_table(run, passes, [engine for engine in engines if engine in loaded])


def _is_pooled(run: Run, result: Result) -> bool:
    return run.fixture(result.fixture).pooled


def _fixtures_only(run: Run, own: list[Panel], first_pass: bool) -> Panel:
    # The fixtures are recorded before the pool, which may share a setting with them.
    setting = own[0].setting._replace(first_pass=first_pass)
    results = [
        result
        for panel in own
        if panel.setting == setting
        for result in panel.results.values()
        if not _is_pooled(run, result)
    ]
    return panels(run.model_copy(update={"results": results})).get(setting, Panel(setting))


def _differs(run: Run, model: str, engine: str) -> bool:
    return any((r.model, r.engine, r.status) == (model, engine, "mismatch") for r in run.results)


def _ns_per_byte(results: Sequence[Result]) -> float:
    return geometric_mean(result.ns_per_byte or 1 for result in results)


def _speed_cells(passes: _Passes, engine: str, fixtures: Sequence[str]) -> list[str]:
    """MB/s on each pass, then tokens/s, latency and speed-up for both."""
    rates, *others = zip(*map(_speeds, passes.results(engine, fixtures)), strict=True)
    gains = []
    for panel in passes:
        ratios = [ratio for f, ratio in panel.speedups(engine, passes.baseline).items() if f in fixtures]
        gains.append(times(geometric_mean(ratios)) if ratios else BLANK)
    return [*rates, *map(side_by_side, others), side_by_side(gains)]


def _speeds(results: list[Result]) -> list[str]:
    if not results:
        return [BLANK] * 3
    cost = _ns_per_byte(results)
    # A text may give no tokens at all.
    densities = [result.pieces / result.bytes for result in results if result.pieces and result.bytes]
    text_bytes = geometric_mean(max(result.bytes, 1) / max(result.texts, 1) for result in results)
    return [
        with_spread(1000 / cost, results[0]) if len(results) == 1 else figure(1000 / cost),
        figure(1000 * geometric_mean(densities) / cost) if densities else BLANK,
        duration(cost * text_bytes),
    ]


def _speed_header(passes: _Passes) -> list[str]:
    against = Markdown(f"×vs {name(passes.baseline)}" if passes.baseline else "×vs")
    return ["first MB/s", "warm MB/s", "M tokens/s", "latency per text", against]


def _ids(run: Run, results: Sequence[Result]) -> Markdown:
    statuses = {result.status for result in results}
    if "mismatch" in statuses:
        return Markdown("**✗** differ")
    if failed := statuses & {"error", "timeout"} or ("ok" not in statuses and statuses):
        return Markdown(", ".join(sorted(failed)))
    return Markdown("reference" if results[0].engine == run.model(results[0].model).reference else "✓")


def _label(passes: _Passes, engine: str, fixtures: Sequence[str]) -> Markdown:
    every = len(passes.warm.timed_fixtures)
    return Markdown(name(engine) + f" ({len(fixtures)} of {every} fixtures)" * (0 < len(fixtures) < every))


def _summary(run: Run, passes: _Passes, engines: list[str]) -> str:
    model = passes.warm.setting.model
    footprints = {each.engine: each for each in run.memory if each.model == model}
    rows = []
    for engine in engines:
        fixtures = [] if _differs(run, model, engine) else passes.covered(engine)
        footprint = footprints.get(engine)
        rows.append(
            [
                _label(passes, engine, fixtures),
                name(run.engine(engine).version),
                *_speed_cells(passes, engine, fixtures),
                duration(footprint.setup_ns if footprint else None),
                mebibytes(footprint.peak_rss_bytes if footprint else None),
                _ids(
                    run,
                    [result for result in run.results if (result.model, result.engine) == (model, engine)],
                ),
            ]
        )
    header = ["library", "version", *_speed_header(passes), "load time", "peak RSS", "ids"]
    return markup.table(header, rows, "ll" + "r" * 7)


def _share_cells(passes: _Passes, engine: str, fixtures: Sequence[str]) -> list[str]:
    """The split's ns/byte, its share on both passes, and the speed-up with fsm on both."""
    both = passes.results(engine, fixtures)
    splits = [result.split for result in both[1] if result.split]
    if not splits or len(splits) < len(fixtures):
        return [BLANK] * 3
    theirs = geometric_mean(split.ns_per_byte for split in splits)
    fsm_costs = [split.fsm_ns_per_byte for split in splits if split.fsm_ns_per_byte]
    ours = geometric_mean(fsm_costs) if len(fsm_costs) == len(splits) else None
    shares, gains = [], []
    for results in both:
        whole = _ns_per_byte(results) if results else 0
        # A part that outlasts the whole shows that the estimate does not hold for this library.
        holds = theirs < whole
        shares.append(f"{theirs / whole:.0%}" if holds else BLANK)
        gains.append(times(whole / (whole - theirs + ours)) if holds and ours else BLANK)
    return [figure(theirs), side_by_side(shares), side_by_side(gains)]


_SHARE_HEADER = ("est. split ns/byte", "est. split share", "est. speed-up with fsm")


def _share_table(passes: _Passes, engines: list[str]) -> str:
    rows = []
    for engine in engines:
        fixtures = passes.covered(engine)
        results = passes.results(engine, fixtures)
        used = next((result.split.engine for result in results[1] if result.split), BLANK)
        whole = side_by_side([figure(_ns_per_byte(one)) if one else BLANK for one in results])
        rows.append(
            [_label(passes, engine, fixtures), name(used), whole, *_share_cells(passes, engine, fixtures)]
        )
    return markup.table(["library", "split engine", "encode ns/byte", *_SHARE_HEADER], rows, "llrrrr")


def _pooled_table(results: list[Result], engines: list[str], by_threads: bool) -> str:
    def column(result: Result) -> tuple[bool, str, bool, int]:
        return result.special_tokens, result.shape, result.batch, result.threads

    def title(special_tokens: bool, shape: str, batch: bool, threads: int) -> str:
        call = f"{threads} thread{'s' * (threads > 1)}" if by_threads else "batch" if batch else "single"
        return f"{shape}, {call}" + ", special tokens" * special_tokens

    def cell(result: Result | None) -> str:
        if result is None or result.status == "unsupported":
            return BLANK
        if result.ns_per_byte is None:
            return result.status
        rate, alone = figure(1000 / result.ns_per_byte), grid.get((result.engine, (*column(result)[:3], 1)))
        if result.threads > 1 and alone and alone.ns_per_byte:
            return f"{rate} ({times(alone.ns_per_byte / result.ns_per_byte)})"
        return rate

    grid = {(result.engine, column(result)): result for result in results}
    columns = sorted({*map(column, results)}, key=lambda key: (key[0], key[1] != "lines", *key[1:]))
    present = {result.engine for result in results}
    rows = [[name(e), *(cell(grid.get((e, key))) for key in columns)] for e in engines if e in present]
    return markup.table(["library", *(name(title(*key)) for key in columns)], rows, "l" + "r" * len(columns))


def _fixture_table(run: Run, passes: _Passes, engines: list[str]) -> str:
    rows = [
        [
            name(fixture),
            name(engine),
            *_speed_cells(passes, engine, [fixture]),
            *_share_cells(passes, engine, [fixture]),
            _ids(run, [result]),
        ]
        for fixture in passes.warm.fixtures
        for engine in engines
        if (result := passes.warm.results.get((fixture, engine)))
    ]
    header = ["fixture", "library", *_speed_header(passes), *_SHARE_HEADER, "ids"]
    return markup.table(header, rows, "ll" + "r" * 8)
