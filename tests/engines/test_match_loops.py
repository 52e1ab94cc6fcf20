"""Our chain logic, in C and in Python, against the libraries whose rules it follows."""

from array import array

import pytest
import regex
from hypothesis import given, settings
from hypothesis import strategies as st
from split_oracles import byte_spans, oniguruma_chain, tokenizers_spans

from pretok_bench.engines import Behavior, Dialect, Model, NativeSplitter, Stage, UnsupportedError
from pretok_bench.engines.onig import Oniguruma
from pretok_bench.engines.pcre2 import Pcre2
from pretok_bench.engines.python_regex import PythonRegex
from pretok_bench.errors import CallError
from pretok_bench.workers.native_runner import NativeRunner
from pretok_bench.workers.python_runner import PythonRunner

ENGINES = [Oniguruma(), Pcre2(), PythonRegex()]
REGEXES = [
    "a",
    "a+",
    "a*",
    "a*?",
    "|a",
    "a|",
    "b?é",
    "(a)(b)?",
    "(?=b)",
    "(?<=a)",
    r"\Aa",
    "[^ ]+| ",
    "a??b?",
    ".",
]
TEXTS = st.lists(st.text("aab é😀", max_size=10), min_size=1, max_size=4)


def split(engine, stages, texts, as_written=False):
    splitter = engine.compile(Model("test", tuple(stages)), as_written=as_written)
    data, bounds = b"", array("q", [0])
    for text in texts:
        data += text.encode()
        bounds.append(len(data))
    if isinstance(splitter, NativeSplitter):
        raw = NativeRunner(splitter, splitter.new_context(), data, bounds).run()
    else:
        raw = PythonRunner(splitter, data, bounds).run()
    edges, rows = array("I", raw.items), array("q", raw.rows)
    return [[list(edges[2 * r : 2 * r + 2]) for r in range(rows[i], rows[i + 1])] for i in range(len(texts))]


@settings(max_examples=500)
@given(
    st.lists(
        st.builds(
            Stage,
            st.sampled_from(REGEXES),
            st.just(Dialect.ONIGURUMA),
            st.sampled_from(Behavior),
            st.booleans(),
        ),
        max_size=3,
    ),
    TEXTS,
)
def test_chains_split_as_in_tokenizers(stages, texts):
    oracle = oniguruma_chain(
        [{"regex": s.regex, "behavior": s.behavior.value, "invert": s.invert} for s in stages]
    )
    expected = [tokenizers_spans(oracle, text) if text else [] for text in texts]
    for engine in ENGINES:
        assert split(engine, stages, texts) == expected, engine


@settings(max_examples=200)
@given(st.sampled_from(REGEXES), TEXTS)
def test_the_python_dialect_goes_on_after_an_empty_match_as_finditer_does(pattern, texts):
    stage = Stage(pattern, Dialect.PYTHON_REGEX, Behavior.REMOVED, invert=True)
    expected = [byte_spans(text, [m.span() for m in regex.finditer(pattern, text) if m[0]]) for text in texts]
    for engine in ENGINES:
        assert split(engine, [stage], texts) == expected, engine


@pytest.mark.parametrize("engine", ENGINES)
@pytest.mark.parametrize("pattern", [r"(.)\1", r"a\Kb", "(^)*a", r"\Ga", r"\Ga|b\G|bb"])
def test_constructs_that_our_shortcuts_could_break(engine, pattern):
    text = "aab abb ba"
    oracle = oniguruma_chain([{"regex": pattern, "behavior": "isolated", "invert": False}])
    stage = Stage(pattern, Dialect.ONIGURUMA)
    assert split(engine, [stage], [text], as_written=True) == [tokenizers_spans(oracle, text)]


def test_as_written_skips_the_translation():
    stages = [Stage(r"\p{N}{1,3}+", Dialect.FANCY_REGEX)]
    assert split(Oniguruma(), stages, ["1234"]) == [[[0, 3], [3, 4]]]
    assert split(Oniguruma(), stages, ["1234"], as_written=True) == [[[0, 4]]]


@pytest.mark.parametrize(("engine", "limit"), [(Oniguruma(), "retry-limit"), (Pcre2(), "match limit")])
def test_a_limit_is_reported_by_name(engine, limit):
    with pytest.raises(CallError, match=limit):
        split(engine, [Stage("(?:a|aa|a?a)+[bc]", Dialect.ONIGURUMA)], ["a" * 60 + "!b"], as_written=True)


def test_the_jit_stack_holds_a_long_run():
    stage = Stage("(?:a|bc)+", Dialect.ONIGURUMA)
    assert split(Pcre2(), [stage], ["a" * 1_000_000]) == [[[0, 1_000_000]]]


@pytest.mark.parametrize("engine", ENGINES)
def test_a_regex_that_the_library_refuses_is_unsupported(engine):
    with pytest.raises(UnsupportedError, match="cannot compile"):
        split(engine, [Stage(r"\p{Nonsense}", Dialect.ONIGURUMA)], ["a"], as_written=True)
