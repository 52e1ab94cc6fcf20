"""`pretok-bench encode` from the outside, on a small vocabulary that is trained here."""

import json
import os
import subprocess
import sys
import venv
from dataclasses import replace
from importlib.util import find_spec
from pathlib import Path

import pytest
from in_process import exit_status
from small_vocabulary import trained
from split_oracles import IS_FULL_RUN

from pretok_bench.measure import encode

TEXTS = {"a": "It's 2026, and the café is open.\nSecond line <|end|> here\n", "b": "Привет, 世界!\n"}
# A stand-in for fastokens that gives the right ids until `fault` changes them.
FAKE = """
import os, time, types, tokenizers
__version__ = "9.9"
seen = set()
class Tokenizer:
    def __init__(self, path): self.real = tokenizers.Tokenizer.from_file(path)
    from_file = classmethod(lambda cls, path: cls(path))
    def encode(self, text, add_special_tokens):
        ids = self.real.encode(text, add_special_tokens=add_special_tokens).ids
        {fault}
        seen.add(text)
        return types.SimpleNamespace(ids=ids)
    def encode_batch(self, texts, add_special_tokens):
        return [self.encode(text, add_special_tokens) for text in texts]
"""


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(encode, "EFFORT", replace(encode.EFFORT, workers=1))
    Path("texts").mkdir()
    for name, text in TEXTS.items():
        Path(f"texts/{name}.txt").write_text(text, encoding="utf-8")
    Path("tokenizer.json").write_text(json.dumps(trained()), encoding="utf-8")


def run_encode(*engines, options=(), model="tokenizer.json"):
    chosen = [f"--engine={engine}" for engine in engines]
    status = exit_status(
        "encode", "--model", model, "--input", "texts", "--json", "run.json", *chosen, *options
    )
    return status, json.loads(Path("run.json").read_bytes())


def rows(saved, **wanted):
    return [row for row in saved["results"] if wanted.items() <= row.items()]


def install_fake(monkeypatch, fault):
    Path("fake").mkdir()
    Path("fake/fastokens.py").write_text(FAKE.format(fault=fault), encoding="utf-8")
    monkeypatch.setenv("PYTHONPATH", os.path.abspath("fake"))


def summary_row(markdown, library):
    line = next(line for line in markdown.splitlines() if line.startswith(f"| {library} "))
    return [cell.strip() for cell in line.strip("|").split("|")]


def test_every_installed_library_gives_the_same_ids_and_is_timed(capsys):
    status, saved = run_encode()
    report = capsys.readouterr().out
    assert status == 0
    modules = {
        name: name for name in ("tokenizers", "tiktoken", "splintr", "tokendagger", "gigatoken", "fastokens")
    }
    for library, module in {**modules, "sarf": "deeplatent"}.items():
        own = rows(saved, engine=library)
        if not find_spec(module):
            assert [(row["status"], row["reason"][:13]) for row in own] == [
                ("unsupported", "not installed")
            ] * 2
            continue
        assert {row["status"] for row in own} == {"ok"}, library
        assert sorted((r["fixture"], r["first_pass"]) for r in own if r["shape"] == "whole") == [
            (fixture, first_pass) for fixture in "ab" for first_pass in (False, True)
        ]
        feeds = {(row["shape"], row["batch"]) for row in own if row["fixture"] == "pooled"}
        assert feeds == {(shape, batch) for shape in ("lines", "4k") for batch in (False, True)}
        (memory,) = (entry for entry in saved["memory"] if entry["engine"] == library)
        assert memory["setup_ns"] > 0
        assert memory["peak_rss_bytes"] >= memory["idle_rss_bytes"] > 0
    (row,) = rows(saved, engine="tokenizers", fixture="a", first_pass=False)
    assert (row["split"]["engine"], row["split"]["fsm_ns_per_byte"] > 0) == ("onig", True)
    assert not any(row["split"] for row in rows(saved, engine="splintr"))

    assert exit_status("report", "run.json") == 0
    assert capsys.readouterr().out.strip() == report.strip()
    assert exit_status("compare", "run.json", "run.json") == 0
    assert "tiktoken" in capsys.readouterr().out


def test_wrong_ids_are_caught_and_left_unranked(monkeypatch, capsys):
    install_fake(monkeypatch, "if '世' in text: ids[2] += 1")
    # The reference checks them although it is not in the run.
    status, saved = run_encode("fastokens")
    assert status == 1
    (wrong,) = rows(saved, fixture="b")
    assert (wrong["status"], wrong["ns_per_byte"], wrong["samples_ns"]) == ("mismatch", None, [])
    expected, actual = wrong["difference"]["expected"], wrong["difference"]["actual"]
    assert (wrong["difference"]["offset"], int(actual[2]) - int(expected[2])) == (2, 1)
    assert {row["status"] for row in rows(saved, fixture="a")} == {"ok"}
    cells = summary_row(capsys.readouterr().out, "fastokens")
    assert (cells[2:7], cells[-1]) == (["–"] * 5, "**✗** differ")


def test_a_cache_that_changes_the_ids_is_caught(monkeypatch):
    install_fake(monkeypatch, "if text in seen: ids.reverse()")
    status, saved = run_encode("fastokens")
    assert (status, {row["status"] for row in saved["results"]}) == (1, {"mismatch"})


def test_a_first_pass_is_over_text_that_the_process_has_not_seen(monkeypatch):
    install_fake(monkeypatch, "print(os.getpid(), text in seen, ascii(text), file=open('log', 'a'))")
    monkeypatch.setattr(encode, "EFFORT", replace(encode.EFFORT, workers=2))
    run_encode("fastokens")
    calls = {}
    for line in Path("log").read_text().splitlines():
        pid, was_seen, text = line.split(" ", 2)
        calls.setdefault(pid, []).append((was_seen, text))
    *timed, _for_memory = calls.values()
    a, b = (("False", ascii(text)) for text in TEXTS.values())
    # After the warm-up, each text is timed and then checked.
    assert [process[1:5:2] for process in timed] == [[a, b], [b, a]]


@pytest.mark.parametrize(("fault", "status"), [("os.abort()", "error"), ("time.sleep(60)", "timeout")])
def test_a_crash_or_hang_costs_only_its_own_cells(monkeypatch, fault, status):
    install_fake(monkeypatch, f"if text.startswith('It') and len(seen) == 1: {fault}")
    Path("texts/b.txt").rename("texts/c.txt")
    code, saved = run_encode("fastokens", options=["--timeout", "0.3"])
    assert code == 1
    assert [row["status"] for row in rows(saved, fixture="a")] == [status]
    assert {row["status"] for row in rows(saved, fixture="c")} == {"ok"}


def test_special_tokens_and_threads_get_rows_of_their_own(capsys):
    Path("tokenizer.json").write_text(json.dumps(trained(template="<|end|> $A")), encoding="utf-8")
    status, saved = run_encode("tokenizers", "tiktoken", options=["--threads", "1,2"])
    assert status == 0
    without, added = rows(saved, engine="tokenizers", shape="lines", batch=False)
    assert (added["special_tokens"], added["pieces"] - without["pieces"]) == (True, 3)
    assert {row["reason"] for row in rows(saved, engine="tiktoken", special_tokens=True)} == {
        "it has no post-processor"
    }
    assert {(row["batch"], row["status"]) for row in rows(saved, threads=2, special_tokens=False)} == {
        (True, "ok")
    }
    assert "4k, 2 threads" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("added", "text", "cause"),
    [
        ([{"content": "<|im|>", "lstrip": True}], "one <|im|> two", "lstrip"),
        ([{"content": "\t" * length} for length in range(2, 9)], "a" + "\t" * 7, "overlaps"),
    ],
)
def test_a_text_with_an_added_token_beyond_ranks_is_unsupported_not_wrong(added, text, cause, capsys):
    document = json.loads(Path("tokenizer.json").read_bytes())
    (end,) = document["added_tokens"]
    document["added_tokens"] += [end | {"id": end["id"] + n} | token for n, token in enumerate(added, 1)]
    Path("tokenizer.json").write_text(json.dumps(document))
    Path("texts/b.txt").write_text(text)
    status, saved = run_encode("tiktoken", "tokenizers")
    (refused,) = rows(saved, engine="tiktoken", fixture="b")
    assert (status, refused["status"], cause in refused["reason"]) == (0, "unsupported", True)
    assert {row["status"] for row in rows(saved, engine="tiktoken", fixture="a")} == {"ok"}
    report = capsys.readouterr().out
    assert "tiktoken (1 of 2 fixtures)" in report and "tiktoken: encode_ordinary" in report


def test_another_environment_needs_nothing_of_ours():
    venv.create("bare")
    packages = next(Path("bare/lib").glob("*/site-packages"))
    (packages / "tokenizers").symlink_to(Path(find_spec("tokenizers").origin).parent)
    assert subprocess.run(["bare/bin/python", "-c", "import numpy"], capture_output=True).returncode
    other = "tokenizers@bare/bin/python"
    status, saved = run_encode("tokenizers", other, "tiktoken@bare/bin/python", options=["--baseline", other])
    assert status == 2  # That environment has no tiktoken.
    assert {row["status"] for row in rows(saved, engine=other)} == {"ok"}
    for field in ("version", "build"):
        assert saved["engines"][other][field] == saved["engines"]["tokenizers"][field] != ""
    assert {row["status"] for row in rows(saved, engine="tiktoken@bare/bin/python")} == {"unsupported"}


@pytest.mark.parametrize(
    ("args", "message"),
    [
        ("--model tokenizer.json --engine tiktokn", "did you mean 'tiktoken'"),
        ("--model tokenizer.json --engine tiktoken@nowhere/python", "is no program"),
        ("--model tokenizer.json --engine tiktoken --baseline splintr", "not among the engines"),
        ("--model roberta", "no vocabulary"),
        ("--model gpt3x", "unknown model"),
        ("--model texts/a.txt", "not valid JSON"),
        ("--model split.json", "holds no vocabulary"),
        ("--model ids.json", "the id of 'a' is '7'"),
        ("", "--model"),
    ],
)
def test_bad_input_gets_one_line(args, message, capsys):
    Path("split.json").write_text('{"type": "Whitespace"}')
    Path("ids.json").write_text('{"model": {"vocab": {"a": "7"}, "merges": []}}')
    assert exit_status("encode", *args.split()) == 2
    (line,) = capsys.readouterr().err.splitlines()
    assert message in line


@pytest.mark.parametrize(
    "model", ["google-bert/bert-base-uncased", "gpt2"] + ["FacebookAI/roberta-base"] * IS_FULL_RUN
)
@pytest.mark.may_skip
def test_published_vocabularies(model):
    repository = "openai-community/gpt2" if model == "gpt2" else model
    fetch = f"import huggingface_hub as hub; hub.hf_hub_download({repository!r}, 'tokenizer.json')"
    if subprocess.run([sys.executable, "-c", fetch], capture_output=True).returncode:
        pytest.skip("the model hub is out of reach")
    status, saved = run_encode("tokenizers", "tiktoken", model=model)
    assert (status, {row["status"] for row in rows(saved, engine="tokenizers")}) == (0, {"ok"})
    assert {row["status"] for row in rows(saved, engine="tiktoken")} == {
        "ok" if model == "gpt2" else "unsupported"
    }
    assert bool(rows(saved, special_tokens=True)) == (model != "gpt2")
