"""benchmarks/scoreboard.py, which needs the peers. No test judges a time that was measured."""

import importlib
import sys
from pathlib import Path

import numpy as np
import pytest

from pretok_bench.engines import Context
from pretok_bench.native import _kernel
from pretok_bench.results import FixtureInfo, Machine, ModelInfo, Result, Run
from pretok_bench.workers.native_runner import NativeRunner

BENCHMARKS = Path(__file__).parents[2] / "benchmarks"
MACHINE = Machine(cpu="a CPU", isa="avx2")


@pytest.fixture
def scoreboard(monkeypatch):
    monkeypatch.syspath_prepend(BENCHMARKS)
    return importlib.import_module("scoreboard")


@pytest.fixture
def run_on(scoreboard, tmp_path, monkeypatch):
    """Runs the command on one model, as each takes seconds."""

    def run(model, texts, cpu_share=1.0):
        (corpus := tmp_path / "corpus").mkdir()
        for name, text in texts.items():
            (corpus / f"{name}.txt").write_text(text, encoding="utf-8")
        monkeypatch.setenv("PRETOK_BENCH_CACHE", str(tmp_path / "cache"))
        monkeypatch.setattr(scoreboard, "MODELS", [model])
        monkeypatch.setattr(scoreboard, "cpu_share_since", lambda start: cpu_share)
        monkeypatch.setattr(sys, "argv", ["scoreboard.py", str(corpus), "--workers=1", f"--out={tmp_path}"])
        scoreboard.main()

    return run


def rows_of(page):
    lines = (line for line in page.splitlines() if line.startswith("| "))
    return [[cell.strip() for cell in line.split("|")[1:-1]] for line in lines]


def test_the_command_writes_the_report_and_the_chart(scoreboard, run_on, tmp_path):
    run_on("gpt2", {"plain": "It's 2026, café.\n", "math": "f𝑥!\n"})
    page = (tmp_path / "reports/scoreboard.md").read_text(encoding="utf-8")
    labels = [row[0] for row in rows_of(page)]
    for rival in scoreboard.RIVALS.values():
        assert labels.count(f"× {rival}") == len(_kernel.ISAS)
    (floor,) = (row[1] for row in rows_of(page) if row[0] == "the floor, ns/byte")
    assert float(floor) > 0
    assert "logos has no time for math" in page
    assert "built by rustc 1." in page
    assert (tmp_path / "docs/gpt2-time.png").read_bytes().startswith(b"\x89PNG")


def test_a_wrong_split_leaves_no_report(run_on, tmp_path):
    with pytest.raises(SystemExit, match="bitcannon on deepseek, kana"):
        run_on("deepseek", {"kana": "\u3040ぁ"})
    assert not [*tmp_path.glob("reports/*"), *tmp_path.glob("docs/*")]


def test_a_busy_core_leaves_no_report(scoreboard, run_on, tmp_path, monkeypatch):
    monkeypatch.setattr(scoreboard, "measure", lambda *_: Run(machine=MACHINE, results=[]))
    with pytest.raises(SystemExit, match="got 50% of a core"):
        run_on("gpt2", {}, cpu_share=0.5)
    assert not [*tmp_path.glob("reports/*"), *tmp_path.glob("docs/*")]


def test_the_floor_reads_every_byte_and_writes_every_span(scoreboard):
    floor = scoreboard.build_floor()

    def offsets(text):
        runner = NativeRunner(floor, Context(70), bytes(text), np.array([0, len(text)], np.int64))
        return np.frombuffer(runner.run().items, np.uint32).tolist()

    assert offsets(bytes(300)) == list(range(140))
    assert all(offsets(text) == list(range(1, 141)) for text in np.eye(300, dtype=np.uint8))


def test_the_best_rival_is_chosen_for_each_file(scoreboard):
    times = {"fsm-avx2": (1, 4), "bitcannon": (8, 16), "pcre2": (32, 2), "floor": (0.5, 0.5)}
    run = Run(
        machine=MACHINE,
        models={"gpt2": ModelInfo(reference="onig")},
        fixtures={"one": FixtureInfo(), "two": FixtureInfo()},
        results=[
            Result(model="gpt2", fixture=file, engine=engine, status="ok", ns_per_byte=time)
            for engine, pair in times.items()
            for file, time in zip(("one", "two"), pair, strict=True)
        ],
    )
    page = scoreboard.render(run, "cc", "rustc")
    rows = rows_of(page)
    assert rows[1] == ["AVX2", "gpt2", "2.00", "2.00", "0.500", "5.66", "4.00", "–"]
    assert ["× bitcannon", "5.66 (4.00 two)"] in rows
    assert ["AVX2", "4.00 (8.00 two)"] in rows
    assert ["two", "0.500", "4.00", "2.00", "PCRE2-JIT"] in rows
    assert "AVX2 code loses on these files:\n  - gpt2: two\n" in page
