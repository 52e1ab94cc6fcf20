"""Users' text in a form that can be seen, and that a terminal takes as text."""

import re
import unicodedata
from collections.abc import Iterable

PIECE_SEPARATOR = "│"
_SPACE_SIGN = "␣"

_SHORT_FORMS = {" ": _SPACE_SIGN, "\\": "\\\\", "\n": "\\n", "\r": "\\r", "\t": "\\t"}
# Python calls these printable, yet they draw nothing: joiners, fillers, the blank Braille cell and
# variation selectors.
_BLANK_RANGES = (
    (0x034F, 0x034F),
    (0x115F, 0x1160),
    (0x17B4, 0x17B5),
    (0x180B, 0x180F),
    (0x2800, 0x2800),
    (0x3164, 0x3164),
    (0xFE00, 0xFE0F),
    (0xFFA0, 0xFFA0),
    (0xE0100, 0xE01EF),
)
_ALWAYS_ESCAPED = frozenset(
    [PIECE_SEPARATOR, _SPACE_SIGN]
    + [chr(code) for first, last in _BLANK_RANGES for code in range(first, last + 1)]
)
_LINE_BREAKS = re.compile("[\x85\u2028\u2029]")


def visible(text: str) -> str:
    r"""One line in which each character shows: a space as ␣, others as \n or \u{200B}.

    Different texts never give the same line.
    """
    shown = []
    has_base = False
    for character in text:
        # With no letter of its own to sit on, a combining mark would merge with the sign before it.
        is_stray_mark = not has_base and unicodedata.category(character).startswith("M")
        if character in _SHORT_FORMS:
            form = _SHORT_FORMS[character]
        elif is_stray_mark or character in _ALWAYS_ESCAPED or not character.isprintable():
            form = _escaped(character)
        else:
            form = character
        has_base = form == character
        shown.append(form)
    return "".join(shown)


def visible_pieces(pieces: Iterable[str]) -> str:
    """A split on one line: │It│'s│␣2026│."""
    return PIECE_SEPARATOR + "".join(visible(piece) + PIECE_SEPARATOR for piece in pieces)


def printable(text: str) -> str:
    """A name, regex or message on one line. Only controls and other unprintable characters change."""
    return "".join(
        character if character.isprintable() else _SHORT_FORMS.get(character) or _escaped(character)
        for character in text
    )


def escape_line_breaks(json_text: str) -> str:
    """JSON allows these bare, but some readers of JSON Lines take them for line ends."""
    return _LINE_BREAKS.sub(lambda found: f"\\u{ord(found[0]):04x}", json_text)


def code_points(text: str) -> str:
    """The text as U+0049 U+0074."""
    return " ".join(f"U+{ord(character):04X}" for character in text)


def _escaped(character: str) -> str:
    return f"\\u{{{ord(character):04X}}}"
