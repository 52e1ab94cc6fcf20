import json
from pathlib import Path

import faulty_splitters
import pytest
import regex
from faulty_splitters import WORDS, build_library, right
from split_oracles import IS_FULL_RUN

from pretok_bench import models, tables
from pretok_bench.testing import assert_splits_like
from pretok_bench.unicode import sets

GPT2 = regex.compile(models.load_model("gpt2").stages[0].regex).findall


def complaint(splitter, model, **options):
    with pytest.raises(AssertionError) as caught:
        assert_splits_like(splitter, model, **options)
    return str(caught.value)


def row(out, engine):
    return next(line for line in out.splitlines() if line.startswith(f"| {engine} "))


@pytest.mark.parametrize("model", ["gpt2"] + ["cl100k"] * IS_FULL_RUN)
def test_right_engines_pass_the_whole_suite(run, model):
    status, out, _ = run("verify", "--model", model, "--engine", "fsm", "--engine", "pcre2", "--jobs", 2)
    assert status == 0
    assert "| ok " in row(out, "fsm")
    assert "| ok " in row(out, "pcre2")
    assert "against the splits of onig" in out


def test_a_cut_at_each_4096th_byte_is_caught_and_shrunk(only):
    only("boundaries")

    def in_pages(text):
        data, pieces = text.encode(), []
        while data:
            page = data[:4096].decode(errors="ignore")
            pieces += right(page)
            data = data[len(page.encode()) :]
        return pieces

    message = complaint(in_pages, WORDS)
    assert "only in longer texts" in message
    assert "text of 4,097 bytes" in message
    assert "part at byte 4,096" in message


@pytest.mark.parametrize("size", [10_000, 1_000_000] if IS_FULL_RUN else [10_000])
def test_one_cut_after_a_newline_of_a_long_text_is_caught(size, only):
    def in_two(text):
        cut = text.find("\n", size) + 1
        return GPT2(text[:cut]) + GPT2(text[cut:])

    only("long-texts")
    assert "only in longer texts" in complaint(in_two, "gpt2")


@pytest.mark.parametrize("code", [0x4E2D, 0x50000])
def test_one_wrong_code_point_in_a_class_is_caught_and_is_no_drift(code, only):
    one_more_digit = regex.compile(f"[0-9{chr(code)}]{{1,3}}| ?[^ 0-9{chr(code)}]+| ").findall
    only("code-points")
    message = complaint(one_more_digit, WORDS)
    assert "mismatch" in message
    assert f"as with U+{code:04X}\n" in message


def test_failures_are_shrunk_and_grouped(run, only):
    only("class-edges", "literals")
    status, out, _ = run("verify", "--model", WORDS, "--engine", faulty_splitters.spec("cuts_at_bang"))
    assert status == 1
    assert "mismatch" in row(out, "mine")
    assert out.count("  - text: ") == 1
    assert "as with U+0021\n" in out
    assert "  - text: `!a` (U+0021 U+0061)\n  - right: `!a`\n  - mine: `!` `a`" in out


def test_a_fault_in_our_own_compiler_shows(run, only):
    """The tables of another pattern are planted where the kernel's loader looks."""
    from pretok_bench.tables.cache import cached

    regexes = [r"\p{N}{1,3}|#\p{L}+", r"\p{N}{1,4}|#\p{L}+"]
    asked, planted = (models.from_regexes([each], None).stages for each in regexes)
    cached("tables", asked, lambda: tables.compiled_tables(planted))
    only("transitions")
    status, out, _ = run("verify", "--regex", regexes[0], "--engine", "fsm")
    assert status == 1
    assert "right: `111` `1`" in out


def test_unicode_drift_is_counted_and_fails_only_when_strict(run, only):
    only("newer-code-points")
    letters = regex.compile(r"\p{L}").match
    newer = [code for code in sets.unassigned() if letters(chr(code))]
    arguments = ("verify", "--regex", r"\p{L}+", "--engine", "regex")
    status, out, _ = run(*arguments)
    assert status == 0
    assert f"Unicode version drift | {len(newer):,} code points" in row(out, "regex")
    assert run(*arguments, "--strict")[0] == 1


def test_the_helper_excuses_drift_unless_strict(only):
    only("counts", "newer-code-points")
    assert_splits_like(GPT2, "gpt2")
    assert_splits_like("fsm", "gpt2", strict=True)
    assert "Unicode version drift" in complaint(GPT2, "gpt2", strict=True)


def test_as_written_shows_what_the_translation_mends(run, only):
    only("counts")
    arguments = ("verify", "--regex", r"\p{N}{1,3}+", "--dialect", "python-regex", "--engine", "onig")
    assert run(*arguments, "--engine", "pcre2")[0] == 0
    status, out, _ = run(*arguments, "--as-written")
    assert status == 1
    assert "  - right: `111` `1`\n  - onig: `1111`" in out


def test_the_export_replays(run, only):
    only("class-edges", "long-runs")
    assert run("verify", "--model", WORDS, "--engine", "fsm", "--export", "suite.jsonl")[0] == 0
    cases = [json.loads(line) for line in Path("suite.jsonl").read_text(encoding="utf-8").splitlines()]
    assert {case["part"] for case in cases} == {"class-edges", "long-runs"}
    assert all(case["pieces"] == right(case["text"]) for case in cases)


def test_a_fault_that_only_the_input_holds_is_found(run, only):
    only("counts")
    Path("odd.py").write_text(
        f"import regex\nsplit = regex.compile({'[0-9]{1,3}| ?(?:zebra|[^ 0-9]+)| '!r}).findall\n"
    )
    Path("zoo.txt").write_text("12 lions " * 70_000 + "and zebras")
    status, out, _ = run(
        "verify", "--model", WORDS, "--engine", "mine=py:odd:split", "--input", "zoo.txt", "--jobs", 2
    )
    assert status == 1
    assert "(found in zoo)" in out
    assert "mine: `zebra` " in out


def test_bad_input_is_refused_and_an_old_export_kept(run):
    Path("bad.txt").write_bytes(b"caf\xe9 au lait")
    Path("suite.jsonl").write_text("old")
    status, out, err = run(
        "verify", "--model", WORDS, "--engine", "fsm", "--input", "bad.txt", "--export", "suite.jsonl"
    )
    assert (status, out, Path("suite.jsonl").read_text()) == (2, "", "old")
    assert "UTF-8" in err


def test_a_model_without_an_automaton_is_still_checked(run, only):
    only("counts")
    status, out, _ = run("verify", "--model", "nougat", "--engine", "fsm", "--engine", "pcre2")
    assert status == 0
    assert "unsupported" in row(out, "fsm")
    assert "| ok " in row(out, "pcre2")
    assert "is complete" not in out
    status, _, err = run("verify", "--model", "nougat", "--engine", "fsm")
    assert status == 2
    assert "backreference" in err


@pytest.mark.parametrize(
    ("function", "reason"),
    [("segfaults", "SIGSEGV"), ("hangs", "no answer within"), ("invents", "not in the text")],
)
def test_a_broken_splitter_is_a_row_and_the_others_go_on(run, only, function, reason):
    only("literals")
    engines = ("--engine", faulty_splitters.spec(function), "--engine", "fsm", "--timeout", 0.5)
    status, out, _ = run("verify", "--model", WORDS, *engines)
    assert status == 1
    assert reason in row(out, "mine")
    assert "| ok " in row(out, "fsm")
    assert "text: `!` (U+0021)" in out


def test_spans_out_of_range_are_an_error(run, only, tmp_path):
    only("counts")
    library = build_library(Path(__file__).parents[1] / "engines/nonsense.c", tmp_path / "nonsense.so")
    status, out, _ = run("verify", "--model", WORDS, "--engine", f"mine=lib:{library}:past_the_text")
    assert status == 1
    assert "out of range" in row(out, "mine")
