"""A run as pictures: time by fixture, speed-up, the splitter's two passes, and thread scaling."""

import colorsys
import math
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from statistics import geometric_mean
from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Patch
from matplotlib.ticker import FuncFormatter, LogLocator, MaxNLocator, NullFormatter

from pretok_bench.compare.comparison import against_baseline
from pretok_bench.errors import InputError
from pretok_bench.report.figures import figure, mean_of, times
from pretok_bench.report.markup import printable
from pretok_bench.report.plotting import COLOURS, MAX_ROWS, label_of, new_chart
from pretok_bench.results import Run
from pretok_bench.results.matrix import ResultMatrix, Setting, thread_sweeps, throughputs

_GOLDEN_TURN = 0.381966
_MARKERS = "osD^vP<X>*"
_HATCHED: dict[str, Any] = {"facecolor": "#ffffffa0", "edgecolor": "#444444", "hatch": "////", "linewidth": 0}
_MEAN = "geometric mean"
_WIDTH_INCHES = 9
_ROW_INCHES = 0.25


def draw(run: Run, folder: Path) -> None:
    """Writes every chart that the run has data for, as PNG and SVG."""
    if not any(result.ns_per_byte for result in run.results):
        raise InputError("the run holds no timings to draw")
    painter = _Painter(run, folder)
    for sweep in thread_sweeps(run):
        matrix = sweep[0]
        if not matrix.timings:
            continue
        if not all(run.fixture(fixture).pooled for fixture in matrix.fixtures):
            painter.draw_times(matrix)
            painter.draw_speedups(matrix)
            painter.draw_passes(matrix)
        if len(sweep) > 1:
            painter.draw_threads(sweep)


class _Painter:
    def __init__(self, run: Run, folder: Path) -> None:
        self._run, self._folder = run, folder
        self._engines = run.engine_names()
        self._stems: set[str] = set()
        self._compared = (
            against_baseline(run).rows if run.kind == "split" and run.baseline is not None else []
        )

    def draw_times(self, matrix: ResultMatrix) -> None:
        with self._chart(matrix.setting, "time", "time by fixture", _row_count(matrix) + 2) as chart:
            axes = self._dots(chart, matrix, matrix.timings, figure)
            axes.set_xlabel("ns/byte, log scale (lower is better)")
            _log_ticks(axes, unit="")

    def draw_speedups(self, matrix: ResultMatrix) -> None:
        baseline = self._baseline(matrix)
        speedups = {
            e: ratios for e in matrix.timings if e != baseline and (ratios := matrix.speedups(e, baseline))
        }
        if not speedups:
            return
        # Against the run's baseline, the chart shows the same paired figures as the verdict.
        for row in self._compared:
            if row.setting == matrix.setting:
                speedups[row.engine] = {
                    each.head.fixture: math.exp(-each.change.value) for each in row.fixtures
                }
        title = f"speed-up against {label_of(baseline)}"
        with self._chart(matrix.setting, "speedup", title, _row_count(matrix) + 2) as chart:
            axes = self._dots(chart, matrix, speedups, times)
            axes.axvline(1, color="black", linewidth=1, zorder=1)
            axes.set_xlabel(f"times as fast as {label_of(baseline)}, log scale (higher is better)")
            _log_ticks(axes, unit="×")

    def draw_passes(self, matrix: ResultMatrix) -> None:
        engines = [engine for engine in matrix.ranking() if matrix.classify_times(engine)]
        if not engines:
            return
        fixtures = matrix.timed_fixtures[:MAX_ROWS]
        longest = max(matrix.times(e)[fixture] for e in engines for fixture in matrix.classify_times(e))
        with self._chart(
            matrix.setting, "passes", "classify against the whole split", len(fixtures)
        ) as chart:
            all_axes = chart.subplots(1, len(engines), sharex=True, sharey=True, squeeze=False)[0]
            for axes, engine in zip(all_axes, engines, strict=True):
                classify, whole = matrix.classify_times(engine), matrix.times(engine)
                shown = [fixture for fixture in fixtures if fixture in classify]
                rows = [fixtures.index(fixture) for fixture in shown]
                bars = axes.barh(rows, [whole[f] for f in shown], color=self._style(engine)["color"])
                # The two are timed apart, so noise can put the part above the whole.
                axes.barh(rows, [min(classify[f], whole[f]) for f in shown], **_HATCHED)
                axes.bar_label(bars, [figure(whole[f]) for f in shown], padding=3, fontsize=8)
                axes.set(title=label_of(engine), xlabel="ns/byte")
                axes.set_xlim(0, (1.05 + 0.06 * len(engines)) * longest)
                axes.grid(axis="x")
            all_axes[0].set_yticks(range(len(fixtures)), [*map(label_of, fixtures)])
            all_axes[0].set_ylim(len(fixtures) - 0.3, -0.7)
            chart.legend([Patch(**_HATCHED)], ["the classify pass"], loc="outside lower center")

    def draw_threads(self, sweep: list[ResultMatrix]) -> None:
        with self._chart(sweep[0].setting._replace(threads=1), "threads", "thread scaling", rows=14) as chart:
            axes = chart.subplots()
            counts = [matrix.setting.threads for matrix in sweep]
            axes.plot(counts, [count / counts[0] for count in counts], "--", color="#999999")
            labels = ["perfect scaling"]
            for engine in sweep[0].timings:
                if rates := throughputs(sweep, engine):
                    gains = [rate / rates[counts[0]] for rate in rates.values()]
                    axes.plot([*rates], gains, **self._style(engine))
                    labels.append(f"{label_of(engine)}: {times(gains[-1])}, {figure(rates[max(rates)])} MB/s")
            axes.set(xticks=counts, xlabel="threads", ylabel="speed-up", ylim=(0, None))
            axes.grid()
            _legend(axes, labels)

    def _baseline(self, matrix: ResultMatrix) -> str:
        """The run's, else the fastest regex library, else any rival of our splitter, else the last engine."""
        rivals = [engine for engine in matrix.timings if not self._run.engine(engine).kernel]
        libraries = [engine for engine in rivals if self._run.engine(engine).regex_library]
        libraries.sort(key=lambda engine: geometric_mean(matrix.times(engine).values()))
        choices = [self._run.baseline, *libraries, *rivals, *reversed(matrix.timings)]
        return next(engine for engine in choices if engine in matrix.timings)

    def _dots(
        self,
        chart: Figure,
        matrix: ResultMatrix,
        values: dict[str, dict[str, float]],
        show: Callable[[float], str],
    ) -> Axes:
        """Dots rather than bars, as engines differ a hundredfold and a log scale gives a bar no foot."""
        axes = chart.subplots()
        fixtures = matrix.timed_fixtures[:MAX_ROWS]
        mean_row = len(fixtures) + 0.5
        labels = []
        for engine in sorted(values, key=list(matrix.ranking()).index):
            by_fixture = values[engine]
            rows = [row for row, fixture in enumerate(fixtures) if fixture in by_fixture]
            dots = [by_fixture[fixtures[row]] for row in rows] + [geometric_mean(by_fixture.values())]
            axes.plot(dots, [*rows, mean_row], linestyle="none", **self._style(engine))
            labels.append(f"{label_of(engine)}: {mean_of(matrix, by_fixture, show)}")
        axes.set_yticks([*range(len(fixtures)), mean_row], [*map(label_of, fixtures), _MEAN])
        axes.get_yticklabels()[-1].set_fontweight("bold")
        axes.set_ylim(len(fixtures) + 1.3, -0.8)
        axes.set_xscale("log")
        axes.grid()
        _legend(axes, labels, title=_MEAN)
        return axes

    @contextmanager
    def _chart(self, setting: Setting, kind: str, title: str, rows: int) -> Iterator[Figure]:
        name = re.sub(r"[^a-z0-9_]+", "-", setting.label().lower()).strip("-")[-100:] or "model"
        stem, number = f"{name}-{kind}", 2
        while stem in self._stems:
            stem, number = f"{name}-{kind}-{number}", number + 1
        self._stems.add(stem)
        height = 1.6 + _ROW_INCHES * max(rows, len(self._engines))
        with new_chart(self._folder, stem, (_WIDTH_INCHES, height)) as chart:
            machine = f"{printable(self._run.machine.cpu, 70)}, {label_of(self._run.machine.isa)}"
            chart.suptitle(f"{printable(setting.label(), 60)}: {title}\n{machine}", fontsize=11)
            yield chart

    def _style(self, engine: str) -> dict[str, Any]:
        """The same in every chart of the run."""
        number = self._engines.index(engine)
        # Steps of the golden angle never come back to a hue.
        further = colorsys.hsv_to_rgb((0.75 + (number - len(COLOURS)) * _GOLDEN_TURN) % 1, 0.8, 0.7)
        colour = COLOURS[number] if number < len(COLOURS) else further
        return {"color": colour, "marker": _MARKERS[number % len(_MARKERS)]}


def _row_count(matrix: ResultMatrix) -> int:
    return min(len(matrix.timed_fixtures), MAX_ROWS)


def _legend(axes: Axes, labels: list[str], title: str = "") -> None:
    """A label for each line, in the order of plotting."""
    # matplotlib 3.8 drops an entry that is made with a leading underscore.
    blanks = ["-"] * len(labels)
    legend = axes.legend(
        axes.lines, blanks, title=title, loc="upper left", bbox_to_anchor=(1, 1), alignment="left"
    )
    for text, label in zip(legend.get_texts(), labels, strict=True):
        text.set_text(label)


def _log_ticks(axes: Axes, unit: str) -> None:
    low, high = axes.get_xlim()
    if high / low < 6:
        # Two builds of one splitter differ by a few percent, and no power of ten falls in that range.
        axes.xaxis.set_major_locator(MaxNLocator(8, steps=[1, 2, 5, 10]))
    else:
        axes.xaxis.set_major_locator(LogLocator(subs=(1, 2, 5) if high / low < 3000 else (1,)))
    axes.xaxis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:g}{unit}"))
    axes.xaxis.set_minor_formatter(NullFormatter())
