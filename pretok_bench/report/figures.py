"""Numbers as the tables show them."""

import math
from collections.abc import Callable, Mapping, Sequence
from statistics import geometric_mean

from pretok_bench.results import Result
from pretok_bench.results.matrix import ResultMatrix

BLANK = "–"


def figure(value: float | None) -> str:
    """Three significant digits, or all those before the point."""
    if value is None:
        return BLANK
    rounded = float(f"{value:.3g}")
    decimals = 2 - math.floor(math.log10(abs(rounded))) if rounded else 0
    return f"{value:,.{max(decimals, 0)}f}"


def times(ratio: float | None) -> str:
    return BLANK if ratio is None else f"{figure(ratio)}×"


def mean_of(matrix: ResultMatrix, values: Mapping[str, float], show: Callable[[float], str] = figure) -> str:
    """The geometric mean over fixtures. One over fewer than the matrix has timed says how many."""
    if not values:
        return BLANK
    mean = show(geometric_mean(values.values()))
    return f"{mean} (of {len(values)})" if len(values) < len(matrix.timed_fixtures) else mean


def side_by_side(cells: Sequence[str]) -> str:
    return " / ".join(cells) if set(cells) != {BLANK} else BLANK


def fraction_of(log_ratio: float) -> float:
    """With two workers an interval can be too wide for a float, so it ends at a million times."""
    return math.expm1(min(log_ratio, math.log(1e6)))


def percent(log_ratio: float) -> str:
    """A change with its sign. The minus is U+2212, which starts no list and no formula."""
    change = round(100 * fraction_of(log_ratio), 1)
    return f"{change:+,.1f}%".replace("-", "−") if change else "0.0%"


def share(fraction: float) -> str:
    """Never 0.0% for some, nor 100.0% for less than all."""
    if 0 < fraction < 0.001:
        return "under 0.1%"
    return f"{fraction:.0%}" if fraction in (0, 1) else f"{min(fraction, 0.999):.1%}"


def relative_change(before: int, after: int) -> str:
    if not before:
        return BLANK
    gain = after - before
    fraction = abs(gain) / before
    if fraction < 0.0005:
        return "0.0%" if gain else "0%"
    return f"{'+' if gain > 0 else '−'}{fraction:,.1%}"


def mebibytes(size_bytes: int | None) -> str:
    return BLANK if size_bytes is None else f"{size_bytes / (1 << 20):,.1f} MiB"


def size(size_bytes: int) -> str:
    return f"{size_bytes} B" if size_bytes < 1000 else _scaled(size_bytes, ("B", "kB", "MB", "GB"))


def duration(elapsed_ns: float | None) -> str:
    return BLANK if elapsed_ns is None else _scaled(elapsed_ns, ("ns", "µs", "ms", "s"))


def _scaled(value: float, units: tuple[str, ...]) -> str:
    step = sum(value >= 999.5 * 1000**power for power in range(len(units) - 1))
    return f"{figure(value / 1000**step)} {units[step]}"


def count(number: int, noun: str) -> str:
    return f"1 {noun}" if number == 1 else f"{number:,} {noun}s"


def plus_minus(result: Result) -> str:
    return "" if result.spread is None else f"±{result.spread:.0%}"


def with_spread(value: float, result: Result) -> str:
    """`value`, a figure derived from the median of `result`, and how far the samples stray from it."""
    return f"{figure(value)} {plus_minus(result)}".rstrip()
