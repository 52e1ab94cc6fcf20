"""The sets of characters in `java.util.regex`: its properties, and its ways of ignoring case."""

import unicodedata
from collections import defaultdict
from collections.abc import Callable
from functools import cache

from pretok_bench.unicode import names, properties, sets
from pretok_bench.unicode.charset import ANY, CharSet

_Sets = dict[str, Callable[[], CharSet]]

_ASCII_POSIX = (
    "Alnum",
    "Alpha",
    "Blank",
    "Cntrl",
    "Digit",
    "Graph",
    "Lower",
    "Print",
    "Space",
    "Upper",
    "XDigit",
)
_UNICODE_POSIX: _Sets = {
    "ALPHA": lambda: sets.union("Alphabetic"),
    "LOWER": lambda: sets.union("Lowercase"),
    "UPPER": lambda: sets.union("Uppercase"),
    "SPACE": lambda: sets.union("White_Space"),
    "PUNCT": lambda: sets.union("P"),
    "XDIGIT": lambda: sets.union("Nd", "Hex_Digit"),
    "ALNUM": lambda: sets.union("Alphabetic", "Nd"),
    "CNTRL": lambda: sets.union("Cc"),
    "DIGIT": lambda: sets.union("Nd"),
    "BLANK": lambda: sets.union("Zs") | CharSet.of("\t"),
    "GRAPH": lambda: ~sets.union("Z", "Cc", "Cn"),
    "PRINT": lambda: ~sets.union("Zl", "Zp", "Cc", "Cn"),
}
_AFTER_IS = {
    "ALPHABETIC": ("Alphabetic",), "ASSIGNED": ("Assigned",), "CONTROL": ("Cc",), "LETTER": ("L",),
    "HEXDIGIT": ("Nd", "Hex_Digit"), "HEX_DIGIT": ("Nd", "Hex_Digit"), "IDEOGRAPHIC": ("Ideographic",),
    "JOINCONTROL": ("Join_Control",), "JOIN_CONTROL": ("Join_Control",), "LOWERCASE": ("Lowercase",),
    "NONCHARACTERCODEPOINT": ("NChar",), "NONCHARACTER_CODE_POINT": ("NChar",), "TITLECASE": ("Lt",),
    "PUNCTUATION": ("P",), "UPPERCASE": ("Uppercase",), "WHITESPACE": ("White_Space",),
    "WHITE_SPACE": ("White_Space",), "WORD": sets.WORD,
}  # fmt: skip
_OWN: _Sets = {
    "LD": lambda: sets.union("L", "Nd"),
    "L1": lambda: CharSet.from_ranges([(0, 0x100)]),
    "all": lambda: ANY,
    "ASCII": lambda: sets.ASCII,
    "Punct": lambda: sets.union("posixpunct") & sets.ASCII,
    "javaLowerCase": lambda: sets.union("Lowercase"),
    "javaUpperCase": lambda: sets.union("Uppercase"),
    "javaTitleCase": lambda: sets.union("Lt"),
    "javaAlphabetic": lambda: sets.union("Alphabetic"),
    "javaIdeographic": lambda: sets.union("Ideographic"),
    "javaDigit": lambda: sets.union("Nd"),
    "javaDefined": lambda: sets.union("Assigned"),
    "javaLetter": lambda: sets.union("L"),
    "javaLetterOrDigit": lambda: sets.union("L", "Nd"),
    "javaSpaceChar": lambda: sets.union("Z"),
    "javaWhitespace": lambda: (
        (sets.union("White_Space") - CharSet.of("\x85\xa0\u2007\u202f")) | CharSet.of("\x1c\x1d\x1e\x1f")
    ),
    "javaISOControl": lambda: sets.union("Cc"),
}


def named(written: str, is_unicode: bool, ignores_case: bool) -> CharSet | None:
    r"""`\p{written}`. Ignoring case widens only the properties of case."""
    members = _named(written, is_unicode)
    if members is None or not ignores_case:
        return members
    if written.removeprefix("Is").rpartition("=")[2] in ("Lu", "Ll", "Lt"):
        return sets.union("LC")
    cases = [sets.union(name) for name in ("Lowercase", "Uppercase", "Lt")]
    if members in cases:
        return CharSet.union(cases)
    return sets.fold_ascii_case(members) if members in [case & sets.ASCII for case in cases] else members


def _named(written: str, is_unicode: bool) -> CharSet | None:
    key, has_key, name = written.partition("=")
    if has_key:
        lookups = {"sc": _script, "script": _script, "blk": _block, "block": _block}
        lookup = (lookups | {"gc": _plain, "general_category": _plain}).get(key.lower())
        return lookup(name) if lookup else None
    if written.startswith("In"):
        return _block(written[2:])
    if written.startswith("Is"):
        name = written[2:]
        if name.upper() in _AFTER_IS:
            return sets.union(*_AFTER_IS[name.upper()])
        found = _UNICODE_POSIX[name.upper()]() if name.upper() in _UNICODE_POSIX else _plain(name)
        return _script(name) if found is None else found
    if is_unicode and written.upper() in _UNICODE_POSIX:
        return _UNICODE_POSIX[written.upper()]()
    return _plain(written)


def _plain(name: str) -> CharSet | None:
    if name in sets.CATEGORY_NAMES.values():
        return sets.union(name)
    if name in _ASCII_POSIX:
        return sets.union(name) & sets.ASCII
    return _OWN[name]() if name in _OWN else None


def _script(name: str) -> CharSet | None:
    found = properties.look_up("sc", name, ())
    is_exact = name.upper() == names.standard(name).upper() and name.lower() not in ("qaac", "qaai")
    return found.members if found and is_exact else None


def _block(name: str) -> CharSet | None:
    found = properties.look_up("blk", "greekandcoptic" if name.lower() == "greek" else name, ())
    return found.members if found else None


def fold_letter(letter: str) -> CharSet:
    """A letter matches those with the same lower case of their upper case."""
    return CharSet.of(_reached_from()[_cases()[letter][1]] if letter in _cases() else letter)


def fold_range(members: CharSet) -> CharSet:
    """A range matches the letters whose upper case, or the lower case of that, it holds."""
    held = map(chr, members & sets.union("Cased"))
    return members | CharSet.of("".join(_reached_from().get(case, "") for case in held))


@cache
def _reached_from() -> dict[str, str]:
    reached: defaultdict[str, str] = defaultdict(str)
    for letter, cases in _cases().items():
        for case in set(cases):
            reached[case] += letter
    return dict(reached)


@cache
def _cases() -> dict[str, tuple[str, str]]:
    """Each letter's upper case and the lower case of that, by the mappings to one character."""
    cases = {"İ": ("İ", "i"), "ı": ("I", "i")}
    for group in sets.case_groups():
        is_new = any(unicodedata.category(letter) == "Cn" for letter in group)
        for letter in group:
            upper = next(case for case in (letter.upper(), letter.title(), letter) if len(case) == 1)
            # The interpreter may be too old for a pair, which is led by its lower case.
            cases[letter] = (group[1], group[0]) if is_new and len(group) == 2 else (upper, upper.lower())
    return cases
