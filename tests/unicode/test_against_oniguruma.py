"""The shipped sets against what Oniguruma 6.9.10 matches."""

import sys
from array import array
from functools import cache

import pytest
from split_oracles import IS_FULL_RUN

from pretok_bench import syntax
from pretok_bench.syntax import Dialect
from pretok_bench.unicode import data, sets
from pretok_bench.unicode.charset import ANY, CODE_POINT_LIMIT, CharSet

onigurumacffi = pytest.importorskip("onigurumacffi")
binding = pytest.importorskip("_onigurumacffi")
pytestmark = pytest.mark.skipif(onigurumacffi.__onig_version__ != "6.9.10", reason="needs Oniguruma 6.9.10")

NAMES = sorted(data.by_alias(data.load()["sets"]))
BRACKETS = ["alnum", "alpha", "ascii", "blank", "cntrl", "digit", "graph", "lower", "print", "punct", "space"]
BRACKETS += ["upper", "xdigit", "word"]


@cache
def probes():
    """Unless the run is full: Latin-1, and both sides of every edge of every set."""
    if IS_FULL_RUN:
        return ANY
    edges = {edge for name in NAMES for pair in sets.named(name).ranges for edge in pair}
    return CharSet.from_ranges([(0, 0x100), *((edge - 1, edge + 1) for edge in edges)])


@cache
def as_utf8(characters):
    return array("I", characters).tobytes().decode(f"utf-32-{sys.byteorder[0]}e").encode()


def matched(leaf, characters):
    """Those of the characters that the leaf matches. Two regexes take turns to consume them."""
    text = as_utf8(characters)
    turns = [onigurumacffi.compile(run) for run in (rf"(?:(?!{leaf})\O)*+", f"(?:{leaf})*+")]
    # The binding's own match() encodes the whole text at each call.
    region = binding.ffi.gc(binding.lib.onig_region_new(), binding.lib.onigcffi_region_free)
    edges, offset = [], 0
    while offset < len(text):
        length = binding.lib.onigcffi_match(
            turns[len(edges) % 2]._regex_t, text, len(text), offset, region, 0
        )
        assert length > 0 or (length, edges) == (0, [])
        offset += length
        following = text[offset : offset + 4].decode(errors="ignore")
        edges.append(ord(following[0]) if following else CODE_POINT_LIMIT)
    return CharSet.from_ranges(zip(edges[::2], edges[1::2], strict=False)) & characters


def assert_reads_alike(leaf, characters):
    ours = syntax.meaning(leaf, Dialect.ONIGURUMA).members
    assert (ours & characters) ^ matched(leaf, characters) == CharSet(), leaf


def test_every_name():
    assert len(NAMES) == 886, "the number of keywords in Oniguruma's table of properties"
    for name in NAMES:
        assert_reads_alike(rf"\p{{{name}}}", probes())


@pytest.mark.parametrize("flags", ["-W", "W", "D", "S", "P"])
def test_ascii_flags(flags):
    escapes = [r"\w", r"\W", r"\d", r"\s", r"\h"]
    escapes += [rf"\p{{{name}}}" for name in [*BRACKETS, "PosixPunct", "Alphabetic", "Nd", "White_Space"]]
    leaves = [*escapes, *(f"[{item}]" for item in escapes), *(f"[[:{name}:]]" for name in BRACKETS)]
    for leaf in [*leaves, "[[:^alpha:]]", r"\P{Digit}"]:
        assert_reads_alike(f"(?{flags}:{leaf})", probes() if IS_FULL_RUN else CharSet(((0, 0x700),)))


def test_case_partners_of_every_character():
    """Each bit of the code point makes a class, so a wrong or missing pair of cases shows in some."""
    cased = sets.union("Cased", "Changes_When_Casemapped", "Changes_When_Casefolded")
    for bit in range(17):
        letters = "".join(chr(code) for code in cased if code >> bit & 1)
        # Negated, a class takes no part in folds to several characters.
        assert_reads_alike(f"(?i:[^{letters}])", ANY if IS_FULL_RUN else cased)


def test_folds_to_several_characters():
    for character, folded in sets.long_folds().items():
        assert onigurumacffi.compile(rf"(?i){character}\z").match(folded), character
