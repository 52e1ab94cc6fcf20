"""Vocabularies in both forms, and which split engine each library takes for them."""

import json
from pathlib import Path

import pytest
import tiktoken
from small_vocabulary import trained
from split_oracles import IS_FULL_RUN, random_texts
from tokenizers import Tokenizer

from pretok_bench import corpus, models
from pretok_bench.measure.library_files import write_library_files
from pretok_bench.measure.split_engines import split_engine
from pretok_bench.tokenizer import byte_level

(GPT2,) = (stage.regex for stage in models.load_model("gpt2").stages)
TEXTS = [source.sample(2000).texts[0].decode() for source in corpus.fixtures()] + random_texts(200)
NO_REGEX = {"type": "ByteLevel", "add_prefix_space": False, "trim_offsets": True, "use_regex": False}


@pytest.fixture
def load(tmp_path):
    def load(document, encoding="utf-8"):
        (tmp_path / "tokenizer.json").write_text(json.dumps(document, ensure_ascii=False), encoding=encoding)
        return write_library_files(str(tmp_path), tmp_path / "files", [])

    return load


def splits(*regexes):
    steps = [
        {"type": "Split", "pattern": {"Regex": r}, "behavior": "Isolated", "invert": False} for r in regexes
    ]
    return {"type": "Sequence", "pretokenizers": [*steps, NO_REGEX]}


def regexes_of(name):
    return [stage.regex for stage in models.load_model(name).stages]


def test_merges_and_ranks_convert_both_ways_with_the_same_ids():
    document = trained()
    ranks, special = byte_level.ranks_of(document), byte_level.added_tokens(document)
    by_ranks = tiktoken.Encoding("test", pat_str=GPT2, mergeable_ranks=ranks, special_tokens=special)
    original = Tokenizer.from_str(json.dumps(document))
    rebuilt = Tokenizer.from_str(json.dumps(byte_level.document_of(ranks, special, [GPT2])))
    for text in [*TEXTS, "a<|end|>b"]:
        assert (
            original.encode(text).ids
            == by_ranks.encode(text, allowed_special="all")
            == rebuilt.encode(text).ids
        )


@pytest.mark.parametrize(
    ("name", "bundled"), [("deepseek", "deepseek_v3")] + [("cl100k", "cl100k_base")] * IS_FULL_RUN
)
def test_a_bundled_vocabulary_encodes_as_splintr_does(name, bundled, tmp_path):
    theirs = pytest.importorskip("splintr").Tokenizer.from_pretrained(bundled)
    ours = Tokenizer.from_file(write_library_files(name, tmp_path / "files", []).files["tokenizer_json"])
    assert sorted(ours.get_vocab().values()) == [*range(ours.get_vocab_size())]
    for text in TEXTS[:22]:
        text = text.replace("<", "(")
        assert ours.encode(text).ids == theirs.encode_ordinary(text)


def test_truncation_and_a_byte_order_mark_are_taken_off(load):
    truncation = {"max_length": 2, "stride": 0, "strategy": "LongestFirst", "direction": "Right"}
    vocabulary = load({**trained(), "truncation": truncation}, encoding="utf-8-sig")
    assert len(Tokenizer.from_file(vocabulary.files["tokenizer_json"]).encode("a b c d").ids) > 2
    assert vocabulary.notes == ("the file's truncation is switched off",)
    assert Path(vocabulary.files["ranks"]).read_bytes().startswith(b"IQ== 0\n")


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        (lambda d: d.update(normalizer={"type": "NFC"}), "normalize"),
        (lambda d: d["pre_tokenizer"].update(add_prefix_space=True), "prefix space"),
        (lambda d: d["model"]["merges"].reverse(), "order of the ids"),
        (lambda d: d["model"]["merges"].append(["no", "such"]), "do not fit"),
        (lambda d: d.update(pre_tokenizer={"type": "Whitespace"}), "only BPE with the ByteLevel"),
        (lambda d: d.update(pre_tokenizer=splits(r"\d", GPT2)), "exactly one regex"),
        (lambda d: d.update(pre_tokenizer=splits(r"\p{L}+")), "text between them"),
    ],
)
def test_what_ranks_cannot_express_has_a_reason(load, change, reason):
    document = trained()
    change(document)
    files = load(document).files
    assert not files["patterns"]
    assert reason in files["why_no_ranks"]


@pytest.mark.parametrize(
    ("pre_tokenizer", "old", "new"),
    [
        ({**NO_REGEX, "use_regex": True}, "onig", "bitcannon"),
        (splits(*regexes_of("cl100k")), "onig", "bitcannon"),
        (splits(*regexes_of("deepseek")), "onig", "bitcannon"),
        (splits(f"(?:{GPT2})"), "onig", "fancy"),
        (splits(r"\d", GPT2), "onig", None),
        ({"type": "BertPreTokenizer"}, None, "bitcannon"),
        ({"type": "Metaspace", "replacement": "▁"}, None, None),
        (None, None, None),
    ],
)
def test_the_split_engine_follows_the_version_and_the_spelling(load, pre_tokenizer, old, new):
    vocabulary = load({**trained(), "pre_tokenizer": pre_tokenizer})
    assert split_engine("tokenizers", "0.23.3", vocabulary) == split_engine("sarf", "0.3", vocabulary) == old
    assert split_engine("tokenizers", "1.0.0", vocabulary) == new
    assert split_engine("tiktoken", "0.14.0", vocabulary) == ("fancy" if pre_tokenizer else None)
    assert split_engine("gigatoken", "0.10.0", vocabulary) is None
