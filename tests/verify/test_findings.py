"""What a report says: causes and their rank, Unicode versions, several models, and runs that end early."""

import json
import signal
import subprocess
import time
import unicodedata
from pathlib import Path

import pytest
from faulty_splitters import WORDS, build_library, spec

from pretok_bench import results
from pretok_bench.report import verification
from pretok_bench.tables import compiler

SPLITTERS = r'''
import unicodedata
import regex
from pretok_bench import models

def findall(name, *changes):
    pattern = models.load_model(name).stages[0].regex
    for old, new in changes:
        pattern = pattern.replace(old, new)
    return regex.compile(pattern).findall

gpt2, qwen3_5 = findall("gpt2"), findall("qwen3.5")
cl100k = findall("cl100k", ("{1,3}", "{1,2}"))
OLD_LETTER = r"[\p{L}--[\U00010000-\U0001FFFF\U000323B0-\U0003FFFF]]"
no_plane_1 = regex.compile(f"(?V1){OLD_LETTER}+|[^{OLD_LETTER}]+").findall

# It knows neither marks nor case, and does not fold the long s.
LETTERS = r"[\p{L}]"
three_faults = findall(
    "o200k",
    (r"[\p{Lu}\p{Lt}\p{Lm}\p{Lo}\p{M}]", LETTERS),
    (r"[\p{Ll}\p{Lm}\p{Lo}\p{M}]", LETTERS),
    ("(?i:'s|", "(?i:'(?-i:[sS])|"),
)

def letters(text, wrong=""):
    """By the tables of this Python, which are no newer than ours."""
    kinds = "".join("a" if unicodedata.category(c)[0] == "L" and c not in wrong else "." for c in text)
    return [text[match.start() : match.end()] for match in regex.finditer(r"a+|\.+", kinds)]

def letters_but_one(text):
    return letters(text, "\u0531")
'''


@pytest.fixture
def verify(run):
    Path("mine.py").write_text(SPLITTERS)

    def outcome(*args):
        status, out, err = run("verify", *args, "--json", "found.json")
        return status, out, err, json.loads(Path("found.json").read_text())["results"]

    return outcome


def test_one_fault_is_one_cause_and_real_text_ranks_them(verify, run, only):
    only("samples", "transitions", fixtures=True)
    fixtures = ("--fixture", "hin*", "--fixture", "ben*", "--fixture", "tha*", "--fixture", "code*")
    status, out, _, (found,) = verify("--model", "o200k", "--engine", "mine=py:mine:three_faults", *fixtures)
    assert (status, found["status"], found["complete"]) == (1, "mismatch", True)
    marks, case, long_s = found["causes"]
    assert (marks["text"], marks["expected"], marks["actual"]) == ("a\u0300", ["a\u0300"], ["a", "\u0300"])
    assert (case["text"], case["expected"], case["actual"]) == ("aA", ["a", "A"], ["aA"])
    assert (long_s["text"], long_s["inputs_hit"]) == ("a'ſ", 0)
    assert f"hits {marks['inputs_hit']} of 4 fixtures" in out
    assert marks["inputs_hit"] == 3
    for needed in (
        r"|\p{N}{1,3}|",
        "pretok-bench 0.",
        "Command: `pretok-bench verify --model o200k --engine",
    ):
        assert needed in out
    assert run("report", "found.json")[:2] == (0, out)
    assert (
        run("report", "found.json", "--format", "pytest-benchmark")[0]
        == run("compare", "found.json", "found.json")[0]
        == 2
    )


def test_lines_are_counted_exactly(verify, only):
    only()
    Path("a.txt").write_text("one! two!\nnone\nthree!\n")
    Path("b.txt").write_text("none\n")
    _, out, _, _ = verify(
        "--model", WORDS, "--engine", spec("cuts_at_bang"), "--input", "a.txt", "--input", "b.txt"
    )
    assert "hits 1 of 2 inputs, in 2 lines" in out


def test_all_shows_the_causes_past_the_sixth():
    causes = [{"summary": f"fault {number}"} for number in range(8)]
    row = {"model": "m", "engine": "e", "status": "mismatch", "causes": causes}
    found = results.Verification.model_validate({"results": [row]})
    assert "fault 6" not in verification.render(found)
    assert "and 2 other causes" in verification.render(found)
    found.all_causes = True
    assert "fault 7" in verification.render(found)


@pytest.mark.may_skip
@pytest.mark.skipif(
    unicodedata.unidata_version >= "16", reason="this Python's Unicode is not older than ours"
)
def test_an_older_unicode_is_drift_and_hides_no_fault(verify, run, only):
    only("samples", "class-edges")
    version = unicodedata.unidata_version.removesuffix(".0")
    Path("new.txt").write_text("a\u1c89b \u0531b", encoding="utf-8")
    arguments = ("--regex", r"\p{L}+", "--input", "new.txt", "--engine")
    status, out, _, (found,) = verify(*arguments, "mine=py:mine:letters")
    assert (status, found["status"], found["unicode"]) == (0, "ok", version)
    assert f"it follows Unicode {version}" in out
    assert verify(*arguments, "mine=py:mine:letters", "--strict")[0] == 1
    status, _, _, (found,) = verify(*arguments, "mine=py:mine:letters_but_one")
    assert (status, [cause["code_points"] for cause in found["causes"]]) == (1, [[0x531]])
    status, out, _ = run("bench", *arguments, "mine=py:mine:letters", "--quick")
    assert status == 0
    assert f"unassigned in Unicode {version}" in out


def test_a_missing_plane_is_no_older_unicode(verify, only):
    """It knows all of 15.1, which added only Han in plane 2."""
    only("samples", "class-edges")
    status, _, _, (found,) = verify("--regex", r"\p{L}+", "--engine", "mine=py:mine:no_plane_1")
    assert (status, found["status"]) == (1, "mismatch")
    assert found["unicode"] is None


def test_several_models_get_a_matrix(verify, only):
    only("samples")
    models = [word for name in ("gpt2", "cl100k", "qwen3.5", "bloom") for word in ("--model", name)]
    status, out, _, found = verify(*models, "--engine", "mine=py:mine:{model}")
    assert status == 1
    assert [each["status"] for each in found] == ["ok", "mismatch", "ok", "unsupported"]
    matrix = " ".join(out.partition("## All models")[2].split())
    assert "| cl100k | mismatch: `111` |" in matrix
    assert "| bloom | unsupported |" in matrix


def test_a_placeholder_that_fits_no_model_is_bad_usage(run):
    status, _, err = run("verify", "--model", WORDS, "--model", "gpt2", "--engine", "mine=py:json:x_{model}")
    assert status == 2
    assert "x_gpt2" in err


def test_a_budget_ends_the_run_and_names_what_is_left(verify):
    status, out, _, (found,) = verify("--model", WORDS, "--engine", spec("dawdles"), "--budget", 2)
    assert (status, found["status"], found["complete"]) == (0, "ok", False)
    assert "Stopped by the budget. Left out: " in out
    assert "code-points" in out
    assert f"as far as checked: {found['texts']:,} texts, which finish " in out
    assert " of 22 fixtures and " in out and " of the suite's 12 parts" in out
    assert "complete" not in out


def test_a_budget_cuts_a_first_compile_short(verify, monkeypatch):
    monkeypatch.setattr(compiler, "marked_dfa", lambda stages: time.sleep(600))
    status, out, _, (found,) = verify("--model", WORDS, "--engine", "pcre2", "--budget", 1)
    assert (status, found["texts"], found["complete"]) == (2, 0, False)
    assert "the budget ran out before the model was compiled" in out


@pytest.fixture
def interruptible():
    """A shell's background job inherits an ignored SIGINT."""
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, before)


def test_an_interrupt_keeps_the_verdicts(verify, only, interruptible):
    only("samples", "long-runs")
    status, out, _, (found,) = verify("--model", WORDS, "--engine", spec("interrupts"))
    assert (status, found["status"], found["complete"]) == (130, "mismatch", False)
    assert found["causes"][0]["code_points"] == [ord("!")]
    assert "Stopped by an interrupt. Left out: long-runs." in out


def test_a_bad_byte_late_in_the_input_keeps_the_verdicts(verify, only):
    only("samples")
    Path("late.txt").write_bytes(b"hey!\n" + b"line of text\n" * 400_000 + b"\xff")
    status, out, err, (found,) = verify("--model", WORDS, "--engine", "fsm", "--input", "late.txt")
    assert (status, found["status"], found["complete"]) == (2, "ok", False)
    assert "Left out: the rest of late." in out
    assert "UTF-8" in err


def test_a_hang_withdraws_the_guarantee(verify, only):
    only("samples")
    _, out, _, (found,) = verify("--model", WORDS, "--engine", spec("hangs"), "--timeout", 0.3)
    assert (found["status"], found["complete"]) == ("timeout", False)
    assert "complete" not in out


def test_a_read_past_the_end_is_named(verify, only, tmp_path):
    only("samples")
    library = build_library(Path(__file__).parents[1] / "engines/nonsense.c", tmp_path / "nonsense.so")
    status, out, _, (found,) = verify(
        "--model", "llama-2", "--engine", f"mine=lib:{library}:reads_past_the_end"
    )
    assert (status, found["causes"][0]["text"]) == (1, "!")
    assert "reads outside the text" in out


@pytest.mark.parametrize("symbol", ["bad_alloc", "regex_error"])
def test_a_cpp_exception_is_a_fault_of_the_engine(verify, run, only, symbol):
    only()
    source = Path(__file__).parents[1] / "engines/throwing.cpp"
    subprocess.run(["c++", "-shared", "-fPIC", source, "-o", "throwing.so"], check=True)
    Path("a.txt").write_text("Oh no! Not again")
    arguments = ("--model", "llama-2", "--input", "a.txt", "--engine", f"mine=lib:throwing.so:{symbol}")
    status, _, _, (found,) = verify(*arguments)
    assert (status, found["status"], found["causes"][0]["text"]) == (1, "error", "!")
    assert "crashed with SIGABRT: what():" in found["reason"]
    assert run("bench", *arguments, "--quick")[0] == 1


def test_a_memory_error_in_a_python_engine_is_its_fault_too(verify, only):
    only("samples")
    status, _, _, (found,) = verify("--model", WORDS, "--engine", spec("fills_the_memory"))
    assert (status, found["reason"], found["causes"][0]["text"]) == (1, "ran out of memory", "!")
