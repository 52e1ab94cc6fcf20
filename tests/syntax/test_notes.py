"""The notes on a regex that looks pasted, or that leaves text unmatched."""

import json
import random
from itertools import product
from pathlib import Path

import pytest
import regex
from in_process import exit_status
from random_patterns import random_regex

import pretok_bench
from pretok_bench import models
from pretok_bench.errors import PatternError, UnsupportedError
from pretok_bench.models import Stage
from pretok_bench.syntax import Dialect
from pretok_bench.syntax.pasted import recognise
from pretok_bench.tables import compiler

CASES = json.loads((Path(__file__).parent / "data" / "cases.json").read_bytes())["cases"]
CASE = {case["id"]: case for case in CASES}
MEANT = r"""'s| ?\p{L}+|[\r\n"]+|\s+"""
UNQUOTED = MEANT.replace('"', "")
ESCAPED = json.dumps(MEANT)


@pytest.mark.parametrize(
    ("pasted", "meant", "cause"),
    [
        (ESCAPED[1:-1], MEANT, "doubled"),
        (json.dumps(ESCAPED[1:-1])[1:-1], MEANT, "doubled"),
        (ESCAPED, MEANT, "quotes of a string"),
        (f'"Regex": {ESCAPED},', MEANT, "quotes of a string"),
        (f'{{"Regex": {ESCAPED}}}', MEANT, "quotes of a string"),
        (f"u8{ESCAPED}", MEANT, "quotes of a string"),
        (f"Pattern.compile({ESCAPED}, Pattern.UNICODE_CHARACTER_CLASS);", MEANT, "quotes of a string"),
        (f'new RegExp({ESCAPED}, "gu")', MEANT, "quotes of a string"),
        (repr(MEANT), MEANT, "quotes of a string"),
        ('"\\\\p{L}+|" +\n  "\\\\s+"', r"\p{L}+|\s+", "quotes of a string"),
        (r'"[\u4e00-\u9fa5\ud83d\ude00\u3000]|\\s|\r"', r"[一-龥😀\u3000]|\s|\r", "quotes of a string"),
        (f'"{UNQUOTED}"', UNQUOTED, "quotes of a string"),
        (f'R"({MEANT})"', MEANT, "C++"),
        (f'u8R"re({MEANT})re"', MEANT, "C++"),
        (f'r"""{MEANT}"""', MEANT, "Python"),
        (f"pat_str = r'''{MEANT}'''", MEANT, "Python"),
        (f'r"{UNQUOTED}"', UNQUOTED, "Python or Rust"),
        ('r"\\p{L}+|" r"\\s+"', r"\p{L}+|\s+", "Python or Rust"),
        (f'const PATTERN: &str = r#"{MEANT}"#;', MEANT, "Rust"),
        (f"`{MEANT}`", MEANT, "Go"),
        (f"pattern := regexp2.MustCompile(`{MEANT}`, regexp2.None)", MEANT, "Go"),
        ('@"' + MEANT.replace('"', '""') + '"', MEANT, "C#"),
        (f'"""\n    {MEANT}\n    """', MEANT, "triple quotes"),
        (f'"""\n    {ESCAPED[1:-1]}"""', MEANT, "triple quotes"),
        (f'#"{MEANT}"#', MEANT, "Swift"),
        (f"#/{MEANT}/#", MEANT, "Swift"),
        (f"/{MEANT}/gu", MEANT, "JavaScript"),
        (f"const pattern = /{MEANT}/giu;", f"(?i){MEANT}", "JavaScript"),
        (f"/{MEANT}/", MEANT, "JavaScript"),
        (f"String.raw`{MEANT}`", MEANT, "JavaScript"),
    ],
)
def test_each_quoting(pasted, meant, cause):
    found = recognise(pasted)
    assert found.meant == meant
    assert cause in found.cause


@pytest.mark.parametrize(
    "written",
    [
        *(r'"[^"]*"', '".*?"', r"""'[^']*'|"[^"]*"|\w+""", '"a"|"b"', "'s|'t|'", "'|'", "`.*`", '""'),
        *(r"\\[a-z]+|\s+", r"\\section|\\begin", r"\\.", r"\\n|\S", "/usr/", "/[a-z]+/bin", r"a=\w+", "f(x)"),
    ],
)
def test_quotes_and_backslashes_that_are_meant(written):
    assert recognise(written) is None


def test_no_published_or_random_regex_looks_pasted():
    regexes = [stage.regex for model in models.catalogue().values() for stage in model.stages]
    regexes += [random_regex(random.Random(seed)) for seed in range(500)]
    assert [written for written in regexes if recognise(written)] == []


def test_doubled_backslashes_keep_their_meaning_and_the_note_gives_the_regex():
    case = CASE["doubled-backslashes"]
    splitter = pretok_bench.compile(case["regex"])
    assert splitter.split(case["input"]) != case["expected"]
    meant = splitter.notes[0].partition("Probably meant: ")[2]
    assert pretok_bench.compile(meant).split(case["input"]) == case["expected"]
    assert pretok_bench.compile(meant).notes == ()


def test_an_error_names_the_quoting_too():
    with pytest.raises(PatternError, match=r"unclosed group.*Probably meant: \\\(\|\\s$"):
        pretok_bench.compile(r"\\(|\\s")


def test_a_pattern_file_gets_the_note_too(tmp_path):
    (tmp_path / "mine.toml").write_text(r"regex = '\\p{L}+|\\s+'")
    [note] = pretok_bench.load(tmp_path / "mine.toml").notes
    assert note.endswith(r"Probably meant: \p{L}+|\s+")


def test_a_literal_is_no_mistake_in_javascript():
    assert pretok_bench.compile(r"/\s+|\S+/gu", "javascript").notes == ()
    assert "without the flag u" in pretok_bench.compile(r"/\p{L}+|\s+|\S+/g", "javascript").notes[0]


@pytest.mark.parametrize("command", ["split --regex R a", "split --model regex:R a", "diff gpt2 regex:R"])
def test_commands_show_the_notes_once(command, capsys):
    exit_status(*(word.replace("R", r"/\p{L}+|\s/gu") for word in command.split()))
    errors = capsys.readouterr().err
    assert errors.count(r"Probably meant: \p{L}+|\s") == errors.count("unmatched") == 1


def test_a_regex_for_findall_that_loses_text():
    case = CASE["fix-drops-text"]
    assert regex.findall(case["regex"][0], case["input"]) == case["expected"]
    splitter = pretok_bench.compile(case["regex"])
    assert splitter.split(case["input"]) == [*case["expected"], "\ufe0f"]
    [note] = splitter.notes
    text = compiler.shortest_unmatched(Stage(case["regex"][0], Dialect.PYTHON_REGEX))
    assert "".join(regex.findall(case["regex"][0], text)) != text
    assert len(text) == 1
    assert f"U+{ord(text):04X}" in note


def test_java_without_its_unicode_flag():
    case = CASE["java-unicode-flag"]
    assert pretok_bench.compile(case["regex"], "java").split(case["input"]) == case["expected"]


def test_the_unmatched_text_is_a_shortest_one():
    texts = ["".join(letters) for length in (1, 2, 3) for letters in product("ab1 \n", repeat=length)]
    lengths = set()
    for seed in range(40):
        written = random_regex(random.Random(seed), Dialect.PYTHON_REGEX, depth=1)
        written += ["", r"|[\s\S]", r"|(?<!a)[\s\S]", r"|[\s\S](?!b1)"][seed % 4]
        try:
            found = compiler.shortest_unmatched(Stage(written, Dialect.PYTHON_REGEX))
        except (PatternError, UnsupportedError):
            continue
        lossy = [t for t in [*texts, found or ""] if "".join(m[0] for m in regex.finditer(written, t)) != t]
        assert (found in lossy and len(found) == min(map(len, lossy))) if found else not lossy, written
        lengths.add(len(found or ""))
    assert lengths >= {0, 1, 2, 3}
