"""Users' text made inert for terminals, GitHub-flavoured Markdown and CSV."""

import re
from collections.abc import Iterable, Sequence
from html import escape

from pretok_bench import display

# GitHub links mentions, issue numbers, commits, addresses and emoji after it has parsed the Markdown, so a
# backslash does not stop them. Only a code span does. This is the text that is safe without one.
_NEEDS_CODE = re.compile(
    r"""[\\`*\[\]<>|~&@#$^{}]
      | ^[-+=\s] | ^\d+[.)](\s|$) | \s$
      | (?<![^\W_])_ | _(?![^\W_])
      | :\S | www\. | \bgh-\d""",
    re.VERBOSE | re.IGNORECASE,
)


class Markdown(str):
    """Text that is already Markdown, which `text` and `table` leave as it is."""


def printable(value: str, limit: int | None = None) -> str:
    """One line, with control and invisible characters spelled out, cut to `limit` characters."""
    if limit is not None and len(value) > limit:
        value = value[: limit - 1] + "…"
    return value if value.isprintable() else display.printable(value)


def code(value: str, limit: int | None = None) -> Markdown:
    """A code span that shows `value` exactly."""
    shown = printable(value, limit)
    fence = "`" * (1 + max(map(len, re.findall("`+", shown)), default=0))
    # Renderers strip one space from each end when both ends have one.
    if not shown or (shown.strip(" ") and (shown[0] in "` " or shown[-1] in "` ")):
        shown = f" {shown} "
    return Markdown(f"{fence}{shown}{fence}")


def text(value: str, limit: int | None = None) -> Markdown:
    """Markdown that shows `value` and does nothing: as it is when harmless, else as a code span."""
    if isinstance(value, Markdown):
        return value
    shown = printable(value, limit)
    return code(shown) if _NEEDS_CODE.search(shown) else Markdown(shown)


def html(value: str, limit: int | None = None) -> str:
    """`text` for the inside of an HTML block, where Markdown is not read."""
    shown = printable(value, limit)
    return f"<code>{escape(shown)}</code>" if _NEEDS_CODE.search(shown) else escape(shown)


def pieces(values: Iterable[str], limit: int | None = None) -> Markdown:
    """A split, a code span to each piece, with its spaces made visible."""
    return Markdown(" ".join(code(display.visible(value), limit) for value in values))


def cell(value: str) -> str:
    # A table is cut at its bars before code spans are read, so they need escaping even there.
    return text(value).replace("|", r"\|")


def table(header: Sequence[str], rows: Iterable[Sequence[str]], align: str = "") -> Markdown:
    """A table whose cells go through `text`. `align` has an "l" or "r" per column; the rest are "l"."""
    from tabulate import tabulate

    sides = ["right" if side == "r" else "left" for side in align.ljust(len(header))]
    # As a header, the first row would get two more spaces in each column. As data, it comes after the rule.
    grid = [[*map(cell, row)] for row in (header, *rows)]
    rule, first, *rest = tabulate(grid, tablefmt="pipe", disable_numparse=True, colalign=sides).split("\n")
    return Markdown("\n".join([first, rule, *rest]))


def csv_field(value: str) -> str:
    """One line that a spreadsheet will not take for a formula."""
    shown = printable(value)
    return f"'{shown}" if shown.lstrip().startswith(("=", "+", "-", "@")) else shown
