"""The records within one file: quoting, column types, limits and the line of a fault."""

import csv
import gzip
import io
import json

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import regex
from corpus_files import (
    arrow,
    feather,
    json_lines,
    parquet,
    through_arrow,
)
from known_records import BOTH, FIRST, WRITERS, lines, pieces_of, records

from pretok_bench.corpus import arrays, fields
from pretok_bench.corpus import delimited as delimited_module
from pretok_bench.corpus import json_lines as json_lines_module
from pretok_bench.errors import InputError


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.json", json_lines([{"body": "a"}, {"body": "b"}])),
        ("a.json", b'[{"body": "a"}]'),
        ("a.json", b'{"rows": [{"body": "a"}]}'),
        ("a.jsonl", b'{"body": "a"}'),
        ("a.csv", b"id,body\n1,a\n"),
        ("a.tsv", b"id\tbody\n1\ta\n"),
    ],
)
@pytest.mark.parametrize("is_named", [True, False])
def test_markup_is_counted_only_on_request(count, name, content, is_named):
    path = f"data/{name}" if is_named else "data"
    found, message = count({name: content}, path=path)
    assert found is None
    assert regex.search(f"{name}.*--field.*body.*--as-text", message)
    assert count({}, "--as-text", path=path)[0] == pieces_of([content.decode()])


def test_piped_records_need_no_field(count, run):
    assert count({}, path="-", stdin=gzip.compress(lines(BOTH)))[0] == pieces_of(BOTH)
    assert "text" in run("split", "--model", "gpt2", stdin=lines(["a"]))[1]


@pytest.mark.parametrize(
    "texts",
    [
        ['"Hello', "plain", "end"],
        ['"Hello," she said', "plain"],
        ['"whole"', 'a 5" nail'],
        ["plain"] * 50 + ['"late', 'and "more" of it'],
    ],
)
def test_quotes_in_an_unquoted_tsv_are_text(count, monkeypatch, texts):
    monkeypatch.setattr(arrays, "BATCH_BYTES", 64)
    content = "id\ttext\n" + "".join(f"1\t{text}\n" for text in texts)
    rows = csv.DictReader(io.StringIO(content), delimiter="\t", quoting=csv.QUOTE_NONE)
    assert count({"a.tsv": content.encode()})[0] == pieces_of(row["text"] for row in rows)


@pytest.mark.parametrize("content", [b'id\ttext\n1\ta\n2\t"b\n3\tc\n4\td"\n', b'text\na\n"b\nc\nd"\n'])
def test_a_tsv_that_can_be_read_in_two_ways_names_the_line(count, content):
    found, message = count({"a.tsv": content})
    assert found is None
    assert "a.tsv, line 3 is ambiguous" in message


def test_one_column_from_a_european_spreadsheet_keeps_its_commas(count):
    content = '\ufefftext\r\nHallo, Welt\r\n"a;b"\r\n'.encode()
    assert count({"a.csv": content})[0] == pieces_of(["Hallo, Welt", "a;b"])


@pytest.mark.parametrize("opening", ['{"rows": [', '{ "size": 5,\n"rows": [', '{\n  "rows": ['])
@pytest.mark.parametrize("line_end", ["\n", ""])
def test_records_in_a_field_may_exceed_the_limit_of_one(count, monkeypatch, opening, line_end):
    monkeypatch.setattr(fields, "MAX_RECORD_BYTES", 1000)
    texts = BOTH * 4000
    content = opening + line_end + f",{line_end}".join(json.dumps({"t": text}) for text in texts) + "]}"
    assert count({"a.json": content.encode()}, "--field", "rows[].t")[0] == pieces_of(texts)


@pytest.mark.parametrize("write", [parquet, arrow, feather], ids=["parquet", "arrow", "feather"])
@pytest.mark.parametrize("kind", ["string", "large_string", "string_view", "binary_view"])
@pytest.mark.parametrize("is_categorical", [False, True])
def test_every_string_type_at_any_depth(read, write, kind, is_categorical):
    if write is parquet and "view" in kind:
        kind = "large_string"  # Arrow cannot write nested views to Parquet.
    texts = pa.array([*BOTH, None], getattr(pa, kind)())
    if is_categorical:
        texts = pa.DictionaryArray.from_arrays(pa.array([0, 1, 2, 3, 4, None], pa.uint32()), texts[:5])
    structs = pa.StructArray.from_arrays([texts], ["t"])
    columns = {"a": texts, "b": structs, "c": pa.LargeListArray.from_arrays(range(7), structs)}
    content = write(pa.table(columns))
    for field in ("a", "b.t", "c[].t"):
        assert read("a.bin", content, field=field) == [text.encode() for text in BOTH]


def test_string_views_in_parquet(read):
    content = through_arrow(pq.write_table)(pa.table({"text": pa.array(BOTH, pa.string_view())}))
    assert read("a.parquet", content) == [text.encode() for text in BOTH]


@pytest.mark.parametrize("name", [".jsonl", ".csv", ".tsv"])
def test_sound_records_are_not_read_one_by_one(read, monkeypatch, name):
    monkeypatch.delattr(json_lines_module, "_read_by_line")
    monkeypatch.delattr(delimited_module.DelimitedReader, "_read_by_row")
    assert read("a" + name, WRITERS[name](records([*BOTH, None]))) == [text.encode() for text in BOTH]


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.jsonl", b'{"text": null}\n' * 99 + b'{"body": "a"}\n', "line 100 has no field"),
        ("a.jsonl", b'{"text": "a"}\n\n' * 50 + b"null\n", "line 101 is not a JSON object"),
        ("a.jsonl", b'{"text": "a"}\n' * 99 + b'{"text": "a"}{"text": "b"}\n', "line 100 is not JSON"),
        ("a.csv", b"id,text\r\n" + b'1,"a\nb"\r\n' * 50 + b"1,a,b\r\n", "line 102 has 3 cells"),
        ("a.csv", b"id,text\n" + b"1,a\n" * 98 + b'1,"a"b\n', "line 100 cannot be read"),
        ("a.csv", b"id,text\n" + b"1,a\n" * 98 + b"1,\xc3\n1,\xa9\n", "line 100.*invalid UTF-8"),
        ("a.parquet", parquet([{"text": b"a"}] * 98 + [{"text": b"\xc3"}, {"text": b"\xa9"}]), "row 99"),
    ],
    ids=lambda value: "" if isinstance(value, bytes) else None,
)
def test_a_fault_in_a_later_batch_names_its_line(read, monkeypatch, name, content, cause):
    monkeypatch.setattr(arrays, "BATCH_BYTES", 100)
    with pytest.raises(InputError, match=cause):
        read(name, content)


def test_a_column_of_texts_in_a_json_object_is_not_counted_with_its_markup(count):
    found, message = count({"a.json": json.dumps({"t": FIRST}).encode()}, path="data/a.json")
    assert (found, "'t[]'" in message) == (None, True)
    assert count({}, "--field", "t[]", path="data/a.json")[0] == pieces_of(FIRST)
