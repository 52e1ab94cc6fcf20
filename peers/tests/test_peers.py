"""The three engines, called through their C functions and checked against other libraries."""

import ctypes
import json
import subprocess
import sys
from itertools import product

import numpy as np
import pytest
import regex
from pretok_bench_peers import _native, bitcannon, logos
from pretok_bench_peers.bitcannon import Bitcannon
from pretok_bench_peers.fancy import Fancy
from pretok_bench_peers.logos import Logos
from split_oracles import oniguruma_chain, python_regex_spans, random_texts, tokenizers_spans
from tokenizers import pre_tokenizers

from pretok_bench import corpus, models, syntax
from pretok_bench.automata import equivalence
from pretok_bench.engines import Behavior, Dialect, Model, Stage, UnsupportedError
from pretok_bench.measure.split_engines import BITCANNON_SPELLINGS
from pretok_bench.tables import compiler

SPLIT = ctypes.CFUNCTYPE(
    ctypes.c_int64, ctypes.c_void_p, ctypes.c_char_p, ctypes.c_size_t, ctypes.c_void_p, ctypes.c_size_t
)
CAPACITY_ERROR = -1
FIXTURES = [source.sample(3000).texts[0].decode() for source in corpus.fixtures()]
RANDOM = random_texts(1500) + random_texts(100, seed=1, most_fragments=200)
PLANE_1_WORD = regex.compile(r"(?V1)[[\p{L}\p{N}\p{M}]&&[\U00010000-\U0001ffff]]")


@pytest.fixture(scope="session", autouse=True)
def private_cache(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PRETOK_BENCH_CACHE", str(tmp_path_factory.mktemp("cache")))
        yield


def splitter_of(engine, model, **options):
    """A function from a text to its spans, or to the error code."""
    compiled = engine.compile(model, **options)
    function, context = SPLIT(compiled.split), compiled.new_context()

    def split(text, capacity=None):
        data = text if isinstance(text, bytes) else text.encode()
        capacity = len(data) if capacity is None else capacity
        spans = np.full((capacity + 1, 2), 7, np.uint32)
        count = function(context.address, data, len(data), spans.ctypes.data, capacity)
        assert spans[capacity].tolist() == [7, 7]
        return spans[:count].tolist() if count >= 0 else compiled.errors.get(count, count)

    return split


def oracle_of(model):
    stages = [
        {
            "regex": syntax.translate(s.regex, s.dialect, "onig"),
            "behavior": s.behavior.value,
            "invert": s.invert,
        }
        for s in model.stages
    ]
    chain = oniguruma_chain(stages)
    return lambda text: tokenizers_spans(chain, text)


def assert_agree(split, oracle, texts):
    for text in texts:
        assert split(text) == oracle(text), text


@pytest.mark.parametrize(
    "name", ["gpt2", "cl100k", "o200k", "deepseek", "kimi-k2", "bert", "laguna", "nougat"]
)
def test_fancy_splits_as_tokenizers_does(name):
    model = models.load_model(name)
    assert_agree(splitter_of(Fancy(), model), oracle_of(model), FIXTURES + RANDOM[:500])


@pytest.mark.parametrize(("behavior", "invert"), list(product(Behavior, (False, True))))
def test_fancy_has_every_behaviour(behavior, invert):
    texts = ["".join(letters) for length in range(6) for letters in product("a-é", repeat=length)]
    for pattern in ("-", "-+", "-*", "(?=a)", "a|(?=é)"):
        first = Stage(pattern, Dialect.ONIGURUMA, behavior, invert)
        for stages in ((first,), (first, Stage("^.", Dialect.ONIGURUMA))):
            model = Model("test", stages)
            assert_agree(splitter_of(Fancy(), model), oracle_of(model), texts)


@pytest.mark.parametrize("pattern", ["|a", "a*?", "a*", "(?=é)|é+", "(?=a)", "-??a|"])
def test_fancy_retries_after_an_empty_match_as_python_does(pattern):
    split = splitter_of(
        Fancy(), Model("test", (Stage(pattern, Dialect.PYTHON_REGEX, Behavior.REMOVED, True),))
    )
    for text in map("".join, product("a-é", repeat=4)):
        assert split(text) == [
            [start, end] for start, end in python_regex_spans(pattern, text) if start < end
        ]


def test_fancy_keeps_a_text_whole_without_stages():
    assert splitter_of(Fancy(), Model("none", ()))("a b") == [[0, 3]]


def test_fancy_reads_a_regex_as_written_only_when_told_to():
    model = models.from_regexes([r"\p{N}{1,3}+"], "oniguruma")
    assert splitter_of(Fancy(), model)("1234") == [[0, 4]]
    assert splitter_of(Fancy(), model, as_written=True)("1234") == [[0, 3], [3, 4]]
    assert Fancy().compile(model).rewrites
    assert not Fancy().compile(model, as_written=True).rewrites


def test_fancy_lets_a_flag_out_of_its_group_as_tiktoken_does():
    # It is the reference for tiktoken's dialect, and from fancy-regex 0.20 on the flag ends with the group.
    model = models.from_regexes(["(a(?i)b)c"], "fancy-regex")
    assert (
        splitter_of(Fancy(), model, as_written=True)("abC!") == oracle_of(model)("abC!") == [[0, 3], [3, 4]]
    )


def test_fancy_refuses_a_regex_that_it_cannot_read():
    with pytest.raises(UnsupportedError, match="fancy-regex refuses"):
        Fancy().compile(Model("test", (Stage("(a", Dialect.ONIGURUMA),)), as_written=True)


def test_fancy_names_the_limit_that_it_reached_and_recovers():
    split = splitter_of(Fancy(), models.load_model("gpt2"))
    assert "stack limit" in split(" " * 1_100_000 + "a")
    assert split("a b") == [[0, 1], [1, 3]]
    explosive = Model("test", (Stage(r"(?:a|a(?=a))+(?=b)", Dialect.FANCY_REGEX),))
    assert "backtrack limit" in splitter_of(Fancy(), explosive, as_written=True)("a" * 60)


def test_a_panic_is_an_error_code():
    # Against the contract, the text ends inside a character, which makes bitcannon index past it.
    assert splitter_of(Bitcannon(), models.load_model("gpt2"))(b"ab\xf0") == "the engine panicked"


@pytest.mark.parametrize("name", logos.GRAMMARS)
def test_logos_is_exact_outside_plane_1(name):
    model = models.load_model(name)
    split, oracle = splitter_of(Logos(), model), oracle_of(model)
    short = map("".join, product(" \n'srea1A中\u0301!/", repeat=4))
    assert_agree(split, oracle, [*short, *FIXTURES, *(PLANE_1_WORD.sub("😀", text) for text in RANDOM)])
    assert split("a𝑥!") != oracle("a𝑥!")


@pytest.mark.parametrize("name", logos.GRAMMARS)
def test_logos_needs_no_stack_for_a_long_piece(name):
    for character in "中\u3000…":
        assert splitter_of(Logos(), models.load_model(name))(character * 1_000_000) == [[0, 3_000_000]]


@pytest.mark.parametrize("name", bitcannon.GRAMMARS)
def test_bitcannon_splits_the_fixtures_as_tokenizers_does(name):
    model = Model(name, bitcannon.GRAMMARS[name])
    # Long and short texts alternate, so that stale scratch space would show.
    texts = [text[:length] for text in FIXTURES for length in (None, 1, 70)]
    assert_agree(splitter_of(Bitcannon(), model), oracle_of(model), texts)


@pytest.mark.parametrize(("name", "text"), [("deepseek", "\u3040ぁ"), ("bert", "a\u2e43")])
def test_bitcannon_has_the_differences_that_the_docs_list(name, text):
    model = models.load_model(name)
    split, oracle = splitter_of(Bitcannon(), model), oracle_of(model)
    assert split(text) != oracle(text)
    assert_agree(split, oracle, (regex.sub("[\u3040\u2e43\u166d]", "", text) for text in RANDOM))


@pytest.mark.parametrize("name", ["gpt2", "cl100k", "qwen2", "qwen3.5", "o200k", "tekken", "kimi-k2"])
def test_bitcannon_splits_random_text_as_tokenizers_does(name):
    model = models.load_model(name)
    assert_agree(splitter_of(Bitcannon(), model), oracle_of(model), RANDOM[:500])


def test_bitcannon_is_given_the_grammars_that_its_crate_specifies():
    for name, regexes in _native.bitcannon_regexes().items():
        specified = compiler.marked_dfa(models.from_regexes(regexes, "oniguruma").stages)
        assert (
            equivalence.shortest_difference(specified, compiler.marked_dfa(bitcannon.GRAMMARS[name])) is None
        )
    for name in BITCANNON_SPELLINGS:
        assert [stage.regex for stage in bitcannon.GRAMMARS[name]] == _native.bitcannon_regexes()[name]


@pytest.mark.parametrize("engine", [Bitcannon(), Logos()])
def test_a_fixed_grammar_is_chosen_by_meaning(engine):
    gpt2 = pre_tokenizers.ByteLevel(add_prefix_space=False)
    assert_agree(
        splitter_of(engine, models.load_model("r50k")), lambda t: tokenizers_spans(gpt2, t), FIXTURES
    )
    with pytest.raises(UnsupportedError, match="splits like none"):
        engine.compile(models.load_model("cl100k-tiktoken"))
    with pytest.raises(UnsupportedError, match="cannot be compared"):
        engine.compile(models.from_regexes([r"(.)\1"]))


@pytest.mark.parametrize("engine", [Bitcannon(), Fancy(), Logos()])
def test_no_engine_writes_past_the_capacity(engine):
    split = splitter_of(engine, models.load_model("gpt2"))
    assert split("one two three", capacity=3) == [[0, 3], [3, 7], [7, 13]]
    assert split("one two three", capacity=2) == split("one", capacity=0) == CAPACITY_ERROR
    assert split("") == []


def test_the_command_finds_and_times_all_three_and_excuses_logos(tmp_path):
    (tmp_path / "plain.txt").write_text("It's 2026, café.\n", encoding="utf-8")
    (tmp_path / "math.txt").write_text("f𝑥!\n", encoding="utf-8")
    command = "--model gpt2 --input plain.txt --input math.txt --quick --threads 1,2 --json run.json"
    engines = [f"--engine={name}" for name in ("fancy", "logos", "bitcannon")]
    subprocess.run(
        [sys.executable, "-m", "pretok_bench", *command.split(), *engines], cwd=tmp_path, check=True
    )
    run = json.loads((tmp_path / "run.json").read_bytes())
    assert len(run["results"]) == 12
    assert {(r["engine"], r["fixture"]) for r in run["results"] if not r["ns_per_byte"]} == {
        ("logos", "math")
    }
    assert run["engines"]["bitcannon"]["version"] == _native.BITCANNON_VERSION
