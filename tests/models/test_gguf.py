"""GGUF files, and the names of llama.cpp."""

import json
import struct
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import pretok_bench
from pretok_bench import models
from pretok_bench.errors import ModelError
from pretok_bench.models import llama_cpp, load_model
from pretok_bench.models.chain import SpecialToken

DATA = Path(__file__).parent / "data"
TINY = (DATA / "tiny-llama-bpe.gguf").read_bytes()
ONLY_CODE = {"kimi-k2", "afmoe"}


def string(text):
    return struct.pack("<Q", len(text.encode())) + text.encode()


def value(item):
    """Its type and its bytes. A pair of those stands for itself."""
    match item:
        case str():
            return 8, string(item)
        case int():
            return 5, struct.pack("<i", item)
        case list():
            return array(value(item[0])[0], len(item), b"".join(value(each)[1] for each in item))
    return item


def array(kind, count, content=b""):
    return 9, struct.pack("<IQ", kind, count) + content


def gguf(version=3, count=None, **pairs):
    body = b"".join(
        string(f"tokenizer.ggml.{key}") + struct.pack("<I", value(item)[0]) + value(item)[1]
        for key, item in pairs.items()
    )
    return b"GGUF" + struct.pack("<IQQ", version, 0, count or len(pairs)) + body


def saved(content, name="a.gguf"):
    Path(name).parent.mkdir(exist_ok=True)
    Path(name).write_bytes(content)
    return name


@pytest.fixture(autouse=True)
def in_an_empty_folder(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)


def test_a_file_means_the_models_own_split_whatever_its_name_and_size():
    with open(saved(TINY, "sha256-61ed"), "ab") as file:
        file.truncate(1 << 36)
    for spec in (DATA / "tiny-llama-bpe.gguf", "sha256-61ed"):
        model = load_model(spec)
        assert (model.stages, model.notes) == (load_model("llama-3").stages, ())


@pytest.mark.parametrize(
    "content", [(DATA / "tiny-no-pre.gguf").read_bytes(), gguf(model="gpt2", pre="default")]
)
def test_a_file_without_a_name_splits_as_llama_cpp_does_and_says_so(content):
    """After https://github.com/ollama/ollama/issues/17698, with the pieces of llama.cpp f5e6915c2."""
    splitter = pretok_bench.load(saved(content))
    pieces = ["Total", ":", " ", "123", "45", " items", ".", "\n", "\n", "Done"]
    assert splitter.split("Total: 12345 items.\n\nDone") == pieces
    assert "bad output" in splitter.notes[0]


def test_values_of_every_type_are_stepped_over():
    sizes = {0: 1, 1: 1, 2: 2, 3: 2, 4: 4, 5: 4, 6: 4, 7: 1, 10: 8, 11: 8, 12: 8}
    others = {f"one{kind}": (kind, b"\1" * size) for kind, size in sizes.items()}
    others |= {f"many{kind}": array(kind, 3, b"\1" * size * 3) for kind, size in sizes.items()}
    content = gguf(version=2, **others, nested=[["a"], ["b", "c"]], model="gpt2", pre="qwen35")
    assert load_model(saved(content)).stages == load_model("qwen3.5").stages


def test_special_tokens_are_those_that_llama_cpp_cuts_out_but_for_the_filling():
    tokens = ["a", "<unk>", "<s>", "<é>", "[PAD4]", "unused", "<0x00>"]
    content = gguf(model="gpt2", pre="gpt-2", token_type=[1, 2, 3, 4, 4, 5, 6], tokens=tokens)
    assert load_model(saved(content)).special_tokens == tuple(map(SpecialToken, tokens[1:4]))


def test_gemma_4_has_its_regex_by_its_kind():
    assert load_model(saved(gguf(model="gemma4"))).stages == load_model("llama.cpp:gemma4").stages


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ((DATA / "tiny-spm-default.gguf").read_bytes(), "SentencePiece, which has no regex"),
        (gguf(model="rwkv"), "'rwkv', which has no regex"),
        (gguf(model="gpt2", pre="future-9"), "'future-9' is none of llama.cpp's"),
        (gguf(model="gpt2", pre=3), "pre is not a string"),
        (gguf(other=1), "holds no tokenizer"),
        (b"", "is empty"),
        (b"<html>", "not a GGUF file"),
        (b"version https://git-lfs.github.com/spec/v1\n", "Git LFS pointer"),
        (gguf(version=1), "of version 1"),
        (gguf(version=3 << 24), "big-endian"),
        (gguf(count=1 << 60), "pairs, and the limit"),
        (gguf(a=(13, b"")), "unknown type 13"),
        (gguf(a=(8, b"\xff" * 8)), "truncated or damaged"),
        (gguf(a=array(8, 1 << 40)), "strings, and the limit"),
        (gguf(a=array(4, 1 << 63)), "truncated or damaged"),
        (gguf(token_type=array(5, 1 << 63)), "items, and the limit"),
        (gguf(a=array(9, 1 << 40)), "nested arrays"),
        (gguf(a=array(9, 1, array(9, 1)[1] * 2000)), "levels of arrays"),
    ],
    ids=lambda each: each if isinstance(each, str) else "",
)
def test_a_file_without_a_split_is_named_with_its_fault(content, message):
    with pytest.raises(ModelError, match=f"^a.gguf.*{message}"):
        load_model(saved(content))


def test_a_header_is_refused_wherever_it_is_cut():
    for size in range(4, TINY.index(b"llama-bpe") + len("llama-bpe")):
        with pytest.raises(ModelError, match="truncated"):
            load_model(saved(TINY[:size]))


def test_a_damaged_header_gives_a_model_or_our_error():
    @given(st.integers(0, len(TINY) - 1), st.binary(min_size=1, max_size=8))
    def check(place, noise):
        try:
            assert load_model(saved(TINY[:place] + noise + TINY[place + len(noise) :])).stages
        except ModelError as error:
            assert str(error).startswith("a.gguf")

    check()


def test_a_folder_may_hold_sizes_and_parts_of_one_model_but_not_two_models():
    for name in ("q4.gguf", "q8-00001-of-00002.gguf"):
        saved(TINY, f"dbrx/{name}")
    for name in ("mmproj.gguf", "a-00002-of-00002.gguf"):
        saved(gguf(other=1), f"dbrx/{name}")
    assert load_model("./dbrx").stages == load_model("llama-3").stages
    with pytest.raises(ModelError, match="first shard"):
        load_model("dbrx/a-00002-of-00002.gguf")
    saved(gguf(model="gpt2", pre="qwen2"), "dbrx/z.gguf")
    with pytest.raises(ModelError, match=r"q4\.gguf and z\.gguf name different"):
        load_model("dbrx")


def test_every_name_has_the_regexes_that_llama_cpp_lists(shared):
    listed = json.loads((shared / "llamacpp-pre.json").read_bytes())
    assert sorted(llama_cpp.names()) == sorted(listed["pre_to_type"])
    for name, kind in listed["pre_to_type"].items():
        if name not in ONLY_CODE:
            regexes = listed["type_to_regexes"][kind]
            assert load_model(f"llama.cpp:{name}").stages == models.from_regexes(regexes, "oniguruma").stages


def test_every_name_in_a_file_is_the_catalogues_split_or_says_that_it_is_not():
    own = {model.stages for model in models.catalogue().values()}
    assert len(llama_cpp.names()) == 101
    for name in llama_cpp.names():
        model = load_model(saved(gguf(model="gpt2", pre=name)))
        if any(f"llama.cpp:{name}" in note for note in model.notes):
            assert model.stages == load_model(f"llama.cpp:{name}").stages
        else:
            assert model.stages in own
        assert name in models.REFUSED or load_model(name).stages == model.stages


def test_a_name_has_two_meanings():
    assert pretok_bench.load("llama4").split("ÉCOLE") == ["ÉCOLE"]
    assert pretok_bench.load("llama.cpp:llama4").split("ÉCOLE") == ["É", "COLE"]


@pytest.mark.parametrize("name", sorted(ONLY_CODE))
def test_a_regex_that_only_selects_code_is_not_run(name):
    with pytest.raises(ModelError, match="only selects hand-written code"):
        load_model(f"llama.cpp:{name}")
