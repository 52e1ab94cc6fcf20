"""No cut changes what `tokenizers` makes of a text, and real text has enough of them."""

import pickle
from collections import Counter
from functools import partial

import pytest
import tokenizers
import whole_tokenizers as whole
from cut_oracle import STEPS, breaks, catalogue_split, parts_of, random_tokenizers
from split_oracles import IS_FULL_RUN, corpus_texts
from whole_tokenizers import added, byte_level, document, metaspace, sequence

import pretok_bench
from pretok_bench import InputError, models
from pretok_bench.corpus import InputOptions
from pretok_bench.corpus.shards import tasks_of
from pretok_bench.models.formats import normalizers
from pretok_bench.splitter import hazards
from pretok_bench.splitter.cuts import CutFinder, shared_cut
from pretok_bench.tokenizer.boundaries import edges_of, normalized_edge
from pretok_bench.unicode.charset import ANY, CharSet

MAIN_MODELS = ["gpt2", "cl100k", "o200k", "deepseek", "qwen2"]


def try_cuts(cases, texts=30):
    """How many cuts of each kind were tried, and the wrong ones."""
    tried, wrong = Counter(), []
    for tokenizer, splitter, new_text in cases:
        for _ in range(texts):
            text = new_text()
            cuts, stable = splitter.safe_cuts(text, every=1), splitter.stable_prefix(text)
            assert stable == max(cuts, default=0)
            assert splitter.safe_cuts(text.encode(), every=1) == [len(text[:cut].encode()) for cut in cuts]
            trials = [(text, [cut]) for cut in cuts] + [(text, cuts)]
            trials += [(text + new_text(), [stable]) for _ in range(3 if stable else 0)]
            wrong += [(splitter.model, *trial) for trial in trials if breaks(tokenizer, *trial)]
            tried["token" if splitter._cut_finder.obstacle else "pair"] += len(cuts)
    return tried, wrong


def test_no_wrong_cut_in_random_tokenizers():
    tried, wrong = try_cuts(random_tokenizers(range(6000 if IS_FULL_RUN else 120)))
    assert not wrong[:1]
    assert tried["pair"] > 1000
    assert tried["token"] > 100


@pytest.mark.parametrize("name", models.catalogue())
def test_no_wrong_cut_in_the_catalogue(name):
    seeds = [f"{name} {number}" for number in range(20 if IS_FULL_RUN else 2)]
    assert not try_cuts(random_tokenizers(seeds, catalogue_split(name) or [byte_level(regex=False)]))[1][:1]


@pytest.mark.parametrize("forgotten", ["line feeds", "tokens", "normalizer"])
def test_a_rule_made_wrong_is_caught(monkeypatch, forgotten):
    def allowing_cuts_after_line_feeds(scanners, real=hazards.unsafe_pairs):
        return [(first - CharSet.of("\n"), second) for first, second in real(scanners)]

    wrong_rules = {
        "line feeds": ("unsafe_pairs", allowing_cuts_after_line_feeds),
        "tokens": ("token_hazards", lambda tokens: []),
        "normalizer": ("edges_of", lambda step: []),
    }
    monkeypatch.setattr(hazards, *wrong_rules[forgotten])
    assert any(try_cuts([case])[1] for case in random_tokenizers(range(100), catalogue_split("cl100k")))


@pytest.mark.parametrize("step", STEPS[1:7] + STEPS[12:13], ids=lambda step: step["type"])
def test_each_character_meets_the_cut_as_we_expect(step):
    theirs = tokenizers.Tokenizer.from_str(document(step)).normalizer.normalize_str
    before, after = zip(*edges_of(*normalizers.steps_of(step)), strict=True)
    codes = [code for code in ANY if code < 0x32000 or 0xE0000 <= code < 0xE0200]
    for character in map(chr, codes[:: 1 if IS_FULL_RUN else 997]):
        lasts, firsts = (normalized_edge(edges, CharSet.of(character)) for edges in (before, after))
        for other in ("e", "=", " ", "\u1100", "가", "\u09c7", "\u0301", "\u0338", "\u1161", "\u09be"):
            assert ord((theirs(other + character) or "a")[-1]) in lasts, (other, character)
            if firsts is not None:
                assert ord(theirs(character + other)[0]) in firsts, (character, other)
                assert theirs(other + character) == theirs(other) + theirs(character)


@pytest.mark.parametrize("normalizer", [None, whole.NFC])
@pytest.mark.parametrize("name", MAIN_MODELS)
def test_real_text_has_cuts_everywhere(shared, name, normalizer):
    model = whole.model_of(document(normalizer, sequence(*catalogue_split(name)), [added("<|im_start|>")]))
    splitter = pretok_bench.Splitter(model) if normalizer else pretok_bench.load(name)
    for text in corpus_texts(shared, 10_000):
        assert max(map(len, parts_of(text, splitter.safe_cuts(text, every=1)))) <= 200
        *parts, last = map(len, parts_of(text, splitter.safe_cuts(text, every=1000)))
        assert 1000 <= min(parts) <= max(*parts, last) <= 1200
        assert 0 < len(text) - splitter.stable_prefix(text) <= 200


def test_the_ids_of_a_real_vocabulary(shared, gpt2_tokenizer):
    splitter = pretok_bench.load(gpt2_tokenizer)
    for text in corpus_texts(shared, 5_000):
        parts = gpt2_tokenizer.encode_batch(parts_of(text, splitter.safe_cuts(text, every=20)))
        assert [id_ for part in parts for id_ in part.ids] == gpt2_tokenizer.encode(text).ids


@pytest.mark.parametrize("name", [*MAIN_MODELS, "t5"])
def test_jobs_find_places_in_every_corpus(shared, name):
    find = partial(shared_cut, [CutFinder(models.load_model(name), ())])
    for source in InputOptions([str(shared / "corpora")]).open(print):
        assert len([shard for task in tasks_of([source], 70_000, find) for shard in task]) == 4


def test_a_window_may_begin_and_end_inside_a_character():
    finders = [CutFinder(models.load_model(name), ()) for name in ("gpt2", "cl100k")]
    assert shared_cut(finders, "茶，茶".encode()[1:-1]) is None
    assert shared_cut(finders, "茶茶，茶".encode()[1:-1]) == 5
    # Only cl100k may cut after the line feed.
    assert shared_cut(finders, b"\nab c") == 3


@pytest.mark.parametrize("special_tokens", [False, True, ["a b"]])
def test_the_model_s_tokens_are_always_heeded(special_tokens):
    splitter = pretok_bench.load("gpt2", special_tokens=special_tokens)
    assert splitter.stable_prefix("one two<|endoftext|") == 7
    assert splitter.safe_cuts("a b", every=1) == ([] if special_tokens == ["a b"] else [1])


def test_a_model_without_a_split_is_cut_before_its_tokens():
    tokens = [added("<s>"), added("[INST]", lstrip=True)]
    splitter = pretok_bench.Splitter(whole.model_of(document(None, metaspace("first", False), tokens)))
    text = "<s>é b<s>[INST] c [INST]" + "d" * 100_000 + "[INS"
    assert splitter.safe_cuts(text, every=1) == [6, 9]
    assert splitter.stable_prefix(text) == 9
    assert splitter.stable_prefix(text.encode()) == 10


@pytest.mark.parametrize(
    ("pre_tokenizer", "sizes"), [(byte_level(), range(1, 140)), (None, range(4060, 4130))]
)
def test_a_cut_is_found_at_any_distance(pre_tokenizer, sizes):
    splitter = pretok_bench.Splitter(whole.model_of(document(None, pre_tokenizer, [added("😀" * 5)])))
    for size in sizes:
        left, right = "a" * size + "𐐀", "😀" * (5 + size)
        for text, cut in ((left + right, size + 1), ((left + right).encode(), size + 4)):
            assert (splitter.safe_cuts(text, every=1), splitter.stable_prefix(text)) == ([cut], cut)


def test_texts_of_every_type_and_size():
    splitter = pickle.loads(pickle.dumps(pretok_bench.load("cl100k")))
    assert splitter.safe_cuts("né à x", every=1) == [2, 4]
    for kind in (bytes, bytearray, memoryview):
        assert splitter.safe_cuts(kind("né à x".encode()), every=1) == [3, 6]
    assert splitter.stable_prefix("né à，".encode()[:-1]) == 3
    for text in ("", "a", b"", "1" * 100_000, "a\ud800 ", b"a\xff "):
        assert (splitter.safe_cuts(text, every=1), splitter.stable_prefix(text)) == ([], 0)
    assert splitter.safe_cuts("a b", every=10**30) == []
    with pytest.raises(InputError, match="every must be 1 or more"):
        splitter.safe_cuts("a b", every=0)
    for call in (partial(splitter.safe_cuts, "a b", 1.5), partial(splitter.stable_prefix, ["a b"])):
        with pytest.raises(TypeError):
            call()
