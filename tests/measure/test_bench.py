import json
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest
from faulty_splitters import WORDS, spec
from in_process import exit_status

from pretok_bench.measure.harness import Effort

COMMAND = [sys.executable, "-m", "pretok_bench"]


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("pretok_bench.measure.bench.effort_for", lambda options: Effort(2, 2, 0))
    monkeypatch.setattr("pretok_bench.measure.machine.cpu_name", lambda: "Test CPU")
    Path("texts").mkdir()
    for name, text in {"a": "One 1234\ntwo é\n", "b": "Oh no! 12\n", "c": "Fine again\n"}.items():
        Path(f"texts/{name}.txt").write_text(text, encoding="utf-8")


@pytest.fixture
def one_worker(monkeypatch):
    monkeypatch.setattr("pretok_bench.measure.bench.effort_for", lambda options: Effort(1, 2, 0))


def bench(*args, model=("--model", WORDS), source="texts"):
    status = exit_status(*model, "--input", source, "--json", "run.json", *args)
    saved = json.loads(Path("run.json").read_text(encoding="utf-8"))
    return status, saved, {(row["engine"], row["fixture"]): row for row in saved["results"]}


def test_a_default_run_checks_and_times_every_engine(capsys):
    status, saved, rows = bench(model=("--model", "gpt2"), source="texts/a.txt")
    assert (status, saved["complete"], saved["machine"]["cpu"]) == (0, True, "Test CPU")
    for engine in ("fsm", "fsm-scalar", "onig", "pcre2", "regex"):
        row = rows[engine, "a"]
        assert (row["status"], row["bytes"], row["pieces"], row["sample_workers"]) == (
            "ok",
            16,
            6,
            [0, 0, 1, 1],
        )
        assert row["ns_per_byte"] > 0
        assert saved["engines"][engine]["version"]
        (memory,) = (entry for entry in saved["memory"] if entry["engine"] == engine)
        assert memory["setup_ns"] > 0
        assert memory["peak_rss_bytes"] >= memory["idle_rss_bytes"] > 0
    assert rows["fsm", "a"]["classify_ns_per_byte"] > 0
    assert "Test CPU" in capsys.readouterr().out


def test_a_wrong_splitter_is_caught_even_alone_and_gets_no_number(capsys):
    status, _, rows = bench("--engine", spec("cuts_at_bang"))
    wrong = rows["mine", "b"]
    assert (status, wrong["status"], wrong["ns_per_byte"], wrong["samples_ns"]) == (1, "mismatch", None, [])
    assert wrong["difference"] == {
        "offset": 5,
        "expected": ["Oh", " no!", " ", "12"],
        "actual": ["Oh", " no", "!", " "],
    }
    assert rows["mine", "c"]["ns_per_byte"] > 0
    assert "no!" in capsys.readouterr().out


@pytest.mark.parametrize(("function", "expected"), [("segfaults", "error"), ("hangs", "timeout")])
def test_the_run_goes_on_after_a_failure(function, expected):
    status, _, rows = bench("--engine", spec(function), "--engine", "pcre2", "--timeout", "1")
    assert status == 1
    assert [row["status"] for row in rows.values()] == ["ok", "ok", expected, "ok", "ok", "ok"]


def test_an_unsupported_engine_is_no_failure(one_worker):
    status, _, rows = bench(
        "--engine=fsm", "--engine=pcre2", model=("--regex", r"(.)\1", "--dialect=oniguruma")
    )
    assert (status, rows["fsm", "a"]["status"], rows["pcre2", "a"]["status"]) == (0, "unsupported", "ok")


def test_newer_unicode_is_drift_and_no_failure(one_worker):
    Path("newer.py").write_text("import re\nsplit = re.compile('[a-z\\u088f]+|.').findall\n")
    Path("texts/b.txt").write_text("a\u088fb", encoding="utf-8")
    status, _, rows = bench(
        "--engine=mine=py:newer:split", model=("--regex", r"\p{L}+"), source="texts/b.txt"
    )
    assert (status, rows["mine", "b"]["status"]) == (0, "mismatch")
    assert rows["mine", "b"]["reason"].startswith("Unicode version drift")


def test_shapes_and_threads_multiply_the_rows(one_worker):
    status, saved, _ = bench(
        "--engine=pcre2", "--shape=lines", "--shape=4k", "--threads=1,2", source="texts/a.txt"
    )
    assert status == 0
    found = [(row["shape"], row["threads"], row["texts"], row["pieces"]) for row in saved["results"]]
    assert found == [("lines", 1, 2, 7), ("lines", 2, 2, 7), ("4k", 1, 1, 6), ("4k", 2, 1, 6)]


def test_the_gate_fails_a_much_slower_build_and_passes_a_much_faster_one(monkeypatch):
    Path("slow.py").write_text("import time\ndef split(text):\n    time.sleep(0.02)\n    return [text]\n")
    monkeypatch.setattr("pretok_bench.measure.bench.effort_for", lambda options: Effort(4, 3, 0))
    args = "--engine=slow=py:slow:split", "--engine=fast=py:builtins:str.splitlines", "--fail-over=5"
    Path("line.txt").write_text("word")
    assert bench(*args, "--baseline=fast", source="line.txt")[0] == 1
    assert bench(*args, "--baseline=slow", source="line.txt")[0] == 0


def test_a_gate_in_doubt_takes_more_workers_and_compare_reads_the_same_verdict(monkeypatch, capsys):
    def in_doubt_at_first(comparison, percent):
        return ["words"] * (comparison.head.models["words"].gate_checks == 1)

    monkeypatch.setattr("pretok_bench.compare.sequential.undecided_models", in_doubt_at_first)
    args = "--engine=pcre2", "--engine=onig", "--baseline=onig", "--fail-over=5", "--budget=1000"
    _, saved, rows = bench(*args, source="texts/a.txt")
    assert rows["pcre2", "a"]["sample_workers"] == [0, 0, 1, 1, 2, 2, 3, 3]
    assert (saved["models"]["words"]["looks"], saved["complete"], len(saved["memory"])) == (2, True, 2)
    verdict = capsys.readouterr().out.splitlines()[0]
    exit_status("compare", "run.json", "--fail-over=5")
    assert capsys.readouterr().out.splitlines()[0] == verdict


def test_plug_ins_run_and_broken_ones_break_nothing(tmp_path, monkeypatch, one_worker):
    Path("plug-1.0.dist-info").mkdir()
    Path("plug-1.0.dist-info/METADATA").write_text("Name: plug\nVersion: 1.0\n")
    points = "[pretok_bench.engines]\nrough = plug:Rough\nabsent = missing:Engine\nfatal = fatal:Engine\n"
    Path("plug-1.0.dist-info/entry_points.txt").write_text(points)
    Path("fatal.py").write_text("import os\nos.abort()\n")
    Path("plug.py").write_text(
        "from pretok_bench.engines import Engine, PythonSplitter\n"
        "class Rough(Engine):\n"
        "    approximate = True\n"
        "    def compile(self, model, *, as_written=False):\n"
        "        return PythonSplitter(split=lambda text: [text], notes=('never cuts',))\n"
    )
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    status, saved, rows = bench(source="texts/a.txt")
    assert status == 0
    statuses = [rows[engine, "a"]["status"] for engine in ("rough", "absent", "fatal", "fsm")]
    assert statuses == ["mismatch", "unsupported", "unsupported", "ok"]
    assert "rough: never cuts" in saved["models"]["words"]["notes"]


@pytest.mark.parametrize(
    ("args", "cause"),
    [
        (["--model=gtp2"], "gpt2"),
        (["--model=gpt2", "--input=missing.txt"], "missing.txt"),
        (["--model=gpt2", "--threads=0"], "--threads"),
        (["--model=gpt2", "--threads=1,x"], "--threads"),
        (["--model=gpt2", "--timeout=nan"], "--timeout"),
        (["--model=gpt2", "--baseline=nobody"], "not among the engines"),
        (["--model=gpt2", "--fail-over=5"], "needs --baseline"),
        (["--model=gpt2", "--budget=5"], "needs --fail-over"),
        (["--model=gpt2", "--baseline=onig", "--fail-over=5", "--budget=nan"], "--budget nan"),
        (["--model=gpt2", "--json=nowhere/run.json"], "there is no folder"),
        (["--model=gpt2", "--engine=fsm-neon", "--engine=fsm-avx2"], "cannot run here"),
        (["--model=gpt2", "--engine=\x1b[2J"], "unknown engine"),
        (["--model=gpt2", "--engine=mine=lib:missing.so", "--json=earlier.json"], "missing.so"),
        (["nonsense"], "No such command"),
    ],
)
def test_bad_usage_gets_one_line_and_loses_nothing(capsys, args, cause):
    Path("earlier.json").write_text("kept")
    assert exit_status(*args) == 2
    out, err = capsys.readouterr()
    assert (out, err.count("\n"), "\x1b" in err) == ("", 1, False)
    assert cause in err
    assert Path("earlier.json").read_text() == "kept"


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def is_running(pid):
    try:
        os.kill(pid, 0)
        return ") Z " not in Path(f"/proc/{pid}/stat").read_text() if Path("/proc").is_dir() else True
    except (ProcessLookupError, FileNotFoundError):
        return False


@pytest.mark.parametrize(
    ("stop", "status"), [(signal.SIGINT, 130), (signal.SIGTERM, 143), (signal.SIGKILL, -signal.SIGKILL)]
)
def test_a_stopped_run_keeps_its_cells_and_leaves_no_process(stop, status):
    args = ["--model", WORDS, "--input=texts", "--engine", spec("hangs_with_a_child"), "--json=run.json"]
    # A shell's background job inherits an ignored SIGINT.
    with subprocess.Popen(
        [*COMMAND, *args],
        stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as parent:
        wait_until(Path("ids").exists)
        parent.send_signal(stop)
        assert (parent.stderr.read(), parent.wait()) == (b"", status)
    wait_until(lambda: not any(is_running(int(pid)) for pid in Path("ids").read_text().split()))
    saved = json.loads(Path("run.json").read_text())
    assert (saved["complete"], [row["fixture"] for row in saved["results"]]) == (False, ["a"])


def test_a_closed_pipe_is_quiet():
    reader, writer = os.pipe()
    os.close(reader)
    done = subprocess.run([*COMMAND, "bench", "--help"], stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert (done.returncode, done.stderr) == (141, b"")
