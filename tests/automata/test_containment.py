"""Which words can lie inside a piece, against a search through contexts with HF tokenizers."""

import random
from itertools import product

import pytest
from split_oracles import IS_FULL_RUN, oniguruma_chain, plain_stage

from pretok_bench.automata.containment import Words
from pretok_bench.models import Behavior, Stage, from_regexes, load_model
from pretok_bench.syntax import Dialect
from pretok_bench.tables.compiler import marked_dfa

# The regexes name no c, so it stands for every other character.
LETTERS = "ab c"
PARTS = ["a", "b", " ", "[ab]", "a+", "b+", " +", "a?", "[^a]", "b{1,2}", "(?!a)", "(?= )", r"\A", r"\z"]


def impossible(stages, words):
    verdicts = Words(words).inside_no_piece(marked_dfa(stages))
    return [word for word, verdict in zip(words, verdicts, strict=True) if verdict]


def texts_up_to(length):
    return ["".join(letters) for size in range(1, length + 1) for letters in product(LETTERS, repeat=size)]


def random_stage(rng):
    regex = "|".join("".join(rng.choices(PARTS, k=rng.randint(1, 2))) for _ in range(rng.randint(1, 3)))
    return Stage(regex, Dialect.ONIGURUMA, rng.choice(list(Behavior)), rng.random() < 0.3)


@pytest.mark.parametrize("seed", range(400 if IS_FULL_RUN else 15))
def test_a_word_is_impossible_exactly_if_no_text_has_it_in_a_piece(seed):
    rng = random.Random(seed)
    stages = [random_stage(rng) for _ in range(rng.randint(1, 2))]
    oracle = oniguruma_chain(map(plain_stage, stages))
    pieces = "|".join({piece for text in texts_up_to(6) for piece, _ in oracle.pre_tokenize_str(text)})
    words = rng.sample(texts_up_to(3), 30)
    assert impossible(stages, words) == [word for word in words if word not in pieces]


def test_a_word_that_is_cut_alone_may_be_whole_in_a_context():
    assert impossible(load_model("gpt2").stages, ["'st", "''", "st", "'s", " 1", "a1"]) == ["'st", "a1"]
    assert impossible(from_regexes("xab|.", "oniguruma").stages, ["ab", "ba"]) == ["ba"]
    assert impossible(from_regexes("ab(?=c)|.", "oniguruma").stages, ["ab", "abc"]) == ["abc"]


def test_words_of_any_length_and_number():
    stages = load_model("cl100k").stages
    assert impossible(stages, []) == []
    assert impossible(stages, ["", " " * 5000, "😀" * 3, "1234", "123"]) == ["1234"]
