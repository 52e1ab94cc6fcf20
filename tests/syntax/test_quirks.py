"""Regexes on which an engine departs from its own manual: each is reproduced or refused."""

import pytest
import regex
from regex_oracles import DIALECT_ENGINES, ENGINES, tokenizers_matches, tree_matches
from split_oracles import oniguruma_chain

from pretok_bench import syntax
from pretok_bench.engines.python_regex import PythonRegex
from pretok_bench.errors import PatternError, UnsupportedError
from pretok_bench.models import Model, Stage

ONIG, FANCY, PYTHON = DIALECT_ENGINES


@pytest.mark.parametrize(
    ("written", "text", "found"),
    [
        (r"(?i:'s)|[^\s\p{Lu}]+", "Hello", ["ello"]),
        (r"(?i:'s)|\P{Ll}", "Hi", ["H"]),
        (r"(?i:')?[^a-zé]", "Hi", ["H"]),
    ],
)
def test_regex_folds_every_first_class_if_one_ignores_case(written, text, found):
    assert regex.findall(written, text) != found
    with pytest.raises(UnsupportedError, match="another alternative ignores case"):
        syntax.meaning(written, PYTHON)
    assert syntax.infer_dialect([written]) == ONIG
    assert tokenizers_matches(written, [text]) == [found]
    assert regex.findall(syntax.translate(written, ONIG, "regex"), text) == found


@pytest.mark.parametrize(
    "written", [r"(?i:'s)|[^\s\p{Lu}]+|\p{L}", r"(?i:s)|[^\sA]", "(?i:')|[^a-z]", r"(?i:'s)|\P{Ll}|."]
)
def test_where_that_does_no_harm_the_regex_is_read(written):
    texts = ["Hello a'S", "A\u0345"]
    assert tree_matches(syntax.meaning(written, PYTHON), texts) == ENGINES["regex"](written, texts)


@pytest.mark.parametrize(
    "written", [r"[^[^\P{ASCII}]]", "[^[^[:^ascii:]]]", r"[^[^\d\D]]", r"[^[^\P{Han}]&&[^\P{Greek}]]"]
)
def test_oniguruma_loses_characters_in_a_doubly_negated_class(written):
    assert tokenizers_matches(written, ["éé"]) == [[]]
    with pytest.raises(UnsupportedError, match="negated class around a negated class"):
        syntax.meaning(written, ONIG)
    assert tokenizers_matches(syntax.translate(written, FANCY, "onig"), ["é"]) == ENGINES["fancy"](
        written, ["é"]
    )


@pytest.mark.parametrize(
    ("written", "text"),
    [
        (r".+\R", "a\r"),
        (r"\R+a?(?:b|.)", "\n\r"),
        (r"\P{L}+\P{M}", "12"),
        (r"\w+\p{Mn}", "e\u0301"),
        (r"\p{scx=Han}+\p{scx=Latin}", "··"),
    ],
)
def test_pcre2_makes_some_repeats_possessive_by_mistake(written, text):
    assert ENGINES["pcre2"](written, [text]) == [[]]
    with pytest.raises(UnsupportedError, match="wrongly makes possessive"):
        syntax.meaning(written, syntax.Dialect.PCRE2)
    assert ENGINES["pcre2"](syntax.translate(written, FANCY, "pcre2"), [text]) == [[text]]


@pytest.mark.parametrize("written", [r"\Gb|\b", r"(?<=a)(?!\G)", r"\G.|(?=b)"])
def test_the_regex_engine_puts_the_search_anchor_where_oniguruma_does(written):
    stage = Stage(written, ONIG)
    oracle = oniguruma_chain([{"regex": written, "behavior": "isolated", "invert": False}])
    for text in ("a bb b", "aaaa", " bbab"):
        expected = [piece for piece, _ in oracle.pre_tokenize_str(text)]
        assert PythonRegex().compile(Model("anchor", (stage,))).split(text) == expected


@pytest.mark.skipif("onig" not in ENGINES, reason="needs onigurumacffi")
@pytest.mark.parametrize("written", [r"\pL+|\X", r"[\PL]+|\\pL|\X"])
def test_what_only_oniguruma_runs_is_still_spelt_for_our_build(written):
    texts = [r"abpLL PL\pL"]
    assert ENGINES["onig"](syntax.translate(written, ONIG, "onig"), texts) == tokenizers_matches(
        written, texts
    )


@pytest.mark.parametrize(
    "body", [r"\z", r"\Z", r"\A", "$", r"\b", "(a)", "(?=a)", "(?<=a)", "(?<!a)", r"b|\z"]
)
@pytest.mark.parametrize("opening", ["(?<=", "(?<!"])
def test_a_lookbehind_is_malformed_just_where_oniguruma_rejects_it(opening, body):
    written = f"{opening}{body})a"
    try:
        tokenizers_matches(written, [])
    except Exception:  # It has no class of its own.
        with pytest.raises(PatternError, match="lookbehind"):
            syntax.translate(written, ONIG, "onig")
    else:
        assert syntax.translate(written, ONIG, "onig") == written
