"""The rules that `cuts` prints are safe, and its verdict on a user's rule is right."""

import json
import random
from contextlib import suppress
from itertools import product

import pytest
import regex
import tokenizers
import whole_tokenizers as whole
from cut_oracle import PARTS, breaks, catalogue_split, random_tokenizers
from random_patterns import random_regex, random_text
from split_oracles import IS_FULL_RUN
from whole_tokenizers import added, byte_level, document, metaspace, sequence

import pretok_bench
from pretok_bench import PatternError, UnsupportedError
from pretok_bench.cutting import broken_cut
from pretok_bench.errors import NoVerdictError
from pretok_bench.models import Behavior, Model, Stage
from pretok_bench.syntax import Dialect
from pretok_bench.unicode.charset import CharSet


@pytest.fixture
def saved(tmp_path):
    def save(*parts):
        (tmp_path / "text.txt").write_text("It's 12, or so.\nAnd 茶，茶。\n", encoding="utf-8")
        (tmp_path / "own.json").write_text(document(*parts), encoding="utf-8")
        return tokenizers.Tokenizer.from_str(document(*parts))

    return save


@pytest.mark.parametrize(
    ("model", "before", "after", "status"),
    [
        *((model, r"\n", " ", 1) for model in ("gpt2", "cl100k", "o200k", "deepseek")),
        *((model, r"\S", " ", 0) for model in ("gpt2", "cl100k", "o200k", "deepseek", "t5")),
        ("o200k", r"\n", "/", 1),
        ("cl100k", r"\n", "/|a", 0),
        ("cl100k", r"\d", r"\d", 1),
        ("gpt2", "t", r"\|", 1),
        ("llama-2", "a", " ", 1),
    ],
)
def test_the_rules_that_servers_guess(run, model, before, after, status):
    code, output, _ = run("cuts", "--model", model, "--between", before, after, "--format", "json")
    found = json.loads(output)
    assert (code, found["safe"]) == (status, not status)
    if status:
        split = pretok_bench.load(model, special_tokens=True).split
        assert regex.fullmatch(f"(?:{before})(?:{after})", found["left"][-1] + found["right"][0])
        assert split(found["left"]) + split(found["right"]) != split(found["text"])


def test_a_bare_split_always_gets_a_verdict():
    verdicts = []
    for rng in map(random.Random, range(1500 if IS_FULL_RUN else 40)):
        stages = [
            Stage(random_regex(rng), Dialect.ONIGURUMA, rng.choice(list(Behavior)), rng.random() < 0.3)
            for _ in range(rng.choice([1, 1, 2]))
        ]
        try:
            splitter = pretok_bench.Splitter(Model("random", tuple(stages)))
        except (UnsupportedError, PatternError):
            continue
        for a, b in rng.sample([*product("ab 1\n", repeat=2)], 3):
            broken = broken_cut(splitter.model, CharSet.of(a), CharSet.of(b))
            verdicts.append(not broken)
            texts = [(random_text(rng) + a, b + random_text(rng)) for _ in range(30)]
            for left, right in [(broken.left, broken.right)] if broken else texts:
                is_same = splitter.split(left) + splitter.split(right) == splitter.split(left + right)
                assert (left[-1], right[0], is_same) == (a, b, not broken)
    assert 10 < sum(verdicts) < len(verdicts) - 10


def test_a_text_that_is_said_to_break_does_so_in_tokenizers():
    shown = 0
    for tokenizer, splitter, new_text in random_tokenizers(range(1500 if IS_FULL_RUN else 25)):
        before, after = CharSet.of(new_text()[0]), CharSet.of(new_text()[0])
        with suppress(NoVerdictError):
            if broken := broken_cut(splitter.model, before, after):
                assert breaks(tokenizer, broken.left + broken.right, [len(broken.left)]), splitter.model
                shown += 1
    assert shown > 10


@pytest.mark.parametrize(
    ("parts", "before", "after"),
    [
        ((whole.NFC, sequence(*catalogue_split("qwen2"))), r"\p{L}", r"\n"),
        ((whole.NFC, byte_level()), "[a-z]", r"\p{M}"),
        ((None, byte_level(prefix=True)), r"\p{L}", ","),
        ((None, byte_level(), [added("<s>", rstrip=True)]), r"\S", " "),
        ((None, sequence(*catalogue_split("cl100k")), [added("mask", lstrip=True)]), r"\n", r"\p{L}"),
        ((None, byte_level(), [added("12", single_word=True)]), r"\p{L}", r"\d"),
        ((whole.LOWERCASE, byte_level(), [added("A B", normalized=True)]), "a", " "),
    ],
)
def test_what_only_the_whole_tokenizer_minds(run, saved, parts, before, after):
    tokenizer = saved(*parts)
    status, output, _ = run("cuts", "--model", "own.json", "--between", before, after, "--format", "json")
    found = json.loads(output)
    assert status == 1
    assert breaks(tokenizer, found["text"], [len(found["left"])])


@pytest.mark.parametrize(
    ("parts", "before", "after"),
    [
        ((whole.STRIP, byte_level(), [added("a", rstrip=True)]), "a", r"\n"),
        ((whole.STRIP, sequence({"type": "WhitespaceSplit"}, metaspace("first"))), "a", " "),
    ],
)
def test_a_difference_that_changes_no_id_breaks_no_rule(run, saved, parts, before, after):
    saved(*parts)
    assert run("cuts", "--model", "own.json", "--between", before, after)[0] != 1


def test_a_token_that_has_lost_its_space_to_the_last(run, saved):
    tokenizer = saved(None, byte_level(), [added("\n", rstrip=True), added(" b", lstrip=True)])
    output = run("split", "--model", "own.json", "--ids", "--format", "json", "\n b")[1]
    assert json.loads(output)["ids"] == tokenizer.encode("\n b").ids


@pytest.mark.parametrize("normalizer", [None, whole.NFC])
def test_the_printed_rules_are_safe_and_counted(run, saved, tmp_path, normalizer):
    tokens = [added("<|im_end|>", rstrip=True), added("a,")]
    tokenizer = saved(normalizer, sequence(*catalogue_split("qwen2")), tokens)
    rules = json.loads(run("cuts", "--model", "own.json", "--input", "text.txt", "--format", "json")[1])[
        "rules"
    ]
    rng = random.Random(0)
    text = "".join(rng.choices([*PARTS, *["<|im_end|>", "a,", "\nA"] * 5], k=3000))
    assert len(rules) == 5
    for rule in rules:
        places = regex.compile(f"(?<={rule['before']})(?={rule['after']})")
        assert rule["places"] == len(places.findall((tmp_path / "text.txt").read_text(encoding="utf-8")))
        cuts = [found.start() for found in places.finditer(text)]
        assert cuts
        assert not breaks(tokenizer, text, cuts)


@pytest.mark.parametrize(
    ("parts", "reason"),
    [
        (({"type": "Nmt"}, byte_level()), "its normalizer (Nmt) acts across a cut. `safe_cuts` finds no cut"),
        ((whole.PREPEND, byte_level()), "each part would gain its prefix"),
        ((None, metaspace("first", False), [added("<s>")]), "only where one of 1 added tokens begins"),
        (
            (whole.SPACES, whole.split(" ", "MergedWithPrevious")),
            "no two characters are sure to lie in different",
        ),
    ],
)
def test_it_says_why_there_is_no_rule(run, saved, parts, reason):
    saved(*parts)
    status, output, _ = run("cuts", "--model", "own.json", "--input", "text.txt")
    assert status == 0
    assert reason in " ".join(output.split())


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--between", "a", " "], "cannot prove it for own"),
        (["--between", "ab", " "], "'ab' is no regex of one character"),
        (["--between", "a", " +"], "is no regex of one character"),
        (["--between", "a", "b", "--input", "text.txt"], "takes no --input"),
        (["--model", "gpt2"], "takes one model"),
    ],
)
def test_no_verdict(run, saved, arguments, message):
    saved({"type": "Nmt"}, byte_level())
    status, output, errors = run("cuts", "--model", "own.json", *arguments)
    assert (status, output) == (2, "")
    assert message in errors
