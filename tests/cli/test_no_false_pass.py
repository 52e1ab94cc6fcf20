"""No command, nor the pytest helper, passes when it has compared nothing."""

import json
from pathlib import Path

import pytest
from faulty_splitters import WORDS
from saved_runs import made_up_run, saved
from small_vocabulary import trained

from pretok_bench import read_results
from pretok_bench.suite.parts import Suite
from pretok_bench.testing import assert_splits_like

BACKREFERENCE = ("--regex", r"(.)\1", "--dialect", "oniguruma")
QUICKLY = {
    "bench": ("--input", "a.txt", "--quick"),
    "verify": ("--input", "a.txt"),
    "stress": ("--max-size", "10kB"),
}


@pytest.fixture(autouse=True)
def little_to_check(run, monkeypatch):
    monkeypatch.setattr(Suite, "parts", lambda suite: {"samples": iter(["a 1"])})
    Path("a.txt").write_text("some text")


def test_a_budget_in_which_no_text_is_finished(run):
    Path("slow.py").write_text("import time\ndef split(text):\n    time.sleep(8)\n")
    status, out, err = run(
        "verify", "--model", WORDS, "--engine", "mine=py:slow.py:split", "--budget", 2, "--json", "v.json"
    )
    assert status == 2
    assert read_results("v.json").status.tolist() == ["not checked"]
    assert "not checked" in out
    assert "before mine was checked on any text" in err


def test_the_reference_alone(run):
    status, _, err = run("verify", "--model", WORDS, "--engine", "onig")
    assert (status, "nothing was checked" in err) == (2, True)
    with pytest.raises(AssertionError, match="nothing was checked"):
        assert_splits_like("onig", WORDS)


def test_timing_the_reference_alone_claims_no_match(run):
    status, out, _ = run("bench", "--model", WORDS, "--engine", "onig", *QUICKLY["bench"])
    assert (status, out.startswith("⚠️ **Timed, but not checked:** onig")) == (0, True)


@pytest.mark.parametrize("command", QUICKLY)
def test_no_engine_can_run_the_model(run, command):
    status, _, err = run(command, *BACKREFERENCE, "--engine", "fsm", *QUICKLY[command])
    assert (status, "none of the engines can run" in err) == (2, True)


def test_no_engine_can_run_any_of_several_models(run):
    Path("twice.toml").write_text("regex = '(a)\\1'\ndialect = 'oniguruma'")
    status, _, err = run("verify", "--model", "nougat", "--model", "twice.toml", "--engine", "fsm")
    assert (status, "any of the models" in err) == (2, True)


@pytest.mark.parametrize("command", QUICKLY)
def test_a_stock_engine_does_not_pass_for_the_users(run, command):
    engines = ("--engine", "fsm", "--engine", "mine=py:json:misspelt_{model}")
    status, _, err = run(command, "--model", WORDS, *engines, *QUICKLY[command])
    assert (status, "mine was not checked" in err, "misspelt_words" in err) == (2, True, True)


def test_no_library_can_load_the_vocabulary(run):
    Path("tokenizer.json").write_text(json.dumps(trained() | {"normalizer": {"type": "NFC"}}))
    status, _, err = run("encode", "--model", "tokenizer.json", "--engine", "tiktoken", *QUICKLY["bench"])
    assert (status, "none of the engines can run" in err) == (2, True)


def test_two_runs_with_nothing_in_common_fail_the_gate(run):
    base, head = made_up_run(), made_up_run()
    for result in head.results:
        result.model = "another"
    saved(base, "base.json"), saved(head, "head.json")
    assert run("compare", "base.json", "head.json", "--fail-over", 5)[0] == 1
