"""Meanings and translations against the real engines."""

import random

import pytest
from random_patterns import random_regex, random_text
from regex_oracles import DIALECT_ENGINES, ENGINES, tree_matches, visible

from pretok_bench import models, syntax
from pretok_bench.errors import PatternError, UnsupportedError

ONIG, FANCY, PYTHON = DIALECT_ENGINES

# A regex, a text, and the non-empty matches in Oniguruma, fancy-regex and Python's regex; None if malformed.
DIFFERENCES = [
    (r"\p{N}{1,3}+", "1234", ["1234"], ["123", "4"], ["123", "4"]),
    (r"a{2}?b", "b aab", ["b", "aab"], ["aab"], ["aab"]),
    (r"a{,}", "aa{,}", ["a{,}"], ["aa"], ["aa"]),
    (r"(?:a|ab){1}+c", "abc", ["abc"], [], ["abc"]),
    (r"a**", "aa", ["aa"], None, None),
    (r".$", "a\nb\n", ["a", "b"], [], ["b"]),
    (r"a\Z", "a\n\n", [], ["a"], []),
    (r"a\Z", "a\n", ["a"], ["a"], []),
    (r"^.", "a\nb", ["a", "b"], ["a"], ["a"]),
    (r"(?m)\n^", "a\n", [], ["\n"], ["\n"]),
    (r"(?m)a.", "a\n", ["a\n"], [], []),
    (r"(?s)a.", "a\n", None, ["a\n"], ["a\n"]),
    (r"a(?i)b|c", "C aC", ["aC"], ["C", "C"], ["C", "C"]),
    (r"((?i)a)b", "AB", [], ["AB"], []),
    (r"(?i)i", "Iİı", ["I"], ["I"], ["I", "İ"]),
    (r"(?i:'s)", "'ſ", ["'ſ"], ["'ſ"], ["'ſ"]),
    (r"[a-c&&b]", "ab&", ["b"], ["b"], ["a", "b", "&"]),
    (r"[a[b]]", "a]b", ["a", "b"], ["a", "b"], ["a]"]),
    (r"(?V1)[a-c--b]", "abc", None, None, ["a", "c"]),
    (r"[[:alpha:]]", "aé", ["a", "é"], ["a"], ["a", "é"]),
    (r"\w", "²\u200d", ["²"], ["\u200d"], ["\u200d"]),
    (r"a\b", "a²", [], ["a"], ["a"]),
    (r"\h", "f ", ["f"], ["f"], [" "]),
    (r"\pL", "pL", ["pL"], ["p", "L"], ["p", "L"]),
    (r"\<a", "<a a", ["<a"], ["a", "a"], ["<a"]),
    (r"\xc3\xa9", "éÃ©", ["é"], ["Ã©"], ["Ã©"]),
    (r"\s|\p{Han}", "\u180e、中", ["中"], ["中"], ["中"]),
    (r"(?x) a {1, 2} # note", "aa", [], ["aa"], ["aa"]),
    (r"(?<=^|b)a", "aaba", ["a", "a"], ["a", "a"], ["a", "a"]),
    (r"\R\G|\R", "\r\n\x85", ["\r\n", "\x85"], ["\r\n", "\x85"], ["\r\n", "\x85"]),
]


def check_translations(regex, dialect, texts):
    """Returns the engines that were given the regex."""
    expected = DIALECT_ENGINES[dialect](regex, texts)
    engines = []
    for engine, matches in ENGINES.items():
        try:
            translated = syntax.translate(regex, dialect, engine)
        except UnsupportedError:
            continue
        assert visible(dialect, matches(translated, texts)) == expected, (regex, engine, translated)
        engines.append(engine)
    return engines


def check_meaning(regex, dialect, texts):
    found = tree_matches(syntax.meaning(regex, dialect), texts)
    assert visible(dialect, found) == DIALECT_ENGINES[dialect](regex, texts), regex


@pytest.mark.parametrize("dialect", DIALECT_ENGINES)
@pytest.mark.parametrize("row", DIFFERENCES, ids=lambda row: row[0])
def test_where_dialects_differ(row, dialect):
    regex, text, *outcomes = row
    expected = outcomes[list(DIALECT_ENGINES).index(dialect)]
    if expected is None:
        with pytest.raises(PatternError):
            syntax.meaning(regex, dialect)
        return
    assert [match for match in DIALECT_ENGINES[dialect](regex, [text])[0] if match] == expected
    check_meaning(regex, dialect, [text])
    assert check_translations(regex, dialect, [text]) == list(ENGINES)


@pytest.mark.parametrize("dialect", DIALECT_ENGINES)
def test_random_regexes(dialect):
    rng = random.Random(dialect.value)
    checked = 0
    for _ in range(60):
        regex = random_regex(rng, dialect)
        texts = [random_text(rng) + "a" * index for index in (1, 1, 0, 0, 0, 0, 0, 0)]
        try:
            check_meaning(regex, dialect, texts)
        except (PatternError, UnsupportedError):
            continue
        checked += len(check_translations(regex, dialect, texts)) == len(ENGINES)
    assert checked >= 45


def test_the_catalogue_runs_on_every_engine():
    rng = random.Random(0)
    texts = [random_text(rng, 16) + tail for tail in ["'S", " 1234567", "!!?", "中文 \n"] * 4]
    stages = [stage for model in models.catalogue().values() for stage in model.stages]
    for regex, dialect in {(stage.regex, stage.dialect) for stage in stages}:
        assert check_translations(regex, dialect, texts) == list(ENGINES)


@pytest.mark.parametrize(
    ("regex", "dialect", "text"),
    [
        (r"([!?])\1*", ONIG, "!!??!"),
        (r"(?<x>\s|a)\k<x>1", ONIG, "aa1\u180e\u180e1"),
        (r"(?<=ab|c)\s", ONIG, "ab b c\u180e"),
        (r"(?i)ss|st", FANCY, "ßSſﬆ"),
        (r"\p{scx=Han}|\s", FANCY, "、中a\u180e"),
    ],
)
def test_what_is_hard_to_say_still_runs_on_every_engine(regex, dialect, text):
    assert check_translations(regex, dialect, [text]) == list(ENGINES)


@pytest.mark.parametrize("engine", ENGINES)
def test_escape_matches_just_the_literal(engine):
    literal = "".join(map(chr, range(1, 128))) + "é\u2028中"
    pieces = [literal[start : start + 9] for start in range(0, len(literal), 9)]
    for piece in pieces:
        assert ENGINES[engine](syntax.escape(piece), [f"é{piece}é"]) == [[piece]]
    assert syntax.infer_dialect([syntax.escape(literal)]) == ONIG
