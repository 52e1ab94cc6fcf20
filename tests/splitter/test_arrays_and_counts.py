"""Arrow arrays as batches, and the counts of pieces."""

import random
from collections import Counter
from itertools import repeat

import numpy as np
import pyarrow as pa
import pytest
import regex
from kernel_oracle import in_chunks
from split_oracles import fixture_texts, random_texts

import pretok_bench
from pretok_bench import InputError, models
from pretok_bench.splitter.batches import arrow_batches
from pretok_bench.splitter.pipeline import Pipeline
from pretok_bench.splitter.tally import PieceCounter

TEXTS = ["", *random_texts(200), "", "long " * 70_000, "é"]
ARRAYS = {
    "string": lambda: pa.array(TEXTS),
    "large": lambda: pa.array(TEXTS, pa.large_string()),
    "view": lambda: pa.array(TEXTS, pa.string_view()),
    "dictionary": lambda: pa.array(TEXTS).dictionary_encode(),
    "dictionary of views": lambda: pa.DictionaryArray.from_arrays(
        range(len(TEXTS)), pa.array(TEXTS, pa.string_view())
    ),
    "slice": lambda: pa.array(["cut off", *TEXTS, "cut off"])[1:-1],
    "chunks": lambda: pa.chunked_array([TEXTS[:7], [], TEXTS[7:]]),
    "nulls": lambda: pa.array([text or None for text in TEXTS]),
    "binary": lambda: pa.array(TEXTS, pa.binary()),
}


@pytest.fixture(scope="module", params=[(), ["<|endoftext|>", "'RE"]], ids=["plain", "tokens"])
def splitter(request):
    return pretok_bench.load("cl100k", special_tokens=request.param)


@pytest.mark.parametrize("form", ARRAYS)
def test_an_arrow_array_is_as_a_list(splitter, form):
    array = ARRAYS[form]()
    for unit in ("byte", "utf16"):
        found, expected = splitter.spans_batch(array, unit=unit), splitter.spans_batch(TEXTS, unit=unit)
        assert [(part.dtype, part.tobytes()) for part in found] == [
            (part.dtype, part.tobytes()) for part in expected
        ]
    texts = [text.encode() for text in TEXTS] if form == "binary" else TEXTS
    assert splitter.count(array) == Counter(piece for text in texts for piece in splitter.split(text))


def test_an_arrow_array_is_read_in_place(splitter):
    array = pa.array(TEXTS)
    (batch,) = arrow_batches(splitter._kernel, array[3:], 0)
    assert np.frombuffer(batch.data, np.uint8).ctypes.data == array.buffers()[2].address


def test_arrays_with_no_text(splitter):
    for array in (
        pa.array([], pa.string()),
        pa.chunked_array([], pa.string()),
        pa.array([None]),
        pa.array(["", ""]),
    ):
        spans, first_rows = splitter.spans_batch(array)
        assert (spans.shape, first_rows.tolist(), splitter.count(array)) == ((0, 2), [0] * len(array), {})


def test_bad_arrays(splitter):
    backwards = pa.Array.from_buffers(
        pa.string(), 3, [None, pa.py_buffer(np.int32([0, 9, 1, 2])), pa.py_buffer(b"ab")]
    )
    for call in (splitter.spans_batch, splitter.count):
        with pytest.raises(TypeError, match="int64"):
            call(pa.array([1]))
        with pytest.raises(InputError, match="text 2: invalid UTF-8 at byte 1"):
            call(pa.chunked_array([[b"a"], [b"b", b"c\xff"]]))
        with pytest.raises(InputError, match="damaged"):
            call(backwards)


def test_counts_are_those_of_findall_in_the_same_order():
    texts = fixture_texts(3000)
    pattern = regex.compile(models.load_model("gpt2").stages[0].regex)
    counts = pretok_bench.load("gpt2").count(iter(texts))
    assert type(counts) is Counter
    assert list(counts.items()) == list(
        Counter(piece for text in texts for piece in pattern.findall(text)).items()
    )


def test_pieces_that_are_nearly_alike_are_counted_apart():
    rng = random.Random(0)
    words = [
        "a" * rng.randrange(20) + "".join(rng.choices("\0ab", k=rng.randint(1, 6))) for _ in range(30_000)
    ]
    assert pretok_bench.compile("[^ ]+").count(words) == Counter(words)


def test_pieces_keep_the_type_of_their_text(splitter):
    assert splitter.count(["a b", b"a", bytearray(b"a")]) == {"a": 1, " b": 1, b"a": 2}
    assert splitter.count([]) == Counter()
    with pytest.raises(InputError, match="text 1: lone surrogate"):
        splitter.count(["a", "\ud800"])
    with pytest.raises(TypeError, match="many texts"):
        splitter.count("one text")


def test_a_tally_takes_blocks(splitter):
    tally = PieceCounter(splitter)
    for text in TEXTS:
        blocks = in_chunks(text.encode(), repeat(5 if len(text) < 100 else 5000))
        tally.add_stretches(Pipeline(splitter.model, splitter.tokens).stretches(blocks))
    data, bounds, counts = tally.arrays()
    pieces = pa.LargeStringArray.from_buffers(len(counts), pa.py_buffer(bounds), pa.py_buffer(data))
    assert dict(zip(pieces.to_pylist(), counts, strict=True)) == tally.counter() == splitter.count(TEXTS)
