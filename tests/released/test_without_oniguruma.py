"""Where onigurumacffi has no wheel, everything but the `onig` engine works, and splits as it did."""

import json

import pytest


@pytest.fixture(autouse=True)
def without_oniguruma(cli, tmp_path, monkeypatch):
    """In every process that a command starts, and with no tables from an earlier compile."""
    hiding = "import sys\nsys.modules['onigurumacffi'] = sys.modules['_onigurumacffi'] = None\n"
    (tmp_path / "site" / "sitecustomize.py").write_text(hiding)
    monkeypatch.setenv("PRETOK_BENCH_CACHE", str(tmp_path / "cache"))


def test_the_commands_run_on_the_other_engines(cli, data, tmp_path):
    output = cli("split", "--model", "deepseek", "--input", data / "text.txt", "--format", "json")
    assert json.loads(output)["pieces"] == json.loads((data / "pieces.json").read_bytes())["deepseek"]
    cli("diff", "gpt2", "r50k")

    model = ["--model", data / "words.toml"]
    cli("bench", *model, "--engine", "onig", status=2)
    cli("bench", *model, "--engine", "fsm", "--input", data / "text.txt", "--quick", "--json", "run.json")
    run = json.loads((tmp_path / "run.json").read_bytes())
    assert [result["status"] for result in run["results"]] == ["ok"]
    assert run["models"]["my-words"]["reference"] == "pcre2"
    cli("verify", "--model", "llama-2", "--engine", "fsm", "--timeout", "60")
