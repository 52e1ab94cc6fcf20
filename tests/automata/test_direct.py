"""Scanners that are built without a marked DFA."""

import random

import pytest
from random_patterns import random_regex, random_text
from split_oracles import IS_FULL_RUN, oniguruma_chain, plain_stage

import pretok_bench
from pretok_bench import syntax
from pretok_bench.automata.direct import stage_scanners
from pretok_bench.automata.limits import Budget
from pretok_bench.errors import PatternError, UnsupportedError
from pretok_bench.models import Behavior, Stage
from pretok_bench.native._kernel import ISAS, Kernel
from pretok_bench.syntax import Dialect
from pretok_bench.tables.format import kernel_tables

# Found on the Hugging Face Hub, and listed in the tests of tokenizers.js.
URL = r"(http(s)?:\/\/.)?(www\.)?[-a-zA-Z0-9@:%._\+~#=]{2,256}\.[a-z]{2,6}\b([-a-zA-Z0-9@:%_\+.~#?&//=]*)"


def scanners_of(stage):
    return stage_scanners(stage, syntax.meaning(stage.regex, stage.dialect), Budget())


def assert_splits_as_tokenizers(split, stage, texts):
    oracle = oniguruma_chain([plain_stage(stage)])
    for text in texts:
        assert split(text) == [piece for piece, _ in oracle.pre_tokenize_str(text)], (stage, text)


def test_random_stages():
    built = 0
    for seed in range(count := 400 if IS_FULL_RUN else 25):
        rng = random.Random(seed)
        stage = Stage(random_regex(rng), Dialect.ONIGURUMA, rng.choice(list(Behavior)), rng.random() < 0.3)
        try:
            kernel = Kernel(kernel_tables(scanners_of(stage)), ISAS[0])
        except (PatternError, UnsupportedError):
            continue
        built += 1
        assert_splits_as_tokenizers(kernel.split, stage, [random_text(rng, 16) for _ in range(30)])
    assert built > 0.8 * count


def url_texts(longest):
    rng = random.Random(0)
    parts = ["http://", "https://é", "www.", ".", ".com", ".museums", "/x?y=1", " ", "é", "A", "a", "-"]
    parts += ["a" * length for length in (longest // 2, longest - 4, longest - 1, longest)]
    return ["".join(rng.choices(parts, k=rng.randint(1, 12))) for _ in range(1000)]


def test_a_window_of_many_characters():
    stage = Stage(URL.replace("256", "20"), Dialect.ONIGURUMA)
    assert_splits_as_tokenizers(
        Kernel(kernel_tables(scanners_of(stage)), ISAS[0]).split, stage, url_texts(20)
    )


@pytest.mark.may_skip
@pytest.mark.skipif(not IS_FULL_RUN, reason="it takes 15 s to compile")
def test_a_regex_whose_dfa_is_too_large_still_compiles():
    splitter = pretok_bench.compile(URL, "oniguruma")
    assert_splits_as_tokenizers(splitter.split, Stage(URL, Dialect.ONIGURUMA), url_texts(256))
    with pytest.raises(UnsupportedError, match="too many states"):
        pretok_bench.difference(splitter, splitter)
