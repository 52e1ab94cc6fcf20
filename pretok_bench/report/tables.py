"""Markdown tables, given by rows or by columns. Every cell is made inert."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import pairwise

from tabulate import tabulate

from pretok_bench.report import markup

# In characters of raw Markdown. The first also fits the 870 pixels of a comment on GitHub without wrapping.
PREFERRED_WIDTH = 100
MAX_WIDTH = 120


@dataclass(frozen=True)
class Column:
    title: str
    cells: Sequence[str]
    align: str = "r"


def from_rows(header: Sequence[str], rows: Iterable[Sequence[str]], align: str = "", pad: bool = True) -> str:
    """`align` has an "l" or "r" for each column; the rest are "l". A comment has no room to `pad` cells."""
    lines = [[_cell(value) for value in row] for row in (header, *rows)]
    sides = ["right" if side == "r" else "left" for side in align.ljust(len(header))]
    if pad:
        # As a header, the first row would get two more spaces in each column. As data, it follows the rule.
        rule, first, *rest = tabulate(lines, tablefmt="pipe", disable_numparse=True, colalign=sides).split(
            "\n"
        )
    else:
        rule = "|" + "".join("--:|" if side == "right" else ":--|" for side in sides)
        first, *rest = (f"| {' | '.join(cells)} |" for cells in lines)
    return "\n".join([first, rule, *rest])


def from_columns(columns: Sequence[Column], pad: bool = True) -> str:
    rows = zip(*(column.cells for column in columns), strict=True)
    align = "".join(column.align for column in columns)
    return from_rows([column.title for column in columns], rows, align, pad)


def fitted(labels: Sequence[Column], columns: Sequence[Column], pad: bool = True) -> str:
    """As few tables as fit `MAX_WIDTH`, with the columns dealt evenly and `labels` repeated in each."""
    for table_count in range(1, len(columns) + 1):
        edges = [math.ceil(len(columns) * number / table_count) for number in range(table_count + 1)]
        parts = [columns[start:stop] for start, stop in pairwise(edges)]
        # One column that is too wide by itself gains nothing from more cutting.
        if all(len(part) == 1 or width([*labels, *part]) <= MAX_WIDTH for part in parts):
            return markup.paragraphs(from_columns([*labels, *part], pad) for part in parts)
    return ""


def width(columns: Sequence[Column]) -> int:
    """With the bars, and a space on each side of a cell."""
    widths = (max(len(_cell(value)) for value in (column.title, *column.cells)) for column in columns)
    return sum(widths) + 3 * len(columns) + 1


def _cell(value: str) -> str:
    # A table is cut at its bars before code spans are read, so they need escaping even there.
    return markup.text(value).replace("|", r"\|")
