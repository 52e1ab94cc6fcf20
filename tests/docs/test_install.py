"""A fresh copy of the source builds, and works as the README installs it."""

import os
import re
import shlex
import shutil
import subprocess
import sys
import sysconfig
import venv
from importlib import metadata
from pathlib import Path

import pytest

import pretok_bench

ROOT = Path(__file__).parents[2]
README = (ROOT / "README.md").read_text(encoding="utf-8")
FOLDERS = ["pretok_bench", "libpretok", "patterns", "fixtures"]
FILES = ["pyproject.toml", "setup.py", "README.md", "LICENSE"]


def output_of(*command, cwd):
    done = subprocess.run(command, cwd=cwd, capture_output=True, encoding="utf-8")
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture
def clone(tmp_path):
    clone = tmp_path / "clone"
    for name in FOLDERS:
        shutil.copytree(ROOT / name, clone / name, ignore=shutil.ignore_patterns("*.so", "__pycache__"))
    for name in FILES:
        shutil.copy(ROOT / name, clone)
    return clone


def test_the_python_example_runs_inside_and_outside_the_clone(clone, tmp_path):
    venv.create(clone / ".venv", symlinks=True)
    # The dependencies are borrowed, so that the test needs no network.
    (packages,) = clone.glob(".venv/lib/*/site-packages")
    (packages / "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    python, arguments = clone / ".venv/bin/python", re.search(r"/pip (install .*?) &&", README)[1]
    output_of(python, "-m", "pip", *shlex.split(arguments), "--no-deps", "--no-build-isolation", cwd=clone)

    example = re.search(r"^```python\n(.*?)^```", README, re.M | re.S)[1]
    for folder in (clone, tmp_path):
        output_of(python, "-c", example, cwd=folder)
        version = output_of(clone / ".venv/bin/pretok-bench", "--version", cwd=folder)
        assert version.split()[-1] == pretok_bench.__version__
    (installed,) = metadata.distributions(name="pretok-bench", path=[str(packages)])
    assert installed.version == pretok_bench.__version__


def test_a_pcre2_that_was_built_from_source_will_do(clone, tmp_path):
    """As on a Python for which pcre2 has no wheel. It then has only the first of its two notices."""
    installed = tmp_path / "packages/pcre2-0.7.1.dist-info"
    installed.mkdir(parents=True)
    (installed / "METADATA").write_text("Name: pcre2\nVersion: 0.7.1\n")
    (installed / "RECORD").write_text("libpcre2-8.a,,\nLICENCE.md,,\n")
    for name in ("libpcre2-8.a", "LICENCE.md"):
        installed.with_name(name).write_text(name)
    (notices := clone / "built/pretok_bench/native").mkdir(parents=True)
    # Only the notices are at stake, so the installed pcre2 is hidden and nothing is compiled.
    program = f"""
import functools, runpy
from importlib import metadata
from setuptools.command.build_ext import build_ext
build_ext.run = lambda self: None
metadata.distributions = functools.partial(metadata.distributions, path=[{str(installed.parent)!r}])
runpy.run_path("setup.py")
"""
    output_of(sys.executable, "-c", program, "build_ext", "--build-lib", "built", cwd=clone)
    assert os.listdir(notices) == ["PCRE2-LICENCE.md"]


def test_the_changelog_begins_with_this_version():
    changelog = (ROOT / "CHANGELOG.md").read_text(encoding="utf-8")
    assert re.search(r"^## (.*)", changelog, re.M)[1] == pretok_bench.__version__
