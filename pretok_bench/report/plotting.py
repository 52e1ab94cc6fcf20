"""What all charts share: their style and colours, and the one way to save them."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import matplotlib
from matplotlib.figure import Figure

from pretok_bench import outputs
from pretok_bench.errors import InputError
from pretok_bench.report.markup import printable

# Okabe and Ito's palette, which colour-blind readers can tell apart.
COLOURS = ("#0072b2", "#56b4e9", "#d55e00", "#009e73", "#e69f00", "#cc79a7", "#000000", "#8c510a")
MAX_ROWS = 100
_MAX_LABEL = 40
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


def chart_paths(folder: Path, stem: str) -> tuple[Path, Path]:
    """The PNG and the SVG, in a folder that is made if need be."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"cannot write charts to {folder}: {error.strerror}") from error
    return folder / f"{stem}.png", folder / f"{stem}.svg"


@contextmanager
def new_chart(folder: Path, stem: str, size_inches: tuple[float, float]) -> Iterator[Figure]:
    """An empty figure to draw on, which is saved when the block ends."""
    png_path, svg_path = chart_paths(folder, stem)
    with matplotlib.rc_context(_STYLE), warnings.catch_warnings():  # type: ignore[arg-type]
        warnings.filterwarnings("ignore", "Glyph .* missing from")
        chart = Figure(figsize=size_inches, layout="constrained")
        yield chart
        with outputs.replacing(png_path) as png, outputs.replacing(svg_path) as svg:
            chart.savefig(png, format="png", dpi=130)
            chart.savefig(svg, format="svg", metadata={"Date": None})


def label_of(name: str) -> str:
    return printable(name, _MAX_LABEL)
