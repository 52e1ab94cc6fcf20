"""Vocabularies in each format, against the libraries that own the formats."""

import base64
import json
import pickle
import sys
from pathlib import Path

import pytest
import tiktoken
from small_vocabulary import gguf, trained
from tokenizers import Tokenizer, models, normalizers, pre_tokenizers, trainers

import pretok_bench
from pretok_bench import corpus
from pretok_bench.errors import InputError, ModelError
from pretok_bench.loading import load_model
from pretok_bench.tokenizer import byte_level
from pretok_bench.tokenizer.vocabulary import choose_vocabulary, load_vocabulary

DATA = Path(__file__).parents[1] / "models" / "data"
DOCUMENT = trained()
RANKS = byte_level.ranks_of(DOCUMENT)
GPT2 = load_model("gpt2").stages[0].regex
TEXTS = [source.sample(600).texts[0].decode().replace("<|end|>", "") for source in corpus.fixtures()]


def tekken(size):
    config = {"pattern": GPT2, "default_vocab_size": size + 30, "default_num_special_tokens": 30}
    vocab = [{"rank": rank, "token_bytes": base64.b64encode(token).decode()} for token, rank in RANKS.items()]
    return json.dumps({"config": config, "vocab": vocab}).encode()


def saved(content, name):
    Path(name).parent.mkdir(exist_ok=True)
    Path(name).write_bytes(content if isinstance(content, bytes) else json.dumps(content).encode())
    return name


def ids_of(vocabulary, model="gpt2"):
    return [vocabulary.ids(map(str.encode, pretok_bench.load(model).split(text))) for text in TEXTS]


@pytest.fixture(autouse=True)
def in_an_empty_folder(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("own/tokenizer.json", DOCUMENT),
        ("own/model.gguf", gguf(DOCUMENT, "gpt-2")),
        ("own/ranks.tiktoken", byte_level.tiktoken_file(RANKS)),
        ("own/tokenizer.model", b"\xef\xbb\xbf" + byte_level.tiktoken_file(RANKS).replace(b"\n", b"\r\n")),
    ],
    ids=["json", "gguf", "tiktoken", "ranks saved on Windows"],
)
def test_a_file_and_its_folder_give_the_ids_of_tokenizers(name, content):
    oracle = Tokenizer.from_str(json.dumps(DOCUMENT))
    vocabulary = load_vocabulary(saved(content, name))
    assert ids_of(vocabulary) == [oracle.encode(text).ids for text in TEXTS]
    assert b"".join(vocabulary.tokens[id_] for id_ in ids_of(vocabulary)[0]) == TEXTS[0].encode()
    assert len(vocabulary.tokens) == 600
    assert load_vocabulary("own").tokens == pickle.loads(pickle.dumps(vocabulary)).tokens


def test_added_tokens_are_numbered_as_tokenizers_does_whatever_the_file_says():
    (token,) = DOCUMENT["added_tokens"]
    added = [token | {"id": 700}, token | {"id": 900, "content": "<b>"}, token | {"id": 950, "content": "a"}]
    oracle = Tokenizer.from_file(saved(DOCUMENT | {"added_tokens": added}, "tokenizer.json"))
    expected = {token["content"]: oracle.token_to_id(token["content"]) for token in added}
    assert load_vocabulary("tokenizer.json").file.added_ids == expected


def test_tekken_ends_at_its_stated_size_and_counts_from_after_the_special_tokens():
    ranks = {token: rank for token, rank in RANKS.items() if rank < 500}
    oracle = tiktoken.Encoding("", pat_str=GPT2, mergeable_ranks=ranks, special_tokens={})
    vocabulary = load_vocabulary(saved(tekken(500), "tekken.json"))
    assert ids_of(vocabulary) == [[30 + id_ for id_ in oracle.encode(text)] for text in TEXTS]
    assert vocabulary.file.added_ids["[INST]"] == 3


@pytest.mark.parametrize(("pre", "is_whole"), [("llama-bpe", True), ("qwen2", False)])
def test_the_pre_name_of_a_gguf_file_says_whether_a_whole_piece_skips_the_merges(pre, is_whole):
    model = DOCUMENT["model"] | {"vocab": DOCUMENT["model"]["vocab"] | {"zqzq": 600}}
    vocabulary = load_vocabulary(saved(gguf(DOCUMENT | {"model": model}, pre), "a.gguf"))
    assert (vocabulary.ids([b"zqzq"]) == [600]) == is_whole
    assert vocabulary.file.added_ids == {"<|end|>": 601}


@pytest.mark.parametrize(
    ("model", "trainer", "pre_tokenizer"),
    [
        (models.BPE, trainers.BpeTrainer, pre_tokenizers.Metaspace(prepend_scheme="never")),
        (models.WordPiece, trainers.WordPieceTrainer, pre_tokenizers.Whitespace()),
    ],
)
def test_vocabularies_of_characters(model, trainer, pre_tokenizer):
    oracle = Tokenizer(model(unk_token="[UNK]"))
    oracle.pre_tokenizer, oracle.normalizer = pre_tokenizer, normalizers.Sequence([])
    oracle.train_from_iterator(TEXTS, trainer(vocab_size=1500, special_tokens=["[UNK]"], show_progress=False))
    oracle.save("tokenizer.json")
    vocabulary = load_vocabulary("tokenizer.json")
    assert ids_of(vocabulary, "tokenizer.json") == [oracle.encode(text).ids for text in TEXTS]
    assert b"".join(map(vocabulary.tokens.get, vocabulary.ids([b"unthinkable"]))) == b"unthinkable"


@pytest.mark.parametrize(
    ("spec", "content", "cause"),
    [
        ("gpt2", None, "a split pattern with no vocabulary"),
        ("absent.tiktoken", None, "No such file"),
        (str(DATA / "tiny-spm-default.gguf"), None, "SentencePiece"),
        (str(DATA / "tiny-tekken.json"), None, "no token for the byte 0x02"),
        ("a.tiktoken", b"IQ== 0\nIg==\n", "line 2"),
        ("merges.txt", b"#version: 0.2\na b\n", "a list of BPE merges; give a tokenizer.json"),
        ("a.json", {"pre_tokenizer": None}, "holds no vocabulary"),
        ("a.json", {"model": {"vocab": {"a": -1}}}, "the id of 'a' is -1"),
        ("a.json", {"model": {"type": "BPE", "vocab": {"a": 0}, "merges": ["a b"]}}, "cannot run"),
    ],
)
def test_what_cannot_be_run_is_refused_by_name(spec, content, cause):
    if content:
        saved(content, spec)
    with pytest.raises(ModelError, match=cause) as refusal:
        choose_vocabulary(spec, [], print)
    assert spec in str(refusal.value)


def test_without_the_library_a_default_is_left_out_and_a_request_refused(monkeypatch):
    model, notes = load_model(saved(DOCUMENT, "tokenizer.json")), []
    assert choose_vocabulary(None, [load_model("gpt2"), model], notes.append).path == model.vocabulary
    monkeypatch.setitem(sys.modules, "tokenizers", None)
    assert choose_vocabulary(None, [model], notes.append) is None
    assert notes == [
        "token ids are left out: running a vocabulary needs tokenizers: run `pip install tokenizers`"
    ]
    with pytest.raises(InputError, match="pip install tokenizers"):
        choose_vocabulary("tokenizer.json", [], notes.append)
