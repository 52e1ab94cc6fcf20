"""What a change of pattern does to each input, as a picture."""

from collections.abc import Mapping
from pathlib import Path

from matplotlib.ticker import PercentFormatter

from pretok_bench import outputs
from pretok_bench.counting.effects import Effect
from pretok_bench.report.effects import change_in_pieces, changed_share, ranked
from pretok_bench.report.figures import share
from pretok_bench.report.markup import printable
from pretok_bench.report.plotting import COLOURS, MAX_ROWS, chart_paths, label_of, new_chart

_STEM = "diff"
_MAX_TITLE = 90


def claim(folder: Path) -> None:
    for path in chart_paths(folder, _STEM):
        outputs.claim(path)


def draw(effects: Mapping[str, Effect], a: str, b: str, folder: Path) -> None:
    names = list(ranked(effects))[:MAX_ROWS]
    shown = [effects[name] for name in names]
    rows = range(len(shown))
    with new_chart(folder, _STEM, (10, 2.1 + 0.27 * len(rows))) as chart:
        sizes, changes, shares = chart.subplots(1, 3, sharey=True, width_ratios=[3, 2, 2])
        of_a = [e.size_bytes / e.pieces_a if e.pieces_a else float("nan") for e in shown]
        of_b = [e.size_bytes / e.pieces_b if e.pieces_b else float("nan") for e in shown]
        sizes.hlines(rows, of_a, of_b, color="#999999", zorder=1)
        # A ring around a dot, so that both show where nothing changes.
        dots = sizes.plot(of_a, rows, "o", color=COLOURS[0], markersize=9, markerfacecolor="white")
        dots += sizes.plot(of_b, rows, "o", color=COLOURS[2], markersize=5)
        sizes.set(xlabel="bytes per piece", xlim=(0, None), ylim=(len(rows) - 0.4, -0.6))
        sizes.set_yticks(rows, [*map(label_of, names)])
        titles = [f"{side}: {printable(name, _MAX_TITLE)}" for side, name in (("A", a), ("B", b))]
        chart.legend(dots, titles, loc="outside upper left")

        gains = [e.pieces_b / e.pieces_a - 1 if e.pieces_a else 0 for e in shown]
        bars = changes.barh(rows, gains, color=COLOURS[2])
        changes.bar_label(bars, [*map(change_in_pieces, shown)], padding=3, fontsize=8)
        low, high = min(0, *gains), max(0, *gains)
        room = 0.4 * (high - low) or 0.01
        changes.set(xlabel="pieces of B, against A", xlim=(low - room, high + room))
        changes.axvline(0, color="black", linewidth=1)

        fractions = [*map(changed_share, shown)]
        bars = shares.barh(rows, fractions, color="#777777")
        shares.bar_label(bars, [*map(share, fractions)], padding=3, fontsize=8)
        shares.set(xlabel="text split differently", xlim=(0, 1.25), xticks=[0, 0.5, 1])

        for axes in (sizes, changes, shares):
            axes.grid(axis="x")
        changes.locator_params(axis="x", nbins=4)
        for axes in (changes, shares):
            axes.xaxis.set_major_formatter(PercentFormatter(1))
