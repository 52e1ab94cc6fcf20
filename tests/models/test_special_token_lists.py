"""Which special tokens a model has. How they are cut out is the splitter's matter."""

import json

import pytest
import tokenizers
from tiktoken_ext import openai_public

from pretok_bench.errors import ModelError
from pretok_bench.models import load_model
from pretok_bench.models.chain import SpecialToken

FLAGS = ("lstrip", "rstrip", "single_word", "normalized")


@pytest.fixture
def load(tmp_path):
    def model(content, name="a.json"):
        (tmp_path / name).write_text(content if isinstance(content, str) else json.dumps(content))
        return load_model(tmp_path / name)

    return model


def contents(model):
    return [token.content for token in model.special_tokens]


def test_added_tokens_are_those_that_tokenizers_loads(load):
    entries = [("<a>", "lstrip"), ("b", "rstrip"), ("", ""), ("c", "single_word"), ("<a>", "normalized")]
    added = [
        {"id": number, "content": content, "special": False, **{flag: flag == given for flag in FLAGS}}
        for number, (content, given) in enumerate(entries)
    ]
    document = {"added_tokens": added, "model": {"type": "WordLevel", "vocab": {}, "unk_token": "?"}}
    theirs = tokenizers.Tokenizer.from_str(json.dumps(document)).get_added_tokens_decoder().values()
    assert set(load(document).special_tokens) == {
        SpecialToken(token.content, **{flag: getattr(token, flag) for flag in FLAGS}) for token in theirs
    }


@pytest.mark.parametrize("added", ["<s>", [{"id": 1}], [{"content": "a", "lstrip": "no"}]])
def test_faulty_added_tokens_cost_a_note_and_not_the_split(load, added):
    model = load({"pre_tokenizer": {"type": "Whitespace"}, "added_tokens": added})
    assert (len(model.stages), model.special_tokens) == (1, ())
    assert "'added_tokens' is left out" in model.notes[0]


def test_tekken_fills_its_tokens_up(load):
    config = {"pattern": "a", "default_num_special_tokens": 3}
    listed = load({"config": config, "special_tokens": [{"rank": 0, "token_str": "[THINK]"}]})
    assert contents(listed) == ["[THINK]", "<SPECIAL_1>", "<SPECIAL_2>"]
    unlisted = load({"config": config | {"default_num_special_tokens": 1000}})
    assert unlisted.special_tokens == load_model("tekken").special_tokens
    with pytest.raises(ModelError, match="the limit"):
        load({"config": config | {"default_num_special_tokens": 1 << 40}})


def test_a_pattern_file(load):
    tokens = "['<s>', { content = '<x{}>', numbers = [9, 10], rstrip = true }]"
    assert load(f"regex = 'a'\nspecial_tokens = {tokens}", "a.toml").special_tokens == (
        SpecialToken("<s>"),
        SpecialToken("<x9>", rstrip=True),
        SpecialToken("<x10>", rstrip=True),
    )


@pytest.mark.parametrize(
    ("tokens", "message"),
    [
        ("'<s>'", "must be a list"),
        ("['']", "is empty"),
        ("[{ content = 'a', lstrp = true }]", "did you mean 'lstrip'"),
        ("[{ content = 'a', numbers = [1, 2] }]", "'numbers' must be"),
        ("[{ content = '{}', numbers = [1, 9999999999] }]", "the limit"),
    ],
)
def test_faulty_tokens_in_a_pattern_file(load, tokens, message):
    with pytest.raises(ModelError, match=message):
        load(f"regex = 'a'\nspecial_tokens = {tokens}", "a.toml")


@pytest.mark.parametrize("name", openai_public.ENCODING_CONSTRUCTORS)
def test_the_catalogue_has_tiktokens(name, monkeypatch):
    for reader in ("load_tiktoken_bpe", "data_gym_to_mergeable_bpe_ranks"):
        monkeypatch.setattr(openai_public, reader, lambda *_, **__: {})
    theirs = openai_public.ENCODING_CONSTRUCTORS[name]()["special_tokens"]
    assert sorted(contents(load_model(name))) == sorted(theirs)


@pytest.mark.parametrize("name", ["pythia", "llama-4", "glm-5", "solar-open"])
def test_a_model_does_not_get_the_tokens_of_one_that_only_splits_alike(name):
    assert load_model(name).special_tokens == ()
