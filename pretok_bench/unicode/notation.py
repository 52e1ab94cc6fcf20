"""A set of characters as a user writes it on the command line."""

import re

from pretok_bench.errors import InputError
from pretok_bench.unicode import sets
from pretok_bench.unicode.charset import CODE_POINT_LIMIT, CharSet

_HEX = "([0-9A-Fa-f]{1,6})"
_ITEM = re.compile(
    rf"U\+{_HEX}(?:-U\+{_HEX})?,?|\\u\{{{_HEX}\}}|\\p\{{([^}}]*)\}}|\\([nrt\\])|(.)", re.DOTALL
)
_ESCAPES = {"n": "\n", "r": "\r", "t": "\t", "\\": "\\"}


def parse_characters(text: str) -> CharSet:
    r"""Characters as they are, and U+017F, U+0080-U+10FFFF, \u{17F}, \p{Cn} and \n."""
    found = []
    for first, last, code, name, escape, plain in _ITEM.findall(text):
        if first or code:
            low, high = int(first or code, 16), int(last or first or code, 16)
            if not low <= high < CODE_POINT_LIMIT:
                raise InputError(f"U+{low:04X} to U+{high:04X} is no range of code points")
            found.append(CharSet.from_ranges([(low, high + 1)]))
        elif escape or plain:
            found.append(CharSet.of(plain or _ESCAPES[escape]))
        elif (members := sets.named(name)) is not None:
            found.append(members)
        else:
            raise InputError(f"{name!r} is no Unicode property")
    return CharSet.union(found)
