"""Every form of a corpus gives the texts that were put into it, or a message that names the cause."""

import csv
import gzip
import io
import json
import tarfile
import zipfile

import pyarrow as pa
import pyarrow.csv
import pytest
from corpus_files import (
    PACKERS,
    POINTER,
    arrow,
    delimited,
    feather,
    folder_of,
    json_lines,
    parquet,
    through_arrow,
    zstd,
)
from hypothesis import given
from hypothesis import strategies as st
from in_process import exit_status

from pretok_bench import corpus
from pretok_bench.corpus import fields, json_documents, utf8
from pretok_bench.errors import InputError

TEXTS = ["a, b;\tc", ' "quoted"\r\nline\n\n', "NA", "007", " ", "茶\u2028\ufeff😀]"]
EXPECTED = [text.encode() for text in TEXTS]
RECORDS = [{"id": number, "text": text} for number, text in enumerate(TEXTS)]
CHATS = [
    {"meta": {"url": "u"}, "messages": [{"role": "user", "content": "one"}, {"role": "tool"}]},
    {"meta": None, "messages": []},
    {"meta": {"url": None}, "messages": None},
    {"meta": {"url": "v"}, "messages": [None, {"role": "user", "content": "two"}, {"content": "three"}]},
]
PDF = b"%PDF-1.4\n%\xe2\xe3\xcf\xd3\n1 0 obj\n"


def archive(kind):
    buffer = io.BytesIO()
    if kind == "zip":
        with zipfile.ZipFile(buffer, "w") as file:
            file.writestr("a.txt", "text")
    else:
        with tarfile.open(fileobj=buffer, mode="w") as file:
            file.addfile(tarfile.TarInfo("a.txt"))
    return buffer.getvalue()


NESTING = {
    "a.jsonl": json_lines,
    "a.jl": json_lines,
    "lines.json": json_lines,
    "array.json": lambda records: json.dumps(records).encode(),
    "indented.json": lambda records: json.dumps(records, indent=2, ensure_ascii=False).encode(),
    "a.pq": parquet,
    "a.arrow": arrow,
    "a.feather": feather,
}
FORMS = NESTING | {
    "a.csv": delimited,
    "semicolons.csv": lambda records: delimited(records, delimiter=";"),
    "quoted-semicolons.csv": lambda records: delimited(records, delimiter=";", quoting=csv.QUOTE_ALL),
    "tabs.csv": lambda records: delimited(records, delimiter="\t"),
    "hint.csv": lambda records: b"sep=;\r\n" + delimited(records, delimiter=";"),
    "parquet.bin": parquet,
    "a.parquet.gzip": parquet,
    "quoted.csv": through_arrow(pyarrow.csv.write_csv),
    "a.tsv": lambda records: delimited(records, delimiter="\t", lineterminator="\n"),
}


@pytest.mark.parametrize("name", FORMS)
def test_each_form_gives_the_texts(read, name):
    assert read(name, FORMS[name](RECORDS), field="text") == EXPECTED
    assert read(name, FORMS[name](RECORDS)) == EXPECTED


def test_julia_source_stays_text(read):
    assert read("a.jl", b"f(x) = x\n") == [b"f(x) = x\n"]


@pytest.mark.parametrize("suffix", PACKERS)
@pytest.mark.parametrize("name", ["a.jsonl", "array.json", "a.csv", "a.arrow"])
def test_each_compression_is_read_to_the_end_of_its_last_member(read, name, suffix):
    data, pack = FORMS[name](RECORDS), PACKERS[suffix]
    assert read(name + suffix, pack(data[:30]) + pack(data[30:]), field="text") == EXPECTED
    with pytest.raises(InputError, match="damaged or truncated"):
        read(name + suffix, pack(data)[:-12], field="text")


@pytest.mark.parametrize("name", NESTING)
@pytest.mark.parametrize(
    ("field", "texts"), [("messages[].content", [b"one", b"two", b"three"]), ("meta.url", [b"u", b"v"])]
)
def test_a_field_is_a_path(read, name, field, texts):
    assert read(name, NESTING[name](CHATS), field=field) == texts


@pytest.mark.parametrize("name", NESTING)
def test_a_key_of_exactly_that_name_wins(read, name):
    content = NESTING[name]([{"meta": {"url": "inner"}, "meta.url": "outer"}])
    assert read(name, content, field="meta.url") == [b"outer"]


@pytest.mark.parametrize("name", NESTING)
@pytest.mark.parametrize("field", ["text", "messages", "messages.content", "messages[].text", "meta[]"])
def test_a_wrong_path_lists_the_right_ones(read, name, field):
    with pytest.raises(InputError, match=r"--field .*'meta\.url', .*'messages\[\]\.content'"):
        read(name, NESTING[name](CHATS), field=field)


def test_a_path_goes_on_into_json_strings_and_into_one_indented_object(read):
    messages = pa.ListArray.from_arrays([0, 2], pa.array(['{"content": "one"}', "{}"], pa.json_()))
    assert read("a.arrow", arrow(pa.table({"chat": messages})), field="chat[].content") == [b"one"]
    assert read("a.json", json.dumps({"data": RECORDS}, indent=1).encode(), field="data[].text") == EXPECTED


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", b"\xef\xbb\xbftext,id\r\none,1\r\n\r\n,\r\n two,2"),
        ("a.csv", b"\n,\ntext,id\rone,1\r  \r two,2\r"),
        ("a.csv", b'text\none\n""\n\n two\n'),
        ("a.json", b'\xef\xbb\xbf\r\n[\r\n{"text": "one"},\r\n\r\n{"text": " two"}\r\n]\r\n\r\n'),
        ("a.json", b'[{"text": "one"}]\n[]\n[{"text": " two"}]'),
    ],
)
def test_marks_line_ends_and_blank_rows_change_nothing(read, name, content):
    assert read(name, content, field="text") == [b"one", b" two"]


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.csv", b"id;body\n1;a\n", "no field 'text'.*'id', 'body'"),
        ("a.csv", b"id,text\n1,a\n2,b, c\n", "line 3 has 3 cells where the header has 2"),
        ("a.csv", b'id,text\n1,"a\n2,b\n', "line 2 cannot be read"),
        ("a.csv", b"text,text\na,b\n", "2 columns named"),
        ("a.csv", b"id,text\n1,caf\xe9 au\n", "line 2.*invalid UTF-8.*Latin-1"),
        ("a.csv", "id,text\n1,a\n".encode("utf-16"), "UTF-16"),
        ("a.csv", b"id,text\n", "is empty"),
        ("a.json", b'[{"text": "a"}, {"text": "b"}', "record 2 .*truncated"),
        ("a.json", b'[{"text": "a"}, {"text": "b', "record 2 is not JSON"),
        ("a.json", b'[{"text": "a"}, "b"]', "record 2 is not a JSON object"),
        ("a.json", b"[" * 100_000, "cannot be read as JSON"),
        ("a.jsonl", FORMS["indented.json"](RECORDS), r"name it \.json"),
        ("a.arrow", arrow(RECORDS)[:-40], "cannot be read as Arrow"),
        ("a.parquet.zst", zstd(parquet(RECORDS)), "unpack it first"),
    ],
    ids=lambda value: "" if isinstance(value, bytes) else None,
)
def test_a_faulty_table_names_the_cause(read, name, content, cause):
    with pytest.raises(InputError, match=f"{name}.*{cause}"):
        read(name, content, field="text")


@pytest.mark.parametrize("name", ["a.csv", "array.json"])
def test_a_record_past_the_limit_is_refused(read, monkeypatch, name):
    monkeypatch.setattr(fields, "MAX_RECORD_BYTES", 1 << 20)
    with pytest.raises(InputError, match="longer than the limit of 1 MiB"):
        read(name, FORMS[name]([{"text": "word\n" * 1_000_000}]), field="text")


@pytest.mark.parametrize(
    ("name", "content", "kind"),
    [
        ("a.parquet", POINTER, "Git LFS pointer"),
        ("a.json.gz", POINTER, "Git LFS pointer"),
        ("a.tar.gz", gzip.compress(archive("tar")), "tar archive"),
        ("a.zip", archive("zip"), "zip archive"),
        ("a.pdf", PDF, "PDF"),
        ("a.npy", b"\x93NUMPY\x01\0", "binary data"),
    ],
    ids=lambda value: "" if isinstance(value, bytes) else None,
)
def test_what_is_no_text_is_named_and_not_to_be_replaced(read, name, content, kind):
    with pytest.raises(InputError, match=kind) as raised:
        read(name, content)
    assert "replace" not in str(raised.value).rpartition(name)[2]


VALUES = st.recursive(
    st.none() | st.booleans() | st.floats(allow_nan=False) | st.text('a"\\],é😀\n'), st.lists, max_leaves=4
)


@given(
    st.lists(st.fixed_dictionaries({"x": VALUES, "t": st.text('a"],é\n')})),
    st.sampled_from([None, 1]),
    st.integers(4, 9),
    st.booleans(),
)
def test_json_read_by_blocks_equals_json_read_at_once(records, indent, block_bytes, is_in_a_field):
    document = {"size": 1234567.5e10, "rows": records, "more": [{"t": "no"}]} if is_in_a_field else records
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(utf8, "_BLOCK_BYTES", block_bytes)
        stream = io.BytesIO(json.dumps(document, indent=indent).encode())
        found = json_documents.texts(stream, "a", "rows[].t" if is_in_a_field else "t", "strict")
        assert list(found) == [record["t"].encode() for record in records]


@pytest.mark.parametrize("field", [None, "text"])
def test_a_folder_reads_on_past_what_holds_no_text(tmp_path, field):
    files = {
        "a.jsonl": json_lines(RECORDS),
        "blank.jsonl": b'\r\n\n{"text": null}\n',
        "empty.parquet": parquet(pa.table({})),
        "null.parquet": parquet([{"text": None}]),
        "zero.parquet": b"",
        "paper.pdf": PDF,
        "unfetched.parquet": POINTER,
        "dataset_infos.json": b'{"default": {}}',
    }
    if field:
        files |= {"config.json": b'{\n"a": 1}', "LICENSE": b"MIT", "index.csv": b"file,size\na,1\n"}
    inputs = corpus.open_inputs([folder_of(tmp_path, files)], field=field)
    assert [list(source.texts()) for source in inputs.sources] == [EXPECTED]
    assert f"as a Git LFS pointer: {tmp_path / 'unfetched.parquet'}" in inputs.notes()[0]


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [("a.parquet", POINTER, "git lfs pull"), ("a.json", json_lines(CHATS), "no field 'text'")],
    ids=["pointer", "field"],
)
def test_a_data_set_that_cannot_be_read_does_not_pass_for_its_readme(tmp_path, name, content, cause):
    with pytest.raises(InputError, match=cause):
        corpus.open_inputs([folder_of(tmp_path, {"README.md": b"# Data", name: content})], field="text")


def test_a_saved_data_set_is_the_shards_that_it_lists(tmp_path):
    files = {
        "dataset_dict.json": b'{"splits": ["train"]}',
        "train/dataset_info.json": b"{}",
        "train/state.json": b'{"_data_files": [{"filename": "data-00000-of-00001.arrow"}]}',
        "train/data-00000-of-00001.arrow": arrow(RECORDS),
        "train/cache-0123.arrow": arrow(RECORDS),
    }
    (source,) = corpus.open_inputs([folder_of(tmp_path, files)]).sources
    assert (source.name, list(source.texts())) == ("train", EXPECTED)


@pytest.mark.parametrize(
    ("name", "content", "listed"),
    [
        ("c4.json.gz", gzip.compress(json_lines([{"body": "a"}] * 2)), ["body"]),
        ("a.json", json.dumps(CHATS).encode(), ["meta.url", "messages[].role", "messages[].content"]),
        ("a.csv", b"id,body\n1,a\n", ["id", "body"]),
        ("package.json", b'{\n  "name": "a"\n}', []),
        ("notes", b"[1] A footnote", []),
    ],
    ids=lambda value: "" if isinstance(value, bytes) else None,
)
def test_records_without_a_field_are_one_text_whose_fields_are_known(tmp_path, name, content, listed):
    (source,) = corpus.open_inputs([folder_of(tmp_path, {name: content})]).sources
    assert len(source.sample().texts) == 1
    assert source.unread_fields == listed


def test_the_report_says_that_records_were_timed_as_one_text(tmp_path, capsys):
    folder_of(tmp_path, {"c4.json": json_lines([{"body": "a", "url": "b"}] * 2)})
    exit_status("--model", "gpt2", "--engine", "fsm", "--quick", "--input", tmp_path / "c4.json")
    output, errors = capsys.readouterr()
    assert "The records of c4 were read as one text" in output
    assert "pass `--field`: there are `body`, `url`." in output
    assert "--field (there are 'body', 'url')" in errors
