import json
from pathlib import Path

import pytest

import pretok_bench
from pretok_bench import cli, corpus, loading, models
from pretok_bench.cli import options
from pretok_bench.engines.registry import known_engines


def test_pieces_are_made_visible_line_by_line(run):
    shown = "│It│'s│␣2026│\\r│\\n│\n│\\u{001B}[│m│\n"
    assert run("split", "--model", "gpt2", "It's 2026\r\n\x1b[m") == (0, shown, "")


def test_several_models_are_labelled(run):
    shown = "gpt2   │It│'s│␣2026│\no200k  │It's│␣│202│6│\n"
    assert run("split", "--model", "gpt2", "--model", "o200k", "It's 2026") == (0, shown, "")


@pytest.mark.parametrize(
    ("text", "pieces", "spans"),
    [
        ("né 1", ["né", " 1"], [[0, 3], [3, 5]]),
        ("", [], []),
        (" a" * 40_000, [" a"] * 40_000, [[start, start + 2] for start in range(0, 80_000, 2)]),
    ],
    ids=["short", "empty", "long"],
)
def test_json_has_pieces_and_byte_spans(run, text, pieces, spans):
    _, output, _ = run("split", "--model", "gpt2", "--format", "json", text)
    assert json.loads(output) == {"pieces": pieces, "spans": spans}


def test_each_record_of_standard_input_gets_a_line(run):
    records = b'{"body": "a1"}\n{"body": ""}\n{"body": "2b"}\n'
    _, output, _ = run("split", "--regex", "[0-9]", "--field", "body", "--format", "json", stdin=records)
    assert [json.loads(line)["pieces"] for line in output.splitlines()] == [["a", "1"], [], ["2", "b"]]


def test_a_large_file_is_split_uncut(run):
    size = corpus.STREAMED_TEXT_BYTES + 1
    Path("long.txt").write_bytes(b"a" * size)
    _, output, _ = run("split", "--model", "gpt2", "--format", "json", "--input", "long.txt")
    assert json.loads(output)["spans"] == [[0, size]]


@pytest.mark.parametrize(("unit", "codec", "width"), [("char", "utf-32-le", 4), ("utf16", "utf-16-le", 2)])
def test_a_streamed_file_has_offsets_in_each_unit_for_each_model(run, unit, codec, width):
    text = f"né 😀中,  12345 \n{'é' * 60} " * 9_000
    Path("long.txt").write_text(text, encoding="utf-8")
    arguments = [
        "--model",
        "bert",
        "--model",
        "o200k",
        "--format",
        "json",
        "--unit",
        unit,
        "--input",
        "long.txt",
    ]
    lines = list(map(json.loads, run("split", *arguments)[1].splitlines()))
    assert [(line["file"], line["model"]) for line in lines] == [("long.txt", "bert"), ("long.txt", "o200k")]
    encoded = text.encode(codec)
    for line in lines:
        assert line["pieces"] == pretok_bench.load(line["model"]).split(text)
        assert line["pieces"] == [
            encoded[start * width : end * width].decode(codec) for start, end in line["spans"]
        ]


def test_several_engines_are_labelled(run):
    shown = "pcre2  │It│'s│\nfsm    │It│'s│\n"
    assert run("split", "--model", "gpt2", "--engine", "pcre2", "--engine", "fsm", "It's") == (0, shown, "")


def test_help_groups_every_command_by_its_job(run):
    modules = {
        path.stem for path in Path(cli.__file__).parent.glob("*.py") if "@click.command(" in path.read_text()
    }
    _, output, _ = run("--help")
    listed = [
        line.split()[0]
        for line in output.partition("Time splitters:")[2].splitlines()
        if line.startswith("  ")
    ]
    assert sorted(listed) == sorted(modules)


def test_each_line_names_its_file(run):
    Path("texts").mkdir()
    Path("texts/a.jsonl").write_text('{"text": "1"}\n{"text": "2"}\n')
    Path("texts/b.txt").write_text("3")
    lines = map(
        json.loads, run("split", "--model", "gpt2", "--format", "json", "--input", "texts")[1].splitlines()
    )
    expected = [("texts/a.jsonl", ["1"]), ("texts/a.jsonl", ["2"]), ("texts/b.txt", ["3"])]
    assert [(line["file"], line["pieces"]) for line in lines] == expected


def test_special_tokens_are_cut_out_or_noted(run):
    added = [{"id": 0, "content": "<|end|>", "special": True}]
    byte_level = {"type": "ByteLevel", "add_prefix_space": False}
    Path("tokenizer.json").write_text(json.dumps({"added_tokens": added, "pre_tokenizer": byte_level}))
    command = ["split", "--model", "tokenizer.json"]
    _, output, notes = run(*command, "--special-tokens", "Done.<|end|>")
    assert (output, "special token" in notes) == ("│Done│.│<|end|>│\n", False)
    _, output, notes = run(*command, "Done.<|end|>")
    assert (output, notes.count("special token '<|end|>'")) == ("│Done│.<|│end│|>│\n", 1)
    assert "special token" not in run(*command, "Done.<|end")[2]
    assert "'<|end|>'" in run(*command, stdin=b"a" * (2**18 - 3) + b"<|end|>")[2]
    assert "lists no special tokens" in run("split", "--regex", "a|[^a]", "--special-tokens", "a")[2]
    assert run(*command, "--special-tokens", "--engine", "pcre2", "a")[0] == 2


def test_a_token_that_no_text_can_hold_is_no_obstacle(run):
    Path("odd.json").write_text(json.dumps({"added_tokens": [{"content": "\ud800"}], "pre_tokenizer": None}))
    assert run("split", "--model", "odd.json", "a b")[:2] == (0, "│a␣b│\n")


def test_a_short_text_with_a_fault_prints_nothing(run):
    assert run("split", "--model", "gpt2", "--format", "json", stdin=b"a b c\xe4")[:2] == (2, "")


def test_replace_applies_to_the_argument(run):
    assert run("split", "--model", "gpt2", "--errors", "replace", "ab\udce4 cd")[1] == "│ab│\ufffd│␣cd│\n"


def test_a_tokenizer_json_is_told_which_pattern_it_equals(run):
    Path("tokenizer.json").write_text('{"pre_tokenizer": {"type": "ByteLevel", "add_prefix_space": false}}')
    status, output, notes = run("split", "--model", "tokenizer.json", "a b")
    assert (status, output) == (0, "│a│␣b│\n")
    assert notes.endswith("splits every text like gpt2, minbpe-gpt2, r50k\n")


def test_models_that_share_a_name_keep_their_paths(tmp_path):
    specs = [str(tmp_path / folder / "mine.toml") for folder in ("old", "new")]
    for spec in specs:
        Path(spec).parent.mkdir()
        Path(spec).write_text("regex = 'a'")
    assert [model.name for model in loading.load_models(specs)] == specs


@pytest.mark.parametrize(
    ("size", "size_bytes"), [("4096", 4096), ("256kB", 256_000), ("1.5 MiB", 3 << 19), ("2g", 2 * 10**9)]
)
def test_sizes(size, size_bytes):
    assert options.ByteSize().convert(size, None, None) == size_bytes


@pytest.mark.parametrize(
    ("args", "cause"),
    [
        ("--model gtp2", "did you mean 'gpt2'"),
        ("--model gpt2 --input absent.txt", "absent.txt: No such file"),
        ("--model gpt2 --input empty.txt", "empty.txt is empty"),
        ("--model gpt2 --input latin.txt", "latin.txt: invalid UTF-8 at byte offset 3"),
        ("--model gpt2 --input -", "standard input is empty"),
        ("--model gpt2 --input latin.txt --field body", "--field needs records"),
        ("--model gpt2 --regex a", "not both"),
        ("--model gpt2 --dialect oniguruma", "--dialect goes with --regex"),
        ("--input latin.txt", "give --model"),
        ("--regex (a", "position"),
    ],
)
@pytest.mark.parametrize("command", ["split", "bench"])
def test_bad_input_gets_one_line(run, command, args, cause):
    Path("empty.txt").touch()
    Path("latin.txt").write_bytes(b"caf\xe9 au lait")
    status, output, message = run(command, *args.split())
    assert (status, output, message.count("\n")) == (2, "", 1)
    assert cause in message


def test_a_model_that_the_automaton_refuses_is_not_split_some_other_way(run):
    status, output, message = run("split", "--regex", r"(a)\1", "--dialect", "oniguruma", "aa")
    assert (status, output) == (2, "")
    assert "backreference" in message


def test_list_has_a_row_for_everything(run):
    status, output, _ = run("list")
    rows = {line.split()[0]: line for line in output.splitlines() if line}
    assert status == 0
    assert rows.keys() >= {
        *models.catalogue(),
        *known_engines(),
        *(source.name for source in corpus.fixtures()),
    }
    assert "r50k" in rows["gpt2"]
    assert "llama-3" in rows["cl100k"]
    assert "cl100k-tiktoken" not in rows["cl100k"]


def test_list_names_what_a_model_equals_whatever_its_spelling(run):
    (stage,) = models.load_model("qwen2").stages
    Path("mine.toml").write_text(f"dialect = 'oniguruma'\nregex = '''(?:{stage.regex})'''")
    (line,) = (
        line for line in run("list", "--model", "mine.toml")[1].splitlines() if line.startswith("equals")
    )
    assert "qwen2" in line
