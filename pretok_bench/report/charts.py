"""A run as pictures: time by fixture, speed-up, the splitter's two passes, and thread scaling."""

import colorsys
import math
import re
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from statistics import geometric_mean
from typing import Any

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Patch
from matplotlib.ticker import FuncFormatter, LogLocator, MaxNLocator, NullFormatter

from pretok_bench import outputs
from pretok_bench.compare.comparison import against_baseline
from pretok_bench.errors import InputError
from pretok_bench.report.columns import mean_of
from pretok_bench.report.figures import figure, times
from pretok_bench.report.markup import printable
from pretok_bench.results import Run
from pretok_bench.results.panels import Panel, Setting, thread_sweeps, throughputs

_STYLE = {
    # Names are text: no formulas between dollar signs, and no outlines in place of letters in an SVG.
    "text.parse_math": False,
    "text.usetex": False,
    "svg.fonttype": "none",
    "svg.hashsalt": "pretok-bench",
    "font.size": 10,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "grid.color": "#e4e4e4",
    "legend.frameon": False,
}
# Okabe and Ito's palette, which colour-blind readers can tell apart. The markers differ as well.
COLOURS = ("#0072b2", "#56b4e9", "#d55e00", "#009e73", "#e69f00", "#cc79a7", "#000000", "#8c510a")
_GOLDEN_TURN = 0.381966
_MARKERS = "osD^vP<X>*"
_CLASSIFY_LOOK: dict[str, Any] = {
    "facecolor": "#ffffffa0",
    "edgecolor": "#444444",
    "hatch": "////",
    "linewidth": 0,
}
_MEAN = "geometric mean"
_LABEL_LIMIT = 40
_MOST_FIXTURES = 100
_WIDTH_INCHES = 9
_ROW_INCHES = 0.25


def draw(run: Run, folder: Path) -> list[Path]:
    """Write every chart that the run has data for, as PNG and SVG."""
    if not any(result.ns_per_byte for result in run.results):
        raise InputError("the run holds no timings to draw")
    written: list[Path] = []
    with drawing(folder):
        for setting, kind, chart in _Painter(run).charts():
            stem = _file_stem(setting, kind, taken={path.stem for path in written})
            written += [folder / f"{stem}.png", folder / f"{stem}.svg"]
            save(chart, *written[-2:])
    return written


@contextmanager
def drawing(folder: Path) -> Iterator[None]:
    """Charts are made and saved inside this block, which sets their style."""
    with matplotlib.rc_context(_STYLE), warnings.catch_warnings():  # type: ignore[arg-type]
        warnings.filterwarnings("ignore", "Glyph .* missing from")
        try:
            folder.mkdir(parents=True, exist_ok=True)
            yield
        except OSError as error:
            raise InputError(f"cannot write charts to {folder}: {error.strerror}") from error


def save(chart: Figure, png_path: Path, svg_path: Path) -> None:
    with outputs.replacing(png_path) as png, outputs.replacing(svg_path) as svg:
        chart.savefig(png, format="png", dpi=130)
        chart.savefig(svg, format="svg", metadata={"Date": None})


def _file_stem(setting: Setting, kind: str, taken: set[str]) -> str:
    name = re.sub(r"[^a-z0-9_]+", "-", setting.label().lower()).strip("-")[-100:] or "model"
    stems = (f"{name}-{kind}" + f"-{number}" * (number > 1) for number in range(1, len(taken) + 2))
    return next(stem for stem in stems if stem not in taken)


def label_of(name: str) -> str:
    return printable(name, _LABEL_LIMIT)


class _Painter:
    def __init__(self, run: Run) -> None:
        self._run = run
        self._engines = run.engine_names()
        # Against the run's baseline, the chart shows the same paired figures as the verdict.
        self._paired: dict[Setting, dict[str, dict[str, float]]] = {}
        if run.kind == "split" and run.baseline is not None:
            for row in against_baseline(run).rows:
                speedups = {each.head.fixture: math.exp(-each.change.value) for each in row.fixtures}
                self._paired.setdefault(row.setting, {})[row.engine] = speedups

    def charts(self) -> Iterator[tuple[Setting, str, Figure]]:
        for sweep in thread_sweeps(self._run):
            panel = sweep[0]
            if not panel.timings:
                continue
            if not all(self._run.fixture(fixture).pooled for fixture in panel.fixtures):
                painters = {"time": self._times, "speedup": self._speedups, "passes": self._passes}
                yield from (
                    (panel.setting, k, chart) for k, paint in painters.items() if (chart := paint(panel))
                )
            if len(sweep) > 1:
                yield panel.setting._replace(threads=1), "threads", self._threads(sweep)

    def _times(self, panel: Panel) -> Figure:
        chart, axes = self._dots(panel, panel.timings, "time by fixture", unit="")
        axes.set_xlabel("ns/byte, log scale (lower is better)")
        return chart

    def _speedups(self, panel: Panel) -> Figure | None:
        rivals = [engine for engine in panel.timings if not self._run.kernel(engine)]
        libraries = [engine for engine in rivals if self._run.is_regex_library(engine)]
        libraries.sort(key=lambda engine: geometric_mean(panel.timings[engine].values()))
        choices = [self._run.baseline, *libraries, *rivals, *reversed(panel.timings)]
        baseline = next(engine for engine in choices if engine in panel.timings)
        others = {engine: panel.speedups(engine, baseline) for engine in panel.timings if engine != baseline}
        if baseline == self._run.baseline:
            others |= self._paired.get(panel.setting, {})
        if not (others := {engine: ratios for engine, ratios in others.items() if ratios}):
            return None
        chart, axes = self._dots(panel, others, f"speed-up against {label_of(baseline)}", unit="×")
        axes.axvline(1, color="black", linewidth=1, zorder=1)
        axes.set_xlabel(f"times as fast as {label_of(baseline)}, log scale (higher is better)")
        _log_ticks(axes, "×")
        return chart

    def _dots(
        self, panel: Panel, values: dict[str, dict[str, float]], title: str, unit: str
    ) -> tuple[Figure, Axes]:
        """Dots rather than bars, as engines differ a hundredfold and a log scale gives a bar no foot."""
        fixtures = panel.timed_fixtures[:_MOST_FIXTURES]
        chart = self._canvas(panel.setting, title, rows=len(fixtures) + 2)
        axes = chart.subplots()
        handles, labels = [], []
        for engine in sorted(values, key=list(panel.ranking()).index):
            by_fixture = values[engine]
            points = [(by_fixture[f], float(row)) for row, f in enumerate(fixtures) if f in by_fixture]
            points.append((geometric_mean(by_fixture.values()), len(fixtures) + 0.5))
            label = f"{label_of(engine)}: {mean_of(panel, by_fixture, times if unit else figure)}"
            handles += axes.plot([x for x, _ in points], [y for _, y in points], "", **self._look(engine))
            handles[-1].set_linestyle("none")
            labels.append(label)
        axes.set_yticks([*range(len(fixtures)), len(fixtures) + 0.5], [*map(label_of, fixtures), _MEAN])
        axes.get_yticklabels()[-1].set_fontweight("bold")
        axes.set_ylim(len(fixtures) + 1.3, -0.8)
        axes.set_xscale("log")
        _log_ticks(axes, unit)
        axes.grid()
        _legend(axes, handles, labels, title=_MEAN)
        return chart, axes

    def _passes(self, panel: Panel) -> Figure | None:
        classify = {e: found for e in panel.ranking() if (found := panel.classify_times(e))}
        if not classify:
            return None
        fixtures = panel.timed_fixtures[:_MOST_FIXTURES]
        chart = self._canvas(panel.setting, "classify against the whole split", rows=len(fixtures))
        all_axes = chart.subplots(1, len(classify), sharex=True, sharey=True, squeeze=False)[0]
        longest = max(panel.timings[engine][f] for engine, found in classify.items() for f in found)
        for axes, (engine, first_pass) in zip(all_axes, classify.items(), strict=True):
            rows = [row for row, fixture in enumerate(fixtures) if fixture in first_pass]
            totals = [panel.timings[engine][fixtures[row]] for row in rows]
            # The two are timed apart, so noise can put the part above the whole.
            firsts = [min(first_pass[fixtures[row]], total) for row, total in zip(rows, totals, strict=True)]
            wholes = axes.barh(rows, totals, color=self._look(engine)["color"])
            axes.barh(rows, firsts, **_CLASSIFY_LOOK)
            axes.bar_label(wholes, [*map(figure, totals)], padding=3, fontsize=8)
            axes.set(
                title=label_of(engine), xlabel="ns/byte", xlim=(0, (1.05 + 0.06 * len(classify)) * longest)
            )
            axes.grid(axis="x")
        all_axes[0].set_yticks(range(len(fixtures)), [*map(label_of, fixtures)])
        all_axes[0].set_ylim(len(fixtures) - 0.3, -0.7)
        chart.legend([Patch(**_CLASSIFY_LOOK)], ["the classify pass"], loc="outside lower center")
        return chart

    def _threads(self, sweep: list[Panel]) -> Figure:
        chart = self._canvas(sweep[0].setting._replace(threads=1), "thread scaling", rows=14)
        axes = chart.subplots()
        counts = [panel.setting.threads for panel in sweep]
        handles = axes.plot(counts, [count / counts[0] for count in counts], "--", color="#999999")
        labels = ["perfect scaling"]
        for engine in sweep[0].timings:
            if rates := throughputs(sweep, engine):
                gains = [rate / rates[counts[0]] for rate in rates.values()]
                handles += axes.plot([*rates], gains, **self._look(engine))
                labels.append(f"{label_of(engine)}: {times(gains[-1])}, {figure(rates[max(rates)])} MB/s")
        axes.set(xticks=counts, xlabel="threads", ylabel="speed-up", ylim=(0, None))
        axes.grid()
        _legend(axes, handles, labels)
        return chart

    def _canvas(self, setting: Setting, title: str, rows: int) -> Figure:
        height = 1.6 + _ROW_INCHES * max(rows, len(self._engines))
        chart = Figure(figsize=(_WIDTH_INCHES, height), layout="constrained")
        machine = f"{printable(self._run.machine.cpu, 70)}, {label_of(self._run.machine.isa)}"
        chart.suptitle(f"{printable(setting.label(), 60)}: {title}\n{machine}", fontsize=11)
        return chart

    def _look(self, engine: str) -> dict[str, Any]:
        """The same in every chart of the run."""
        number = self._engines.index(engine)
        # Steps of the golden angle never come back to a hue.
        further = colorsys.hsv_to_rgb((0.75 + (number - len(COLOURS)) * _GOLDEN_TURN) % 1, 0.8, 0.7)
        colour = COLOURS[number] if number < len(COLOURS) else further
        return {"color": colour, "marker": _MARKERS[number % len(_MARKERS)]}


def _legend(axes: Axes, handles: list[Any], labels: list[str], title: str = "") -> None:
    # matplotlib 3.8 drops an entry that is made with a leading underscore.
    blanks = ["-"] * len(labels)
    legend = axes.legend(
        handles, blanks, title=title, loc="upper left", bbox_to_anchor=(1, 1), alignment="left"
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
