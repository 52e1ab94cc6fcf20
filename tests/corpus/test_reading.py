import gzip
import io
import json
import os
import sys

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pretok_bench import corpus
from pretok_bench.corpus import fields, utf8
from pretok_bench.errors import InputError

TEXT = "It's 5 €\r\nnaïve\rend 茶\u2028\ufeff \n\n"
RECORDS = ["one\r\n", "", " 茶\u2028two", "\ufeff😀"]
RECORD_TEXTS = [record.encode() for record in RECORDS if record]


def json_lines(field="text", end="\n"):
    return "".join(json.dumps({"id": 1, field: text}, ensure_ascii=False) + end for text in RECORDS).encode()


def parquet(column, field="text"):
    buffer = io.BytesIO()
    pq.write_table(pa.table({"id": range(len(column)), field: column}), buffer, row_group_size=2)
    return buffer.getvalue()


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
@pytest.mark.parametrize("mark", [b"", b"\xef\xbb\xbf"])
def test_plain_text_keeps_its_line_ends_and_loses_only_a_leading_mark(read, mark, pack):
    assert read("a.txt", pack(mark + TEXT.encode())) == [TEXT.encode()]


@pytest.mark.parametrize(
    ("name", "content", "field"),
    [
        ("a.jsonl", json_lines(), None),
        ("a.JSONL", b"\xef\xbb\xbf" + json_lines(end="\r\n\r\n"), None),
        ("a.ndjson", json_lines().rstrip(), None),
        ("a.jsonl", json_lines() + b'{"text": null}', None),
        ("a.jsonl.gz", gzip.compress(json_lines("body")), "body"),
        ("a.json.gz", gzip.compress(json_lines()), "text"),
        ("a.parquet", parquet([*RECORDS, None]), None),
        ("a.parquet", parquet(pa.array(RECORDS, pa.large_string()), "body"), "body"),
        ("a.parquet", parquet(pa.array(RECORDS).dictionary_encode()), None),
        ("a.parquet.gz", gzip.compress(parquet(RECORDS)), None),
    ],
    ids=lambda value: "" if isinstance(value, bytes) else None,
)
def test_each_record_is_a_text(read, name, content, field):
    assert read(name, content, field=field) == RECORD_TEXTS


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.txt", b"", "is empty"),
        ("a.txt", b"\xef\xbb\xbf", "is empty"),
        ("a.txt.gz", gzip.compress(b""), "is empty"),
        ("a.txt", "café au lait".encode("latin-1"), "byte offset 3 .*Latin-1"),
        ("a.txt", b"\xef\xbb\xbfab\xff", "byte offset 5 "),
        ("a.txt", b"ab\xe8\x8c", "byte offset 2 .*ends inside a character"),
        ("a.txt", "é".encode() * 200_000 + b"\xed\xa0\x80", "byte offset 400000 "),
        ("a.txt", TEXT.encode("utf-16"), "UTF-16"),
        ("a.txt", "plain English".encode("utf-16-le"), "UTF-16"),
        ("a.txt", TEXT.encode("utf-32"), "UTF-32"),
        ("a.txt.gz", gzip.compress(TEXT.encode())[:-9], "truncated gzip"),
        ("a.jsonl.zst", b"\x28\xb5\x2f\xfd\x00", "Zstandard"),
        ("a.jsonl", b"\n\n", "is empty"),
        ("a.jsonl", '{"text": "a"}\n'.encode("utf-16"), "UTF-16"),
        ("a.jsonl", b'{"text": "a"}\n{"text": "\xe9"}', "line 2: invalid UTF-8 at byte offset 24 "),
        ("a.jsonl", b'{"text": "a\\ud9aa"}', r"line 1: lone surrogate U\+D9AA"),
        ("a.jsonl", b'{"text": "a"}\n{"text": ', "line 2 is not JSON Lines"),
        ("a.jsonl", b'["a"]', "not a JSON object"),
        ("a.jsonl", b"[" * 100_000, "cannot be read as JSON"),
        ("a.jsonl", b'{"body": "a"}', "no field 'text'.*--field.*'body'"),
        ("a.jsonl", b'{"text": ["a"]}', "not a string"),
        ("a.parquet", b"not Parquet at all", "cannot be read as Parquet"),
        ("a.parquet", parquet(RECORDS, "body"), "no field 'text'.*'body'"),
        ("a.parquet", parquet([1, 2]), "int64, not a string"),
        ("a.parquet", parquet([b"a", b"b\xff"]), "row 2: invalid UTF-8 at byte offset 1 "),
    ],
    ids=lambda value: "" if isinstance(value, bytes) else None,
)
def test_bad_input_names_the_file_and_the_cause(read, name, content, cause):
    with pytest.raises(InputError, match=f"{name}.*{cause}"):
        read(name, content)


def test_a_record_past_the_limit_is_refused(read, monkeypatch):
    monkeypatch.setattr(fields, "MAX_RECORD_BYTES", 1 << 20)
    with pytest.raises(InputError, match="line 1 is longer than the limit of 1 MiB"):
        read("a.jsonl", b'{"text": "' + b"a" * (1 << 20) + b'"}')


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.txt", b"ab\xe4 cd"),
        ("a.jsonl", b'{"text": "ab\xe4 cd"}'),
        ("a.jsonl", b'{"text": "ab\\ud9aa cd"}'),
        ("a.parquet", parquet([b"ab\xe4 cd"])),
    ],
    ids=["text", "json-bytes", "json-surrogate", "parquet"],
)
def test_replace_substitutes_one_character(read, name, content):
    assert read(name, content, errors="replace") == ["ab\ufffd cd".encode()]


def test_replace_does_not_turn_utf16_into_noise(read):
    with pytest.raises(InputError, match="UTF-16"):
        read("a.txt", TEXT.encode("utf-16"), errors="replace")


@given(
    st.lists(st.sampled_from([b"a", "é".encode(), "😀".encode(), b"\xe8", b"\x8c", utf8.MARK])).map(b"".join),
    st.integers(4, 9),
)
def test_decoding_by_blocks_equals_decoding_at_once(data, block_bytes):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(utf8, "_BLOCK_BYTES", block_bytes)
        replaced = b"".join(utf8.blocks(io.BytesIO(data), "a", "replace"))
        assert replaced.decode() == data.decode(errors="replace").removeprefix("\ufeff")
        try:
            data.decode()
        except UnicodeDecodeError as error:
            with pytest.raises(InputError, match=f"byte offset {error.start} "):
                list(utf8.blocks(io.BytesIO(data), "a", "strict"))
        else:
            assert b"".join(utf8.blocks(io.BytesIO(data), "a", "strict")) == replaced


@pytest.mark.parametrize(
    ("content", "field", "texts"),
    [
        (TEXT.encode(), None, [TEXT.encode()]),
        (gzip.compress(json_lines()), "text", RECORD_TEXTS),
    ],
    ids=["text", "records"],
)
def test_standard_input_can_be_read_twice(monkeypatch, content, field, texts):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(content)))
    (source,) = corpus.open_inputs(["-"], field=field).sources
    assert source.name == "stdin"
    assert list(source.texts()) == list(source.texts()) == texts


def test_a_sample_leaves_the_rest_of_a_pipe_unread(monkeypatch):
    stream = io.BytesIO(b"word " * 2_000_000)
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(stream))
    (source,) = corpus.open_inputs(["-"]).sources
    assert source.sample(10).texts == (b"word word ",)
    assert stream.tell() < 1_000_000


def test_a_pipe_is_read_by_its_path():
    reader, writer = os.pipe()
    os.write(writer, b"piped")
    os.close(writer)
    (source,) = corpus.open_inputs([f"/dev/fd/{reader}"]).sources
    os.close(reader)
    assert list(source.texts()) == [b"piped"]
