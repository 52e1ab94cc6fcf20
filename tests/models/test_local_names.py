"""A name that is both in the catalogue and a local file or folder."""

import json
import shutil
from pathlib import Path

import pytest
from tokenizers import Regex, Tokenizer, pre_tokenizers
from tokenizers.models import BPE

import pretok_bench
from pretok_bench import ModelError, engines, models
from pretok_bench.measure.library_files import write_library_files
from pretok_bench.testing import assert_splits_like

GGUF = Path(__file__).parents[2] / "examples/tutorial/tiny-llama.gguf"
COMMANDS = [
    "split a --model",
    "list --model",
    "cuts --model",
    "diff r50k",
    "translate --to java --model",
    "emit --lang c --name mine --out out --model",
    "count --out counts.csv --fixture eng_Latn --model",
    "verify --model",
    "bench --model",
    "stress --model",
    "encode --model",
]


@pytest.fixture(autouse=True)
def in_empty_folder(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)


def download(path, regex):
    tokenizer = Tokenizer(BPE({"a": 0}, []))
    tokenizer.pre_tokenizer = pre_tokenizers.Split(Regex(regex), "isolated")
    tokenizer.add_special_tokens(["<local>"])
    Path(path).parent.mkdir(exist_ok=True)
    tokenizer.save(path)


def respelt(name):
    return f"(?:{models.load_model(name).stages[0].regex})"


@pytest.mark.parametrize("path", ["{}/tokenizer.json", "{}"])
@pytest.mark.parametrize("name", ["gpt2", "Llama_3", "elmod", "llama-bpe"])
def test_a_local_model_that_splits_otherwise_must_be_told_apart(name, path):
    entry = models.load_model(name)
    download(path.format(name), "b")
    with pytest.raises(ModelError, match=rf"write \./{name} or catalogue:{name}$"):
        pretok_bench.load(name)
    assert pretok_bench.load(f"./{name}").split("abc") == ["a", "b", "c"]
    assert models.load_model(f"catalogue:{name}") == entry
    assert models.load_model(models.catalogue_spec(name)) == entry


@pytest.mark.parametrize("command", COMMANDS)
def test_no_command_guesses(run, command):
    download("gpt2/tokenizer.json", "b")
    status, out, err = run(*command.split(), "gpt2")
    assert (status, out) == (2, "")
    assert "./gpt2 or catalogue:gpt2" in err


@pytest.mark.parametrize("name", ["gpt2", "llama-bpe"])
def test_a_local_model_that_splits_alike_is_the_one_meant(run, name):
    download(f"{name}/tokenizer.json", respelt(name))
    assert pretok_bench.load(name, special_tokens=True).split("a<local>") == ["a", "<local>"]
    assert "<local>" in run("list", "--model", name)[1]
    assert "│a│<local>│" in run("split", "--model", name, "--special-tokens", "a<local>")[1]
    assert engines.load_model(name).special_tokens[0].content == "<local>"
    with pytest.raises(AssertionError, match="does not split like"):
        assert_splits_like(list, name)
    assert run("diff", name, f"catalogue:{name}")[:2] == (0, "equal\n")
    assert write_library_files(name, Path("files"), []).files["added_tokens"] == {"<local>": 1}


def test_all_is_the_catalogue_whatever_files_exist(run):
    download("gpt2/tokenizer.json", "b")
    status, out, _ = run("split", "--model", "all", "--engine", "pcre2", "abc")
    assert status == 0
    assert [line.split()[-1] for line in out.splitlines() if line.startswith("gpt2 ")] == ["│abc│"]


def test_a_gguf_file_in_the_folder_is_a_local_model():
    Path("gpt2").mkdir()
    shutil.copy(GGUF, "gpt2")
    with pytest.raises(ModelError, match="catalogue:gpt2"):
        pretok_bench.load("gpt2")


def test_a_local_model_that_cannot_be_read_is_not_passed_over():
    Path("gpt2").mkdir()
    Path("gpt2/tokenizer.json").write_text("version https://git-lfs.github.com/spec/v1")
    with pytest.raises(ModelError, match=r"Git LFS pointer.*catalogue:gpt2"):
        pretok_bench.load("gpt2")


@pytest.mark.parametrize("name", ["gpt2", "llama-bpe"])
@pytest.mark.parametrize(
    ("path", "content"),
    [
        ("{}/run.json", b"{}"),
        ("{}", b"\x7fELF\xff"),
        ("{}", json.dumps({"results": []}).encode()),
        ("{}", b""),
    ],
)
def test_what_holds_no_model_is_not_in_the_way(name, path, content):
    entry, path = models.load_model(name), Path(path.format(name))
    path.parent.mkdir(exist_ok=True)
    path.write_bytes(content)
    assert models.load_model(name) == entry


def test_a_name_without_an_entry_means_the_local_model():
    Path("falcon").mkdir()
    with pytest.raises(ModelError, match="falcon is not in the catalogue"):
        pretok_bench.load("falcon")
    download("falcon/tokenizer.json", "b")
    assert pretok_bench.load("falcon").split("abc") == ["a", "b", "c"]


def test_emit_advises_the_model_that_it_used(run, tmp_path):
    command = ("emit", "--model", "qwen2", "--lang", "c", "--name", "mine", "--out")
    Path("qwen2").mkdir()
    assert "verify --model qwen2 " in run(*command, "qwen2")[2]
    download("qwen2/tokenizer.json", models.load_model("qwen2").stages[0].regex)
    assert f"verify --model {tmp_path / 'qwen2'} " in run(*command, "other")[2]
