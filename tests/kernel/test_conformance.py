"""The same cases against Oniguruma on every instruction set, however it has to be run."""

import random
from functools import cache
from itertools import product

import pytest
from kernel_builds import TARGETS, THREAD_SANITIZED, Driver, Module, on
from kernel_oracle import MODELS, TILE, assert_same_spans, kernel, oniguruma, stage, stages_of
from split_oracles import IS_FULL_RUN, random_texts

from pretok_bench import automata
from pretok_bench.native._kernel import ISAS
from pretok_bench.tables import compiled_tables
from pretok_bench.unicode import sets
from pretok_bench.verify.suite import Suite

CHUNK = 32 * TILE
CHARACTERS = ["a", "é", "中", "😀"]


def mixed_text(size, seed=0):
    return "".join(random_texts(size // 10 + 5, seed)).encode()[:size].decode(errors="ignore").encode()


def filler(character, size):
    """Exactly `size` bytes, in words of that character."""
    words = ((character * 5 + " ") * (size // 6 + 1)).encode()[:size].decode(errors="ignore").encode()
    return words.rjust(size, b"x")


def tile_edges():
    """Each byte of the probe falls on the edge once, and the text ends at each place near it."""
    probe = "é's  \n中😀1234𝟗 A".encode()
    slid = [filler(c, TILE - shift) + probe for c in ("a", "😀") for shift in range(len(probe) + 2)]
    return slid + [filler(c, TILE + extra) for c in CHARACTERS for extra in range(-4, 5)]


def lane_and_block_edges():
    """A lane holds 8 to 128 characters, by the number in the tile, and a block 64 bytes."""
    body = mixed_text(700)
    characters = "".join(random_texts(900, seed=1))
    ascii_only = characters.encode("ascii", "ignore")
    counts = [*range(260), *range(505, 520)]
    return [
        *(filler(c, shift) + body for c in CHARACTERS for shift in range(65)),
        *(b"a" * shift + c.encode() + ascii_only[:200] for c in CHARACTERS for shift in range(60, 132)),
        *(characters[:count].encode() for count in counts),
        *(ascii_only[: rows * 64 + extra] for rows in range(8, 129, 8) for extra in (-1, 0, 1)),
    ]


def long_runs():
    """Runs over several tiles, whose split depends on where they begin or how they end."""
    units, endings = [" ", "1", "a", "中", "\u3000", " \n", "𝟗"], ["", "中", "\nx"]
    return [
        ("x" * (index % 3) + unit * (2 * TILE // len(unit.encode()) + 900 + index) + ending).encode()
        for index, (unit, ending) in enumerate(product(units, endings))
    ] + [(" " * (2 * TILE) + "中" + "1" * (3 * TILE + 1) + " " * (TILE + 1) + "a").encode()]


def batch_shapes():
    sizes = [
        0,
        0,
        1,
        TILE - 2,
        0,
        TILE - 1,
        0,
        TILE,
        0,
        TILE + 1,
        5,
        TILE // 2,
        TILE // 2 - 2,
        0,
        3 * TILE,
        0,
    ]
    short = [text.encode() for text in random_texts(600)]
    return [*(filler(c, size) for c in "a中" for size in sizes), *short, *[b""] * (TILE + 3), b" ", b""]


def chunk_edges():
    """For both the module's chunks and the driver's smaller ones."""
    return [
        b"",
        mixed_text(CHUNK - 1) + "😀".encode() + mixed_text(TILE),
        b"x" + b"1" * (CHUNK + 2 * TILE) + b" " * (CHUNK + 1) + "中".encode(),
        filler("中", CHUNK),
    ]


@cache
def case(model, make_texts):
    texts = make_texts()
    # Oniguruma is quadratic in a run of digits on this model.
    if model == "counts from both ends":
        texts = [text for text in texts if b"1" * 3000 not in text and "𝟗".encode() * 3000 not in text]
    stages = stages_of(model)
    return compiled_tables(stages), texts, list(map(oniguruma(stages), texts))


@on(TARGETS)
@pytest.mark.parametrize("make_texts", [tile_edges, lane_and_block_edges, long_runs, batch_shapes])
@pytest.mark.parametrize("model", MODELS)
def test_alone_and_in_a_batch(model, make_texts, target):
    tables, texts, expected = case(model, make_texts)
    assert_same_spans(texts, target.split(tables, texts), expected)
    assert_same_spans(texts, target.split_batch(tables, texts), expected, "batch")


@cache
def suite_case(model):
    """The short cases of the suite that `verify` generates, and the same joined into one long text."""
    stages = stages_of(model)
    parts = Suite(automata.marked_dfa(stages), sets.unassigned()).parts()
    texts = [text.encode() for name in ("transitions", "class-edges", "counts") for text in parts[name]]
    if not IS_FULL_RUN:
        texts = random.Random(0).sample(texts, min(len(texts), 8000))
    texts.append(b"".join(texts))
    return compiled_tables(stages), texts, list(map(oniguruma(stages), texts))


@on(TARGETS)
@pytest.mark.parametrize("model", MODELS[:5])
def test_the_generated_suite(model, target):
    tables, texts, expected = suite_case(model)
    assert_same_spans(texts, target.split_batch(tables, texts), expected)


@on([*TARGETS, Driver(ISAS[0], THREAD_SANITIZED)])
@pytest.mark.parametrize("model", ["cl100k", "bert"])
def test_threads(model, target):
    tables, texts, expected = case(model, chunk_edges)
    for threads in (2, 5):
        assert_same_spans(texts, target.split(tables, texts, threads), expected, f"{threads} threads")


@on(TARGETS)
def test_an_empty_batch(target):
    assert target.split_batch(compiled_tables(stages_of("gpt2")), []) == []


@pytest.mark.parametrize("isa", ISAS)
def test_only_large_tables_take_the_scalar_path(isa):
    paths = {model: kernel(stages_of(model), isa).isa for model in MODELS}
    assert paths == dict.fromkeys(MODELS, isa) | {"too large for SIMD": "scalar"}


@cache
def every_code_point():
    """A piece for each run of one class, so that one wrong class moves a cut."""
    classes = [r"\p{Lu}", r"\p{Ll}", r"\p{Lo}", r"\p{M}", r"\p{N}", r"\p{P}", r"\p{S}", r"\s", r"\p{Cn}"]
    stages = (stage("|".join(f"{members}+" for members in classes)),)
    characters = [chr(code) for code in range(0x110000) if not 0xD800 <= code < 0xE000]
    shuffled = random.Random(0).sample(characters[:0x20000], 0x20000)
    texts = ["".join(characters).encode(), "".join(shuffled).encode()]
    return compiled_tables(stages), texts, list(map(oniguruma(stages), texts))


@on(TARGETS)
def test_every_code_point(target):
    tables, texts, expected = every_code_point()
    assert_same_spans(texts, target.split(tables, texts), expected)


def test_a_wrong_split_is_caught():
    _, texts, expected = case("cl100k", tile_edges)
    wrong = Module(ISAS[0]).split(compiled_tables(stages_of("qwen2")), texts)
    with pytest.raises(AssertionError, match="1234"):
        assert_same_spans(texts, wrong, expected)
