"""What `verify` says of token ids, against tokenizers itself."""

import json
import re
from pathlib import Path

import numpy as np
import pytest
from small_vocabulary import fixture_texts, gguf, pre_tokenizer_of, printed_by_snippet, trained_on
from tokenizers import Tokenizer

from pretok_bench.checking.spans import Evidence
from pretok_bench.diagnose.wording import branch_at, wrong_split
from pretok_bench.loading import load_model
from pretok_bench.tokenizer import byte_level
from pretok_bench.workers.batch import Batch, Splits

CL100K = load_model("cl100k")
REGEX = CL100K.stages[0].regex
# The second fault hits more text, but cannot change ids: no token holds a letter and then a comma.
TWO_FAULTS = REGEX.replace(r"\p{N}{1,3}", r"\p{N}").replace(r"?\p{L}+", r"?\p{L}+(?:,(?= ))?")
SPLITTERS = f"""
import regex
split = regex.compile({TWO_FAULTS!r}).findall
"""


@pytest.fixture(scope="module")
def document():
    return json.loads(trained_on(fixture_texts(), pre_tokenizer_of(CL100K), 3000).to_str())


@pytest.fixture
def verify(run, only, document):
    only("samples", fixtures=True)
    Path("mine.py").write_text(SPLITTERS)
    Path("tokenizer.json").write_text(json.dumps(document))

    def outcome(*args):
        status, out, err = run("verify", "--engine", "mine=py:mine:split", "--json", "found.json", *args)
        assert status == 1, err
        assert run("report", "found.json")[1] == out
        return out, json.loads(Path("found.json").read_text())["results"][0]

    return outcome


def test_a_cause_that_changes_ids_comes_first_and_can_be_reproduced(verify):
    out, found = verify("--model", "tokenizer.json", "--fixture", "eng*")
    first, *others = found["causes"]
    oracle = Tokenizer.from_file("tokenizer.json")
    text, expected, actual = (first["ids"][key] for key in ("text", "expected", "actual"))
    assert text.isdigit() and len(text) == 2
    assert expected == oracle.encode(text).ids != actual == [*map(oracle.token_to_id, text)]
    assert others and all(cause["ids"] is None for cause in others)
    assert others[0]["lines_hit"] > first["lines_hit"]
    for needed in (
        f"- cuts `{text}` after `{text[0]}`; the model keeps it whole",
        f"**ids change** on `'{text}'`",
        f"`{expected}`",
        f"`{actual}`",
        r"the regex matches there with `\p{N}{1,3}`",
        "no change of ids found",
    ):
        assert needed in out
    assert printed_by_snippet(out) == [expected, actual]


@pytest.mark.parametrize("name", ["v.gguf", "v.tiktoken"])
def test_tokenizers_alone_reproduces_it_where_it_cannot_read_the_file(verify, document, name):
    ranks = byte_level.tiktoken_file(byte_level.ranks_of(document))
    Path(name).write_bytes(gguf(document, "qwen2") if name == "v.gguf" else ranks)
    Path("a.txt").write_text("No number is here.")
    out, found = verify("--model", "cl100k", "--vocab", name, "--input", "a.txt")
    change = found["causes"][0]["ids"]
    assert change["expected"] == Tokenizer.from_file("tokenizer.json").encode(change["text"]).ids
    assert printed_by_snippet(out) == [change["expected"], change["actual"]]


def test_the_share_of_lines_counts_only_those_whose_ids_change(verify, document):
    number = next(token for token in document["model"]["vocab"] if re.fullmatch("[0-9]{2}", token))
    Path("a.txt").write_text(f"Cut, but alike.\nin {number}\n\nnone\n{number} and {number}")
    Path("b.txt").write_text("Cut, but alike.\n")
    out, found = verify("--model", "tokenizer.json", "--input", "a.txt", "--input", "b.txt")
    assert found["lines"] == {"a": {"lines": 5, "changed": 2}, "b": {"lines": 1, "changed": 0}}
    assert "the ids change in 2 of 6 lines of 2 inputs (33.3%). The share is highest in a (40.0%)." in out


def test_without_a_vocabulary_that_runs_the_verdict_is_on_pieces(verify, run, document):
    out, found = verify("--model", "cl100k", "--fixture", "eng*")
    assert out.count("--vocab") == 1 and "no change of ids" not in out
    assert [cause["ids"] for cause in found["causes"]] == [None] * len(found["causes"])
    Path("odd.json").write_text(json.dumps(document | {"model": document["model"] | {"merges": ["no such"]}}))
    out, _ = verify("--model", "odd.json", "--fixture", "eng*")
    assert "token ids are left out: tokenizers cannot run the vocabulary of odd" in out
    status, _, err = run("verify", "--model", "cl100k", "--vocab", "odd.json")
    assert status == 2 and "odd.json" in err


@pytest.mark.parametrize(
    ("text", "right", "given", "offset", "words"),
    [
        ("'ll", [0, 3], [0, 1, 1, 3], 1, "cuts `'ll` after `'`; the model keeps it whole"),
        (" a`", [0, 2, 2, 3], [0, 3], 2, r"keeps `␣a\u{0060}` whole; the model cuts it after `␣a`"),
        ("a b", [0, 1, 1, 3], [0, 1, 2, 3], 1, "drops `␣`; the model keeps it"),
        ("a ", [0, 1], [0, 2], 1, "keeps `␣`; the model drops it"),
        ("é", [0, 2], [0, 1, 1, 2], 1, "cuts inside the character `é`"),
        (
            "a" * 99,
            [0, 99],
            [0, 64, 64, 99],
            64,
            "cuts `aaaaaa…aaaaaa` after 64 characters; the model keeps it whole",
        ),
    ],
)
def test_a_cause_says_what_each_side_does(text, right, given, offset, words):
    splits = [Splits(np.reshape(each, (-1, 2)), np.array([0, len(each) // 2])) for each in (right, given)]
    evidence = Evidence(Batch.encoded([text]), *splits, wrong=[0])
    assert evidence.mismatch(0).offset == offset
    assert wrong_split(evidence, 0, offset) == words


@pytest.mark.parametrize(
    ("model", "text", "position", "branch"),
    [
        ("gpt2", "we'll", 3, "'ll"),
        ("gpt2", "a  b", 2, r"\s+(?!\S)"),
        ("cl100k", "'LLa", 3, "(?i:'s|'t|'re|'ve|'m|'ll|'d)"),
        ("deepseek", "a111", 3, r"\p{N}{1,3}"),
        ("regex:a+", "aa", 1, ""),
    ],
)
def test_the_branch_is_that_of_the_match_at_the_edge(model, text, position, branch):
    assert branch_at(load_model(model).stages, text, position) == branch
