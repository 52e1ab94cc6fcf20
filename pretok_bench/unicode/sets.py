"""Unicode 16.0, learnt by asking the bundled Oniguruma what it matches."""

import sys
from array import array
from collections.abc import Iterator
from functools import cache, lru_cache

from pretok_bench.unicode.charset import CODE_POINT_LIMIT, CharSet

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

WHITE_SPACE = r"[\s]"
WORD = r"[\p{Alphabetic}\p{M}\p{Nd}\p{Pc}\p{Join_Control}]"
"""A word character as UTS #18 defines it."""


def loose(name: str) -> str:
    """A property name without the case and separators that every engine ignores."""
    return name.lower().replace(" ", "").replace("_", "").replace("-", "")


def category(name: str) -> str | None:
    """The short name of a general category."""
    return _CATEGORIES.get(loose(name))


@cache
def matched_by(leaf: str) -> CharSet:
    """The characters that a class of properties, or a class escape, matches in Oniguruma."""
    edges = [*_edges(leaf, _telling_characters()), CODE_POINT_LIMIT]
    return CharSet.from_ranges(zip(edges[::2], edges[1::2], strict=False))


def named(name: str) -> CharSet | None:
    """The set that Oniguruma knows by this name, if any."""
    import onigurumacffi

    if not (name.isascii() and loose(name).isalnum()):
        return None
    try:
        return matched_by(rf"[\p{{{loose(name)}}}]")
    except onigurumacffi.OnigError:
        return None


def unassigned() -> CharSet:
    """The code points that Unicode 16.0 leaves unassigned."""
    return matched_by(r"[\p{cn}]")


@lru_cache(maxsize=1024)
def fold_case(members: CharSet) -> CharSet:
    """The set with every character that simple case folding makes equal to one of its members."""
    cased = _cased_characters()
    if len(members) < len(cased):
        present = [code for code in members if code in cased]
    else:
        present = [code for code in cased if code in members]
    added = set("".join(map(_other_cases, present))).difference(map(chr, present))
    return members | CharSet.of("".join(added)) if added else members


@cache
def long_folds() -> dict[str, str]:
    """Each character that folds to several, such as ß, with what it folds to."""
    folds = ((chr(code), chr(code).casefold()) for code in _cased_characters())
    return {character: folded for character, folded in folds if len(folded) > 1}


@cache
def _cased_characters() -> frozenset[int]:
    return frozenset(matched_by(r"[\p{Changes_When_Casemapped}]"))


@cache
def _cased_text() -> bytes:
    return "".join(map(chr, sorted(_cased_characters()))).encode()


@cache
def _other_cases(code: int) -> str:
    # Negated, a class takes no part in folds to several characters.
    outside = rf"(?i:[^\x{{{code:x}}}])"
    text = _cased_text()
    offsets = [*_run_ends(f"{outside}*+", f"(?:(?!{outside}).)*+", text)]
    return "".join(
        text[start:stop].decode() for start, stop in zip(offsets[::2], offsets[1::2], strict=False)
    )


@cache
def _telling_characters() -> bytes:
    """Every character at which a property can change. The higher planes are uniform but for their ends."""
    stretches = [(0, 0xD800), (0xE000, 0x40000), (0xE0000, 0xE1001)]
    for plane in range(0x40000, CODE_POINT_LIMIT, 0x10000):
        stretches += [(plane, plane + 1), (plane + 0xFFFE, plane + 0x10000)]
    codes = array("I", CharSet.from_ranges(stretches))
    return codes.tobytes().decode(f"utf-32-{sys.byteorder[0]}e").encode()


def _edges(leaf: str, text: bytes) -> Iterator[int]:
    """The code points at which membership flips."""
    outside = f"[^{leaf}]" if leaf.startswith("[") else rf"(?:(?!{leaf})\O)"
    for offset in _run_ends(f"{outside}*+", f"{leaf}*+", text):
        yield (
            ord(text[offset : offset + 4].decode(errors="ignore")[0])
            if offset < len(text)
            else CODE_POINT_LIMIT
        )


def _run_ends(first: str, second: str, text: bytes) -> Iterator[int]:
    """Where each run ends, when two regexes take turns to consume the text."""
    import onigurumacffi
    from _onigurumacffi import ffi, lib

    # The binding's own match() encodes the whole text at each call.
    region = ffi.gc(lib.onig_region_new(), lib.onigcffi_region_free)
    current, other = onigurumacffi.compile(first), onigurumacffi.compile(second)
    offset = 0
    while offset < len(text):
        length = lib.onigcffi_match(current._regex_t, text, len(text), offset, region, 0)
        if length < 0:
            raise RuntimeError(f"Oniguruma failed with error {length} while it listed a character set")
        offset += length
        yield offset
        current, other = other, current
