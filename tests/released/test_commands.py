import csv
import io
import json
import shlex
import subprocess
import sys
from pathlib import Path

import click
import pytest
import tokenizers
import yaml

import pretok_bench
from pretok_bench.cli import commands

ROOT = Path(__file__).parents[2]
WORDS = "[0-9]{1,3}| ?[^ 0-9]+| "


def lines_of(output):
    return [json.loads(line) for line in output.split("\n") if line]


def test_every_flag_is_still_there(data):
    """The one test that looks inside: to run each choice of each flag would take minutes."""
    released = json.loads((data / "flags.json").read_bytes())
    for name, flags in released["commands"].items():
        command = commands.get_command(click.Context(commands), name)
        options = {flag: option for option in command.params for flag in option.opts}
        for flag, was in flags.items():
            option = options[flag]
            assert option.is_flag == was["is_flag"], (name, flag)
            assert option.multiple >= was["multiple"], (name, flag)
            for choice in was["choices"]:
                assert choice in option.type.choices, (name, flag)
    inputs = yaml.safe_load((ROOT / "action.yml").read_bytes())["inputs"]
    assert {name: inputs[name]["default"] for name in released["action"]} == released["action"]


def test_split_diff_and_list(cli):
    output = cli("split", "--regex", r"\d{1,2}+", "--dialect", "fancy-regex", "--format", "json", "é123")
    assert (
        lines_of(output)[0].items() >= {"pieces": ["é", "12", "3"], "spans": [[0, 2], [2, 4], [4, 5]]}.items()
    )
    assert json.loads(cli("diff", "gpt2", "r50k", "--format", "json"))["equal"] is True
    found = json.loads(cli("diff", "gpt2", "cl100k", "--format", "json", status=1))
    assert found["a"] == pretok_bench.load("gpt2").split(found["text"]) != found["b"]
    assert "r50k" in cli("list", "--model", "gpt2")
    assert cli("split", "--model", "no-such-model", "a", status=2) == ""


def test_input_options(cli, tmp_path):
    (tmp_path / "in.jsonl").write_bytes(b'{"body": "a b"}\n{"body": "c\xff"}\n')
    options = ["--input", "in.jsonl", "--field", "body", "--errors", "replace", "--format", "json"]
    found = lines_of(cli("split", "--model", "gpt2", *options))
    assert [line["pieces"] for line in found] == [["a", " b"], ["c", "\ufffd"]]


def test_bench_with_every_kind_of_engine(cli, data, tmp_path):
    command = shlex.join([sys.executable, "-m", "released_words"])
    source = ROOT / "examples" / "words.c"
    subprocess.run(["cc", "-shared", "-fPIC", source, "-o", tmp_path / "words.so"], check=True)
    cli(
        *(
            "--model",
            data / "words.toml",
            "--input",
            data / "text.txt",
            "--fixture",
            "text*",
            "--sample",
            "1kB",
        ),
        *("--engine", "in-python", "--engine", "native", "--engine", "mine=lib:words.so:pretok_split"),
        *("--engine", "function=py:released_words:split", "--engine", f"command=cmd:{command}"),
        *("--shape", "lines", "--threads", "1", "--baseline", "in-python", "--fail-over", "100000"),
        *("--quick", "--timeout", "60", "--json", "run.json"),
    )
    run = json.loads((tmp_path / "run.json").read_bytes())
    assert (run["format"], run["baseline"]) == (1, "in-python")
    assert {row["engine"]: row["status"] for row in run["results"]} == dict.fromkeys(
        ["in-python", "native", "mine", "function", "command"], "ok"
    )
    assert all(
        row["ns_per_byte"] > 0 and row["shape"] == "lines"
        for row in run["results"]
        if row["engine"] != "command"
    )
    described = {"version": "1.2", "settings": "plain", "build": "abc123", "interpreted": True}
    assert run["engines"]["in-python"].items() >= described.items()
    assert run["models"]["my-words"]["rewrites"]["in-python"] == [f"(?:{WORDS})"]


def test_verify_and_its_export(cli, data, tmp_path):
    cli(
        *("verify", "--regex", "[^~]+", "--dialect", "oniguruma", "--input", data / "text.txt"),
        *("--engine", "pcre2", "--as-written", "--strict", "--jobs", "2", "--timeout", "60"),
        *("--export", "suite.jsonl"),
    )
    exported = lines_of((tmp_path / "suite.jsonl").read_text(encoding="utf-8"))
    assert {case["part"] for case in exported} >= {"transitions", "newer-code-points"}
    splitter = pretok_bench.compile("[^~]+")
    assert all(splitter.split(case["text"]) == case["pieces"] for case in exported[::100])


def test_an_exported_suite_still_holds(data):
    splitter = pretok_bench.load(data / "words.toml")
    cases = lines_of((data / "suite.jsonl").read_text(encoding="utf-8"))
    assert len(cases) == 40
    assert [splitter.split(case["text"]) for case in cases] == [case["pieces"] for case in cases]


def test_stress(cli):
    assert "fsm" in cli("stress", "--regex", "a+", "--engine", "fsm", "--max-size", "10kB", "--timeout", "60")


def test_encode(cli, data, tmp_path):
    alphabet = sorted(tokenizers.pre_tokenizers.ByteLevel.alphabet())
    vocabulary = {token: rank for rank, token in enumerate([*alphabet, "th"])}
    tokenizer = tokenizers.Tokenizer(tokenizers.models.BPE(vocabulary, [("t", "h")]))
    tokenizer.pre_tokenizer = tokenizers.pre_tokenizers.ByteLevel(add_prefix_space=False)
    tokenizer.save(str(tmp_path / "tokenizer.json"))
    cli(
        *("encode", "--model", "tokenizer.json", "--input", data / "text.txt", "--engine", "tokenizers"),
        *("--baseline", "tokenizers", "--shape", "whole", "--quick", "--timeout", "60", "--json", "run.json"),
    )
    run = json.loads((tmp_path / "run.json").read_bytes())
    assert (run["kind"], {row["status"] for row in run["results"]}) == ("encode", {"ok"})


@pytest.mark.parametrize("name", ["bench.json", "encode.json"])
def test_saved_runs_open_whole(cli, data, name):
    saved = json.loads((data / name).read_bytes())["results"]
    rows = list(csv.DictReader(io.StringIO(cli("report", data / name, "--format", "csv"))))
    for row, result in zip(rows, saved, strict=True):
        assert all(row[key] == result[key] for key in ("model", "fixture", "engine", "status"))
        assert float(row["ns_per_byte"] or 0) == pytest.approx(result.get("ns_per_byte") or 0, rel=1e-3)
    report = cli("report", data / name)
    assert all(result["engine"] in report for result in saved)


def test_exports_and_charts_of_a_saved_run(cli, data, tmp_path):
    saved = json.loads((data / "bench.json").read_bytes())["results"]
    times = [result["ns_per_byte"] for result in saved if result["status"] == "ok"]
    options = ["--format", "github-action-benchmark", "--charts", "charts", "--baseline", "pcre2"]
    exported = json.loads(cli("report", data / "bench.json", *options))
    assert [entry["value"] for entry in exported] == pytest.approx(times, rel=1e-3)
    assert (tmp_path / "charts" / "my-words-time.svg").is_file()
    exported = json.loads(cli("report", data / "bench.json", "--format", "pytest-benchmark"))
    assert len(exported["benchmarks"]) == len(times)


def test_compare(cli, data, tmp_path):
    run = json.loads((data / "bench.json").read_bytes())
    run["results"] = [result for result in run["results"] if result["status"] == "ok"]
    (tmp_path / "right.json").write_text(json.dumps(run))
    cli("compare", "right.json", "right.json", "--fail-over", "5", "--full")
    cli("compare", "right.json", data / "bench.json", "--fail-over", "5", status=1)
