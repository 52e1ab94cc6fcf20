import csv
import json
import subprocess
import sys

import pytest
from in_process import run_command
from matplotlib.colors import to_hex
from matplotlib.figure import Figure
from saved_runs import made_up_run, saved, spoil

from pretok_bench.report.charts import draw


@pytest.fixture
def run_file(tmp_path):
    run = spoil(made_up_run({"fsm": 0.5, "pcre2": 8.0}, fixtures=["eng_Latn", "tha_Thai"]), "pcre2")
    run.results += [result.model_copy(update={"threads": 2}) for result in run.results[:1]]
    return saved(run, tmp_path / "run.json")


NAMES = ["gpt2/eng_Latn/fsm", "gpt2/tha_Thai/fsm", "gpt2/tha_Thai/pcre2", "gpt2/eng_Latn/fsm/2 threads"]


def test_pytest_benchmark_shows_our_rows(run_file, tmp_path, capsys):
    _, out, _ = run_command(capsys, "report", run_file, "--format", "pytest-benchmark")
    (tmp_path / "export.json").write_text(out)
    command = [sys.executable, "-m", "pytest_benchmark", "compare", "export.json"]
    shown = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=True).stdout
    # It exits with 0 even when it skips a file, so only the rows show that it read ours.
    assert all(name in shown for name in NAMES)
    assert "Name (time in us)" in shown and "80.0000" in shown


def test_github_action_benchmark_leaves_out_failures(run_file, capsys):
    entries = json.loads(run_command(capsys, "report", run_file, "--format", "github-action-benchmark")[1])
    assert [entry["name"] for entry in entries] == NAMES
    assert entries[2] == {
        "name": "gpt2/tha_Thai/pcre2",
        "unit": "ns/byte",
        "value": 8.0,
        "range": "± 0",
        "extra": "pcre2 1.0, Test CPU, avx2",
    }


def test_csv_has_every_result(run_file, capsys):
    rows = list(csv.DictReader(run_command(capsys, "report", run_file, "--format", "csv")[1].splitlines()))
    assert [(row["engine"], row["status"], row["ns_per_byte"]) for row in rows[:2]] == [
        ("fsm", "ok", "0.5"),
        ("pcre2", "mismatch", ""),
    ]
    assert len(rows) == 5


def test_charts(run_file, tmp_path, capsys):
    assert run_command(capsys, "report", run_file, "--charts", tmp_path / "new/charts")[0] == 0
    files = {path.name: path.read_bytes() for path in (tmp_path / "new/charts").iterdir()}
    kinds = ("time", "speedup", "passes", "threads")
    assert set(files) == {f"gpt2-{kind}.{suffix}" for kind in kinds for suffix in ("png", "svg")}
    assert files["gpt2-time.png"].startswith(b"\x89PNG")
    assert b"speed-up against pcre2" in files["gpt2-speedup.svg"]


def test_the_passes_share_one_scale_and_no_two_engines_a_colour(tmp_path, monkeypatch):
    run = made_up_run({"fsm": 0.5, "fsm-scalar": 2.0, **{f"engine{n}": 3.0 + n for n in range(18)}})
    drawn = []

    def keep(chart, path, **_):
        drawn.append(chart)
        path.touch()

    monkeypatch.setattr(Figure, "savefig", keep)
    draw(run, tmp_path)
    charts = dict(zip(["time", "speedup", "passes"], dict.fromkeys(drawn), strict=True))
    assert len({axes.get_xlim() for axes in charts["passes"].axes}) == 1 < len(charts["passes"].axes)
    assert len({to_hex(line.get_color()) for line in charts["time"].axes[0].lines}) == 20


def test_first_and_warm_passes_of_an_encode_run_stay_apart(tmp_path, capsys):
    def encode_run(name, first_pass_ns_per_byte):
        run = made_up_run({"tiktoken": 100.0, "tokenizers": 50.0}, kind="encode", baseline="tiktoken")
        first = made_up_run({"tiktoken": 110.0, "tokenizers": first_pass_ns_per_byte})
        run.results += [result.model_copy(update={"first_pass": True}) for result in first.results]
        run.engines["tiktoken"].own = False
        return saved(run, tmp_path / name)

    base, head = encode_run("base.json", 80.0), encode_run("head.json", 120.0)
    status, out, _ = run_command(capsys, "compare", base, head, "--fail-over", "5")
    assert status == 1 and out.startswith("🔴 **Slower:** tokenizers on gpt2 (first pass) takes 50.0% more")
    assert run_command(capsys, "report", head, "--charts", tmp_path)[0] == 0
    assert b"tokenizers: 120" in (tmp_path / "gpt2-first-pass-time.svg").read_bytes()
    assert b"tokenizers: 2.00" in (tmp_path / "gpt2-speedup.svg").read_bytes()


def test_charts_without_matplotlib(run_file, tmp_path, capsys, monkeypatch):
    monkeypatch.setitem(sys.modules, "matplotlib", None)
    for module in ("charts", "plotting"):
        monkeypatch.delitem(sys.modules, f"pretok_bench.report.{module}", raising=False)
    status, _, err = run_command(capsys, "report", run_file, "--charts", tmp_path)
    assert status == 2 and "pip install matplotlib" in err


def test_an_unknown_baseline_names_the_engines(run_file, capsys):
    status, _, err = run_command(capsys, "report", run_file, "--baseline", "onig")
    assert status == 2 and "it has fsm, pcre2" in err
