"""A stream gives the pieces of the whole text, each as soon as it is final."""

import random
from contextlib import suppress
from itertools import count, cycle, product, repeat

import numpy as np
import pytest
from kernel_oracle import in_chunks
from random_patterns import random_regex, random_text
from split_oracles import IS_FULL_RUN, random_texts

import pretok_bench
from pretok_bench import InputError, PatternError, Splitter, UnsupportedError, models
from pretok_bench.automata.equivalence import representative
from pretok_bench.models import Behavior, Model, Stage
from pretok_bench.syntax import Dialect
from pretok_bench.tables import compiler

RUNS = [
    unit * size + end for unit in (" ", "1", "A", "中", " \n") for size in (7, 600) for end in ("", "a", "\n")
]


def streamed(splitter, chunks):
    stream = splitter.stream()
    return [piece for chunk in chunks for piece in stream.feed(chunk)] + stream.finish()


def random_sizes(rng, largest):
    return (rng.randint(0, largest) for _ in count())


def random_splitters(how_many):
    for seed in range(how_many):
        rng = random.Random(seed)
        stages = tuple(
            Stage(random_regex(rng), Dialect.ONIGURUMA, rng.choice(list(Behavior)), rng.random() < 0.3)
            for _ in range(rng.choice([1, 1, 2]))
        )
        with suppress(UnsupportedError, PatternError):
            yield Splitter(Model(f"seed {seed}", stages)), rng


@pytest.mark.parametrize("name", models.catalogue())
def test_any_chunking_gives_the_pieces_of_the_whole(name):
    try:
        splitter = pretok_bench.load(name)
    except UnsupportedError:
        with pytest.raises(UnsupportedError):
            compiler.plain_scanners(models.load_model(name).stages)
        return
    rng = random.Random(name)
    short = random_texts(1000 if IS_FULL_RUN else 80, seed=1)
    joined = product(["".join(short + RUNS)], (1, 9, 900) if IS_FULL_RUN else (9, 900))
    for text, largest in [*product(short + RUNS, (1, 9, 900)), *joined]:
        # A str differs from bytes only in the binding, which is the same for every model.
        for whole in (text, text.encode()) if IS_FULL_RUN or name == "o200k" else (text.encode(),):
            assert streamed(splitter, in_chunks(whole, random_sizes(rng, largest))) == splitter.split(whole)


def test_any_chunking_on_random_models():
    for splitter, rng in random_splitters(400 if IS_FULL_RUN else 40):
        for text in (random_text(rng, 30).encode() for _ in range(40)):
            chunks = in_chunks(text, random_sizes(rng, rng.choice([1, 4])))
            assert streamed(splitter, chunks) == splitter.split(text), (splitter.name, text)


@pytest.mark.parametrize("name", ["gpt2", "cl100k", "o200k", "deepseek", "bert"])
def test_a_piece_comes_as_soon_as_no_continuation_changes_it(name):
    splitter = pretok_bench.load(name)
    examples = list(map(representative, compiler.marked_dfa(splitter.model.stages).classes))
    endings = ["", *examples, *map("".join, product(examples, repeat=2))]
    for text in random_texts(25, seed=2, most_fragments=6):
        stream, given = splitter.stream(), []
        for size, character in enumerate(text, 1):
            given += stream.feed_spans(character).tolist()
            spans, first_rows = splitter.spans_batch(text[:size] + ending for ending in endings)
            fewest = np.diff(first_rows, append=len(spans)).min()
            starts = spans[first_rows[:, None] + np.arange(fewest)]
            agreed = np.append((starts == starts[0]).all(axis=(0, 2)), False).argmin()
            assert given == starts[0, :agreed].tolist(), text[:size]


def test_a_prefix_cache_learns_where_it_may_resume():
    """After github.com/vllm-project/vllm/issues/47582, with the pieces of tokenizers 0.23."""
    stream = pretok_bench.load("cl100k").stream()
    assert stream.feed("ab\n ") == ["ab"]
    assert stream.feed(" \n c") == ["\n  \n"]
    assert stream.finish() == [" c"]


def test_the_look_ahead_has_no_bound():
    splitter, run = pretok_bench.load("o200k"), "A" * 100_000
    for ending, pieces in [("a", [f"中{run}a"]), ("1", ["中", run, "1"])]:
        assert streamed(splitter, in_chunks(f"中{run}{ending}".encode(), repeat(1))) == list(
            map(str.encode, pieces)
        )


def test_spans_count_from_the_start_of_each_text():
    splitter = pretok_bench.load("bert")
    stream, text = splitter.stream(), "  né 中, a  ".encode()
    for _ in range(2):
        spans = np.concatenate(
            [*map(stream.feed_spans, in_chunks(text, cycle([3, 1]))), stream.finish_spans()]
        )
        assert (spans.dtype, spans.tolist()) == (np.int64, splitter.spans(text).tolist())
    assert stream.finish() == []


@pytest.mark.may_skip
@pytest.mark.skipif(not IS_FULL_RUN, reason="scans over 4 GiB")
def test_a_stream_goes_past_4_gib():
    stream, chunk = pretok_bench.compile("a").stream(), b"a" + b"b" * (2**20 - 1)
    for _ in range(4097):
        last = stream.feed_spans(chunk)
    assert last[-1].tolist() == [2**32, 2**32 + 1]


@pytest.mark.parametrize(
    ("before", "refused", "message"),
    [
        (b"ab c", b"d\xff", "byte 5"),
        (b"ab \xe4\xb8", b"x", "byte 3"),
        (b"ab \xe4", b"\xb8\xad\xc0", "byte 6"),
        (b"ab \xed", b"\xa0", "byte 3"),
        ("ab c", "d\ud800", "U.D800"),
    ],
)
def test_a_refused_chunk_changes_nothing(before, refused, message):
    splitter = pretok_bench.load("gpt2")
    stream = splitter.stream()
    pieces = stream.feed(before)
    with pytest.raises(InputError, match=message):
        stream.feed(refused)
    rest = {b"ab \xe4\xb8": b"\xad", b"ab \xe4": b"\xb8\xad", b"ab \xed": b"\x95\x9c"}.get(before, before)
    assert pieces + stream.feed(rest) + stream.finish() == splitter.split(before + rest)


def test_a_text_cannot_end_inside_a_character():
    stream = pretok_bench.load("gpt2").stream()
    assert stream.feed(b"a b\xc3") == [b"a"]
    with pytest.raises(InputError, match="byte 3"):
        stream.finish()
    assert stream.feed(b"\xa9") + stream.finish() == [" bé".encode()]


@pytest.mark.parametrize("chunk", [b"bytes", None, ["a"]])
def test_a_text_keeps_its_type(chunk):
    stream = pretok_bench.load("gpt2").stream()
    stream.feed("a")
    with pytest.raises(TypeError):
        stream.feed(chunk)
    assert stream.finish() == ["a"]
