"""`split`, `count` and `diff --input` on whole tokenizers, and live objects."""

import json
import subprocess
import sys
from collections import Counter
from pathlib import Path
from types import SimpleNamespace

import pytest
import tiktoken
import tokenizers
from split_oracles import IS_FULL_RUN, corpus_texts, fixture_texts
from whole_tokenizers import (
    BERT,
    LOWERCASE,
    NFC,
    NFKC,
    NORMALIZERS,
    SPACES,
    STRIP,
    added,
    byte_level,
    document,
    expected_split,
    model_of,
    prepended_by,
    split,
    texts_to_normalize,
)

import pretok_bench
from pretok_bench.counting import effects, pieces
from pretok_bench.counting.spreading import TaskSize
from pretok_bench.errors import InputError, ModelError
from pretok_bench.loading import load_model
from pretok_bench.splitter import Splitter
from pretok_bench.tokenizer import normalizer as normalizing
from pretok_bench.unicode.charset import ANY

QWEN2 = split(load_model("qwen2").stages[0].regex)
AT_SPACES = {"type": "Split", "pattern": {"String": " "}, "behavior": "MergedWithPrevious", "invert": False}
LINES = texts_to_normalize(400, more=[" the", " word", " Mixed", "\n"] * 10)


@pytest.fixture
def saved(tmp_path):
    def save(*parts, name="model.json"):
        (tmp_path / name).write_text(document(*parts))
        return tmp_path / name

    return save


def split_as_json(run, model, *args):
    status, output, errors = run("split", "--model", model, "--format", "json", *args)
    assert status == 0, errors
    return [json.loads(line) for line in output.split("\n")[:-1]]


@pytest.mark.parametrize(
    ("parts", "text", "whole", "raw"),
    [
        ((SPACES, AT_SPACES), "rain by noon", ["rain▁by▁noon"], ["rain ", "by ", "noon"]),
        ((None, byte_level(prefix=True)), "'tis late", ["'", "tis", " late"], ["'", "tis", " late"]),
        ((NFC, QWEN2), "cafe\u0301s", ["cafés"], ["cafe", "\u0301s"]),
    ],
    ids=["spaces-replaced-first", "prefix-moves-a-cut", "nfc-before-the-split"],
)
def test_reported_cases(run, saved, parts, text, whole, raw):
    (found,), (as_given,) = (split_as_json(run, saved(*parts), *more, text) for more in ([], ["--raw"]))
    assert (found["pieces"], as_given["pieces"]) == (whole, raw)
    assert found.get("normalized") == ("".join(whole) if parts[0] else None)
    assert "normalized" not in as_given
    assert split_as_json(run, saved(*parts), "--engine", "pcre2", text) == [found]
    assert pretok_bench.load(saved(*parts)).split(text) == raw


def test_gemma_never_cuts(run):
    assert split_as_json(run, "gemma", "rain by noon")[0]["pieces"] == ["rain by noon"]
    space = {"String": " "}
    own_file = {
        "normalizer": {"type": "Replace", "pattern": space, "content": "▁"},
        "pre_tokenizer": {
            "type": "Split",
            "pattern": space,
            "behavior": "MergedWithPrevious",
            "invert": False,
        },
    }
    Path("own.json").write_text(json.dumps(own_file))
    assert run("diff", "own.json", "gemma")[0] == 0
    assert run("diff", "own.json", "gemma", "--raw")[0] == 1
    assert json.loads(run("identify", "own.json", "--format", "json")[1])["equal"] == ["gemma"]


def test_tokens_are_cut_out_before_normalizing(run, saved):
    path = saved(BERT, {"type": "BertPreTokenizer"}, [added("[CLS]")])
    assert split_as_json(run, path, "--special-tokens", "[CLS]Él")[0]["pieces"] == ["[CLS]", "el"]
    assert pretok_bench.load(path, special_tokens=True).normalize("[CLS]Él".encode()) == b"[CLS]el"
    assert pretok_bench.load(path).normalize("[CLS]Él") == "[cls]el"
    with pytest.raises(InputError, match="invalid UTF-8 at byte 1"):
        pretok_bench.load(path).normalize(b"a\xff")


def test_published_tokenizers(run, saved, shared, tmp_path):
    texts = corpus_texts(shared, 300) + texts_to_normalize(2000 if IS_FULL_RUN else 20)
    (tmp_path / "texts.jsonl").write_text("".join(json.dumps({"text": text}) + "\n" for text in texts))
    refused = []
    for group in json.loads((shared / "tokenizer-heads.json").read_bytes()):
        path = saved(group["normalizer"], group["pre_tokenizer"])
        try:
            model = load_model(path)
        except ModelError as error:
            refused.append(str(error))
            continue
        oracle = tokenizers.Tokenizer.from_file(str(path))
        for text, found in zip(texts, split_as_json(run, path, "--input", "texts.jsonl"), strict=True):
            expected = expected_split(oracle, text, prepended_by(model))
            assert (found.get("normalized", text), found["spans"]) == expected, group["models"][0]
    assert len(refused) == 1
    assert "Digits after ByteLevel" in refused[0]


@pytest.mark.parametrize("normalizer", NORMALIZERS[1:], ids=json.dumps)
def test_reading_in_parts_changes_nothing(normalizer):
    text = "".join(LINES + fixture_texts(200))
    expected = tokenizers.Tokenizer.from_str(document(normalizer)).normalizer.normalize_str(text).encode()
    ours, data = normalizing.Normalizer(model_of(document(normalizer)).normalizer), text.encode()
    for size in (7, 5000, len(data)):
        assert b"".join(ours.parts(data[at : at + size] for at in range(0, len(data), size))) == expected


@pytest.mark.parametrize("form", ["NFC", "NFD", "NFKC", "NFKD"])
def test_the_cheap_test_never_hides_a_change(form):
    ours = normalizing.Normalizer(model_of(document({"type": form})).normalizer)
    theirs = getattr(tokenizers.normalizers, form)()
    codes = [code for code in ANY if code < 0x30000][:: 1 if IS_FULL_RUN else 37]
    texts = [text for code in codes for text in (f"a{chr(code)}\u0323", chr(code))]
    kept = "\n".join(text for text in texts if ours.surely_keeps(text.encode()))
    assert len(kept) > len(codes) / 2
    assert theirs.normalize_str(kept) == kept


@pytest.mark.parametrize("normalizer", [NFC, LOWERCASE, STRIP], ids=json.dumps)
def test_count_in_tasks_and_records(run, saved, tmp_path, monkeypatch, normalizer):
    monkeypatch.setattr(pieces, "TASK_SIZE", TaskSize(2000, 2000))
    path = saved(normalizer, byte_level(prefix=True))
    splitter, text = pretok_bench.load(path), "a" + "".join(LINES).replace("\0", "")
    (tmp_path / "a.txt").write_bytes(text.encode())
    (tmp_path / "a.jsonl").write_text("".join(json.dumps({"text": line}) + "\n" for line in LINES))
    assert bool(splitter.safe_cuts(text, 2000)) == (normalizer != STRIP)
    for name, texts in (("a.txt", [text]), ("a.jsonl", LINES)):
        for options, prepare in (([], splitter.normalize), (["--raw"], str)):
            assert run("count", "--model", path, "--input", name, "--out", "out.jsonl", *options)[0] == 0
            rows = map(json.loads, (tmp_path / "out.jsonl").read_bytes().splitlines())
            expected = Counter(piece for each in texts for piece in splitter.split(prepare(each)))
            assert {row["piece"]: row["count"] for row in rows} == expected


@pytest.mark.parametrize("second", [NFC, NFKC, None], ids=json.dumps)
def test_diff_measures_the_normalized_input(run, saved, tmp_path, monkeypatch, second):
    monkeypatch.setattr(effects, "TASK_SIZE", TaskSize(3000, 3000))
    a, b = saved(NFC, QWEN2), saved(second, byte_level(), name="b.json")
    text = "one cafe\u0301 ﬁle 2026\n" * 500
    (tmp_path / "a.txt").write_bytes(text.encode())
    (found,) = json.loads(run("diff", a, b, "--input", "a.txt", "--format", "json")[1])["inputs"]
    counts = [len(each.split(each.normalize(text))) for each in map(pretok_bench.load, (a, b))]
    assert [found["bytes"], found["pieces_a"], found["pieces_b"]] == [len(text.encode()), *counts]
    changes = {change["text"]: (change["a"], change["b"], change["count"]) for change in found["changes"]}
    assert changes.pop(" 2026") == ([" ", *"2026"], [" 2026"], 500)
    assert (
        changes
        == {
            json.dumps(NFC): {},
            json.dumps(NFKC): {" ﬁle": ([" ﬁle"], [" file"], 500)},
            "null": {" cafe\u0301": ([" café"], [" cafe", "\u0301"], 500)},
        }[json.dumps(second)]
    )


def test_without_the_library_it_says_how_to_install_it(run, saved, monkeypatch):
    normalizing._library_call.cache_clear()
    monkeypatch.setitem(sys.modules, "tokenizers", None)
    path = saved(NFC, QWEN2)
    status, output, errors = run("split", "--model", path, "e\u0301")
    assert (status, output) == (2, "")
    assert "pip install tokenizers" in errors
    assert run("split", "--model", path, "--raw", "e\u0301")[0] == run("split", "--model", path, "é")[0] == 0


def test_a_normalizer_that_the_library_refuses(run, saved):
    status, _, errors = run("split", "--model", saved({"type": "Mine"}), "a")
    assert status == 2
    assert "cannot load the normalizer (Mine)" in errors


def test_a_class_overrides_its_file(saved):
    path = saved(None, split(load_model("cl100k").stages[0].regex))
    backend = tokenizers.Tokenizer.from_file(str(path))
    assert pretok_bench.difference(pretok_bench.load(path), pretok_bench.load(backend)) is None
    backend.pre_tokenizer = tokenizers.pre_tokenizers.ByteLevel(add_prefix_space=False)
    fast = SimpleNamespace(backend_tokenizer=backend, name_or_path="some/model")
    of_file, live = pretok_bench.load(path), pretok_bench.load(fast)
    assert (of_file.split("2026"), live.split("2026"), live.name) == (["202", "6"], ["2026"], "some/model")
    text = pretok_bench.difference(of_file, live)
    assert of_file.split(text) != live.split(text)
    assert len(json.loads(load_model(fast).vocabulary_data)["model"]["vocab"]) == 256


def test_a_tiktoken_encoding_keeps_only_matches():
    ranks = {bytes([byte]): byte for byte in range(256)}
    encoding = tiktoken.Encoding(
        "mine", pat_str=r"\d{1,2}+", mergeable_ranks=ranks, special_tokens={"<e>": 256}
    )
    model = load_model(encoding)
    assert Splitter(model, model.special_tokens).split("123 a<e>") == ["12", "3", "<e>"]
    assert model.vocabulary_data.startswith(b"AA== 0\nAQ== 1\n")


def test_loading_imports_no_library(saved):
    pretok_bench.load(path := saved(NFC, QWEN2))
    program = (
        "import sys, pretok_bench; pretok_bench.load(sys.argv[1]).normalize('é');"
        "print({'tokenizers', 'tiktoken', 'transformers', 'numpy'} & {*sys.modules})"
    )
    assert subprocess.check_output([sys.executable, "-c", program, path], text=True) == "set()\n"


def test_a_compiled_tokenizer_is_refused_with_what_to_pass(monkeypatch):
    """The class is new in tokenizers 1.0, so a stand-in takes its name."""
    compiled = type("CompiledTokenizer", (), {})
    monkeypatch.setattr("tokenizers.CompiledTokenizer", compiled, raising=False)
    with pytest.raises(TypeError, match="pass the Tokenizer that you compiled"):
        pretok_bench.load(compiled())
