import json
from pathlib import Path

import huggingface_hub
import pytest

import pretok_bench
from pretok_bench import models
from pretok_bench.errors import ModelError, PatternError
from pretok_bench.models import Behavior, Model, Stage, builtins, load_model
from pretok_bench.syntax.dialect import Dialect

FORMAT_1 = Path(__file__).parent / "data" / "format-1.toml"
WHITESPACE_SPLIT = json.dumps({"normalizer": None, "pre_tokenizer": {"type": "WhitespaceSplit"}})


@pytest.fixture(autouse=True)
def hub(monkeypatch, tmp_path):
    """Stands in for the hub: maps an id to a file or to an error. Any other request fails the test."""
    monkeypatch.chdir(tmp_path)
    served = {}

    def download(repository, file_name):
        if repository not in served or file_name != "tokenizer.json":
            pytest.fail(f"asked the hub for {repository}")
        if isinstance(served[repository], Exception):
            raise served[repository]
        return served[repository]

    monkeypatch.setattr(huggingface_hub, "hf_hub_download", download)
    return served


def saved(name, content):
    Path(name).parent.mkdir(exist_ok=True)
    Path(name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return name


@pytest.mark.parametrize(
    ("alias", "name"),
    [
        ("llama-3", "cl100k"),
        ("Llama3", "cl100k"),
        ("glm-5.2", "cl100k"),
        ("gpt-oss", "o200k"),
        ("deepseek-v4", "deepseek"),
        ("roberta", "gpt2"),
        ("GPT-2", "gpt2"),
        ("cl100k_base", "cl100k-tiktoken"),
    ],
)
def test_aliases(alias, name):
    assert load_model(alias).stages == models.catalogue()[name].stages


def test_each_name_means_one_pattern_and_each_pattern_has_one_file():
    catalogue = models.catalogue()
    assert all(load_model(name).name == name for name in [*catalogue, *models.aliases()])
    assert not catalogue.keys() & models.aliases().keys()
    assert len({(model.stages, model.prefix) for model in catalogue.values()}) == len(catalogue)
    assert all(model.source for model in catalogue.values())


@pytest.mark.parametrize(
    ("spec", "message"),
    [
        ("cl100", "unknown model 'cl100'; did you mean 'cl100k'"),
        ("deepsek", "did you mean 'deepseek'"),
        ("bert-base-uncased", "did you mean 'bert'.*owner/name"),
        ("Qwen2.5-7B-Instruct", "did you mean 'qwen2.5'"),
        ("llama-5", "'llama-5'; `pretok-bench list`"),
        ("mistral", "'mistral'; `pretok-bench list`"),
        ("llama.cpp:lama-bpe", "did you mean 'llama-bpe'"),
        ("some/model.gguf", "model.gguf: No such file"),
        ("", "unknown model ''"),
        ("falcon", "Digits stage runs after ByteLevel.*llama.cpp:falcon"),
        ("catalogue:falcon", "Digits stage runs after ByteLevel"),
        ("catalogue:cl100", "unknown model 'cl100'; did you mean 'cl100k'"),
        ("catalogue:some/model", "unknown model 'some/model'"),
        ("falcon-h1", "unconfirmed"),
        ("absent.toml", "absent.toml: No such file"),
        ("some/tokenizer.json", "some/tokenizer.json: No such file"),
        ("./absent", "absent: No such file"),
        (Path("gpt2"), "gpt2: No such file"),
        (".", "holds no tokenizer.json"),
    ],
)
def test_what_is_no_model_is_refused_without_the_network(spec, message):
    with pytest.raises(ModelError, match=message):
        load_model(spec)


def test_a_hub_id(hub):
    hub["some/model"] = saved("cache/tokenizer.json", WHITESPACE_SPLIT)
    hub["some/other"] = ConnectionError("no route\nto host")
    assert load_model("some/model") == Model(
        "some/model", (builtins.WHITESPACE_SPLIT,), "some/model", normalizer=()
    )
    with pytest.raises(ModelError, match=r"some/other .* Hugging Face: no route$"):
        load_model("some/other")


def test_a_folder_names_its_tokenizer():
    saved("gpt2/tokenizer.json", "\ufeff" + WHITESPACE_SPLIT)
    for spec in ["./gpt2", "gpt2/", "gpt2/tokenizer.json", Path("gpt2")]:
        model = load_model(spec)
        assert (model.name, model.stages) == ("gpt2", (builtins.WHITESPACE_SPLIT,))


def test_a_file_without_a_regex_points_to_the_one_beside_it():
    saved("m/vocab.json", '{"a": 0}')
    with pytest.raises(ModelError, match=r"folder m holds no .*; its vocab\.json is a vocabulary"):
        load_model("m")
    saved("m/tokenizer.json", WHITESPACE_SPLIT)
    with pytest.raises(ModelError, match=r"no regex; pass m/tokenizer\.json$"):
        load_model("m/vocab.json")


def test_a_tekken_json_keeps_only_the_matches_and_yields_to_a_tokenizer_json():
    saved("m/tekken.json", FORMAT_1.with_name("tiny-tekken.json").read_bytes())
    assert pretok_bench.difference(pretok_bench.load("m"), pretok_bench.load("tekken")) is None
    saved("m/tekken.json", json.dumps({"config": {"pattern": r"\d{1,2}+"}}))
    splitter = pretok_bench.load("m/tekken.json")
    assert (splitter.name, splitter.split("a123")) == ("m", ["12", "3"])
    saved("m/tokenizer.json", WHITESPACE_SPLIT)
    assert load_model("m").stages == (builtins.WHITESPACE_SPLIT,)


@pytest.mark.parametrize(("mark", "line_end"), [("", "\n"), ("\ufeff", "\r\n")])
def test_format_1(mark, line_end):
    stages = (
        Stage(r"\p{N}{1,3}+", Dialect.FANCY_REGEX),
        Stage(r"[\p{L}']+|\p{N}+", Dialect.FANCY_REGEX, Behavior.REMOVED, invert=True),
    )
    path = saved("a.toml", mark + FORMAT_1.read_text().replace("\n", line_end))
    assert load_model(path) == Model("sample", stages, "model-written", ("a note",))


@pytest.mark.parametrize("content", ["regex = 'a+'", "regexes = ['a+']", "[[stages]]\nregex = 'a+'"])
def test_the_smallest_pattern_file(content):
    assert load_model(saved("mine.toml", content)) == Model("mine", models.from_regexes("a+").stages)


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.toml", " \n", "is empty"),
        ("a.toml", "regex = 'a'".encode("utf-16"), "UTF-16"),
        ("a.toml", "regex = 'é'".encode("latin-1"), "byte offset 9.*Latin-1"),
        ("a.toml", r'regex = "\p{L}"', "not valid TOML.*single quotes"),
        ("a.toml", r'regex = "\ba"', "backspace.*single quotes"),
        ("a.toml", "format = 2\nnovelty = 1", "in format 2.*reads format 1"),
        ("a.toml", "regexs = ['a']", "unknown key 'regexs'; did you mean 'regexes'"),
        ("a.toml", "regex = 'a'\ninvert = true", r"belongs in a \[\[stages"),
        ("a.toml", "[[stages]]\nregex = 'a'\ndialect = 'oniguruma'", "in stage 1; it belongs above"),
        ("a.toml", "[[stages]]\nregex = 'a'\nbehavior = 'drop'", "unknown behavior 'drop'"),
        ("a.toml", "[[stages]]\nregex = 'a'\ninvert = 'no'", "'invert' must be true or false"),
        ("a.toml", "[[stages]]", "'regex' is missing"),
        ("a.toml", "regex = 'a'\nregexes = ['b']", "exactly one of"),
        ("a.toml", "regex = 1", "must be a string"),
        ("a.toml", "regex = 'a'\ndialect = 'perl'", "unknown dialect 'perl'"),
        ("a.toml", "#" * (1 << 21), "limit of 1 MiB"),
        ("a.json", "{", "not valid JSON"),
        ("a.json", "[" * 100_000, "nested too deeply"),
        ("a.json", '{"vocab_size": 3}', "not a tokenizer.json"),
        ("a.json", "version https://git-lfs.github.com/spec/v1", "Git LFS pointer"),
        ("a.json", '{"config": {}, "vocab": []}', "'pattern' is missing"),
        ("a.tiktoken", "", "tiktoken ranks, which holds no regex.*regex:R.*--regex.*--vocab"),
        ("tokenizer.model", "IQ== 0\nIg== 1\n", "tiktoken ranks, which holds no regex.*llama-3"),
        ("spiece.model", b"\n\x0e\n\x05<unk>\x15\0\0\0\x80", "SentencePiece model, which holds no regex"),
        ("vocab.json", '{"type": 0}', "vocabulary, which holds no regex.*tokenizer.json"),
        ("words.json", json.dumps({str(n): n for n in range(9)}), "vocabulary, which holds no regex"),
        ("merges.txt", "#version: 0.2\nĠ t\n", "merges, which holds no regex"),
        ("tokenizer_config.json", '{"model_max_length": 9}', "settings, which holds no regex"),
        ("a.json", '{"pre_tokenizer": 3}', "must be an object or null"),
        ("a.json", '{"type": "Split", "pattern": {"Glob": "a"}}', "pattern of a Split"),
        ("a.json", '{"type": "CharDelimiterSplit", "delimiter": "ab"}', "one character"),
    ],
    ids=lambda value: value[:30] if isinstance(value, str) else "",
)
def test_a_bad_file_is_named_with_its_fault(name, content, message):
    with pytest.raises(ModelError, match=f"^{name}.*{message}"):
        load_model(saved(name, content))


@pytest.mark.parametrize("content", ["regex = '(a'\ndialect = 'oniguruma'", r"regex = '\d{1,3}+'"])
def test_a_malformed_or_ambiguous_regex_names_its_file(content):
    with pytest.raises(PatternError, match=r"^a\.toml: "):
        load_model(saved("a.toml", content))


def test_a_regex_that_only_the_automaton_refuses_still_loads():
    assert models.from_regexes([r"(a)\1"], "oniguruma").stages == (Stage(r"(a)\1", Dialect.ONIGURUMA),)
    with pytest.raises(PatternError):
        models.from_regexes(["(a"], "oniguruma")
