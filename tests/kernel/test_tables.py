"""Tables that no regex gives: one for each size that the vector scan tells apart, and damaged ones."""

import contextlib
import random
from functools import cache
from itertools import accumulate, pairwise, product
from pathlib import Path

import numpy as np
import pytest
from kernel_builds import SANITIZED_TARGETS, TARGETS, Module, on
from kernel_oracle import TILE, assert_same_spans, oniguruma, stages_of
from split_oracles import IS_FULL_RUN, random_texts

from pretok_bench import models
from pretok_bench.automata.alphabet import Alphabet
from pretok_bench.automata.marked import Mark
from pretok_bench.automata.scanners import Scanners
from pretok_bench.native._kernel import ISAS, Kernel
from pretok_bench.tables import compiled_tables, compiler
from pretok_bench.tables.format import ENVELOPE, VERSION, enveloped, kernel_tables
from pretok_bench.tables.packing import pack_scanner

# Classes, states, distinct columns, and the range in which the number of packed entries must fall.
ENTRY_SIZES = [(1, 0, 16), (2, 16, 32), (3, 32, 48), (4, 48, 64), (5, 64, 80), (8, 96, 128), (15, 128, 256)]
SHAPES = [(classes, 16, *size) for classes, size in product((15, 31), ENTRY_SIZES)]
SHAPES += [(63, 16, *ENTRY_SIZES[size]) for size in (0, 3, 6)]
SHAPES += [(4, 32, 3, 48, 96), (4, 32, 4, 96, 128), (4, 64, 2, 96, 128), (4, 64, 4, 128, 256)]


def random_scanner(rng, classes, states, columns, converges):
    """As in a compiled one, no class leads to state 0. With permutations, a wrong guess stays wrong."""
    if converges:
        distinct = rng.integers(1, states, (states, columns))
    else:
        distinct = np.array([rng.permutation(states - 1) + 1 for _ in range(columns)]).T
        distinct = np.vstack([distinct[0], distinct])
    return distinct[:, np.arange(classes) % columns]


def serial_spans(scanners, text):
    left, right = scanners.left.tolist(), scanners.right.tolist()
    lefts = accumulate(text[:-1], lambda state, class_id: left[state][class_id], initial=0)
    rights = list(accumulate(text[::-1], lambda state, class_id: right[state][class_id], initial=0))[:0:-1]
    starts = np.flatnonzero(scanners.marks[list(lefts), rights] == Mark.START)
    return np.array(list(pairwise([*starts, len(text)])), np.uint32)


@cache
def random_case(shape, converges):
    classes, states, columns, fewest, most = shape
    rng = np.random.default_rng(shape)
    left, right = (random_scanner(rng, classes, states, columns, converges) for _ in range(2))
    entries = max(len(pack_scanner(np.pad(side, ((0, 0), (0, 1)))).entries) for side in (left, right))
    assert fewest < entries <= most
    marks = rng.choice([Mark.CONTINUE, Mark.START], (12, 12)).astype(np.uint8)
    marks = marks[np.ix_(np.arange(states) % 12, np.arange(states) % 12)]
    marks[0], marks[:, 0] = Mark.START, Mark.CONTINUE
    alphabet = Alphabet(starts=np.arange(classes), class_ids=np.arange(classes))
    scanners = Scanners(alphabet=alphabet, left=left, right=right, marks=marks)
    texts = [rng.integers(0, classes, size, np.uint8).tobytes() for size in (1, 200, 3000, TILE + 300)]
    return kernel_tables(scanners), texts, [serial_spans(scanners, text) for text in texts]


@on(TARGETS)
@pytest.mark.parametrize("converges", [True, False])
def test_each_table_size(converges, target):
    for shape in SHAPES if converges else SHAPES[-4:]:
        tables, texts, expected = random_case(shape, converges)
        assert_same_spans(texts, target.split(tables, texts), expected, shape)
        assert_same_spans(texts, target.split_batch(tables, texts), expected, f"{shape} batch")


@on([*map(Module, ISAS), SANITIZED_TARGETS[0]])
@pytest.mark.parametrize("kinds", [(Mark.CONTINUE, Mark.START), tuple(Mark)], ids=["keeping", "dropping"])
def test_marks_that_no_split_has_give_pieces_in_order_and_in_range(kinds, target):
    rng = np.random.default_rng(0)
    left, right = (random_scanner(rng, 4, 6, 4, True) for _ in range(2))
    marks = rng.choice(kinds, (6, 6)).astype(np.uint8)
    tables = kernel_tables(Scanners(Alphabet(np.arange(4), np.arange(4)), left, right, marks))
    texts = [rng.integers(0, 4, size, np.uint8).tobytes() for size in (*range(30), 3000, 2 * TILE + 300)]
    for split in (target.split, target.split_batch):
        for text, spans in zip(texts, split(tables, texts), strict=True):
            edges = [*spans.ravel().tolist(), len(text)]
            assert edges == sorted(edges) and all(spans[:, 0] < spans[:, 1])


def test_tables_cut_short_anywhere_are_refused():
    tables = compiled_tables(models.load_model("gpt2").stages)
    for size in range(len(tables)):
        with pytest.raises(ValueError, match="cut short"):
            Kernel(tables[:size], ISAS[0])


@on([Module(ISAS[0]), SANITIZED_TARGETS[0]])
def test_each_fault_has_its_own_error(target):
    tables = compiled_tables(models.load_model("gpt2").stages)
    body = tables[ENVELOPE.size :]
    for faulty, message in [
        (b"", "cut short"),
        (tables[:-1], "cut short"),
        (body, "not pretok tables"),
        (tables.replace(b"\n", b"\r\n"), "not pretok tables"),
        (tables[:8] + (VERSION + 1).to_bytes(4, "little") + tables[12:], "newer format"),
        (tables + b"\0", "damaged"),
        (tables[:-1] + bytes([tables[-1] ^ 1]), "damaged"),
        (enveloped(body[:-1]), "damaged"),
        (enveloped(body + b"\0"), "damaged"),
    ]:
        with pytest.raises(ValueError, match=message):
            target.split(faulty, [b"text"])


# The last vector set is the narrowest, which alone reads all of the tables.
@on(SANITIZED_TARGETS[-2:][:1])
@pytest.mark.parametrize("model", ["bert", "o200k"] + ["cl100k"] * IS_FULL_RUN)
def test_damage_behind_a_right_checksum_is_refused_or_safe(model, target):
    tables = compiled_tables(models.load_model(model).stages)[ENVELOPE.size :]
    rng, refused = random.Random(0), 0
    texts = [
        text.encode() for text in ["".join(random_texts(400)), "we'll " + "go " * 900, *random_texts(30)]
    ]
    places = [*range(0, 20, 2), *rng.sample(range(len(tables)), 10), *rng.sample(range(-300, 0), 30)]
    for place in places:
        damaged = bytearray(tables)
        damaged[place] ^= rng.choice([1, 2, 0x80, 0xFF])
        refused += 1
        with contextlib.suppress(ValueError):
            target.split(enveloped(bytes(damaged)), texts)
            target.split_batch(enveloped(bytes(damaged)), texts)
            refused -= 1
    assert 0 < refused < len(places)


@on([*map(Module, ISAS), SANITIZED_TARGETS[0]])
@pytest.mark.parametrize("model", ["cl100k", "o200k", "bert"])
def test_scanners_cut_down_to_a_few_states_split_as_whole_ones(model, target):
    stages = stages_of(model)
    long_texts = ["".join(random_texts(count, count)) for count in (60, 200, 1500)]
    long_texts.append(
        " " * (TILE + 9)
        + "A" * TILE
        + "a"
        + "1" * TILE
        + long_texts[0].encode("ascii", "ignore").decode()
        + "é"
    )
    texts = [text.encode() for text in [*random_texts(50), *long_texts]]
    expected = list(map(oniguruma(stages), texts))
    for states in (3, 5, 8):
        tables = kernel_tables(compiler.plain_scanners(stages), states)
        assert Kernel(tables, ISAS[0]).isa == ISAS[0] or states == 3
        assert_same_spans(texts, target.split(tables, texts), expected, states)
        assert_same_spans(texts, target.split_batch(tables, texts), expected, f"{states} batch")


@on([*map(Module, ISAS)])
def test_a_stored_file_of_format_1_still_loads(target):
    """It holds `[0-9]{1,70}| ?[a-zé]+| +(?![^ ])`, with a partial scanner. Never make it anew."""
    tables = (Path(__file__).parent / "data" / "format-1.pretok").read_bytes()
    text = ("né   x" + "1" * 75).encode()
    once = np.array([[0, 3], [3, 5], [5, 7], [7, 77], [77, 82]], np.uint32)
    expected = [once, np.vstack([once + number * len(text) for number in range(20)])]
    assert_same_spans([text, text * 20], target.split(tables, [text, text * 20]), expected)
