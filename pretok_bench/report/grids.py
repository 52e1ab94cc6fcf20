"""Tables built column by column, which are cut into several where one would be too wide to read."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

from pretok_bench.report import markup

# In characters of raw Markdown. The first also fits the 870 pixels of a comment on GitHub without wrapping.
NARROW = 100
WIDEST = 120


@dataclass(frozen=True)
class Column:
    title: str
    cells: Sequence[str]
    align: str = "r"

    @property
    def width(self) -> int:
        """With its bar and the space on each side."""
        return 3 + max(len(markup.cell(value)) for value in (self.title, *self.cells))

    def titled(self, title: str) -> "Column":
        return replace(self, title=title)


def width(columns: Sequence[Column]) -> int:
    return 1 + sum(column.width for column in columns)


def table(columns: Sequence[Column]) -> str:
    rows = zip(*(column.cells for column in columns), strict=True)
    return markup.table([c.title for c in columns], rows, "".join(c.align for c in columns))


def tables(labels: Sequence[Column], columns: Sequence[Column], limit: int = WIDEST) -> Iterator[str]:
    """As few tables as fit, with the columns dealt evenly and `labels` repeated in each."""
    room = limit - width(labels)
    widths = [column.width for column in columns]
    for count in range(1, len(columns) + 1):
        parts = [*pairwise(-(-len(columns) * number // count) for number in range(count + 1))]
        # One column that is too wide by itself gains nothing from more cutting.
        if all(stop - start == 1 or sum(widths[start:stop]) <= room for start, stop in parts):
            yield from (table([*labels, *columns[start:stop]]) for start, stop in parts)
            return
