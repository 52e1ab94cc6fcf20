"""Each leaf's set against the real engines, on every code point that is not deep in a uniform plane."""

import pytest
import regex
import tiktoken
import tokenizers
from regex_oracles import DIALECT_ENGINES, compile_pcre2
from split_oracles import IS_FULL_RUN

from pretok_bench import syntax
from pretok_bench.syntax import Dialect
from pretok_bench.unicode import sets, versions
from pretok_bench.unicode.charset import ANY, CharSet

# Planes 4 to 13 are unassigned, and 15 and 16 private. A full run takes them whole.
UNIFORM = [(plane << 16 | 0x100, plane << 16 | 0xFF00) for plane in (*range(4, 14), 15, 16)]
TRIED = ANY if IS_FULL_RUN else ANY - CharSet.from_ranges(UNIFORM)
EVERY_CHARACTER = "".join(map(chr, TRIED))
COMMON = [r"\s", r"\w", r"\d", r"\h", r"\p{L}", r"\p{Han}", r"[^\s\p{L}\p{N}]", "(?i)[a-z]", "[[:punct:]]"]


def members(leaf, dialect):
    return syntax.meaning(leaf, dialect).members & TRIED


def as_set(runs):
    return CharSet.from_ranges((ord(run[0]), ord(run[-1]) + 1) for run in runs) & TRIED


def left_by_tokenizers(leaf):
    # A normalizer deletes matches far faster than a pre-tokenizer lists them.
    return tokenizers.normalizers.Replace(tokenizers.Regex(f"{leaf}+"), "").normalize_str(EVERY_CHARACTER)


def matched_by_fancy(leaf):
    ranks = {bytes([byte]): byte for byte in range(256)}
    encoding = tiktoken.Encoding("bytes", pat_str=leaf, mergeable_ranks=ranks, special_tokens={})
    return bytes(encoding.encode_ordinary(EVERY_CHARACTER)).decode()


def spelt_out(characters):
    return "".join(map(chr, characters))


@pytest.mark.parametrize(
    "leaf", [*COMMON, r"[\w]", r"(?W)\w", r"\P{Cn}", r"\P{Default_Ignorable_Code_Point}"]
)
def test_oniguruma(leaf):
    assert spelt_out(TRIED - members(leaf, Dialect.ONIGURUMA)) == left_by_tokenizers(leaf)


@pytest.mark.parametrize("leaf", [*COMMON[:6], *COMMON[7:], r"(?i)\p{Lu}", r"[\p{L}--\p{sc=Latin}~~\d]"])
def test_fancy_regex(leaf):
    assert spelt_out(members(leaf, Dialect.FANCY_REGEX)) == matched_by_fancy(leaf)


POSIX_BRACKETS = [
    f"[[:{name}:]]"
    for name in ["alnum", "alpha", "blank", "cntrl", "digit", "graph", "space", "upper", "word", "xdigit"]
]


@pytest.mark.parametrize(
    "leaf", [*COMMON, *POSIX_BRACKETS, r"(?a)\w", r"(?a)\s", r"\p{IsGreek}", r"\p{InThai}"]
)
def test_python_regex(leaf):
    difference = members(leaf, Dialect.PYTHON_REGEX) ^ as_set(regex.findall(f"{leaf}+", EVERY_CHARACTER))
    assert difference <= sets.unassigned() | versions.drift(versions.VERSIONS[-1])


@pytest.mark.parametrize(
    "leaf", [*COMMON, r"\S", r"[\p{Lu}\p{Lo}\p{M}&&[^\p{Han}]]", r"\p{Emoji}", r"\p{Uppercase_Letter}"]
)
@pytest.mark.parametrize("dialect", [Dialect.ONIGURUMA, Dialect.FANCY_REGEX])
def test_translation_for_pcre2(leaf, dialect):
    runs = compile_pcre2(syntax.translate(f"{leaf}+", dialect, "pcre2")).findall(EVERY_CHARACTER)
    assert as_set(runs) == members(leaf, dialect)


@pytest.mark.parametrize("dialect", DIALECT_ENGINES)
def test_case_folding_of_every_letter(dialect):
    """Each class holds another scattering of the letters, so a wrong pair of cases shows in some."""
    drifting = CharSet.of("\ua7d3\ua7d5")  # Unicode 17 gave these their capitals.
    cased = spelt_out(sets.named("cased") - drifting)
    texts = [cased[start : start + 8] for start in range(0, len(cased), 8)]
    for bit in (0, 1, 3, 5, 8):
        leaf = f"(?i)[^{''.join(letter for letter in cased if ord(letter) >> bit & 1 and ord(letter) % 3)}-]"
        matched = "".join(match for found in DIALECT_ENGINES[dialect](leaf, texts) for match in found)
        assert CharSet.of(matched) == members(leaf, dialect) & CharSet.of(cased)
