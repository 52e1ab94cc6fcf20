"""Which added tokens ranks can express, and that each library gets its quickest call."""

import json
from contextlib import suppress
from types import SimpleNamespace
from unittest.mock import Mock

import pytest
import tiktoken
from hypothesis import given, settings
from hypothesis import strategies as st
from tokenizers import Tokenizer

from pretok_bench import UnsupportedError
from pretok_bench.engines.libraries.adapters import ADAPTERS
from pretok_bench.engines.libraries.added_tokens import beyond_ranks
from pretok_bench.engines.libraries.encoder import Encoder
from pretok_bench.tokenizer import byte_level

RANKS = {bytes([byte]): byte for byte in range(256)}
FLAGS = ("lstrip", "rstrip", "single_word", "normalized", "normalized", "normalized", None, None, None)


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    ranks = tmp_path_factory.mktemp("vocabulary") / "ranks.tiktoken"
    ranks.write_bytes(byte_level.tiktoken_file(RANKS))
    patterns = dict.fromkeys(("fancy", "pcre2"), r"[\s\S]")
    return {
        "ranks": ranks,
        "patterns": patterns,
        "added_tokens": {"<a>": 256, "<b>": 257},
        "tokenizer_json": "",
    }


@settings(max_examples=60, deadline=None, derandomize=True)
@given(
    flags=st.dictionaries(st.text("xyz ", min_size=2, max_size=3), st.sampled_from(FLAGS), max_size=3),
    data=st.data(),
)
def test_tiktoken_gives_the_ids_of_tokenizers_on_every_text_that_is_not_refused(files, flags, data):
    added = {content: 256 + number for number, content in enumerate(flags)}
    document = byte_level.document_of(RANKS, added, [r"[\s\S]"])
    for token in document["added_tokens"]:
        if flag := flags[token["content"]]:
            token[flag] = True
    reference = Tokenizer.from_str(json.dumps(document))
    calls = ADAPTERS["tiktoken"].load(tiktoken, files | {"added_tokens": added}, 1)
    encoder = Encoder(calls, beyond_ranks(document))
    for text in data.draw(st.lists(st.lists(st.sampled_from([*"xyz ", *flags])).map("".join), min_size=5)):
        with suppress(UnsupportedError):
            encode = encoder.prepare([text], at_once=False, special_tokens=False)
            assert list(encode()) == [reference.encode(text).ids]


def test_ordinary_added_tokens_are_not_refused():
    tokens = [{"content": f"<|reserved_{number}|>", "normalized": number % 2} for number in range(20)]
    assert beyond_ranks({"added_tokens": tokens}) == {}


def loaded(name, files):
    encoding = Mock()
    return encoding, ADAPTERS[name].load(SimpleNamespace(Encoding=lambda *_, **__: encoding), files, 1)[False]


def test_tiktoken_is_handed_only_the_added_tokens_that_occur(files):
    encoding, calls = loaded("tiktoken", files)
    calls.single("plain"), calls.batch(["plain"]), calls.single("one <a>")
    assert [call[0] for call in encoding.method_calls] == [
        "encode_ordinary",
        "encode_ordinary_batch",
        "encode",
    ]
    assert encoding.encode.call_args.kwargs["allowed_special"] == {"<a>"}


def test_tokendaggers_texts_are_searched_beforehand_and_not_in_its_calls(files):
    encoding, calls = loaded("tokendagger", files)
    calls.prepare(["one <a>"])
    calls.single("one <a>"), calls.single("not prepared <b>")
    assert [set(call.kwargs["allowed_special"]) for call in encoding.encode.call_args_list] == [
        {"<a>"},
        set(),
    ]


def test_tokenizers_leaves_out_the_offsets_of_a_single_text(files):
    tokenizer = SimpleNamespace(encode_batch_fast=Mock(return_value=[SimpleNamespace(ids=[7])]))
    library = SimpleNamespace(Tokenizer=SimpleNamespace(from_file=lambda _: tokenizer))
    assert ADAPTERS["tokenizers"].load(library, files, 1)[False].single("text") == [7]
