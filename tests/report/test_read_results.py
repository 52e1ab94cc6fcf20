import csv
import os
import re
import subprocess
import sys
from pathlib import Path

import pandas
import pytest
from in_process import run_command
from saved_runs import made_up_run, saved, spoil

from pretok_bench import InputError, read_results
from pretok_bench.results.stress import Endurance, Limit, Peak, Repetition, Stress
from pretok_bench.results.verification import Cause, Verdict, Verification

ROOT = Path(__file__).parents[2]
MANUAL = (ROOT / "docs/results.md").read_text(encoding="utf-8")
SPACES = Repetition(unit=" ")

BENCH = spoil(made_up_run({"fsm": 0.5, "pcre2": 8.0}, fixtures=["eng_Latn"]), "pcre2")
VERIFY = Verification(
    results=[
        Verdict(model="m", engine="right", complete=True, texts=9, unicode="17.0", drifting_code_points=2),
        Verdict(
            model="m", engine="wrong", status="mismatch", causes=[Cause(summary="cuts", text="=1\n"), Cause()]
        ),
    ]
)
STRESS = Stress(
    results=[
        Endurance(model="m", engine="fast", worst_ns_per_byte=Peak(value=1.5, on=SPACES, bytes=10)),
        Endurance(
            model="m",
            engine="deep",
            limits=[
                Limit(on=SPACES, survived_bytes=0, failed_bytes=2000, reason="too slow"),
                Limit(on=SPACES, survived_bytes=0, failed_bytes=1000, reason="out of stack"),
            ],
        ),
    ]
)
KINDS = {"bench": BENCH, "encode": made_up_run(kind="encode"), "verify": VERIFY, "stress": STRESS}


@pytest.fixture
def read(tmp_path):
    return lambda run: read_results(saved(run, tmp_path / "run.json"))


@pytest.mark.parametrize("kind", KINDS)
def test_every_kind_has_the_rows_and_columns_of_its_csv(read, tmp_path, capsys, kind):
    frame = read(KINDS[kind])
    status, out, _ = run_command(capsys, "report", tmp_path / "run.json", "--format", "csv")
    rows = list(csv.DictReader(out.splitlines()))
    assert status == 0 and list(frame.columns) == list(rows[0])
    assert list(frame.engine) == [row["engine"] for row in rows] == [r.engine for r in KINDS[kind].results]
    assert all(f"`{column}`" in MANUAL for column in frame.columns)


@pytest.mark.parametrize("kind", KINDS)
def test_the_dtypes_do_not_depend_on_the_values(read, kind):
    dtypes = read(KINDS[kind]).dtypes
    assert dtypes.equals(read(KINDS[kind].model_copy(update={"results": []})).dtypes)
    assert not any(map(pandas.api.types.is_object_dtype, dtypes))


def test_a_benchmark(read):
    frame = read(BENCH)
    timed, wrong = frame.itertuples()
    assert (timed.group, timed.ns_per_byte, timed.spread, timed.samples, timed.workers) == (
        "text",
        0.5,
        0,
        18,
        6,
    )
    assert (wrong.status, wrong.reason) == ("mismatch", "first differs at byte 7")
    assert all(map(pandas.isna, (timed.reason, wrong.ns_per_byte, wrong.workers)))
    dtypes = frame.dtypes[["model", "threads", "pieces", "ns_per_byte", "batch"]]
    assert [dtype.name for dtype in dtypes] == ["string", "int64", "Int64", "float64", "bool"]


def test_a_verification(read, tmp_path, capsys):
    right, wrong = read(VERIFY).itertuples()
    assert (right.complete, right.texts, right.unicode, right.drifting_code_points) == (True, 9, "17.0", 2)
    assert (wrong.causes, wrong.first_cause, wrong.first_text) == (2, "cuts", "=1\n")
    assert ",cuts,'=1\\n," in run_command(capsys, "report", tmp_path / "run.json", "--format", "csv")[1]


def test_a_stress_run(read):
    fast, deep = read(STRESS).itertuples()
    assert (fast.worst_ns_per_byte, fast.limits) == (1.5, 0) and pandas.isna(fast.failed_bytes)
    assert (deep.limits, deep.failed_bytes, deep.reason) == (2, 1000, "out of stack")


def test_values_are_exact(read):
    fixtures = ["=1+1", "one\ntwo", "NA", "007", "", os.fsdecode(b"not UTF-8: \xff")]
    run = made_up_run({"fsm": 1 / 3}, fixtures=fixtures)
    run.results[0].pieces = 2**53 + 1
    frame = read(run)
    assert list(frame.fixture) == fixtures and int(frame.pieces[0]) == 2**53 + 1
    assert list(frame.ns_per_byte) == [result.ns_per_byte for result in run.results]


def test_another_file_is_refused():
    with pytest.raises(InputError, match="is not JSON"):
        read_results(ROOT / "README.md")


def test_the_manuals_example(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    saved(
        made_up_run(
            {"fsm": 0.5, "onig": 50.0, "pcre2": 8.0},
            fixtures=["eng_Latn", "tha_Thai"],
            factor=lambda _, fixture, __: 1 if fixture == "eng_Latn" else 0.5,
        ),
        "run.json",
    )
    code, shown = re.search(r"```python\n(.*?)```\s+```text\n(.*?)```", MANUAL, re.S).groups()
    exec(code, {})
    assert capsys.readouterr().out.split() == shown.split()


def test_only_reading_results_imports_pandas():
    code = (
        "import sys, pretok_bench; assert not {'pandas', 'pydantic'} & set(sys.modules);"
        "import pretok_bench.cli.report, pretok_bench.cli.compare; assert 'pandas' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", code], check=True)
