"""`diff` and `difference` on prefixes and normalizers."""

import json
import unicodedata

import pytest
from whole_tokenizers import (
    BERT,
    DIGITS,
    LOWERCASE,
    NFC,
    NFD,
    NFKC,
    PREPEND,
    SPACES,
    STRIP,
    added,
    byte_level,
    document,
    encoded_pieces,
    metaspace,
    normalizers,
    replace,
    sequence,
    split,
)

from pretok_bench import difference, load
from pretok_bench.loading import load_model

QWEN2, QWEN35 = (split(load_model(name).stages[0].regex) for name in ("qwen2", "qwen3.5"))
TOKEN = [added("<s>")]
WORDS = {"type": "WhitespaceSplit"}


@pytest.fixture
def diff(run, tmp_path):
    def answer(a, b, *options):
        for name, parts in (("a.json", a), ("b.json", b)):
            (tmp_path / name).write_text(document(*parts))
        return run("diff", "a.json", "b.json", *options)

    return answer


@pytest.mark.parametrize(
    ("a", "b"),
    [
        ((None, QWEN2), (normalizers(), QWEN2)),
        ((NFC, QWEN2), (normalizers(normalizers(NFD), NFC, NFC), QWEN2)),
        ((NFKC, QWEN2), (normalizers(NFKC, NFC), QWEN2)),
        ((SPACES, None), (replace(r"\x20", "▁", "Regex"), split(" ", "MergedWithPrevious"))),
        ((SPACES, None), (None, metaspace("never", splits=False))),
        ((normalizers(PREPEND, SPACES), None), (normalizers(SPACES, PREPEND), None)),
        ((LOWERCASE, split("[a-z]+")), (LOWERCASE, split("[a-zA-Z]+"))),
        ((None, metaspace("first", False)), (None, metaspace("always", False))),
        ((None, metaspace()), (None, sequence(metaspace()))),
        ((BERT | {"strip_accents": None}, WORDS), (BERT | {"strip_accents": True}, WORDS)),
        ((None, WORDS), (dict.fromkeys(BERT, False) | {"type": "BertNormalizer"}, WORDS)),
        ((replace(" {2,}", " ", "Regex"), QWEN2), (replace("  +", " ", "Regex"), QWEN2)),
        ((STRIP, QWEN2), (normalizers(STRIP | {"strip_left": False}, STRIP | {"strip_right": False}), QWEN2)),
    ],
)
def test_equal_though_spelt_differently(diff, a, b):
    status, output, errors = diff(a, b)
    assert (status, output) == (0, "equal\n")
    assert "vocabularies and added tokens were not compared" in errors
    assert difference(load("a.json"), load("b.json")) is None


@pytest.mark.parametrize(
    ("a", "b", "part"),
    [
        ((None, metaspace("always")), (None, metaspace("never")), "prefix"),
        ((None, metaspace("always"), TOKEN), (None, metaspace("first"), TOKEN), "prefix"),
        ((None, sequence(WORDS, metaspace("always"))), (None, sequence(WORDS, metaspace("first"))), "prefix"),
        ((normalizers(PREPEND, SPACES), None), (None, metaspace("first", False)), "prefix"),
        ((None, sequence(DIGITS, metaspace())), (None, sequence(metaspace(), DIGITS)), "prefix"),
        ((None, byte_level(True, False)), (None, byte_level(False, False)), "prefix"),
        ((None, byte_level(True)), (None, byte_level()), None),
        ((NFC, QWEN2), (None, QWEN2), "normalizer"),
        ((NFC, QWEN2), (NFKC, QWEN2), "normalizer"),
        ((NFC, byte_level()), (NFKC, byte_level(True)), "normalizer"),
        ((STRIP, QWEN2), (None, QWEN2), "normalizer"),
        ((replace("``", '"'), QWEN2), (None, QWEN2), "normalizer"),
        ((replace("x{3,}y", "", "Regex"), QWEN2), (None, QWEN2), "normalizer"),
        ((replace("\U0001f600", "?"), QWEN2), (None, QWEN2), "normalizer"),
        ((NFC, QWEN2), (NFC, QWEN35), None),
    ],
)
def test_the_library_confirms_each_example(diff, a, b, part):
    status, output, _ = diff(a, b, "--format", "json")
    answer = json.loads(output)
    assert (status, answer["equal"], answer.get("differs_in")) == (1, False, part)
    (of_a,), (of_b,) = (encoded_pieces(document(*parts), [answer["text"]]) for parts in (a, b))
    assert of_a != of_b
    assert not part or (answer["a"], answer["b"]) == (of_a, of_b)
    assert difference(load("a.json"), load("b.json")) == answer["text"]
    assert diff(a, b)[1].startswith("different\n")


def test_every_cause_survives_the_normalizer(diff):
    answer = json.loads(diff((NFC, QWEN2), (NFC, QWEN35), "--all", "--format", "json")[1])
    texts = [unicodedata.normalize("NFC", cause["text"]) for cause in answer["causes"]]
    assert texts
    assert all(load("qwen2").split(text) != load("qwen3.5").split(text) for text in texts)


def test_a_normalizer_that_is_not_compared_is_named(diff, run):
    verdict = "equal splits; not compared: the normalizer of a.json (NFC)\n"
    assert diff((NFC, QWEN2), (None, QWEN2), "--raw")[:2] == (0, verdict)
    assert run("diff", "a.json", "qwen2")[:2] == (0, verdict)
    assert json.loads(run("diff", "a.json", "qwen2", "--format", "json")[1])["not_compared"] == ["normalizer"]
    assert difference(load("a.json"), load("b.json"), raw=True) is None


def test_what_is_neither_proved_nor_refuted_is_no_pass(diff):
    status, output, errors = diff((STRIP, WORDS), (None, WORDS))
    assert (status, output) == (2, "")
    assert "cannot decide" in errors


def test_the_catalogue_has_the_prefixes_of_its_files(diff, run):
    diff((None, sequence(WORDS, metaspace())), (normalizers(PREPEND, SPACES), None))
    assert run("diff", "a.json", "t5")[0] == run("diff", "b.json", "llama-2")[0] == 0


def test_a_difference_of_normalizers_hides_none_of_the_splits(diff):
    def texts(a, b):
        return [cause["text"] for cause in json.loads(diff(a, b, "--all", "--format", "json")[1])["causes"]]

    of_normalizers, *of_splits = texts((NFC, QWEN2), (None, split(load_model("cl100k").stages[0].regex)))
    assert (of_normalizers, of_splits) == ("e\u0301", ["11"])
