"""A `py:` engine runs the checkout or the environment that the user names, and no other copy."""

import json
import os
import sys
import venv
from pathlib import Path

import pytest
from faulty_splitters import WORDS

from pretok_bench.measure.harness import Effort

CORE = """
import re, time
findall = re.compile("[0-9]{{1,3}}| ?[^ 0-9]+| ").findall
def split(text):
    time.sleep({delay})
    return findall(text)
"""


@pytest.fixture
def gate(run, monkeypatch):
    """A third copy of the package is installed, as it is in most CI jobs."""
    monkeypatch.setattr("pretok_bench.measure.bench.effort_for", lambda options: Effort(4, 3, 0))
    monkeypatch.setenv("PYTHONPATH", os.path.abspath("installed"))
    write_package("installed")
    Path("a.txt").write_text("some text 1234")

    def outcome(base, head, percent=50):
        engines = ("--engine", f"base={base}", "--engine", f"head={head}", "--baseline", "base")
        options = ("--input", "a.txt", "--fail-over", percent, "--budget", 0, "--json", "run.json")
        return run("bench", "--model", WORDS, *engines, *options)

    return outcome


def write_package(folder, delay=0.001, init="from tok.core import split"):
    package = Path(folder, "tok")
    package.mkdir(parents=True)
    (package / "core.py").write_text(CORE.format(delay=delay))
    if init is not None:
        (package / "__init__.py").write_text(init)


def environment(name, delay):
    venv.create(name)
    write_package(next(Path(name, "lib").glob("*/site-packages")), delay)
    return f"{name}/bin/python"


def recorded(field):
    return [engine[field] for engine in json.loads(Path("run.json").read_bytes())["engines"].values()]


@pytest.mark.parametrize("init", ["from tok.core import split", "from .core import split"])
@pytest.mark.parametrize("file", ["tok/__init__.py", "tok/core.py"])
def test_a_slower_package_fails_the_gate(gate, init, file):
    write_package("base", init=init)
    write_package("head", delay=0.03, init=init)
    assert gate(f"py:base/{file}:split", f"py:head/{file}:split")[0] == 1
    assert recorded("source") == [f"{Path(side, 'tok/core.py').resolve()}:split" for side in ("base", "head")]
    assert len(set(recorded("build"))) == 2


def test_equal_checkouts_pass(gate):
    write_package("base")
    write_package("head")
    assert gate("py:base/tok/__init__.py:split", "py:head/tok/__init__.py:split", percent=1000)[0] == 0
    assert len(set(recorded("build"))) == 1


@pytest.mark.parametrize("layout", ["", "src"])
def test_a_script_beside_the_package_imports_its_own_checkouts(gate, layout):
    for side, delay in (("base", 0.001), ("head", 0.03)):
        write_package(Path(side, layout), delay)
        Path(side, "pyproject.toml").touch()
        Path(side, "bench").mkdir()
        Path(side, "bench/adapter.py").write_text("import tok\ndef split(text): return tok.split(text)")
    assert gate("py:base/bench/adapter.py:split", "py:head/bench/adapter.py:split")[0] == 1


@pytest.mark.parametrize("target", ["tok:split", "adapter.py:split"])
def test_each_environment_runs_its_own_package_and_not_the_current_folders(gate, monkeypatch, target):
    monkeypatch.delenv("PYTHONPATH")
    write_package(".")
    Path("adapter.py").write_text("import tok\ndef split(text): return tok.split(text)")
    base, head = environment("old", 0.001), environment("new", 0.03)
    assert gate(f"py:{target}@{base}", f"py:{target}@{head}")[0] == 1


@pytest.mark.parametrize(
    ("base", "head"),
    [
        ("py:head/tok/__init__.py:split", "py:link/tok/core.py:split"),
        ("py:tok:split", f"py:tok:split@{sys.executable}"),
        ("py:one.py:split", "py:other.py:split"),
    ],
)
def test_the_same_file_on_both_sides_is_refused(gate, base, head):
    write_package("head")
    Path("link").symlink_to("head")
    for name in ("one.py", "other.py"):
        Path(name).write_text("from tok import split")
    status, out, err = gate(base, head)
    assert (status, out) == (2, "")
    assert "base and head run the same file" in err


def test_an_engine_in_another_python_may_import_our_package(run):
    Path("mine.py").write_text("import pretok_bench\nsplit = pretok_bench.load('gpt2').split")
    outcome = run("split", "--model", "gpt2", "--engine", f"py:mine.py:split@{sys.executable}", "It's 2026")
    assert outcome[:2] == (0, "│It│'s│␣2026│\n")


def test_a_python_that_is_not_there(run):
    status, _, err = run("split", "--model", "gpt2", "--engine", "py:json:loads@nowhere/python", "a")
    assert (status, "is no program" in err) == (2, True)
