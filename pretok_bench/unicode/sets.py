"""The named sets and the case folding of Unicode 16.0."""

from functools import cache, lru_cache

from pretok_bench.unicode import data
from pretok_bench.unicode.charset import CharSet

CATEGORY_NAMES = {
    "letter": "L", "casedletter": "LC", "uppercaseletter": "Lu", "lowercaseletter": "Ll",
    "titlecaseletter": "Lt", "modifierletter": "Lm", "otherletter": "Lo",
    "mark": "M", "nonspacingmark": "Mn", "spacingmark": "Mc", "enclosingmark": "Me",
    "number": "N", "decimalnumber": "Nd", "letternumber": "Nl", "othernumber": "No",
    "punctuation": "P", "connectorpunctuation": "Pc", "dashpunctuation": "Pd", "openpunctuation": "Ps",
    "closepunctuation": "Pe", "initialpunctuation": "Pi", "finalpunctuation": "Pf", "otherpunctuation": "Po",
    "symbol": "S", "mathsymbol": "Sm", "currencysymbol": "Sc", "modifiersymbol": "Sk", "othersymbol": "So",
    "separator": "Z", "spaceseparator": "Zs", "lineseparator": "Zl", "paragraphseparator": "Zp",
    "other": "C", "control": "Cc", "format": "Cf", "surrogate": "Cs", "privateuse": "Co", "unassigned": "Cn",
}  # fmt: skip
_CATEGORIES = CATEGORY_NAMES | {short.lower(): short for short in CATEGORY_NAMES.values()}

ASCII = CharSet.from_ranges([(0, 0x80)])

WORD = ("Alphabetic", "M", "Nd", "Pc", "Join_Control")
"""The properties that make a word character in UTS #18."""


def loose(name: str) -> str:
    """A property name without the case and separators that every engine ignores."""
    return name.lower().replace(" ", "").replace("_", "").replace("-", "")


def category(name: str) -> str | None:
    """The short name of a general category."""
    return _CATEGORIES.get(loose(name))


def named(name: str) -> CharSet | None:
    """The set of this name, if any. The names are those of Oniguruma 6.9.10."""
    packed = _packed_sets().get(loose(name)) if name.isascii() else None
    return None if packed is None else data.unpack(packed)


@cache
def union(*names: str) -> CharSet:
    """The characters that have any of these properties, which must exist."""
    members = [data.unpack(_packed_sets()[loose(name)]) for name in names]
    return members[0] if len(members) == 1 else CharSet.union(members)


def category_of(code_point: int) -> str:
    """The short name of its general category."""
    names = (short for short in CATEGORY_NAMES.values() if len(short) == 2 and short != "LC")
    return next((name for name in names if code_point in union(name)), "Cs")


def unassigned() -> CharSet:
    """The code points that Unicode 16.0 leaves unassigned."""
    return union("Cn")


@lru_cache(maxsize=1024)
def fold_case(members: CharSet) -> CharSet:
    """The set with every character that simple case folding makes equal to one of its members."""
    cases = _cases()
    if len(members) < len(cases):
        present = [code for code in members if code in cases]
    else:
        present = [code for code in cases if code in members]
    added = set("".join(cases[code] for code in present)).difference(map(chr, present))
    return members | CharSet.of("".join(added)) if added else members


def case_groups() -> list[str]:
    """The characters that simple case folding makes equal, each group led by the one they fold to."""
    return data.load()["cases"].split()


def fold_ascii_case(members: CharSet) -> CharSet:
    return members | (fold_case(members & ASCII) & ASCII)


def long_folds() -> dict[str, str]:
    """Each character that folds to several, such as ß, with what it folds to."""
    return data.load()["long_folds"]


def fold_fully(text: str) -> str:
    """As `str.casefold`, which follows the interpreter's version of Unicode."""
    return "".join(
        long_folds().get(character) or _cases().get(ord(character), character)[0] for character in text
    )


@cache
def _packed_sets() -> dict[str, str]:
    return data.by_alias(data.load()["sets"])


@cache
def _cases() -> dict[int, str]:
    return {ord(character): group for group in case_groups() for character in group}
