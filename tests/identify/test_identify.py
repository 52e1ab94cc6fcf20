"""`identify`, through the command."""

import json
import shlex
from pathlib import Path

import pytest
from small_vocabulary import trained
from tokenizers import Regex, Tokenizer, pre_tokenizers

import pretok_bench
from pretok_bench import models
from pretok_bench.models import llama_cpp

QWEN2 = (
    r"(?i:'s|'t|'re|'ve|'m|'ll|'d)|[^\r\n\p{L}\p{N}]?\p{L}+|\p{N}| ?[^\s\p{L}\p{N}]+[\r\n]*|\s*[\r\n]+"
    r"|\s+(?!\S)|\s+"
)
BYTE_LEVEL = {"type": "ByteLevel", "add_prefix_space": False, "trim_offsets": True, "use_regex": True}
SPACES_REPLACED = {"type": "Replace", "pattern": {"String": " "}, "content": "▁"}


def split(regex, behavior="Isolated"):
    return {"type": "Split", "pattern": {"Regex": regex}, "behavior": behavior, "invert": False}


def byte_level_after(regex, add_prefix_space=False):
    last = BYTE_LEVEL | {"use_regex": False, "add_prefix_space": add_prefix_space}
    return {"type": "Sequence", "pretokenizers": [split(regex), last]}


def saved(pre_tokenizer, tokens=(), normalizer=None, added=(), **settings):
    vocab = {token: id_ for id_, token in enumerate([*tokens, *added])}
    document = {
        "added_tokens": [{"id": vocab[token], "content": token, "special": True} for token in added],
        "normalizer": normalizer,
        "pre_tokenizer": pre_tokenizer,
        "model": {"type": "BPE", "vocab": vocab, "merges": [], **settings},
    }
    Path("tokenizer.json").write_text(json.dumps(document))
    return "tokenizer.json"


@pytest.fixture
def identify(run):
    def answer(*args):
        status, output, errors = run("identify", *args, "--format", "json")
        assert status == 0, errors
        return json.loads(output)

    return answer


@pytest.fixture
def said(run):
    """The report for people, on one line."""
    return lambda *args: " ".join(run("identify", *args)[1].split())


def test_which_pre_name(identify, said):
    """After https://github.com/ggml-org/llama.cpp/issues/22700."""
    found = identify(f"regex:{QWEN2}", "--dialect", "oniguruma")
    assert found["equal"] == ["qwen2", "bailing"]
    assert found["vocabulary"] is None
    pre = found["llama_cpp"]
    sharing = next(group.names for group in llama_cpp.groups() if "qwen2" in group.names)
    # The last three spell the same split in another way.
    assert pre["names"] == [*sharing, "bailingmoe", "bailingmoe2", "llada-moe"]
    assert (pre["exact"], pre["text"], pre["emit"]) == (False, "'ſa", None)
    assert "only a text with ſ (U+017F)" in said("qwen2")


def test_full_agreement_is_said_to_be_only_that_of_the_fixtures(said):
    assert "No name is exact. The best, with 100% agreement on the fixtures:" in said("starcoder")


def test_each_of_the_nearest_differs_on_its_text_in_hf_tokenizers(identify):
    regex = QWEN2.replace(r"\p{N}|", r"\p{N}{1,4}|")
    found = identify(saved(byte_level_after(regex)))
    assert found["equal"] == []
    agreements = [entry["agreement"] for entry in found["nearest"]]
    assert agreements == sorted(agreements, reverse=True)
    assert "cl100k" in [entry["name"] for entry in found["nearest"]]
    oracle = pre_tokenizers.Split(Regex(regex), "isolated")
    others = [(entry["name"], entry["text"]) for entry in found["nearest"]]
    for name, text in [*others, (f"llama.cpp:{found['llama_cpp']['names'][0]}", found["llama_cpp"]["text"])]:
        assert pretok_bench.load(name).split(text) != [piece for piece, _ in oracle.pre_tokenize_str(text)]


@pytest.mark.parametrize(
    ("model", "name", "is_exact"),
    [
        ("gpt2", "gpt-2", True),
        ("deepseek", "deepseek-v3", True),
        ("llama.cpp:ufakzeka", "ufakzeka", True),
        ("gigachat", "gpt-4o", False),
        ("tekken", "tekken", False),
        ("kimi-k2", "kimi-k2", False),
        ("tiny-aya", "tiny_aya", False),
        # llama.cpp lists these very regexes, but does not run them as they stand.
        ("llama.cpp:youtu", "youtu", False),
    ],
)
def test_the_best_name(identify, model, name, is_exact):
    pre = identify(model)["llama_cpp"]
    assert (pre["names"][0], pre["exact"]) == (name, is_exact)


def test_a_model_that_never_cuts_gets_no_name(identify):
    pre = identify(saved(None, ["▁a"], SPACES_REPLACED))["llama_cpp"]
    assert (pre["names"], pre["exact"]) == ([], False)
    assert "needs no name" in pre["caveats"][0]


def test_a_gguf_file_that_names_no_split_does_not_prove_the_default_exact(identify, said):
    path = Path(__file__).parents[1] / "models/data/tiny-no-pre.gguf"
    assert not identify(path)["llama_cpp"]["exact"]
    assert "Nothing is proved" in said(path)


def test_where_no_name_fits_the_emit_command_works(identify, run):
    command = identify(r"regex:[a-z']+| \d", "--dialect", "pcre2")["llama_cpp"]["emit"]
    assert run(*shlex.split(command)[1:])[0] == 0
    assert Path("my_split/my_split.c").exists()


def test_no_name_is_exact_for_a_model_with_a_normalizer(identify, said):
    assert identify(saved(BYTE_LEVEL))["llama_cpp"]["exact"]
    found = identify(path := saved(BYTE_LEVEL, normalizer={"type": "NFC"}))
    assert (found["equal"][0], found["normalizer"]) == ("gpt2", "NFC")
    assert (found["llama_cpp"]["exact"], found["llama_cpp"]["not_compared"]) == (False, ["normalizer"])
    assert "a normalizer (NFC), which was not compared" in said(path)
    assert "llama.cpp runs none" in said(path)


@pytest.mark.parametrize(
    ("pre_tokenizer", "entry"),
    [(BYTE_LEVEL | {"add_prefix_space": True}, "gpt2"), (byte_level_after(QWEN2, True), "qwen2")],
    ids=["before the split", "after the split"],
)
def test_nothing_without_a_prefix_equals_a_model_with_one(identify, said, pre_tokenizer, entry):
    found = identify(path := saved(pre_tokenizer))
    assert (found["equal"], found["prefix"], found["nearest"][0]["name"]) == ([], " ", entry)
    assert found["nearest"][0]["text"]
    assert not found["llama_cpp"]["exact"]
    assert f"Only the prefix differs from: {entry}" in said(path)


@pytest.mark.parametrize(("ignore_merges", "first"), [(True, "llama3"), (False, "dbrx")])
def test_the_names_that_merge_as_the_model_does_come_first(identify, ignore_merges, first):
    regex = models.load_model("cl100k").stages[0].regex
    path = saved(byte_level_after(regex), ["a"], ignore_merges=ignore_merges)
    assert identify(path)["llama_cpp"]["names"][0] == first


def test_a_trained_vocabulary_shows_that_its_regex_was_swapped(identify, said):
    document = trained()
    Path("right.json").write_text(json.dumps(document))
    assert identify("right.json")["vocabulary"]["impossible_tokens"] == 0

    # Under this regex, a token is impossible exactly if it is cut when it stands alone.
    regex = r"\p{L}+|\P{L}"
    Path("wrong.json").write_text(json.dumps(document | {"pre_tokenizer": byte_level_after(regex)}))
    tokenizer, oracle = Tokenizer.from_file("right.json"), pre_tokenizers.Split(Regex(regex), "isolated")
    texts = [tokenizer.decode([id_]) for id_ in document["model"]["vocab"].values()]
    cut = [text for text in texts if "\ufffd" not in text and len(oracle.pre_tokenize_str(text)) > 1]
    found = identify("wrong.json")["vocabulary"]
    assert found["impossible_tokens"] == len(cut) > 0
    assert {"name": "gpt2", "impossible_tokens": 0} in found["fits"]
    assert found == identify(f"regex:{regex}", "--vocab", "right.json")["vocabulary"]
    assert "evidence" in said("wrong.json")


def test_added_tokens_and_parts_of_characters_are_left_out(identify):
    # Ġ is a space, and Ã is the first byte of é.
    path = saved(BYTE_LEVEL, ["a", "Ġa", "a1", "a1Ã", "a1Ã©"], added=["<|end|>"])
    found = identify(path)["vocabulary"]
    assert (found["decided_tokens"], found["impossible_tokens"], found["examples"]) == (3, 2, ["a1", "a1é"])


def test_a_token_may_hold_the_space_that_is_added_to_each_piece(identify):
    tokens = ["Ġ1", "Ġ12"]
    assert identify(saved(byte_level_after(QWEN2), tokens))["vocabulary"]["examples"] == [" 1", " 12"]
    assert identify(saved(byte_level_after(QWEN2, True), tokens))["vocabulary"]["examples"] == [" 12"]


def test_a_split_at_spaces_cuts_no_token_once_they_are_replaced(identify):
    path = saved(split(" ", "MergedWithPrevious"), ["▁a", "a▁b"], SPACES_REPLACED)
    assert identify(path)["vocabulary"]["impossible_tokens"] == 0
    metaspace = {"type": "Metaspace", "replacement": "▁", "prepend_scheme": "always", "split": True}
    assert identify(saved(metaspace, ["▁a", "a▁b"]))["vocabulary"]["examples"] == ["a b"]


def test_tokens_do_not_act_on_the_terminal(run):
    output = run("identify", saved(split("."), ["\x1b[2J", "a\nb"]))[1]
    assert r"\u{001B}[2J  a\nb" in output


@pytest.mark.parametrize(
    ("args", "message"),
    [
        (["nougat"], "nougat has no automaton"),
        (["gpt2", "--vocab", "cl100k"], "no vocabulary"),
        (["gpt2", "--dialect", "pcre2"], "--dialect goes with"),
    ],
)
def test_what_cannot_be_identified(run, args, message):
    status, output, errors = run("identify", *args)
    assert (status, output) == (2, "")
    assert message in errors
