"""The commands and examples of the README and the docs do what they say, and the links lead somewhere."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
from split_oracles import IS_FULL_RUN
from tokenizers import Tokenizer
from tokenizers.models import BPE
from tokenizers.pre_tokenizers import ByteLevel

import pretok_bench
from pretok_bench import models

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", ROOT / "CONTRIBUTING.md", ROOT / "CHANGELOG.md", *sorted(ROOT.glob("docs/*.md"))]
# By default the long commands get less text and time. Hindi shows the tutorial's first fault.
SHORTER = "" if IS_FULL_RUN else "--fixture '[eh][ni][gn]_*'"
PROGRAM = f"""
pretok-bench() {{
    case $1 in
        --model) [ "$3" = --input ] || set -- "$@" {SHORTER}; set -- "$@" {SHORTER and "--quick"} ;;
        verify) shift; set -- verify {SHORTER and "--budget 2"} "$@" ;;
    esac
    "{sys.executable}" -m pretok_bench "$@"
}}
"""


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", (ROOT / page).read_text(encoding="utf-8"), re.M | re.S)


def run(command, folder, stderr=subprocess.PIPE):
    """The exit status is 0 unless the command's comment says otherwise."""
    environment = os.environ | {"PRETOK": str(ROOT)}
    done = subprocess.run(
        ["bash", "-c", PROGRAM + command],
        cwd=folder,
        env=environment,
        stdout=subprocess.PIPE,
        stderr=stderr,
        encoding="utf-8",
    )
    assert done.returncode == int(command.partition("# exits ")[2] or 0), (
        f"{command}\n{done.stdout}{done.stderr}"
    )
    return done.stdout


def assert_shows(output, shown):
    """An ellipsis stands for any text, and so does a verdict on speed. Shorter runs have fewer fixtures."""
    parts = (re.escape(part.strip("\n")) for part in re.split("…|🟢.*", shown))
    pattern = re.sub(r"\d+\\ fixtures(?=\\ )", r"\\d+ fixtures?", ".*".join(parts))
    assert re.fullmatch(pattern, output.strip("\n"), re.S), f"expected:\n{shown}\ngot:\n{output}"


@pytest.mark.parametrize("page", [page.name for page in PAGES if blocks(page, "console")])
def test_console_examples(page, tmp_path):
    for block in blocks(f"docs/{page}", "console"):
        for command, shown in re.findall(r"^\$ ((?:.*\\\n)*.*)\n((?:(?!\$ ).*\n)*)", block, re.M):
            assert_shows(run(command, tmp_path, subprocess.STDOUT), shown)


def test_the_commands_of_the_readme(tmp_path):
    (benchmark,), (tests,), *jobs = map(str.splitlines, blocks("README.md", "sh"))
    # Installing has its own test, and this is one of the tests.
    assert tests.rpartition(" && ")[2] in (ROOT / ".ci/run").read_text()
    report = run(benchmark.rpartition(" && .venv/bin/")[2], tmp_path)
    assert report.startswith("✅ **All splits match:**")
    outputs = {command: run(command, tmp_path) for job in jobs for command in job}

    (literal,) = (output.strip() for command, output in outputs.items() if "translate" in command)
    (tmp_path / "port.toml").write_text(f"dialect = 'javascript'\nregex = {json.dumps(literal)}")
    assert (
        pretok_bench.difference(pretok_bench.load(tmp_path / "port.toml"), pretok_bench.load("llama-3"))
        is None
    )
    assert (tmp_path / "counts.csv").read_text(encoding="utf-8").startswith("piece,count,piece_json\n")


def test_the_questions_of_the_readme(tmp_path):
    """The files that the commands name are made here, the splitter by the README's own `emit`."""
    table = re.findall(r"^\| \[.*\?\].* \| `(pretok-bench (\S+).*)` \|$", PAGES[0].read_text("utf-8"), re.M)
    commands = {name: command for command, name in table}
    (tmp_path / "my-text.txt").write_text("It's 2026.\n" * 500)
    (tmp_path / "my-model").mkdir()
    tokenizer = Tokenizer(BPE({"a": 0}, []))
    tokenizer.pre_tokenizer = ByteLevel(add_prefix_space=False)
    tokenizer.save(str(tmp_path / "my-model/tokenizer.json"))

    run(f"{commands.pop('emit')} && cc -O2 -shared -fPIC splitter/mine.c -o mine.so", tmp_path)
    assert "different" in run(f"{commands.pop('diff')} # exits 1", tmp_path).lower()
    answers = {"--model": "All splits match", "verify": "ok", "identify": "gpt2", "cuts": "may always be cut"}
    assert commands.keys() == answers.keys()
    for name, answer in answers.items():
        assert answer in run(commands[name], tmp_path)


@pytest.mark.parametrize(
    ("page", "command"),
    [
        ("corpora.md", "pretok-bench count .* --jobs"),
        ("emit.md", "pretok-bench emit (?!.*tables)"),
        ("engines.md", "cc "),
        ("pull-requests.md", "mkdir "),
    ],
)
def test_shell_examples(page, command, tmp_path):
    """Runs the blocks that begin with the command. The others are slow, or need other programs."""
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    for folder in ("shards", "languages"):
        (tmp_path / folder).mkdir()
        (tmp_path / folder / "a.jsonl").write_text('{"text": "Hello, नमस्ते"}', encoding="utf-8")
    chosen = [block for block in blocks(f"docs/{page}", "sh") if re.match(command, block)]
    assert chosen
    for line in "".join(chosen).splitlines():
        run(line, tmp_path)


def test_help_lists_no_argument_among_the_options(tmp_path):
    _, _, options = run("pretok-bench diff --help", tmp_path).partition("Other options:\n")
    assert options.startswith("  --")


@pytest.mark.parametrize("page", ["README.md", "docs/python-api.md"])
def test_python_examples_give_what_their_comments_show(page):
    names, checked = {}, 0
    for line in "".join(blocks(page, "python")).splitlines():
        code, _, shown = line.partition("  # ")
        if shown.startswith(("[", "Counter")):
            assert repr(eval(code, names)) == shown
            checked += 1
        else:
            exec(code, names)
    assert checked


def test_the_examples_of_safe_cuts(gpt2_tokenizer):
    exec("".join(blocks("docs/cuts.md", "python")), names := {})
    assert len(names["splitter"].safe_cuts(names["prompt"], every=4096)) > 5
    assert names["chat"].kept_ids


def test_reading_the_counts(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    run("printf = | pretok-bench count --model gpt2 --input - --out counts.csv", tmp_path)
    exec("".join(blocks("docs/corpora.md", "python")), names := {})
    assert names["counts"]["piece"].tolist() == ["="]


def test_the_example_plug_in_keeps_the_gaps():
    (source,) = (block for block in blocks("docs/engines.md", "python") if "class StdlibRe" in block)
    exec(source, names := {})
    splitter = names["StdlibRe"]().compile(models.from_regexes("[0-9]+"))
    assert splitter.split("ab12c3") == ["ab", "12", "c", "3"]


@pytest.mark.parametrize("page", [*PAGES, *ROOT.glob("reports/*.md")], ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    text = re.sub(r"^```.*?^```|`[^`\n]*`", "", page.read_text(encoding="utf-8"), flags=re.M | re.S)
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", text):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(encoding="utf-8"), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", each).lower().replace(" ", "-") for each in headings], (
                path,
                anchor,
            )
