"""Special tokens and character offsets, against HF tokenizers."""

import json
import pickle
import random
from itertools import count, pairwise

import numpy as np
import pytest
from kernel_oracle import CHUNK, by_text, in_chunks, in_unit
from split_oracles import IS_FULL_RUN, random_texts
from tokenizers import AddedToken, Regex, Tokenizer, pre_tokenizers
from tokenizers.models import WordLevel

import pretok_bench
from pretok_bench import InputError, UnsupportedError, models

PARTS = [*"ab_1é中😀'<>|. ", " ", "\n", "\u3000", "\u0301", "\u200d", "²", "<|", "|>"]
REGEX = models.load_model("cl100k").stages[0].regex


def hf_tokenizer(tokens, pre_tokenizer=None):
    """Its only word is the unknown one, so each piece is one token."""
    tokenizer = Tokenizer(WordLevel({"[no word]": 0}, unk_token="[no word]"))
    tokenizer.pre_tokenizer = pre_tokenizer or pre_tokenizers.Split(Regex(REGEX), "isolated")
    tokenizer.add_tokens(tokens)
    return tokenizer


def hf_spans(tokenizer, text):
    """Where tokenizers gives the same white space to two pieces, we give it to the second."""
    offsets = [*tokenizer.encode(text).offsets, (len(text), None)]
    return [[start, min(end, next_start)] for (start, end), (next_start, _) in pairwise(offsets)]


def random_tokens(rng):
    contents = {"".join(rng.choices(PARTS, k=rng.randint(1, 3))) for _ in range(rng.choice([1, 3, 6, 14]))}
    rules = ("lstrip", "rstrip", "single_word", "normalized")
    # tokenizers panics if such a token lies in white space that another has taken.
    return [
        AddedToken(
            content,
            **{rule: rng.random() < 0.3 and not (rule == "lstrip" and content.isspace()) for rule in rules},
        )
        for content in sorted(contents)
    ]


@pytest.mark.parametrize("first_seed", range(0, 4000 if IS_FULL_RUN else 200, 100))
def test_random_tokens_are_cut_as_tokenizers_does(first_seed):
    for seed in range(first_seed, first_seed + 100):
        rng = random.Random(seed)
        tokens = random_tokens(rng)
        name, pre_tokenizer = ("cl100k", None) if seed % 3 else ("bert", pre_tokenizers.BertPreTokenizer())
        splitter, tokenizer = (
            pretok_bench.load(name, special_tokens=tokens),
            hf_tokenizer(tokens, pre_tokenizer),
        )
        parts = PARTS + [token.content for token in tokens] + [" "] * 4
        texts = ["".join(rng.choices(parts, k=rng.randrange(16))) for _ in range(20)]
        texts.append("x" * rng.randrange(200) + "".join(texts))
        expected = [hf_spans(tokenizer, text) for text in texts]
        assert [spans.tolist() for spans in by_text(*splitter.spans_batch(texts, unit="char"))] == expected, (
            seed
        )
        stream = splitter.stream()
        for text, spans in zip(texts, expected, strict=True):
            assert splitter.spans(text, unit="char").tolist() == spans, (seed, text)
            pieces = [text[start:end].encode() for start, end in spans]
            assert splitter.split(text.encode()) == pieces
            for largest in (1, 7):
                chunks = in_chunks(text.encode(), (rng.randint(0, largest) for _ in count()))
                assert [
                    piece for chunk in chunks for piece in stream.feed(chunk)
                ] + stream.finish() == pieces, (seed, text)


def test_character_offsets_are_those_of_tokenizers():
    splitter, tokenizer = pretok_bench.load("cl100k"), hf_tokenizer([])
    for text in [*random_texts(300), "".join(random_texts(2000))]:
        assert splitter.spans(text, unit="char").tolist() == hf_spans(tokenizer, text)
    assert splitter.spans("né😀 1", unit="utf16").tolist() == [[0, 2], [2, 4], [4, 5], [5, 6]]


def test_a_model_has_the_tokens_of_its_file(tmp_path):
    """After github.com/dotnet/machinelearning/issues/7492."""
    digits_first = pre_tokenizers.Sequence(
        [pre_tokenizers.Digits(individual_digits=True), pre_tokenizers.ByteLevel(add_prefix_space=False)]
    )
    tokens = [AddedToken("<|im_end|>", special=True), AddedToken("<mask>", lstrip=True)]
    hf_tokenizer(tokens, digits_first).save(str(tmp_path / "tokenizer.json"))
    text = "Reply with '<|im_end|>\n"
    splitter = pretok_bench.load(tmp_path, special_tokens=True)
    assert splitter.split(text) == ["Reply", " with", " '", "<|im_end|>", "\n"]
    assert pickle.loads(pickle.dumps(splitter)).split("a  <mask>") == ["a", "  <mask>"]
    assert pretok_bench.load(tmp_path).split(text)[2] == " '<|"


def test_a_model_without_tokens_says_so(tmp_path):
    (tmp_path / "tokenizer.json").write_text(json.dumps({"pre_tokenizer": None}))
    assert "no special tokens" in pretok_bench.load(tmp_path, special_tokens=True).notes[-1]
    assert not pretok_bench.load(tmp_path).notes


def test_the_longest_token_wins_and_is_final_at_once():
    splitter = pretok_bench.compile("[a-z]+", special_tokens=["<a>", "<a>b", "<|end|>"])
    assert splitter.split("x<a>b<a>c<a") == ["x", "<a>b", "<a>", "c", "<", "a"]
    stream = splitter.stream()
    assert [stream.feed(chunk) for chunk in ("x <|e", "nd|>", "<a>", " ")] == [
        ["x"],
        [" ", "<|end|>"],
        [],
        ["<a>"],
    ]


def test_threads_and_units_over_long_gaps():
    splitter, plain = pretok_bench.load("o200k", special_tokens=["<😀>"]), pretok_bench.load("o200k")
    gap = "".join(random_texts(500)) * (3 * CHUNK // 8000)
    text = f"{gap}<😀>é<😀>{gap}".encode()
    assert splitter.split(text.decode()) == [*plain.split(gap), "<😀>", "é", "<😀>", *plain.split(gap)]
    expected = in_unit(text, splitter.spans(text), "utf16")
    assert np.array_equal(splitter.spans(text, threads=2, unit="utf16"), expected)


@pytest.mark.parametrize("text", [b"<s>\xc0\xa0", b"\xc0\xa0<s>", b"\xe3\x80<s>", b"<s>\x80", b"\xff"])
def test_invalid_text_is_refused_beside_a_token(text):
    splitter = pretok_bench.load("gpt2", special_tokens=[AddedToken("<s>", lstrip=True, rstrip=True)])
    for call in (splitter.split, splitter.stream().feed, lambda text: splitter.spans_batch([b"a", text])):
        with pytest.raises(InputError, match="invalid UTF-8"):
            call(text)


@pytest.mark.parametrize(
    ("tokens", "error"),
    [
        ("<s>", TypeError),
        ([b"<s>"], TypeError),
        (7, TypeError),
        (True, TypeError),
        ([""], InputError),
        (["\ud800"], InputError),
    ],
)
def test_what_is_no_token(tokens, error):
    with pytest.raises(error):
        pretok_bench.compile("a", special_tokens=tokens)


def test_the_same_strings_from_other_places_are_a_difference(tmp_path):
    def keeping(regex, tokens):
        stage = f"regex = '{regex}', behavior = 'removed', invert = true"
        (path := tmp_path / "kept.toml").write_text(f"dialect = 'oniguruma'\nstages = [{{ {stage} }}]")
        return pretok_bench.load(path, special_tokens=tokens)

    for tokens in ([], ["<s>"]):
        assert pretok_bench.difference(keeping(r"\A[\s\S]", tokens), keeping(r"[\s\S]\z", tokens)) == "aa"


def test_a_proof_is_never_blind_to_tokens():
    def with_tokens(regex, *tokens):
        return pretok_bench.compile(regex, special_tokens=tokens)

    assert pretok_bench.difference(with_tokens("a+", "<s>"), with_tokens("aa*", "<s>")) is None
    assert pretok_bench.difference(with_tokens("a+", "<s>"), with_tokens("a", "<s>")) == "aa"
    for one, other in [
        (with_tokens("a"), with_tokens("a", "<s>")),
        (with_tokens("a+", "aa"), with_tokens("a", "aa")),
    ]:
        with pytest.raises(UnsupportedError, match="special tokens"):
            pretok_bench.difference(one, other)
