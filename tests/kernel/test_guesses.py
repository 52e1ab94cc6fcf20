"""Texts for the kernel's two guesses, the script and the coarse scanners, where they hold and where not."""

import random
from functools import cache
from itertools import product

import pytest
from kernel_builds import TARGETS, Module, on, on_every_target
from kernel_oracle import TILE, assert_same_spans, oniguruma, stage, stages_of
from script_texts import SCRIPTS, in_script, in_turns
from split_oracles import FRAGMENTS

from pretok_bench.native._kernel import ISAS
from pretok_bench.tables import compiled_tables, compiler
from pretok_bench.tables.coarse_form import fit_coarse

# Each has a class whose second character in a row matters in another way.
RUN_MODELS = {
    "a piece for each class": r"\p{Lu}+|\p{Ll}+|\p{Lo}+|\p{M}+|\p{N}+|\p{P}+|\p{S}+|\s+|\p{Cn}+",
    "a piece for each character": r"[^ ]",
    "pairs": r"[^ ]{2}",
    "the last stands alone": r"[^ ]+(?=[^ ])",
    "a long run takes its space": r"[^ ]{2,} ?|[^ ]| ",
    "a space goes with a long run": r" (?=[^ ]{2})[^ ]+| |[^ ]+",
}
COARSE_MODELS = ["o200k", "kimi-k2", "longcat", "clip"]


def stages_for(model):
    return (stage(RUN_MODELS[model]),) if model in RUN_MODELS else stages_of(model)


@cache
def script_cases(model):
    """A list of texts for each guess. The first text of a list makes it, and the others inherit it."""
    lists = [
        [in_script(name, TILE + 1500), in_script(name, 1100, seed=1), in_turns(300, 8, seed)]
        for seed, name in enumerate(SCRIPTS)
    ]
    lists += [[in_turns(1500, 30)], [in_turns(5 * TILE, 4)]]
    right_spans = oniguruma(stages_for(model))
    return [(texts, list(map(right_spans, texts))) for texts in lists]


@on_every_target(
    "model",
    product(["gpt2", "cl100k", "o200k", "deepseek", "bert", *RUN_MODELS]),
    [("o200k",), ("a piece for each class",)],
)
def test_each_script_alone_and_after_another(model, target):
    tables = compiled_tables(stages_for(model))
    for texts, expected in script_cases(model):
        assert_same_spans(texts, target.split(tables, texts), expected)
        assert_same_spans(texts[1:], target.split_batch(tables, texts[1:]), expected[1:], "batch")


@on([*map(Module, ISAS)])
def test_a_script_claims_no_character_of_another_class(target):
    """Characters from all over Unicode come so seldom that the script stays in use."""
    stages, rng = stages_for("a piece for each class"), random.Random(0)
    tables, right_spans = compiled_tables(stages), oniguruma(stages)
    codes = [code for code in range(0x80, 0x32000) if not 0xD800 <= code < 0xE000]
    for name in SCRIPTS:
        own = in_script(name, 2 * TILE).decode()
        for _ in range(6):
            starts = rng.choices(range(len(own)), k=1500)
            text = "".join(own[start : start + 12] + chr(rng.choice(codes)) for start in starts).encode()
            assert_same_spans([text], target.split(tables, [text]), [right_spans(text)], name)


@cache
def coarse_cases(model):
    """Contractions and other fragments among plain words: rare, at a tile's edge, and too many."""
    rng = random.Random(0)
    odd = ["'s", "'ll", "'RE", "'ve'd", "'L", "'", "s'r", "'lle", "<|endoftext|>", "<|end"] * 9 + FRAGMENTS

    def words(count, share):
        return "".join(
            rng.choice(["we", "Go", "DEAR", "all"]) + (rng.choice(odd) if rng.random() < share else " ")
            for _ in range(count)
        ).encode()

    probe = "we'll I'VE'S x'ſa é'd".encode()
    rare = [words(count, 0.02) for count in (600, 9000)]
    slid = [(b"go " * TILE)[: TILE - shift] + probe + b" go" * 800 for shift in range(len(probe) + 1)]
    long_words = [b"a'" + b"l" * length + b" go" * 1500 for length in (100, 3 * TILE)]
    lists = [rare + slid, long_words, [words(5000, 0.6), words(100_000, 0.01)]]
    right_spans = oniguruma(stages_of(model))
    return [(texts, list(map(right_spans, texts))) for texts in lists]


@on([target for target in TARGETS if target.isa == "avx2"])
@pytest.mark.parametrize("model", COARSE_MODELS)
def test_marks_that_coarse_scanners_do_not_know(model, target):
    stages = stages_of(model)
    assert fit_coarse(compiler.plain_scanners(stages))
    tables = compiled_tables(stages)
    for texts, expected in coarse_cases(model):
        assert_same_spans(texts, target.split(tables, texts), expected)
        assert_same_spans(texts, target.split_batch(tables, texts), expected, "batch")
        assert_same_spans(texts, target.split_streamed(tables, texts), expected, "stream")
