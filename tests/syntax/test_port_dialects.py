"""The dialects javascript, java and pcre2 against node, the JDK and PCRE2."""

import os
import random
import re

import pytest
from port_oracles import SPANS
from random_patterns import random_regex, random_soup, random_text
from split_oracles import IS_FULL_RUN

import pretok_bench
from pretok_bench import syntax
from pretok_bench.automata.limits import Budget
from pretok_bench.automata.stage import stage_dfa
from pretok_bench.errors import PatternError, UnsupportedError
from pretok_bench.models import Behavior, Stage
from pretok_bench.syntax.reading import cautions
from pretok_bench.unicode import data, names, sets, versions
from pretok_bench.unicode.charset import ANY, CharSet

JAVASCRIPT, JAVA, PCRE2 = SPANS
REGEXES = int(os.environ.get("PRETOK_BENCH_RANDOM_REGEXES", "40"))


def split(stage, texts):
    dfa = stage_dfa(stage, syntax.meaning(stage.regex, stage.dialect), Budget())
    return [dfa.split(text) for text in texts]


def matches(regex, dialect, text):
    return split(Stage(regex, dialect, Behavior.REMOVED, invert=True), [text])[0]


def engine_matches(regex, dialect, text):
    spans = SPANS[dialect](regex, [text])
    return spans and [text[start:end] for start, end in spans[0] if start < end]


# A regex, a text, and the non-empty matches in node, the JDK and PCRE2; None if malformed.
DIFFERENCES = [
    (r"\s", "\x85\xa0\u180e\ufeff", ["\xa0", "\ufeff"], [], ["\x85", "\xa0", "\u180e"]),
    (r"(?U)\s+", "\x85\xa0", None, ["\x85\xa0"], ["\x85", "\xa0"]),
    (r"\w|\d", "aé٣", ["a"], ["a"], ["a", "é", "٣"]),
    (r"(?i:s)", "Sſ", None, ["S"], ["S", "ſ"]),
    (r"(?iu:i)", "Iİı", None, ["I", "İ", "ı"], None),
    (r"a$", "a\n", [], ["a"], ["a"]),
    (r"a$", "a\r\n", [], ["a"], []),
    (r".", "\r\x85\u2028", ["\x85"], [], ["\r", "\x85", "\u2028"]),
    (r"\d{1,3}+", "1234", None, ["123", "4"], ["123", "4"]),
    (r"(?:a+){2}+", "aa", None, [], ["aa"]),
    (r"(?=(a+))\1b", "aab", ["aab"], UnsupportedError, UnsupportedError),
    (r"\p{Han}", "中、", None, None, ["中", "、"]),
    (r"\h", "f\xa0", None, ["\xa0"], ["\xa0"]),
    (r"[a-c&&b]", "ab&", ["a", "b", "&"], ["b"], ["a", "b", "&"]),
    (r"\Q.|\E+", ".||", None, [".||"], [".||"]),
    (r"a*|b", "ba", ["a"], ["a"], ["b", "a"]),
    (r"(?<=\p{L})a", "𐐀a", ["a"], [], ["a"]),
    (r"(?<=\p{L})a|😀", "𐐀a", ["a"], ["a"], ["a"]),
    (r"/\w/giu", "ſ/a/giu", ["ſ", "a", "g", "i", "u"], ["/a/giu"], ["/a/giu"]),
    (r"/\p{L}|\S+/g", "p{L} é😀", ["p{L}", "é😀"], [], []),
    (r"/[\p{L}--[a-z]]/v", "aé", ["é"], [], None),
]


@pytest.mark.parametrize("dialect", SPANS)
@pytest.mark.parametrize("row", DIFFERENCES, ids=lambda row: row[0])
def test_where_dialects_differ(row, dialect):
    regex, text, *outcomes = row
    expected = outcomes[list(SPANS).index(dialect)]
    if expected is not UnsupportedError:
        assert engine_matches(regex, dialect, text) == expected
    if isinstance(expected, list):
        assert matches(regex, dialect, text) == expected
    else:
        with pytest.raises(expected or PatternError):
            syntax.meaning(regex, dialect)


@pytest.mark.parametrize(
    ("regex", "dialect", "message"),
    [
        (r"(?:|a)?", JAVASCRIPT, "repeat of something that can be empty"),
        (r"(a)?b\1", JAVASCRIPT, "group that may not have matched"),
        (r"/[^a]b/g", JAVASCRIPT, "one UTF-16 half of a character: `[^a]` at position 1"),
        (r"/a/uy", JAVASCRIPT, "flag y"),
        (r"\bcat", JAVA, "JDK 19"),
        (r"(?<!a).", JAVA, "second UTF-16 half"),
        (r"\P{L}*", JAVA, "second UTF-16 half"),
        (r"\R+\n", JAVA, "line break in a repeat"),
        (r"a\K", PCRE2, "match reset"),
    ],
)
def test_refusals(regex, dialect, message):
    assert SPANS[dialect](regex, ["a"]) is not None
    with pytest.raises(UnsupportedError, match=re.escape(message)):
        syntax.meaning(regex, dialect)


@pytest.mark.parametrize(("regex", "dialect"), [(r"\B", JAVASCRIPT), ("a*", JAVA)])
def test_an_empty_match_within_a_character_is_told(regex, dialect):
    assert (1.5, 1.5) in SPANS[dialect](regex, ["b😀"])[0]
    assert any("UTF-16 halves" in note for note in pretok_bench.compile(regex, dialect).notes)


def pieces_from(spans, text, behavior):
    """By the definition of a stage, under which an empty match counts too."""
    segments, done = [], 0
    for start, end in spans:
        segments += [(text[done:start], False)] * (done < start) + [(text[start:end], True)]
        done = end
    pieces, was_match = [""], False
    for segment, is_match in [*segments, (text[done:], False)]:
        if behavior.cuts_between(was_match, is_match):
            pieces.append("")
        pieces[-1] += "" if behavior is Behavior.REMOVED and is_match else segment
        was_match = is_match
    return [piece for piece in pieces if piece]


@pytest.mark.parametrize(("generate", "least_share"), [(random_regex, 0.7), (random_soup, 0.2)])
@pytest.mark.parametrize("dialect", SPANS)
def test_random_regexes(dialect, generate, least_share):
    checked = 0
    for seed in range(REGEXES):
        rng = random.Random(seed)
        regex = generate(rng, dialect)
        texts = [random_text(rng) for _ in range(20)] + ["".join(rng.choices(regex + "A", k=12))]
        stage = Stage(regex, dialect, rng.choice(list(Behavior)))
        try:
            ours = split(stage, texts)
        except (PatternError, UnsupportedError):
            continue
        found = SPANS[dialect](regex, texts)
        assert found is not None, regex
        if cautions(regex, dialect):
            found = [[span for span in spans if span[0] % 1 == 0 or span[0] < span[1]] for spans in found]
        assert ours == list(map(pieces_from, found, texts, [stage.behavior] * len(texts))), stage
        checked += 1
    assert checked >= least_share * REGEXES


# Each engine has its own version of Unicode, so only what no version since JDK 17's has touched.
STABLE = ANY - versions.drift("13.0") - versions.drift(versions.VERSIONS[-1])
LEAVES = {
    JAVASCRIPT: r"\s \w \p{L} \p{Decimal_Number} \p{sc=Old_Italic} \p{White_Space} \p{punct} \p{C}",
    JAVA: r"""\s \h \v (?U)\w (?U)\s \p{Punct} (?U)\p{Punct} (?U)\p{Graph} (?U)\p{Print} (?U)\p{XDigit} \p{C}
        \p{IsHan} \p{InThai} \p{IsAlphabetic} \p{javaWhitespace} (?i)\p{Lu} (?i)\p{Lower}
        (?i)\p{IsLowercase}""",
    PCRE2: r"""\s \w \h \v \p{Han} \p{Common} \p{Xan} (?i)\p{Lu} [[:graph:]] [[:print:]] [[:punct:]]
        [[:xdigit:]] [[:alnum:]] [[:cntrl:]] [[:lower:]]""",
}


def assert_same_members(leaf, dialect, characters):
    text = "".join(map(chr, characters))
    repeated = re.sub(r"(/iu)?$", r"+\g<0>", leaf, count=1)
    found = CharSet.of("".join(engine_matches(repeated, dialect, text)))
    assert (found ^ (syntax.meaning(leaf, dialect).members & characters)) == CharSet(), leaf


@pytest.mark.parametrize("dialect", SPANS)
def test_leaves(dialect):
    """Away from a full run, at the edges of every general category."""
    edges = (pair for name in sets.CATEGORY_NAMES.values() for pair in sets.union(name).ranges)
    sample = CharSet.of("".join(chr(start) + chr(stop - 1) for start, stop in edges))
    for leaf in LEAVES[dialect].split():
        assert_same_members(leaf, dialect, STABLE if IS_FULL_RUN else sample & STABLE)


@pytest.mark.parametrize(
    ("dialect", "form"), [(JAVASCRIPT, "/[{}]/iu"), (JAVA, "(?iu)[{}]"), (PCRE2, "(?i)[{}]")]
)
def test_case_folding_of_every_letter(dialect, form):
    """Each class holds another scattering of the letters, so a wrong pair of cases shows in some."""
    cased = sets.union("Cased") & STABLE
    for bit in (0, 1, 3, 5, 8) if IS_FULL_RUN else (0,):
        letters = [chr(code) for code in cased if code >> bit & 1 and code % 3 and code != ord("ß")]
        for items in (letters, [f"{letter}-{letter}" for letter in letters]):
            for first in range(0, len(items), 400 if IS_FULL_RUN else len(items)):
                assert_same_members(form.format("".join(items[first : first + 400])), dialect, cased)


def test_the_standard_spelling_of_every_name():
    scripts = set(data.load()["kinds"]["sc"].split()) - {"unknown", "zzzz"}
    written = [f"sc={names.standard(name)}" for name in scripts if sets.named(name)]
    written += map(names.standard, [*sets.CATEGORY_NAMES, *sets.CATEGORY_NAMES.values()])
    assert [name for name in written if SPANS[JAVASCRIPT](rf"\p{{{name}}}", []) is None] == []


def test_script_extensions_are_those_of_pcre2():
    shared = sets.union("Common", "Inherited", "M", "P", "N", "S", "Lm")
    every = filter(sets.named, (aliases.split()[0] for aliases in data.load()["script_extensions"]))
    for name in every if IS_FULL_RUN else ("Han", "Latin", "Deva"):
        assert_same_members(rf"\p{{{name}}}", PCRE2, shared)
