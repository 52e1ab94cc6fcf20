"""The public Python API."""

import mmap
import pickle
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from split_oracles import IS_FULL_RUN, random_texts

import pretok_bench
from pretok_bench import InputError, ModelError, PatternError, UnsupportedError

TEXT = "It's 2026, café 中文😀"
PIECES = ["It", "'s", " ", "202", "6", ",", " café", " 中文", "😀"]
SPANS = [[0, 2], [2, 4], [4, 5], [5, 8], [8, 9], [9, 10], [10, 16], [16, 23], [23, 27]]
ENTRY_POINTS = {
    "split": lambda splitter, text: splitter.split(text),
    "spans": lambda splitter, text: splitter.spans(text),
    "threads": lambda splitter, text: splitter.spans(text, threads=2),
    "batch": lambda splitter, text: splitter.spans_batch(["fine", text]),
    "count": lambda splitter, text: splitter.count(["fine", text]),
}
every_entry_point = pytest.mark.parametrize("call", ENTRY_POINTS.values(), ids=ENTRY_POINTS)


@pytest.fixture(scope="module")
def splitter():
    return pretok_bench.load("cl100k")


def test_the_public_names():
    errors = {"PretokError", "InputError", "ModelError", "PatternError", "UnsupportedError"}
    assert set(pretok_bench.__all__) == {"load", "compile", "difference", "read_results", "Splitter", *errors}
    assert all(issubclass(getattr(pretok_bench, name), pretok_bench.PretokError) for name in errors)


def test_a_string_gives_strings_and_byte_offsets(splitter):
    assert splitter.split(TEXT) == PIECES
    assert splitter.spans(TEXT).tolist() == SPANS
    assert splitter.spans(TEXT).dtype == np.uint32


@pytest.mark.parametrize("kind", [bytes, bytearray, memoryview, lambda data: memoryview(b"\xff" + data)[1:]])
def test_a_buffer_gives_bytes(splitter, kind):
    text = kind(TEXT.encode())
    assert splitter.split(text) == [piece.encode() for piece in PIECES]
    assert {type(piece) for piece in splitter.split(text)} == {bytes}
    assert splitter.spans(text).tolist() == splitter.spans_batch([text])[0].tolist() == SPANS


@pytest.mark.parametrize("model", ["cl100k", "bert"])
def test_pieces_are_the_text_at_the_spans(model):
    """Python stores a string in 1, 2 or 4 bytes a character, and strings are equal only if stored alike."""
    splitter = pretok_bench.load(model)
    long = "".join(random_texts(3000))
    narrowed = ["".join(c for c in long if ord(c) < limit) for limit in (0x80, 0x100, 0x10000)]
    for text in [*random_texts(500), long, *narrowed, "é" * 5000 + " " + "a" * 5000 + " 😀"]:
        data = text.encode()
        pieces = [data[start:end] for start, end in splitter.spans(text).tolist()]
        assert splitter.split(data) == pieces
        found = splitter.split(text)
        assert found == [piece.decode() for piece in pieces]
        assert [piece.isascii() for piece in found] == [piece.isascii() for piece in pieces]


@given(st.binary() | st.text().map(str.encode))
def test_any_bytes_are_split_whole_or_refused(splitter, data):
    if data.decode(errors="ignore").encode() == data:
        assert b"".join(splitter.split(data)) == data
    else:
        with pytest.raises(InputError):
            splitter.split(data)


def test_empty_input(splitter):
    assert splitter.split("") == splitter.split(b"") == []
    assert splitter.spans("").shape == splitter.spans(b"", threads=2).shape == (0, 2)
    assert [array.shape for array in splitter.spans_batch([])] == [(0, 2), (0,)]


def test_a_batch_splits_each_text_on_its_own(splitter):
    spans, first_rows = splitter.spans_batch(iter(["12", b"", b"34 a", bytearray("é".encode()), ""]))
    assert spans.tolist() == [[0, 2], [0, 2], [2, 4], [0, 2]]
    assert first_rows.tolist() == [0, 1, 1, 3, 4]
    assert (spans.dtype, first_rows.dtype) == (np.uint32, np.int64)


def test_results_belong_to_the_caller(splitter):
    first = splitter.spans(TEXT)
    first += 1
    splitter.spans("another text")
    assert (first - 1).tolist() == splitter.spans(TEXT).tolist() == SPANS


def test_compile_keeps_gaps_and_chains_regexes():
    assert pretok_bench.compile(r"\p{N}+").split("ab12c") == ["ab", "12", "c"]
    assert pretok_bench.compile([r"\p{N}+", r"\A."]).split("abc123") == ["a", "bc", "1", "23"]


def test_a_dialect_is_needed_only_where_they_differ():
    regex = r"\p{N}{1,3}+"
    assert pretok_bench.compile(regex, dialect="oniguruma").split("1234") == ["1234"]
    assert pretok_bench.compile(regex, dialect="fancy-regex").split("1234") == ["123", "4"]
    with pytest.raises(PatternError, match="dialect"):
        pretok_bench.compile(regex)


def test_an_unknown_model_or_dialect():
    with pytest.raises(ModelError, match="no-such-model"):
        pretok_bench.load("no-such-model")
    with pytest.raises(pretok_bench.PretokError, match="perl"):
        pretok_bench.compile("a", dialect="perl")


@pytest.mark.parametrize(
    ("regex", "error", "message"),
    [
        ("(a", PatternError, "position"),
        (r"(a)\1", UnsupportedError, "backreference"),
        ("[ab]*a[ab]{30}", UnsupportedError, "too many states"),
        ("[ab]{30}a", UnsupportedError, "too many states"),
        ("(" * 10_000 + "a" + ")" * 10_000, PatternError, "10,000"),
        ("(" * 1000 + "a" + ")" * 1000, PatternError, "32"),
        ("a{99999999999999999999}", PatternError, "65,535"),
        ("(?:a{60000}){60000}", UnsupportedError, "too many"),
        ("".join(chr(0x4E00 + i) for i in range(1100)), UnsupportedError, "too many"),
    ],
    ids=lambda value: value[:20] if isinstance(value, str) else "",
)
def test_a_regex_is_refused_with_its_cause(regex, error, message):
    with pytest.raises(error, match=message):
        pretok_bench.compile(regex, dialect="oniguruma")


@every_entry_point
@pytest.mark.parametrize(
    ("text", "message"),
    [(b"ab\xff", "invalid UTF-8 at byte 2"), (b"a" * 9000 + b"\xe4", "byte 9000"), ("a\ud800", "U.D800")],
    ids=["bad byte", "cut short", "surrogate"],
)
def test_invalid_text(splitter, call, text, message):
    with pytest.raises(InputError, match=message):
        call(splitter, text)
    assert splitter.split(TEXT) == PIECES


def test_a_character_cannot_span_two_texts(splitter):
    with pytest.raises(InputError, match="text 1: invalid UTF-8"):
        splitter.spans_batch([b"a", b"\xc3", b"", b"\xa9"])


@every_entry_point
@pytest.mark.parametrize("value", [None, 7, ["text"], np.array(["text"]), np.array([b"text"]), np.arange(3)])
def test_what_is_no_text(splitter, call, value):
    with pytest.raises(TypeError):
        call(splitter, value)


def test_misused_arguments(splitter):
    with pytest.raises(TypeError, match="many texts"):
        splitter.spans_batch("one text")
    with pytest.raises(InputError, match="threads"):
        splitter.spans("text", threads=0)
    with pytest.raises(InputError, match="byte, char, utf16"):
        splitter.spans("text", unit="word")


@pytest.mark.parametrize(
    "call",
    [
        lambda splitter: pretok_bench.difference("gpt2", splitter),
        lambda splitter: pretok_bench.difference(splitter, None),
        lambda splitter: pretok_bench.load(splitter),
        lambda splitter: pretok_bench.load(b"gpt2"),
        lambda splitter: pretok_bench.compile(None),
        lambda splitter: pretok_bench.compile(b"a"),
        lambda splitter: pretok_bench.compile("a", dialect=1),
        lambda splitter: splitter.spans("a", threads=1.5),
        lambda splitter: splitter.spans("a", unit=1),
        lambda splitter: splitter.spans_batch(7),
    ],
)
def test_an_argument_of_the_wrong_type(splitter, call):
    with pytest.raises(TypeError):
        call(splitter)


def test_numpy_may_hold_bytes_or_many_texts(splitter):
    assert splitter.split(np.frombuffer(b"a b", np.uint8)) == [b"a", b" b"]
    assert splitter.spans_batch(np.array(["a b", "c"]))[0].tolist() == [[0, 1], [1, 3], [0, 1]]


@every_entry_point
def test_a_text_of_4_gib_is_refused(splitter, call):
    untouched_pages = mmap.mmap(-1, 2**32, flags=mmap.MAP_PRIVATE, prot=mmap.PROT_READ)
    with pytest.raises(InputError, match="4,294,967,296 bytes"):
        call(splitter, memoryview(untouched_pages))


@pytest.mark.may_skip
@pytest.mark.skipif(not IS_FULL_RUN, reason="scans 4 GiB")
def test_the_longest_text_keeps_its_offsets():
    size = 2**32 - 1
    text = mmap.mmap(-1, size, flags=mmap.MAP_PRIVATE)
    text[2**31] = text[size - 1] = ord("a")
    cuts = [0, 2**31, 2**31 + 1, size - 1, size]
    spans = pretok_bench.compile("a").spans(memoryview(text))
    assert spans.tolist() == [list(pair) for pair in pairwise(cuts)]


def test_pickling(splitter):
    copy = pickle.loads(pickle.dumps(splitter))
    assert (copy.name, copy.split(TEXT)) == ("cl100k", PIECES)


def test_threads_share_a_splitter(splitter):
    texts = ["".join(random_texts(count, seed)) for seed, count in enumerate([1, 100, 5000] * 4)]

    def results(text):
        return splitter.split(text), splitter.spans(text).tobytes(), splitter.spans_batch([text])[0].tobytes()

    with ThreadPoolExecutor(6) as pool:
        assert list(pool.map(results, texts * 5)) == list(map(results, texts)) * 5


def test_a_warm_load_imports_nothing_heavy(splitter):
    code = "import sys, pretok_bench; pretok_bench.load('cl100k').split('a b'); print(*sys.modules)"
    modules = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    assert {"numpy", "pyarrow", "pydantic", "pretok_bench"} & set(modules.split()) == {"pretok_bench"}
