"""What stress concludes. Its clock is faked or its splitters fail by size, so no test depends on a timing."""

from pathlib import Path

import faulty_splitters
import pytest
from faulty_splitters import WORDS

from pretok_bench import models
from pretok_bench.engines.registry import select_engines
from pretok_bench.measure import stress
from pretok_bench.report.stress import render


def test_growth_the_worst_run_and_the_ratio_come_from_the_times(monkeypatch):
    def fake_pass_ns(worker, batch):
        size = len(batch.data)
        if worker.spec.name == "onig":
            return size**2 / 10 if batch.data.endswith(b" 1") and b"1 " not in batch.data else size
        return size * {"fsm-scalar": 4, "fsm": 5 if batch.data == b"1" * size else 1}[worker.spec.name]

    monkeypatch.setattr(stress, "_best_pass_ns", fake_pass_ns)
    monkeypatch.setattr(stress, "_SECONDS_PER_SIZE", 3600)
    engines = select_engines(["fsm", "fsm-scalar", "onig"])
    found = stress.stress([models.load_model(WORDS)], engines, stress.StressOptions(10**6))
    rows = {
        line.split()[1]: " ".join(line.split()) for line in render(found).splitlines() if line[:2] == "| "
    }
    assert "| 5.00 | `1`… at 1.00 MB | linear | 1.00 MB on 12 runs | none |" in rows["fsm"]
    assert "| 10,000 | `␣`…`1` at 100 kB | quadratic on `␣`…`1` |" in rows["onig"]
    assert "takes 1.25× the time of `fsm-scalar`, on `1`…" in render(found)


def test_the_size_of_a_limit_is_bracketed(run):
    Path("limited.py").write_text(
        "def split(text):\n    if ' ' * 3000 in text:\n        raise RecursionError\n    return [text]\n"
    )
    status, out, _ = run(
        "stress",
        "--model",
        WORDS,
        "--engine",
        "mine=py:limited:split",
        "--max-size",
        "10kB",
        "--json",
        "s.json",
    )
    assert status == 1
    assert run("report", "s.json")[:2] == (0, out)
    assert "RecursionError" in out
    assert "between 2.74 kB and 3.16 kB of `␣`…" in out


@pytest.mark.parametrize(
    ("function", "reason"),
    [("segfaults", "SIGSEGV"), ("hangs", "no answer within"), ("invents", "not in the text")],
)
def test_a_broken_splitter_is_a_row_and_the_others_go_on(run, function, reason):
    engines = ("--engine", faulty_splitters.spec(function), "--engine", "pcre2", "--timeout", 0.3)
    status, out, _ = run("stress", "--regex", "!+", "--max-size", "10kB", *engines)
    mine, pcre2 = (line for line in out.splitlines() if line.startswith(("| mine", "| pcre2")))
    assert status == 1
    assert reason in mine
    assert "10.0 kB on" in pcre2


def test_a_model_that_fsm_refuses_still_stresses_the_others(run):
    status, out, _ = run(
        "stress", "--regex", r"(a)\1+", "--engine", "fsm", "--engine", "pcre2", "--max-size", "10kB"
    )
    assert status == 0
    assert "unsupported: " in out
    assert "10.0 kB on" in out


@pytest.mark.parametrize("size", ["5", "2GB"])
def test_a_size_out_of_range_is_refused(run, size):
    status, _, err = run("stress", "--model", WORDS, "--max-size", size)
    assert status == 2
    assert "10kB to 1GB" in err
