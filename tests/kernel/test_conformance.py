"""The same cases against Oniguruma on every instruction set, however it has to be run."""

import random
from functools import cache
from itertools import product

import pytest
from kernel_builds import DRIVER_CHUNK, TARGETS, THREAD_SANITIZED, Driver, Module, on, on_every_target
from kernel_oracle import CHUNK, MODELS, TILE, assert_same_spans, in_unit, kernel, oniguruma, stage, stages_of
from script_texts import SCRIPTS, in_script
from split_oracles import FRAGMENTS, IS_FULL_RUN, random_texts

from pretok_bench.checking.drift import stable_examples
from pretok_bench.native._kernel import ISAS
from pretok_bench.splitter.texts import UNITS
from pretok_bench.suite.parts import Suite
from pretok_bench.tables import compiled_tables, compiler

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
    """A block holds 64 bytes. From 512 slots on there are lanes, of 8 to 256 by the number in the tile."""
    body = mixed_text(700)
    characters = "".join(random_texts(1800, seed=1))
    ascii_only = characters.encode("ascii", "ignore")
    counts = [*range(260), *range(505, 520)]
    return [
        *(filler(c, shift) + body for c in CHARACTERS for shift in range(65)),
        *(b"a" * shift + c.encode() + ascii_only[:200] for c in CHARACTERS for shift in range(60, 132)),
        *(characters[:count].encode() for count in counts),
        *(
            ascii_only[: rows * 64 + extra]
            for rows in (8, 16, 24, 120, 128, 136, 248)
            for extra in (-1, 0, 1)
        ),
    ]


def mixed_scripts():
    """Words of each length of character among ASCII, from rare to all, for each layout and its changes."""
    rng = random.Random(0)
    ascii_words = [word for word in FRAGMENTS if word.isascii()]
    others = [word for word in FRAGMENTS if not word.isascii()]
    scripts = [[word for word in others if len(word.encode()) == size] for size in (2, 3, 4)]
    texts = []
    for words, share in product([*scripts, others], (0.002, 0.03, 0.3, 0.97)):
        weights = [share / len(words)] * len(words) + [(1 - share) / len(ascii_words)] * len(ascii_words)
        for count in (rng.randrange(400), rng.randrange(400, 2500)):
            texts.append("".join(rng.choices(words + ascii_words, weights, k=count)).encode())
    # A skipped byte at each place of a lane's edge, and in a run that guesses cannot follow.
    texts += [b"1" * shift + "\u3000𝟗'ſ".encode() + b"1" * (1100 - shift) for shift in range(40, 72)]
    return [*texts, b"".join(texts)]


def long_runs():
    """Runs over several tiles, whose split depends on where they begin or how they end."""
    units, endings = [" ", "1", "A", "中", "\u3000", " \n", "𝟗"], ["", "中", "\nx"]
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


def chunk_edges(size=CHUNK):
    return [
        b"",
        mixed_text(size - 1) + "😀".encode() + mixed_text(TILE),
        b"x" + b"1" * (size + 2 * TILE) + b" " * (size + 1) + "中".encode(),
        filler("中", size),
    ]


def driver_chunk_edges():
    """Enough of its smaller chunks for five threads."""
    return chunk_edges(4 * DRIVER_CHUNK)


def chunk_edges_of(target):
    return driver_chunk_edges if isinstance(target, Driver) else chunk_edges


@cache
def case(model, make_texts):
    texts = make_texts()
    # Oniguruma is quadratic in a run of digits on this model.
    if model == "counts from both ends":
        texts = [text for text in texts if b"1" * 3000 not in text and "𝟗".encode() * 3000 not in text]
    stages = stages_of(model)
    return compiled_tables(stages), texts, list(map(oniguruma(stages), texts))


# The other models add no shape of table. Each of these meets every layout of a tile in `mixed_scripts`.
EACH_SHAPE = [(model, mixed_scripts) for model in ("cl100k", "o200k", "bert", "partly in vectors")]


@on_every_target(
    "model, make_texts",
    product(MODELS, [tile_edges, lane_and_block_edges, mixed_scripts, long_runs, batch_shapes]),
    [
        *EACH_SHAPE,
        ("cl100k", tile_edges),
        *product(["o200k", "bert"], [lane_and_block_edges]),
        *product(["o200k", "partly in vectors"], [long_runs]),
        *product(["bert", "partly in vectors"], [batch_shapes]),
    ],
)
def test_alone_and_in_a_batch(model, make_texts, target):
    tables, texts, expected = case(model, make_texts)
    assert_same_spans(texts, target.split(tables, texts), expected)
    assert_same_spans(texts, target.split_batch(tables, texts), expected, "batch")


@on_every_target(
    "model, make_texts",
    product(MODELS, [mixed_scripts, long_runs]),
    [*EACH_SHAPE, *product(["cl100k", "partly in vectors"], [long_runs])],
)
def test_a_stream(model, make_texts, target):
    tables, texts, expected = case(model, make_texts)
    assert_same_spans(texts, target.split_streamed(tables, texts), expected)


@on_every_target(
    "model, unit", product(["cl100k", "bert"], ["char", "utf16"]), [("cl100k", "char"), ("bert", "utf16")]
)
def test_other_units(model, unit, target):
    number = UNITS.index(unit)
    for make_texts, threads in ((tile_edges, 1), (mixed_scripts, 1), (chunk_edges_of(target), 2)):
        tables, texts, in_bytes = case(model, make_texts)
        expected = [in_unit(text, spans, unit) for text, spans in zip(texts, in_bytes, strict=True)]
        assert_same_spans(texts, target.split(tables, texts, threads, number), expected)
        if make_texts is mixed_scripts:
            assert_same_spans(texts, target.split_batch(tables, texts, number), expected, "batch")


@cache
def suite_case(model):
    """The short cases of the suite that `verify` generates, and the same joined into one long text."""
    stages = stages_of(model)
    parts = Suite(stable_examples(compiler.marked_dfa(stages))).parts()
    texts = [text.encode() for name in ("transitions", "class-edges", "counts") for text in parts[name]]
    if not IS_FULL_RUN:
        texts = random.Random(0).sample(texts, min(len(texts), 8000))
    texts.append(b"".join(texts))
    return compiled_tables(stages), texts, list(map(oniguruma(stages), texts))


@on_every_target("model", product(MODELS[:5]), [("cl100k",), ("o200k",), ("bert",)])
def test_the_generated_suite(model, target):
    tables, texts, expected = suite_case(model)
    assert_same_spans(texts, target.split_batch(tables, texts), expected)


@on_every_target(
    "model, threads",
    product(["cl100k", "bert"], [2, 5]),
    [("cl100k", 5), ("bert", 2)],
    [*TARGETS, Driver("scalar", THREAD_SANITIZED)],
)
def test_threads(model, threads, target):
    tables, texts, expected = case(model, chunk_edges_of(target))
    assert_same_spans(texts, target.split(tables, texts, threads), expected)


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


@on([target for target in TARGETS if isinstance(target, Driver)])
@pytest.mark.parametrize("model", ["o200k", "bert"])
def test_invalid_text_gets_pieces_in_order_and_in_range(model, target):
    rng = random.Random(0)
    texts = [
        "да ".encode() * 400 + b"\x80" * 700 + b"\xd0" * 700,
        b"\x80" * (TILE + 70),
        b"a" * 700 + b"\x80" + b"a" * 700,
        b"\xff" * 700,
        b"a" * 700 + b"\xf7\xbf",
    ]
    guessed = [in_script(name, TILE + 100) for name in SCRIPTS]
    for text, faults in product([*guessed, *mixed_scripts()], (1, 40)):
        damaged = bytearray(text)
        for _ in range(faults):
            damaged.insert(rng.randint(0, len(damaged)), rng.randrange(0x80, 0x100))
        texts.append(bytes(damaged))
    for text, spans in zip(
        texts, target.split_unchecked(compiled_tables(stages_of(model)), texts), strict=True
    ):
        edges = spans.ravel().tolist()
        assert edges == sorted(edges)
        assert all(start < end <= len(text) for start, end in spans.tolist())


def test_a_wrong_split_is_caught():
    _, texts, expected = case("cl100k", tile_edges)
    wrong = Module(ISAS[0]).split(compiled_tables(stages_of("qwen2")), texts)
    with pytest.raises(AssertionError, match="1234"):
        assert_same_spans(texts, wrong, expected)
