"""Users' text made inert for terminals, GitHub-flavoured Markdown and CSV."""

import re
from collections.abc import Iterable
from html import escape

from pretok_bench import display

MAX_NAME = 80
_MAX_REMARK = 300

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
    """Text that is already Markdown, which `text` and the tables leave as it is."""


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


def phrase(value: str) -> Markdown:
    """Like `text`, for words of ours in which users' texts stand between backticks."""
    words = re.sub("(?<![^ ])`[^` ]+`(?![^ ;,])", "text", printable(value))
    return text(value) if _NEEDS_CODE.search(words) else Markdown(printable(value))


def name(value: str) -> Markdown:
    return text(value, MAX_NAME)


def names(values: Iterable[str], shown: int = 4) -> Markdown:
    unique = list(dict.fromkeys(values))
    rest = f" and {len(unique) - shown:,} more" if len(unique) > shown else ""
    return Markdown(", ".join(map(name, unique[:shown])) + rest)


def html_name(value: str) -> str:
    """`name` for the inside of an HTML block, where Markdown is not read."""
    shown = printable(value, MAX_NAME)
    return f"<code>{escape(shown)}</code>" if _NEEDS_CODE.search(shown) else escape(shown)


def remark(value: str) -> Markdown:
    """A note, a reason or an error message."""
    return text(value, _MAX_REMARK)


def pieces(values: Iterable[str], limit: int | None = None) -> Markdown:
    """A split, a code span to each piece, with its spaces made visible."""
    return Markdown(" ".join(code(display.visible(value), limit) for value in values))


def bullets(lines: Iterable[str]) -> str:
    """The lines are Markdown already."""
    return "\n".join(f"- {line}" for line in lines)


def paragraphs(blocks: Iterable[str]) -> str:
    """The blocks are Markdown already. Empty ones are left out."""
    return "\n\n".join(block for block in blocks if block)


def csv_field(value: str) -> str:
    """One line that a spreadsheet will not take for a formula."""
    shown = printable(value)
    return f"'{shown}" if shown.lstrip().startswith(("=", "+", "-", "@")) else shown
