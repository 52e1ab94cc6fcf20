"""No output replaces an input, and no failure of the machine passes for a difference."""

import os
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from pretok_bench import models, outputs
from pretok_bench.errors import InputError

RESULTS = Path(__file__).parents[1] / "report" / "data" / "format-1.json"
FILES = {
    "a.txt": "some text",
    "corpus/inner/b.txt": "more text",
    "corpus/picture.png": "\0\1",
    "mine.toml": "regex = 'a+'",
    "model/tokenizer.json": '{"pre_tokenizer": null}',
    "mine.py": "split = str.split",
    "package/inner.py": "split = str.split",
    "lib_gpt2.so": "not loaded",
}


@pytest.fixture
def files(run):
    for name, content in FILES.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(content)
    Path("soft").symlink_to("a.txt")
    Path("linked").symlink_to("corpus")
    os.link("a.txt", "hard")


@pytest.mark.parametrize(
    "line",
    [
        "bench --model gpt2 --input a.txt --json a.txt",
        "bench --model gpt2 --input a.txt --json corpus/../soft",
        "bench --model gpt2 --input soft --json hard",
        "bench --model gpt2 --input corpus --json linked/inner/b.txt",
        "bench --model gpt2 --input corpus --json corpus/picture.png",
        "bench --model gpt2 --input corpus --input a.txt --fixture a --json corpus/inner/b.txt",
        "verify --model gpt2 --input a.txt --export a.txt",
        "verify --model mine.toml --export mine.toml",
        "verify --model model --json model/tokenizer.json",
        "stress --model mine.toml --json mine.toml",
        "encode --model gpt2 --input a.txt --json a.txt",
        "encode --model model --json model/tokenizer.json",
        "verify --model gpt2 --engine x=py:mine.py:split --json mine.py",
        "verify --model gpt2 --engine x=ids:package.inner:split --export package/inner.py",
        "stress --model gpt2 --engine x=py:mine:split --json mine.py",
        "bench --model gpt2 --engine x=lib:./lib_{model}.so:split --json lib_gpt2.so",
        "bench --model gpt2 --engine \"x=cmd:sh -c 'python mine.py'\" --json mine.py",
    ],
)
def test_no_output_replaces_an_input(run, files, line):
    status, out, err = run(*shlex.split(line))
    assert (status, out) == (2, "")
    assert err.splitlines()[-1].startswith(f"pretok-bench: will not replace {shlex.split(line)[-1]}: ")
    assert {name: Path(name).read_text() for name in FILES} == FILES


def test_two_outputs_need_two_names(run):
    status, _, err = run("verify", "--model", "gpt2", "--json", "x", "--export", "./x")
    assert (status, os.listdir()) == (2, [])
    assert "two outputs" in err


def test_a_chart_does_not_replace_the_results(run):
    shutil.copy(RESULTS, "run.json")
    assert run("report", "run.json", "--charts", ".")[0] == 0
    first = min(Path().glob("*.svg"), key=os.path.getmtime)
    first.unlink()
    first.symlink_to("run.json")
    assert run("report", "run.json", "--charts", ".")[0] == 2
    assert Path("run.json").read_bytes() == RESULTS.read_bytes()


def test_a_write_that_fails_leaves_the_old_file_and_no_draft(tmp_path):
    (path := tmp_path / "old").write_text("old")
    with pytest.raises(InputError, match="No space"), outputs.replacing(path) as draft:
        draft.write_text("half")
        raise OSError(28, "No space left on device")
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]


def shell(line, folder):
    command = f'p() {{ {shlex.quote(sys.executable)} -m pretok_bench "$@"; }}; {line}'
    # Within a limit on memory, the command has to see to this itself.
    command = f"unset OPENBLAS_NUM_THREADS; {command}"
    return subprocess.run(command, shell=True, cwd=folder, capture_output=True, text=True)


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("p diff gpt2 qwen2 >&-", "standard output is closed"),
        ("p diff gpt2 qwen2 >/dev/full", "cannot write to standard output: No space left"),
        ("p split --model gpt2 --input a.txt >/dev/full", "cannot write to standard output: No space left"),
        ("p bench --model gpt2 --input - --json a.txt <a.txt", "will not replace a.txt"),
        (
            "dd of=big.json bs=1 seek=250M count=0 2>&-; ulimit -v 230000; p split --model big.json a",
            "out of memory",
        ),
    ],
)
@pytest.mark.skipif(sys.platform != "linux", reason="needs /dev/full and a limit on memory")
def test_one_message_and_status_2(line, message, tmp_path):
    (tmp_path / "a.txt").write_text("some text " * 20_000)
    done = shell(line, tmp_path)
    assert (done.returncode, done.stderr.count("\n")) == (2, 1), done.stderr
    assert message in done.stderr


def test_a_message_that_cannot_be_shown_keeps_its_status(tmp_path):
    done = shell(
        "p split --model bert a 2>&-; echo $?; p split --model nope a 2</dev/null; echo $?", tmp_path
    )
    assert done.stdout == "│a│\n0\n2\n"


def test_a_bug_is_no_difference(run, monkeypatch):
    monkeypatch.setattr(models, "load_model", lambda *_: 1 / 0, raising=False)
    status, _, err = run("split", "--model", "gpt2", "a")
    assert status == 2
    assert "ZeroDivisionError" in err


def test_a_replaced_file_stays_private(tmp_path):
    path = tmp_path / "private.json"
    path.touch(0o600)
    with outputs.replacing(path) as draft:
        draft.write_text("new")
    assert (path.read_text(), path.stat().st_mode & 0o777) == ("new", 0o600)
