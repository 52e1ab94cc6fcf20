"""`emit` as a command: what it writes, what it refuses, and what it leaves alone."""

import json
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from emitted_code import TOOLCHAINS, needs
from hypothesis import given
from hypothesis import strategies as st
from in_process import exit_status
from split_oracles import IS_FULL_RUN
from whole_tokenizers import NFC, byte_level, document

from pretok_bench import unicode
from pretok_bench.emit import LANGUAGES, header
from pretok_bench.emit.template import load_template
from pretok_bench.models import Model, Stage, load_model
from pretok_bench.models.chain import Prefix
from pretok_bench.syntax import Dialect
from pretok_bench.tables import compiled_tables

JAVA_ESCAPES = load_template("java").comment_escapes
FILES = {
    "c": {"mine.c", "mine.h"},
    "go": {"mine.go"},
    "java": {"Mine.java"},
    "js": {"mine.mjs"},
    "rust": {"mine.rs"},
    "tables": {"mine.pretok"},
}


@pytest.fixture
def emit(tmp_path, monkeypatch, capsys):
    """Returns the refusal, or None."""
    monkeypatch.chdir(tmp_path)

    def run(*options, model="gemma", lang="c", name="mine", out="out"):
        capsys.readouterr()
        status = exit_status(
            "emit", "--model", model, "--lang", lang, f"--name={name}", "--out", out, *options
        )
        if not status:
            return None
        assert status == 2
        return capsys.readouterr().err.splitlines()[-1]

    return run


def contents(folder):
    return {path.name: path.read_bytes() for path in Path(folder).iterdir()}


@pytest.mark.parametrize("model", ["gpt2", "cl100k", "o200k", "deepseek", "kimi-k2"])
def test_a_main_model_is_under_60_kb_and_says_where_it_came_from(emit, model):
    for lang in TOOLCHAINS:
        assert emit(model=model, lang=lang, out=lang) is None
        assert set(contents(lang)) == FILES[lang]
        for data in contents(lang).values():
            assert len(data) < 60_000
            assert f"Unicode {unicode.VERSION}" in data.decode("ascii")
            assert b" SPDX-License-Identifier: MIT-0 AND Unicode-3.0\n" in data
            assert b"Copyright (c) 1991-2023 Unicode, Inc." in data
            assert b"authorization of the copyright holder." in data
            assert model == "deepseek" or load_model(model).stages[0].regex.encode() in data


def test_tables_are_those_that_the_kernel_loads(emit):
    assert emit(lang="tables") is None
    assert contents("out") == {"mine.pretok": compiled_tables(load_model("gemma").stages)}


@pytest.mark.parametrize("lang", ["c", "java"])
def test_the_header_has_the_command_that_makes_the_same_bytes(emit, lang):
    needs("bash")
    regex = "regex:'a*/|\n|\\u0041|é|\\\\$|`id`"
    options = ["--simd"] * IS_FULL_RUN if lang == "c" else ["--package", "a.b"]
    assert emit("--dialect", "oniguruma", "--tests", *options, model=regex, lang=lang) is None
    text = min(contents("out").items())[1].decode()
    command = text.partition("To make it again: pretok-bench ")[2].partition("\n")[0]
    Path("again").mkdir()
    python = shlex.quote(sys.executable)
    subprocess.run(["bash", "-c", f"{python} -m pretok_bench {command}"], cwd="again", check=True)
    assert contents("again") == contents("out")


@given(st.lists(st.sampled_from([*"\\u*/?\n\r\u2028\x85é'` @", "\\u000a", "*/"])).map("".join))
def test_no_text_leaves_a_comment(text):
    stages = (Stage(text, Dialect.ONIGURUMA, prefix=Prefix(text, text)),)
    model = Model(text, stages, notes=(text,), normalizer=(json.dumps({"type": text}),))
    for line in header.lines([model], ["--model", text], {}):
        assert line.isascii()
        assert line.isprintable()
        assert not line.rstrip().endswith(("\\", "??/"))
    for line in header.lines([model], ["--model", text], JAVA_ESCAPES):
        assert "*/" not in line
        assert "\\u" not in line.replace("\\\\", "").replace("\\u005cu", "")


def test_the_header_names_the_prefix_and_the_normalizer(emit):
    Path("tokenizer.json").write_text(document(NFC, byte_level(prefix=True)))
    assert emit(model="tokenizer.json") is None
    text = Path("out/mine.h").read_text()
    assert "Prefix, before stage 1: `U+0020 before each text" in text
    assert "Normalizer: `NFC`. It has to run first" in text


def test_go_joins_a_package(emit):
    assert emit("--package", "tiktoken", lang="go") is None
    text = Path("out/mine.go").read_text()
    assert "\npackage tiktoken\n" in text
    assert "// Package" not in text


def test_a_regex_keeps_its_meaning_in_the_header():
    model = Model("odd", (Stage("é\\é\\\\é\\\n*/\\u0041", Dialect.ONIGURUMA),))
    assert r"`\x{E9}\x{E9}\\\x{E9}\n*\/\u005cu0041`" in "".join(header.lines([model], [], JAVA_ESCAPES))


@pytest.mark.parametrize(
    ("lang", "name"),
    [
        *(
            ("c", name)
            for name in ["", "1st", "a-b", "a b", "../a", "a\n", "é", "_a", "a__b", "a" * 65, "stdint"]
        ),
        *[("rust", "match"), ("go", "func"), ("go", "main"), ("go", "a_test"), ("go", "a_windows")],
        *[("java", "list"), ("java", "array_list"), ("java", "String"), ("tables", "a/b")],
    ],
)
def test_a_bad_name_is_refused(emit, lang, name):
    assert "--name" in emit(lang=lang, name=name)
    assert not Path("out").exists()


@pytest.mark.parametrize(
    ("lang", "options", "cause"),
    [
        ("rust", ["--simd"], "--simd does not go with --lang rust"),
        ("tables", ["--tests"], "--tests does not go with --lang tables"),
        ("js", ["--package", "a"], "--package does not go with --lang js"),
        ("go", ["--package", "a.b"], "no package name"),
        ("go", ["--package", "func"], "no package name"),
        ("java", ["--package", "a;b"], "no package name"),
        ("java", ["--package", "a.int"], "no package name"),
        ("c", ["--model", "gpt2", "--simd"], "--simd takes one model"),
        ("tables", ["--model", "gpt2"], "--lang tables takes one model"),
        ("c", ["--model", 'regex:"'], "no function can be named after"),
        ("c", ["--model", "regex:a+", "--model", "regex:a-"], "the same name in the code"),
        ("rust", ["--model", "regex:a", "--model", "regex:A"], "the same name in the code"),
        ("c", ["--out", ""], "--out is empty"),
    ],
)
def test_options_that_make_no_sense_are_refused(emit, lang, options, cause):
    assert cause in emit(*options, lang=lang)
    assert not list(Path().iterdir())


@pytest.mark.parametrize("lang", ["rust", "tables"])
def test_a_model_with_no_automaton_is_refused_with_the_reason(emit, lang):
    assert "nougat has no automaton to emit: stage 3: backreference" in emit(model="nougat", lang=lang)
    assert not Path("out").exists()


@pytest.mark.parametrize("lang", LANGUAGES)
def test_only_its_own_unchanged_files_are_overwritten(emit, lang):
    assert emit(lang=lang, model="t5") is None
    first = contents("out")
    assert emit(lang=lang) is None
    assert contents("out") != first

    path = Path("out", min(FILES[lang]))
    ours = path.read_bytes()
    for theirs, cause in [(b"mine", "did not write"), (b"", "did not write"), (ours + b"\n", "was changed")]:
        path.write_bytes(theirs)
        before = contents("out")
        assert cause in emit(lang=lang, model="t5")
        assert contents("out") == before


def test_a_file_of_the_last_release_is_still_its_own(emit):
    Path("out").mkdir()
    shutil.copy(Path(__file__).parents[1] / "released/data/mine.h.emitted", "out/mine.h")
    assert emit() is None
    assert b"mine_lengths" in contents("out")["mine.h"]


def test_a_checkout_with_windows_line_ends_is_still_its_own(emit):
    assert emit() is None
    first = contents("out")
    Path("out/mine.c").write_bytes(first["mine.c"].replace(b"\n", b"\r\n"))
    assert emit() is None
    assert contents("out") == first


def test_links_and_files_in_the_way_are_left_alone(emit):
    Path("out").mkdir()
    Path("out/mine.c").symlink_to("../elsewhere")
    assert "not a regular file" in emit()
    assert [*Path().rglob("*")] == [Path("out"), Path("out/mine.c")]
    Path("file").touch()
    assert "not a folder" in emit(out="file")
