"""`translate`, with what it prints run by the engines themselves."""

import json
import os
import random
from functools import cache

import pytest
from mutants import MAIN_MODELS
from port_oracles import SPANS, isolated
from random_patterns import random_regex, random_text
from split_oracles import IS_FULL_RUN, fixture_texts, oniguruma_chain, plain_stage, random_texts

import pretok_bench
from pretok_bench import engines, models
from pretok_bench.emit.porting import port
from pretok_bench.errors import PatternError, UnsupportedError
from pretok_bench.models import Behavior, Model, Stage
from pretok_bench.syntax import Dialect
from pretok_bench.tables import compiler
from pretok_bench.unicode import versions

DROP_TEXT = {"bert", "clip", "clip-hf", "nougat", "t5"}
DRIFTING = versions.drift("13.0") | versions.drift(versions.VERSIONS[-1])
REGEXES = int(os.environ.get("PRETOK_BENCH_RANDOM_REGEXES", "40")) // 5


def tokenizers_pieces(model, texts):
    """Oniguruma runs the rewrite that the tests of the older dialects check."""
    stages = engines.translate(model, "onig")
    chain = oniguruma_chain(map(plain_stage, stages))
    return [[piece for piece, _ in chain.pre_tokenize_str(text)] for text in texts]


@cache
def stable_texts():
    texts = [*random_texts(2000 if IS_FULL_RUN else 30), *fixture_texts(30), "𝟗" * 7 + "𐐀 1234567𐐀"]
    kept = ("".join(character for character in text if ord(character) not in DRIFTING) for text in texts)
    return [text for text in kept if text]


@cache
def right_pieces(name):
    return tokenizers_pieces(models.load_model(name), stable_texts())


@pytest.mark.parametrize("dialect", SPANS)
def test_the_catalogue_splits_the_same_in_the_engine(dialect):
    texts, refused = stable_texts(), set()
    for name, model in models.catalogue().items():
        if dialect is Dialect.PCRE2 and not IS_FULL_RUN and name not in {*MAIN_MODELS, *DROP_TEXT}:
            continue
        try:
            ported = port(model, dialect)
        except UnsupportedError:
            refused.add(name)
        else:
            assert isolated(ported.regexes, dialect, texts) == right_pieces(name), name
    assert refused == DROP_TEXT | ({"afmoe"} if dialect is Dialect.JAVASCRIPT else set())


@pytest.mark.parametrize("source", Dialect)
def test_random_regexes(source):
    checked = 0
    for seed in range(REGEXES):
        rng = random.Random(seed)
        stage, target = Stage(random_regex(rng, source), source), rng.choice(list(SPANS))
        try:
            dfa, ported = compiler.marked_dfa([stage]), port(Model("random", (stage,)), target)
        except (PatternError, UnsupportedError):
            continue
        texts = [random_text(rng) for _ in range(20)]
        assert isolated(ported.regexes, target, texts) == list(map(dfa.split, texts)), (stage, ported)
        checked += 1
    assert checked >= REGEXES / 2


@pytest.mark.parametrize("dialect", SPANS)
@pytest.mark.parametrize(
    ("regex", "behavior"),
    [
        (r"(?>a|ab)c|a++b|[ab]?+b", "isolated"),
        (r"(?>a|ab)(.)\1", "isolated"),
        (r"(?<=\p{L})\d|\B", "isolated"),
        (r"a*|b", "isolated"),
        ("/|[/ ] ", "isolated"),
        ("ab|c", "contiguous"),
        ("ab|c", "merged_with_next"),
        ("ab|c", "merged_with_previous"),
        ("[ac]", "merged_with_next"),
    ],
)
def test_what_needs_another_shape(regex, behavior, dialect):
    rng = random.Random(0)
    texts = ["".join(rng.choices("aabbc1/ 𐐀😀", k=8)) for _ in range(200)]
    model = Model("odd", (Stage(regex, Dialect.ONIGURUMA, Behavior(behavior)),))
    assert isolated(port(model, dialect).regexes, dialect, texts) == tokenizers_pieces(model, texts)


@pytest.mark.parametrize("dialect", Dialect)
@pytest.mark.parametrize("name", ["cl100k-tiktoken", "deepseek"])
def test_diff_proves_what_is_printed_equal_to_the_model(run, tmp_path, name, dialect):
    status, output, _ = run("translate", "--model", name, "--to", dialect.value)
    assert status == 0
    lines = output.splitlines()
    assert len(lines) == len(models.load_model(name).stages)
    (tmp_path / "port.toml").write_text(f"dialect = '{dialect}'\nregexes = {json.dumps(lines)}\n")
    assert run("diff", name, str(tmp_path / "port.toml"))[0] == 0


@pytest.mark.parametrize("dialect", Dialect)
def test_a_dialect_goes_by_its_name_and_by_its_engine_s(dialect):
    model = models.load_model("cl100k-tiktoken")
    (stage,) = engines.translate(model, dialect.value)
    assert (stage,) == engines.translate(model, dialect.engine) == engines.translate(model, dialect)
    ported = pretok_bench.compile(stage.regex, dialect.value)
    assert pretok_bench.difference(ported, pretok_bench.compile(stage.regex, dialect.engine)) is None
    assert ported.split("1234567 \x85\n ") == ["123", "456", "7", " \x85\n "]
    (written,) = engines.translate(model, dialect.value, as_written=True)
    assert (written.regex, written.dialect) == (model.stages[0].regex, dialect)
    assert Stage("a", dialect.value).dialect is dialect


@pytest.mark.parametrize(
    "ask",
    [
        lambda name: engines.translate(Model("no stages", ()), name),
        lambda name: engines.translate(models.load_model("gpt2"), name, as_written=True),
        lambda name: pretok_bench.compile("a", name),
        lambda name: Stage("a", name),
    ],
)
def test_a_wrong_dialect_is_our_own_error(ask):
    with pytest.raises(pretok_bench.PretokError, match="unknown dialect 'perl'; choose from oniguruma"):
        ask("perl")


def test_the_output(run):
    status, output, notes = run("translate", "--model", "cl100k", "--to", "java")
    assert (status, output) == (0, f"(?U){models.load_model('cl100k').stages[0].regex}\n")
    assert "Only the engine's own Unicode version" in notes

    arguments = ("translate", "--regex", r"(?i:'s)|[a-z/]++|\s", "--to", "javascript")
    regex = r"'[Ss\u017F]|[a-z\/]+|\p{White_Space}"
    assert run(*arguments)[1] == f"/{regex}/gu\n"
    assert json.loads(run(*arguments, "--format", "json")[1]) == {"regexes": [regex], "flags": "gu"}

    status, output, notes = run("translate", "--regex", "[a-z]+ ", "--to", "pcre2")
    assert output == "[a-z]+\\x20\n"
    assert notes.count("unmatched") == 1
    assert "PCRE2_UCP" in notes
    assert "Unicode" not in notes


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("--model bert --to java", "stage 1: its behavior is removed"),
        ("--model afmoe --to javascript", r"stage 2: search anchor: `\G`"),
        ("--regex a*|bb --dialect python-regex --to javascript", 'after an empty match, as in "bb"'),
        ("--model gpt2 --model o200k --to java", "one model"),
    ],
)
def test_refusals(run, arguments, message):
    status, output, errors = run("translate", *arguments.split())
    assert (status, output) == (2, "")
    assert message in errors


def test_diff_finds_the_faults_of_real_ports(run):
    regex = models.load_model("gpt2").stages[0].regex
    assert run("diff", "gpt2", f"regex:(?U){regex}", "--dialect", "java")[0] == 0
    for dialect, written in (("java", regex), ("javascript", f"/{regex}/gu"), ("pcre2", regex)):
        status, output, _ = run("diff", "gpt2", f"regex:{written}", "--dialect", dialect, "--format", "json")
        text = json.loads(output)["text"]
        assert status == 1
        assert isolated([written], Dialect(dialect), [text]) != [pretok_bench.load("gpt2").split(text)]
