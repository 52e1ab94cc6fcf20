"""A pytest plug-in: one temporary folder for all the processes of a run, so that slow work is done once."""

import fcntl
import os
import sys
import tempfile
from functools import cache
from pathlib import Path

_VARIABLE = "PRETOK_BENCH_TEST_FOLDER"
_SUMMARY = "summary.txt"


def pytest_configure(config):
    # The workers of xdist inherit the environment.
    if not hasattr(config, "workerinput"):
        folder = tempfile.TemporaryDirectory(prefix="pretok-bench-tests-")
        config.add_cleanup(folder.cleanup)
        os.environ[_VARIABLE] = folder.name
    # Never the user's cache, so each run starts cold. Tests of the cache itself name another folder.
    os.environ["PRETOK_BENCH_CACHE"] = str(Path(os.environ[_VARIABLE], "cache"))
    # Containers often set this. Each of the run's hundreds of processes would then compile all it imports.
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    sys.dont_write_bytecode = False


def pytest_terminal_summary(terminalreporter):
    summary = Path(os.environ[_VARIABLE], _SUMMARY)
    if summary.exists():
        terminalreporter.write_line("\n".join(sorted(set(summary.read_text().splitlines()))))


@cache
def mention_in_summary(line):
    """Through a file, since under xdist the process that prints the summary runs no tests."""
    with Path(os.environ[_VARIABLE], _SUMMARY).open("a") as summary:
        summary.write(f"{line}\n")


def made_once(name, make):
    """A folder that `make(folder)` has filled, in this process or another. A failure is not remembered."""
    folder = Path(os.environ[_VARIABLE], name)
    with open(f"{folder}.lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not folder.exists():
            draft = Path(tempfile.mkdtemp(dir=folder.parent))
            make(draft)
            draft.rename(folder)
    return folder
