"""A user's programs and files from the first release, commit 76d95f9. They must work for ever.

These tests use only public names, and all but test_without_oniguruma.py pass at that commit too. Add to
them, but do not edit them to suit a change, and never make the files of data/ anew.
"""

import os
import subprocess
import sys
from pathlib import Path

import pytest

HERE = Path(__file__).parent


@pytest.fixture(scope="session")
def data():
    """That release wrote the JSON and the pickle from text.txt and the TOML. The suite is an excerpt."""
    return HERE / "data"


@pytest.fixture(scope="session")
def text(data):
    return (data / "text.txt").read_bytes().decode()


@pytest.fixture
def cli(tmp_path):
    """Runs a command in the test's own folder, with the plug-in installed, and gives its output."""
    installed = tmp_path / "site" / "released_plugin-1.dist-info"
    installed.mkdir(parents=True)
    (installed / "METADATA").write_text("Metadata-Version: 2.1\nName: released-plugin\nVersion: 1\n")
    (installed / "entry_points.txt").write_text(
        "[pretok_bench.engines]\nin-python = released_plugin:InPython\nnative = released_plugin:NATIVE\n"
    )

    def run(*args, status=0, stdin=""):
        done = subprocess.run(
            [sys.executable, "-m", "pretok_bench", *map(str, args)],
            cwd=tmp_path,
            env=os.environ | {"PYTHONPATH": os.pathsep.join(map(str, (installed.parent, HERE)))},
            input=stdin,
            capture_output=True,
            encoding="utf-8",
        )
        assert done.returncode == status, done.stdout + done.stderr
        return done.stdout

    return run
