import json
import shlex
import shutil
import sys
from pathlib import Path

import pytest
from faulty_splitters import EXAMPLES, WORDS
from in_process import exit_status
from kernel_builds import lacks
from mutants import MAIN_MODELS
from split_oracles import IS_FULL_RUN, first_mismatch

from pretok_bench import corpus
from pretok_bench.checking.drift import stable_examples
from pretok_bench.checking.examples import guiding_dfa
from pretok_bench.checking.reference import Reference
from pretok_bench.engines.registry import select_engines
from pretok_bench.errors import CallError
from pretok_bench.measure.harness import Effort
from pretok_bench.models import load_model
from pretok_bench.suite.parts import Suite
from pretok_bench.workers.batch import Batch
from pretok_bench.workers.worker import Worker

# Its clock says that each pass takes as many nanoseconds as its argument.
PROGRAM = """
import json, sys
from words import split
print(json.dumps({"timed": True, "warm_up": 0, "version": "7"}), flush=True)
for request in map(json.loads, sys.stdin):
    if isinstance(request, str):
        print(json.dumps(split(request)), flush=True)
    elif "texts" in request:
        pieces = sum(len(split(text)) for text in request["texts"])
    else:
        print(json.dumps({"pieces": pieces, "ns": request["loops"] * json.loads(sys.argv[1])}), flush=True)
"""


@pytest.fixture
def bench(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("pretok_bench.measure.bench.effort_for", lambda options: Effort(2, 2, 0))
    shutil.copy(EXAMPLES / "words.py", ".")
    Path("timed.py").write_text(PROGRAM)
    Path("a.txt").write_text("ten bytes!")

    def outcome(old, new, *args):
        engines = [
            f"--engine={name}=cmd:{shlex.quote(sys.executable)} {rest}"
            for name, rest in (("old", old), ("new", new))
        ]
        return exit_status("--model", WORDS, "--input", "a.txt", "--json", "run.json", *engines, *args)

    return outcome


def test_a_command_that_times_itself_is_ranked_and_can_be_the_baseline(bench):
    assert bench("timed.py 1000", "timed.py 3000", "--baseline", "old") == 0
    saved = json.loads(Path("run.json").read_text())
    assert [row["ns_per_byte"] for row in saved["results"]] == [100, 300]
    assert (saved["engines"]["old"]["ranked"], saved["engines"]["old"]["version"]) == (True, "7")


def test_a_command_that_does_not_is_no_baseline(bench, capsys):
    assert bench("words.py", "timed.py 1000", "--baseline", "old") == 2
    assert "checked but not timed" in capsys.readouterr().err


def test_a_time_that_is_no_time_is_an_error(bench):
    assert bench("words.py", "timed.py -5") == 1
    assert [row["status"] for row in json.loads(Path("run.json").read_text())["results"]] == ["ok", "error"]


@pytest.mark.parametrize("model", MAIN_MODELS if IS_FULL_RUN else ["o200k"])
@pytest.mark.parametrize(("program", "driver"), [("node", "regex_driver.mjs"), ("java", "RegexDriver.java")])
def test_the_drivers_split_rightly_and_time_themselves(program, driver, model, monkeypatch):
    if not shutil.which("javac" if program == "java" else program):
        lacks(program)
    (spec,) = select_engines([f"mine=cmd:{program} {shlex.quote(str(EXAMPLES / driver))} {{model}}"])
    loaded = load_model(model)
    samples = Suite(stable_examples(guiding_dfa(loaded)[0])).parts()["samples"]
    batch = Batch.encoded([*samples, *(source.sample(500).texts[0].decode() for source in corpus.fixtures())])
    with Worker(spec, loaded, timeout=60) as worker, Reference(loaded) as reference:
        assert first_mismatch(batch, reference.split(batch), worker.split(batch)) is None
        assert worker.info.ranked
        assert worker.time(2) > 0
    if program == "node":
        with Worker(spec, load_model("bloom")) as worker, pytest.raises(CallError) as refusal:
            worker.split(batch)
        assert refusal.value.status == "unsupported"
