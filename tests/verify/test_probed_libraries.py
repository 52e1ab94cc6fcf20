"""Libraries that only encode. tokenizers shows its split by itself too, and so is the oracle."""

import json
import os
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from tokenizers import Regex, pre_tokenizers

from pretok_bench import models
from pretok_bench.engines.libraries import probed
from pretok_bench.engines.registry import select_engines

ENCODERS = """
import json
import tokenizers

def right(path):
    tokenizer = tokenizers.Tokenizer.from_file(path)
    return lambda text: tokenizer.encode(text).ids

def counts_to_four(path):
    document = open(path, encoding="utf-8").read().replace("N}{1,3}", "N}{1,4}")
    tokenizer = tokenizers.Tokenizer.from_str(document)
    return lambda text: tokenizer.encode(text).ids

def refuses(path):
    raise ValueError("no such vocabulary")

def ignores_the_merges(path):
    return lambda text: [ord(character) % 256 for character in text] + [1 << 30]
"""


@pytest.mark.parametrize("guess", [None, lambda text: [text], lambda text: text.split(b"a")[:1] or [text]])
@settings(max_examples=15)
@given(texts=st.lists(st.text("aA1 \n's中😀é", max_size=60) | st.just("a" * 999), max_size=8))
def test_the_pieces_are_the_librarys_own_whatever_the_guess(guess, texts):
    model = models.load_model("cl100k")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(probed, "_guess", lambda model: guess and (lambda text: [*filter(None, guess(text))]))
        patch.setattr(os, "environ", {})
        splitter = probed.ProbedLibrary(*select_engines(["tokenizers"], probed=True)).compile(model)
    own = pre_tokenizers.Split(Regex(model.stages[0].regex), "isolated")
    assert splitter.split(texts, lambda: None) == [
        [piece for piece, _ in own.pre_tokenize_str(text)] for text in texts
    ]


def test_libraries_are_checked_beside_other_engines(run, only):
    only("samples")
    Path("mine.py").write_text(ENCODERS)
    functions = ("right", "counts_to_four", "refuses", "ignores_the_merges")
    engines = ["fsm", "tiktoken", *(f"{name}=ids:mine:{name}" for name in functions)]
    status, out, _ = run(
        "verify", "--model", "cl100k", *(f"--engine={each}" for each in engines), "--json", "v.json"
    )
    found = json.loads(Path("v.json").read_text())["results"]
    assert status == 1
    assert [each["status"] for each in found] == ["ok", "ok", "ok", "mismatch", "unsupported", "error"]
    assert [(cause["expected"], cause["actual"]) for cause in found[3]["causes"]] == [
        (["111", "1"], ["1111"])
    ]
    assert "no such vocabulary" in found[4]["reason"]
    assert "cannot see" in out


@pytest.mark.parametrize(
    ("engine", "model", "shown"),
    [
        ("tiktoken", "gpt2", "│It│'s│␣2006│\n"),
        ("tokenizers", "bert", "│It│'│s│2006│\n"),
        ("pcre2", r"regex:(0)\1", "│It's␣2│00│6│\n"),
        ("py:builtins:list", "gpt2", "│I│t│'│s│␣│2│0│0│6│\n"),
    ],
)
def test_split_shows_any_engines_pieces(run, engine, model, shown):
    assert run("split", "--model", model, "--engine", engine, "It's 2006")[:2] == (0, shown)


def test_a_library_that_keeps_only_matches_cannot_run_a_model_with_gaps(run):
    status, _, err = run("verify", "--model", "bloom", "--engine", "tiktoken")
    assert status == 2
    assert "keeps only a regex's matches" in err
