"""Random tokenizers with a prefix and a normalizer, wherever a model runs, against `tokenizers`."""

import json
import pickle
from functools import cache

import pytest
import tokenizers
from emitted_code import emitted_spans
from split_oracles import IS_FULL_RUN
from whole_tokenizers import (
    NFC,
    NFKC,
    PREPEND,
    SPACES,
    STRIP,
    added,
    bare,
    byte_level,
    document,
    encoded_pieces,
    expected_split,
    metaspace,
    model_of,
    normalizers,
    prepended_by,
    random_tokenizer,
    sequence,
    split,
    texts_to_normalize,
)

import pretok_bench
from pretok_bench.engines.registry import known_engines
from pretok_bench.engines.spec import EngineSpec, load_engine
from pretok_bench.errors import CallError, ModelError
from pretok_bench.measure.bench import _hash
from pretok_bench.splitter import Splitter
from pretok_bench.splitter.pipeline import Pipeline
from pretok_bench.splitter.texts import pairs_of
from pretok_bench.workers.batch import Batch
from pretok_bench.workers.host import Host
from pretok_bench.workers.worker import Worker

SEEDS = range(600 if IS_FULL_RUN else 24)
TEXTS = texts_to_normalize(200 if IS_FULL_RUN else 60)
WITH_SPACE = document(None, byte_level(prefix=True))


@cache
def case(seed):
    """The model, and each text normalized with its spans."""
    text = document(*random_tokenizer(seed))
    model, oracle = model_of(text), tokenizers.Tokenizer.from_str(text)
    return model, [expected_split(oracle, each, prepended_by(model)) for each in TEXTS]


def streamed(splitter, text):
    stream = splitter.stream()
    return [piece for character in text for piece in stream.feed(character)] + stream.finish()


@pytest.mark.parametrize("seed", SEEDS)
def test_whole_texts_batches_and_streams(seed):
    model, expected = case(seed)
    splitter = pickle.loads(pickle.dumps(Splitter(model)))
    pipeline = Pipeline(splitter.model, splitter.tokens)
    for text, (normalized, spans) in zip(TEXTS, expected, strict=True):
        assert splitter.normalize(text) == normalized
        assert splitter.spans(normalized).tolist() == spans, normalized
        assert streamed(splitter, normalized) == splitter.split(normalized)
        stretches = pipeline.stretches(bytes([byte]) for byte in text.encode())
        pieces = [part[start:end] for part, pairs in stretches for start, end in pairs_of(pairs)]
        assert pieces == splitter.split(normalized.encode())
    together, _ = splitter.spans_batch([normalized for normalized, _ in expected])
    assert together.tolist() == [span for _, spans in expected for span in spans]


@pytest.mark.parametrize("engine", ["onig", "pcre2", "regex"])
def test_regex_engines(engine):
    if reason := load_engine(known_engines()[engine]).why_unavailable():
        pytest.skip(reason)
    for seed in SEEDS:
        model, expected = case(seed)
        compiled = load_engine(known_engines()[engine]).compile(model)
        if engine == "regex":
            for text, spans in expected:
                pieces = [text.encode()[start:end].decode() for start, end in spans]
                assert compiled.split(text) == [text[a:b] for a, b in compiled.locate(text)] == pieces
        elif seed < 8 or IS_FULL_RUN:
            with Worker(known_engines()[engine], model) as worker:
                splits = worker.split(Batch.encoded([text for text, _ in expected]))
            assert splits.spans.tolist() == [span for _, spans in expected for span in spans], seed


@pytest.mark.parametrize("language", ["c", "rust", "go"] if IS_FULL_RUN else ["c"])
def test_emitted_code(language, tmp_path):
    seeds = SEEDS[: 40 if IS_FULL_RUN else 4]
    texts = [text.encode() for seed in seeds for text, _ in case(seed)[1]]
    found = emitted_spans(language, [case(seed)[0] for seed in seeds], texts, tmp_path)
    for seed in seeds:
        own = found[seed][seed * len(TEXTS) : (seed + 1) * len(TEXTS)]
        assert [spans.tolist() for spans in own] == [spans for _, spans in case(seed)[1]], seed


THREES = split("(?m).{1,3}")
TOKENS = [added("<s>"), added("<m>", lstrip=True), added("<N>", normalized=True)]


@pytest.mark.parametrize(
    ("normalizer", "pre_tokenizer"),
    [
        (None, sequence(metaspace("first", False), THREES)),
        (None, sequence(metaspace("always", False), THREES)),
        (NFC, sequence(split(r"\d"), metaspace("first", False), THREES)),
        (NFKC, byte_level(prefix=True)),
        ({"type": "Lowercase"}, sequence(split(r"\d"), byte_level(prefix=True))),
        (normalizers(PREPEND, SPACES), THREES),
    ],
    ids=json.dumps,
)
def test_the_text_after_a_special_token(normalizer, pre_tokenizer):
    text_of_tokenizer = document(normalizer, pre_tokenizer, TOKENS)
    model = model_of(text_of_tokenizer)
    splitter = Splitter(model, model.special_tokens)
    pipeline = Pipeline(splitter.model, splitter.tokens)
    texts = texts_to_normalize(200, more=["<s>", "<m>", "<N>", " <N>", "<n>"] * 6)
    for text, expected in zip(texts, encoded_pieces(text_of_tokenizer, texts), strict=True):
        for blocks in ([text.encode()], [bytes([byte]) for byte in text.encode()]):
            stretches = pipeline.stretches(blocks)
            pieces = [part[a:b].decode() for part, pairs in stretches for a, b in pairs_of(pairs)]
            assert bare(pieces) == bare(expected), text
        if not normalizer:
            assert splitter.split(text) == streamed(splitter, text) == pieces
    if not normalizer:
        alone = [span for text in texts for span in splitter.spans(text).tolist()]
        assert splitter.spans_batch(texts)[0].tolist() == alone


def test_threads_and_a_reused_stream_give_the_prefix_only_to_the_start():
    model = model_of(document(None, sequence(metaspace("first", False), THREES), TOKENS))
    splitter, gap = Splitter(model, model.special_tokens), "abcdef" * 100_000
    spans = splitter.spans(f"{gap}<s>{gap}", threads=3)
    assert (spans[:, 1] - spans[:, 0]).tolist() == [2, *[3] * 199_999, 1, *[3] * 200_001]
    stream = splitter.stream()
    for _ in range(2):
        assert stream.feed("abc<s>abc") + stream.finish() == ["ab", "c", "<s>", "abc"]


def test_verify_catches_an_engine_that_forgets_the_prefix(run, tmp_path):
    (tmp_path / "tokenizer.json").write_text(WITH_SPACE)
    (tmp_path / "mine.py").write_text("import pretok_bench\nsplit = pretok_bench.load('gpt2').split\n")
    engines = ["--engine", "fsm", "--engine", "mine=py:mine.py:split"]
    status, _, _ = run("verify", "--model", ".", *engines, "--budget", "2", "--json", "run.json")
    saved = json.loads((tmp_path / "run.json").read_text())
    assert status == 1
    assert {each["engine"]: each["status"] for each in saved["results"]} == {"fsm": "ok", "mine": "mismatch"}
    assert "prefix" in next(iter(saved["models"].values()))["stages"][0]


def test_what_knows_no_prefix_refuses_it_by_name(run, tmp_path):
    model, host = model_of(WITH_SPACE), Host()
    host.open(vars(EngineSpec("plugin", "plugin", "pretok_bench.engines.pcre2:Pcre2")), "")
    with pytest.raises(pretok_bench.UnsupportedError, match="prefix"):
        host.compile(model, False, {})
    with (
        pytest.raises(CallError, match="prefix"),
        Worker(EngineSpec("t", "probed", "tiktoken"), model) as worker,
    ):
        worker.start()
    (tmp_path / "tokenizer.json").write_text(WITH_SPACE)
    status, _, errors = run("translate", "--model", ".", "--to", "java")
    assert status == 2
    assert "its prefix moves cuts" in errors
    assert _hash(model) != _hash(model_of(document(None, byte_level())))


def test_a_first_prefix_that_depends_on_what_was_stripped_is_refused(run, tmp_path):
    (tmp_path / "a.json").write_text(document(STRIP, sequence(metaspace("first", False), THREES)))
    (tmp_path / "b.json").write_text(document(STRIP, sequence(metaspace("always", False), THREES)))
    assert "removes the start of a text" in run("split", "--model", "a.json", " abc")[2]
    assert run("split", "--model", "a.json", "--raw", "abc")[:2] == (0, "│ab│c│\n")
    assert run("diff", "a.json", "b.json")[0] == 2


def test_a_second_prefix_is_refused():
    with pytest.raises(ModelError, match="prefix of ByteLevel after"):
        model_of(document(None, sequence(metaspace(), byte_level(prefix=True, regex=False))))


def test_a_pattern_file_can_state_a_prefix(tmp_path):
    path = tmp_path / "mine.toml"
    path.write_text("regex = '.{1,3}'\ndialect = 'onig'\nprefix = { text = '__', unless = '_' }\n")
    assert [*map(pretok_bench.load(path).split, ["abcd", "_abc"])] == [["a", "bcd"], ["_ab", "c"]]
    path.write_text("regex = 'a'\nprefix = ' '\n")
    with pytest.raises(ModelError, match="'prefix' must be a table"):
        pretok_bench.load(path)
