import json
from pathlib import Path

import pytest

from pretok_bench import models
from pretok_bench.verify.compare import pieces
from pretok_bench.verify.reference import Reference
from pretok_bench.workers.batch import Batch

CASES = json.loads((Path(__file__).parents[1] / "models/data/cases.json").read_bytes())["cases"]


def pattern_file(name, regexes, dialect):
    Path(name).write_text(f'format = 1\ndialect = "{dialect}"\nregexes = {json.dumps(regexes)}\n')
    return name


def confirmed_difference(run, a, b):
    status, out, _ = run("diff", a, b, "--format", "json")
    found = json.loads(out)
    assert (status, found["equal"]) == (1, False)
    text = found["text"].encode()
    for side, spec in (("a", a), ("b", b)):
        with Reference(models.load_model(spec)) as real_engine:
            assert found[side] == pieces(text, real_engine.split(Batch.of([text]))[0])
    return found


def test_two_spellings_of_one_pattern_are_equal(run):
    assert run("diff", "gpt2", "r50k")[:2] == (0, "equal\n")
    assert run("diff", "gpt2", "r50k", "--format", "json")[:2] == (0, '{"equal": true}\n')


def test_the_two_cl100k_differ_on_final_whitespace(run):
    found = confirmed_difference(run, "cl100k", "cl100k-tiktoken")
    assert found == {"equal": False, "text": "\n ", "a": ["\n", " "], "b": ["\n "]}
    status, out, _ = run("diff", "cl100k", "cl100k-tiktoken")
    assert status == 1
    assert all(shown in out for shown in ("U+000A U+0020", "│\\n│␣│", "│\\n␣│"))


@pytest.mark.parametrize(
    "case", [case for case in CASES if "faulty_regex" in case], ids=lambda case: case["id"]
)
def test_each_reported_faulty_regex_is_told_from_its_pattern(run, case):
    right = pattern_file("right.toml", case["regex"], case["dialect"])
    found = confirmed_difference(
        run, right, pattern_file("faulty.toml", case["faulty_regex"], case["dialect"])
    )
    assert found["a"] != found["b"]
    assert len(found["text"]) <= len(case["input"])


def test_dropped_text_is_missing_from_the_pieces(run):
    found = confirmed_difference(run, "bert", "llama-2")
    assert found["a"] != found["b"] == [found["text"]]


@pytest.mark.parametrize(("model", "cause"), [("nougat", "backreference"), ("gpt-22", "gpt-22")])
def test_what_cannot_be_decided_is_refused(run, model, cause):
    status, out, err = run("diff", "gpt2", model)
    assert (status, out, err.count("\n")) == (2, "", 1)
    assert cause in err
