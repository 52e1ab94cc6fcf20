import os
import re
import subprocess
import sys
from pathlib import Path

TESTS = """
import pytest
from expected_skips import skip_as_expected

def test_plain(): pytest.skip("no tool")

@pytest.mark.skipif(True, reason="no tool")
def test_before_it_starts(): pass

def test_one_cause(): skip_as_expected("other CPU")

@pytest.mark.may_skip
def test_marked(): pytest.skip("too long")

def test_known_fault(): pytest.xfail("theirs")
"""


def test_ci_fails_on_just_the_skips_that_it_does_not_expect(tmp_path):
    (tmp_path / "test_some.py").write_text(TESTS)
    (tmp_path / "test_whole.py").write_text("import pytest\npytest.importorskip('no_such_module')\n")
    environment = os.environ | {
        "PRETOK_BENCH_REQUIRE_TOOLS": "1",
        "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1",
        "PYTHONPATH": str(Path(__file__).parent),
    }
    command = [sys.executable, "-m", "pytest", "-p", "expected_skips", "--continue-on-collection-errors"]
    output = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True).stdout
    assert sorted(re.findall(r"^(?:FAILED|ERROR) (\S+)", output, re.MULTILINE)) == [
        "test_some.py::test_before_it_starts",
        "test_some.py::test_plain",
        "test_whole.py",
    ]
    assert "2 skipped, 1 xfailed" in output
