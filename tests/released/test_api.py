import json
import pickle
import re
import zlib

import pytest

import pretok_bench
from pretok_bench import InputError, ModelError, PatternError, PretokError, Splitter, UnsupportedError
from pretok_bench.engines import Behavior, Dialect, Model, Stage
from pretok_bench.testing import assert_splits_like


def test_splitting():
    splitter = pretok_bench.load(model="o200k")
    assert isinstance(splitter, Splitter)
    assert (splitter.name, splitter.notes) == ("o200k", ())
    assert splitter.isa in ("avx512", "avx2", "neon", "scalar")
    assert splitter.split(text="It's 2026") == ["It's", " ", "202", "6"]
    for kind in (bytes, bytearray, memoryview):
        assert splitter.split(kind("né 1".encode())) == ["né".encode(), b" ", b"1"]
    spans = splitter.spans(text="né 1", threads=2)
    assert (spans.dtype, spans.tolist()) == ("uint32", [[0, 3], [3, 4], [4, 5]])
    spans, first_rows = splitter.spans_batch(texts=iter(["a b", "", b"c"]))
    assert (spans.dtype, spans.tolist()) == ("uint32", [[0, 1], [1, 3], [0, 1]])
    assert (first_rows.dtype, first_rows.tolist()) == ("int64", [0, 2, 2])


def test_compiling_and_comparing():
    assert pretok_bench.compile(regex=[r"\s+", "b"]).split("ab c") == ["a", "b", " ", "c"]
    assert pretok_bench.compile(r"\d{1,2}+", dialect="oniguruma").split("123") == ["123"]
    for dialect in ("fancy-regex", "python-regex"):
        assert pretok_bench.compile(r"\d{1,2}+", dialect).split("123") == ["12", "3"]
    assert pretok_bench.difference(a=pretok_bench.load("gpt2"), b=pretok_bench.load("r50k")) is None
    assert pretok_bench.difference(pretok_bench.compile("a|ab"), pretok_bench.compile("ab|a")) == "ab"


@pytest.mark.parametrize(
    ("error", "call"),
    [
        (ModelError, lambda: pretok_bench.load("no-such-model")),
        (PatternError, lambda: pretok_bench.compile("(a")),
        (PatternError, lambda: pretok_bench.compile(r"\s+$")),
        (UnsupportedError, lambda: pretok_bench.compile(r"(a|b)\1")),
        (InputError, lambda: pretok_bench.compile("a").split(b"\xff")),
        (InputError, lambda: pretok_bench.compile("a").spans("\ud800")),
        (InputError, lambda: pretok_bench.compile("a").spans("a", threads=0)),
    ],
)
def test_errors(error, call):
    with pytest.raises(error) as caught:
        call()
    assert isinstance(caught.value, PretokError)
    assert isinstance(caught.value, ValueError) or error is UnsupportedError


def test_the_types_of_plug_ins():
    stage = Stage(regex="a", dialect=Dialect("oniguruma"), behavior=Behavior("isolated"), invert=False)
    assert Model(name="m", stages=(stage,), source="", notes=()) == Model(
        "m", (Stage("a", Dialect.ONIGURUMA),)
    )
    assert [Dialect.FANCY_REGEX, Dialect.PYTHON_REGEX] == ["fancy-regex", "python-regex"]
    assert Dialect.PYTHON_REGEX.retries_after_empty_match
    for name in ("isolated", "removed", "merged_with_previous", "merged_with_next", "contiguous"):
        assert Behavior[name.upper()] == name
    assert not Behavior.CONTIGUOUS.cuts_between(left_is_delimiter=True, right_is_delimiter=True)


def test_the_one_line_check(data):
    assert_splits_like(splitter="fsm-scalar", model="llama-2", strict=True)
    with pytest.raises(AssertionError):
        assert_splits_like(re.compile("[0-9]+| ?[^ 0-9]+| ").findall, str(data / "words.toml"))


def test_every_name_in_the_catalogue_splits_as_it_did(data, text):
    released = json.loads((data / "catalogue.json").read_bytes())
    assert len(released) > 60
    # These cut at spaces, which their tokenizers never do. CHANGELOG.md has the correction, under 0.2.0.
    for corrected in ("gemma", "zaya1", "sarvam-30b"):
        assert pretok_bench.load(corrected).split(text) == [text]
        del released[corrected]
    for name, checksum in released.items():
        assert zlib.crc32(json.dumps(pretok_bench.load(name).split(text)).encode()) == checksum, name


def test_pattern_files_and_pickles(data, text):
    pieces = json.loads((data / "pieces.json").read_bytes())
    pickled = pickle.loads((data / "splitters.pickle").read_bytes())
    assert pickled.keys() == pieces.keys()
    for model, splitter in pickled.items():
        loaded = pretok_bench.load(data / model if model.endswith(".toml") else model)
        assert splitter.split(text) == loaded.split(text) == pieces[model]
        assert (splitter.name, splitter.notes) == (loaded.name, loaded.notes)
        assert pickle.loads(pickle.dumps(splitter)).split(text) == pieces[model]
    assert (pickled["words.toml"].name, pickled["words.toml"].notes) == ("my-words", ("digits go in threes",))
