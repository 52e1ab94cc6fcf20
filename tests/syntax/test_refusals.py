"""Rewrites, refusals, limits and the choice of a dialect."""

import re

import pytest

from pretok_bench import syntax
from pretok_bench.errors import PatternError, UnsupportedError
from pretok_bench.syntax import Dialect
from pretok_bench.syntax.parser import MAX_COUNT, MAX_NESTING
from pretok_bench.syntax.reading import MAX_LENGTH

ONIG, FANCY, PYTHON = INFERRED = [dialect for dialect in Dialect if dialect.rules.may_be_inferred]


@pytest.mark.parametrize(
    ("regex", "dialect", "target", "expected"),
    [
        (r"(?i:'s|'t)|(?<n>\p{L}+)(?#word)", ONIG, "regex", r"(?i:'s|'t)|(?<n>\p{L}+)(?#word)"),
        (r"\p{N}{1,3}+|\s++$", FANCY, "onig", r"(?>\p{N}{1,3})|\s++\z"),
        (r"\p{N}{1,3}+", ONIG, "pcre2", r"(?:\p{N}{1,3})+"),
        (r"(?i:'s)|\s+$", ONIG, "regex", r"(?i:'s)|\s+(?m:$)"),
        (r"\s+(?!\S)", ONIG, "pcre2", r"\p{White_Space}+(?!\P{White_Space})"),
        (r"\p{Han}+", FANCY, "pcre2", r"\p{sc=Han}+"),
        (r"[\p{L}\p{M}&&[^\p{Han}]]", FANCY, "regex", r"[^\p{Han}\p{N}\p{P}\p{S}\p{Z}\p{C}]"),
    ],
)
def test_only_what_differs_is_rewritten(regex, dialect, target, expected):
    assert syntax.translate(regex, dialect, target) == expected


@pytest.mark.parametrize(
    ("regex", "dialect", "message"),
    [
        (r"(a)\1", ONIG, r"backreference: `\1` at position 3"),
        (r"x(?<=ab)", PYTHON, "lookbehind of other than one character: `(?<=ab)` at position 1"),
        (r"x(?:|a)*", FANCY, "repeat of something that can be empty: `(?:|a)*` at position 1"),
        (r"x(?:a?){2}", ONIG, "repeat of something that can be empty"),
        (r"(?i)ss", ONIG, "case folding between one letter and several"),
        (r"(?i)s{1}t", ONIG, "case folding between one letter and several"),
        (r"(?V1i)ß", PYTHON, "case folding between one letter and several"),
        (r"(?i)[\p{L}]", ONIG, "folds to several"),
        (r"\w+\.?\w+", FANCY, "repeats that fancy-regex merges"),
        (r"\Ga*", FANCY, r"`\G` at position 0"),
        (r"a\K", ONIG, r"match reset: `\K` at position 1"),
        (r"a{e<=1}", PYTHON, "fuzzy matching"),
    ],
)
def test_what_no_tree_says_is_refused_but_left_to_its_own_engine(regex, dialect, message):
    with pytest.raises(UnsupportedError, match=re.escape(message)):
        syntax.meaning(regex, dialect)
    assert syntax.translate(regex, dialect, dialect.engine) == regex


@pytest.mark.parametrize("dialect", INFERRED)
@pytest.mark.parametrize(
    ("regex", "message"),
    [
        ("a(b\n", r"unclosed group: `(b\n` at position 1"),
        ("a)", "unmatched parenthesis"),
        ("[a", "unclosed class"),
        ("[b-a]", "bad range"),
        ("*a", "nothing to repeat"),
        ("a\\", "incomplete escape"),
        (r"\p{Nonesuch}", "unknown property"),
        (r"(a)\2", "backreference to no group"),
        ("a\ud800", r"lone surrogate: `\ud800` at position 1"),
        (r"\ud800", "not a Unicode scalar value"),
        pytest.param("a" * (MAX_LENGTH + 1), "the limit is 10,000", id="long"),
        pytest.param("".join(f"[a{chr(0x100 + n)}]" for n in range(300)), "different classes", id="classes"),
        pytest.param("(" * 4000 + ")" * 4000, "nesting deeper", id="deep"),
        pytest.param(f"a{{{MAX_COUNT + 1}}}", "repeat count", id="count"),
        pytest.param(f"a{{{'9' * 5000}}}", "repeat count", id="huge count"),
    ],
)
def test_malformed(regex, message, dialect):
    with pytest.raises(PatternError, match=re.escape(message)):
        syntax.meaning(regex, dialect)
    with pytest.raises(PatternError):
        syntax.translate(regex, dialect, "pcre2")


@pytest.mark.parametrize("regex", ["[" * 99 + "a" + "]" * 99, "a" + "{1}" * 99, "a(?i)" * 99])
def test_everything_that_nests_counts_as_nesting(regex):
    with pytest.raises(PatternError, match="nesting deeper"):
        syntax.meaning(regex, ONIG)


@pytest.mark.parametrize("dialect", INFERRED)
def test_the_deepest_regex_is_within_the_recursion_limit(dialect):
    regex = "(?>a|b" * MAX_NESTING + r"\b" + ")++" * MAX_NESTING
    assert hash(syntax.meaning(regex, dialect)) == hash(syntax.meaning(regex, dialect))
    assert syntax.translate(regex, dialect, "pcre2").count("(?>") == MAX_NESTING


@pytest.mark.parametrize(
    ("regexes", "dialect"),
    [
        ([r"(?i:'s|'t)|\p{L}+|\s+(?!\S)", r"\p{N}{1,3}"], ONIG),
        ([r"a*", r"(a)\1"], ONIG),
        ([r"(?P<word>\p{L}+)"], FANCY),
        ([r"(?V1)[a--b]"], PYTHON),
        ([], ONIG),
    ],
)
def test_a_dialect_is_inferred_where_all_that_accept_agree(regexes, dialect):
    assert syntax.infer_dialect(regexes) == dialect


@pytest.mark.parametrize(
    ("regex", "construct"),
    [
        (r"x|\p{N}{1,3}+", r"`\p{N}{1,3}+` at position 2"),
        (r"\s+$", "`$` at position 3"),
        (r"x[a&&b]", "`[a&&b]` at position 1"),
        (r"x[a[b]]", "`[a[b]]` at position 1"),
        (r"-|\w+", r"`\w` at position 2"),
        (r"a*|b+", "after an empty match"),
        (r"(?i)ss", "case folding"),
    ],
)
def test_ambiguity_names_the_construct(regex, construct):
    with pytest.raises(PatternError, match=f"{re.escape(construct)}.*name a dialect"):
        syntax.infer_dialect(["a", regex])
