"""`count` reads every record exactly once, or ends with exit 2 and names the file and the cause.

The expected counts come from `regex`, run on the texts that were written.
"""

import csv
import gzip
import io
import json
import lzma
import random
import zipfile
from collections import Counter
from functools import partial
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import regex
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
)

from pretok_bench import corpus, models
from pretok_bench.corpus import arrays, fields
from pretok_bench.corpus import delimited as delimited_module
from pretok_bench.corpus import json_lines as json_lines_module
from pretok_bench.counting.spreading import TaskSize
from pretok_bench.errors import InputError

PIECE = regex.compile(models.load_model("gpt2").stages[0].regex)
FIRST = ["It's one, two;", ' "three"\n', "茶 😀"]
SECOND = ["four\tfive", "six 6"]
BOTH = FIRST + SECOND
PNG = b"\x89PNG\r\n\x1a\n\0\0"
CARD = {
    "README.md": b"---\nlicense: mit\n---\n# A card\n" * 20,
    "LICENSE": b"[MIT] Permission is granted",
    "CITATION.cff": b"title: data",
    ".gitattributes": b"*.parquet filter=lfs",
    "dataset_infos.json": b'{"default": {}}',
    "metadata.json": b'{"splits": [{"name": "train"}]}',
    "settings.json": b'{"rows": 5}',
    "load.py": b"import datasets",
    "logo.png": PNG,
}


def records(texts):
    return [{"id": number, "text": text} for number, text in enumerate(texts)]


def lines(texts):
    return json_lines(records(texts))


def pieces_of(texts):
    return Counter(piece for text in texts for piece in PIECE.findall(text))


def zipped(name, content):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as file:
        file.writestr(name, content)
    return buffer.getvalue()


@pytest.fixture
def count(run):
    """Writes files into data/ and counts a path. Gives the counts, or None after exit 2, and the messages."""

    def counts(files, *options, path="data", stdin=b""):
        folder_of(Path("data"), files)
        command = ("count", "--model", "gpt2", "--input", path, "--out", "out.jsonl", *options)
        status, _, messages = run(*command, stdin=stdin)
        if status:
            assert status == 2
            return None, messages
        rows = map(json.loads, Path("out.jsonl").read_bytes().splitlines())
        return {row["piece"]: row["count"] for row in rows}, messages

    return counts


SOUND_FOLDERS = {
    "xz padding": {"a.jsonl.xz": lzma.compress(lines(FIRST)) + bytes(70_000) + lzma.compress(lines(SECOND))},
    "gzip padding": {"a.jsonl.gz": gzip.compress(lines(FIRST)) + bytes(8) + gzip.compress(lines(SECOND))},
    "numbered": {"part.jsonl.2": lines(FIRST), "part.jsonl.3.gz": gzip.compress(lines(SECOND))},
    "numbered of": {"c4.json-00000-of-00002": lines(FIRST), "c4.json.gz.1": gzip.compress(lines(SECOND))},
    "lettered": {"part.jsonl.aa": lines(FIRST), "part.jsonl.ab": lines(SECOND), "part.jsonl.gz.sig": b"\0\1"},
    "no suffix": {"part-00000": lines(FIRST), "part-00001": parquet(records(SECOND)), "_SUCCESS": b""},
    "c4": {"en/a.json.gz": gzip.compress(lines(FIRST)), "en/b.json.gz": gzip.compress(lines(SECOND))},
    "linked folder": {"a.jsonl": lines(FIRST), "../far/b.jsonl": lines(SECOND), "more": Path("../far")},
    "loops": {
        "a/b.jsonl": lines(BOTH),
        "../outside.jsonl": lines(FIRST),
        "a/up": Path(".."),
        "out": Path(".."),
        "again": Path("a"),
        "latest.jsonl": Path("a/b.jsonl"),
    },
    "hub cache": {
        "blobs/12ab": parquet(records(BOTH)),
        "blobs/34cd": b"# A card",
        "refs/main": b"56ef",
        "snapshots/56ef/train.parquet": Path("../../blobs/12ab"),
        "snapshots/56ef/README.md": Path("../../blobs/34cd"),
        "snapshots/56ef/logo.png": Path("../../blobs/absent"),
    },
    "datasets cache": {
        "json/a/0.0.0/ab/dataset_info.json": b"{}",
        "json/a/0.0.0/ab/json-train.arrow": arrow(records(BOTH)),
        "json/a/0.0.0/ab/cache-0123.arrow": arrow(records(BOTH)),
        "json/a/0.0.0/ab/tmpa1b2c3d4": arrow(records(FIRST)),
        "json/a/0.0.0/ab_builder.lock": b"",
        "downloads/extracted/12ab": lines(BOTH),
    },
    "card": CARD | {"train/a.jsonl": lines(FIRST), "train/b.csv": delimited(records(SECOND))},
}


@pytest.mark.parametrize("options", [(), ("--field", "text")], ids=["default", "field"])
@pytest.mark.parametrize("name", SOUND_FOLDERS)
def test_a_folder_as_it_was_downloaded(count, name, options):
    assert count(SOUND_FOLDERS[name], *options)[0] == pieces_of(BOTH)


def test_one_line_says_what_was_left_out(count):
    _, messages = count({"README.md": b"# Data", "logo.png": PNG, "a.jsonl": lines(BOTH)})
    assert messages == (
        "note: skipped as an image: data/logo.png; as a dataset's card or metadata: data/README.md\n"
    )


def test_a_file_is_counted_once_however_often_it_is_named(count):
    options = ("--input", "data/b/c.jsonl", "--input", "data/b", "--input", "data/link.jsonl")
    files = {"a.jsonl": lines(FIRST), "b/c.jsonl": lines(SECOND), "link.jsonl": Path("a.jsonl")}
    assert count(files, *options)[0] == pieces_of(BOTH)


def test_two_shards_of_a_snapshot_may_share_a_blob(count):
    files = {"../blobs/1": lines(FIRST), "a.jsonl": Path("../blobs/1"), "b.jsonl": Path("../blobs/1")}
    assert count(files)[0] == pieces_of(FIRST * 2)


def test_a_sample_needs_not_every_shard(tmp_path):
    inputs = corpus.open_inputs([folder_of(tmp_path, {"a.txt": b"text", "b.zip": zipped("b", "c")})])
    assert [source.name for source in inputs.sources] == ["a"]
    assert "b.zip" in inputs.notes()[0]


UNREAD_SHARDS = {
    "b.parquet": (Path("../blobs/absent"), "which is missing"),
    "license.parquet": (Path("absent"), "which is missing"),
    "b.txt": (Path("absent"), "which is missing"),
    "more": (Path("absent"), "which is missing"),
    "c.parquet": (POINTER, "git lfs pull"),
    "c.json.gz": (POINTER, "git lfs pull"),
    "c.jsonl.3": (POINTER, "git lfs pull"),
    "d.parquet": (b"", "cut short"),
    "d.txt.gz": (b"", "cut short"),
    "e.zip": (zipped("b.jsonl", lines(SECOND)), "unpack it"),
    "f.avro": (b"Obj\1\0", "convert it"),
    "g.jsonl.part": (lines(SECOND), "unfinished download"),
    "h.csv": (b"id,body\n1,a\n", "no field 'text'"),
    "h.arrow": (arrow([{"body": "a"}]), "no field 'text'"),
    "h.json": (b'{"rows": [{"t": "a"}]}', "rows[].t"),
    "a2.json": (b'{"body": "a"}', "no field 'text'"),
    "i.json": (b'{"text": "a\n' + lines(SECOND), "is not JSON"),
}


@pytest.mark.parametrize("name", UNREAD_SHARDS)
def test_a_shard_that_is_not_read_is_an_error(count, run, name):
    content, cause = UNREAD_SHARDS[name]
    found, message = count({"README.md": b"# Data", "a1.json": lines(FIRST), name: content})
    assert found is None
    assert f"data/{name}" in message
    assert cause in message
    assert run("diff", "gpt2", "cl100k", "--input", "data") == (2, "", message)


def test_a_folder_of_source_code_is_its_texts(count):
    texts = {
        "README.md": b"# A project",
        "package.json": b'{"name": "a", "contributors": [{"name": "b"}]}',
        "tsconfig.json": b'// A comment\n{"strict": true}',
        "src/a.js": b"let a = 1;\n",
        "build.py": b"import os\n",
    }
    others = {"logo.png": PNG, "big.psd": POINTER, "assets.zip": zipped("a", "b"), "table.csv": b"a,b\n1,2\n"}
    assert count(texts | others)[0] == pieces_of(text.decode() for text in texts.values())


def test_a_nul_does_not_hide_a_text_file(count):
    assert count({"a.txt": b"one\0two", "b.txt": b"three"})[0] == pieces_of(["one\0two", "three"])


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


def total_of(path):
    """The texts that `count` gets, or None where it ends with exit 2."""
    try:
        sources = corpus.open_inputs([path], is_total=True).sources
        return sorted(text for source in sources for text in source.texts())
    except InputError as error:
        assert "shard" in str(error)
        return None


def assert_never_another_total(folder, name, content, damaged):
    """Beside a sound file, so that a shard that is passed over shows."""
    folder_of(folder, {"sound.txt": b"sound", name: content})
    expected = total_of(folder)
    assert len(expected) > 1
    for index, each in enumerate(damaged):
        (folder / name).write_bytes(each)
        assert total_of(folder) in (None, expected), index


def changed(content, offsets):
    bits = random.Random(0)
    return (
        content[:at] + bytes([content[at] ^ 1 << bits.randrange(8)]) + content[at + 1 :] for at in offsets
    )


@pytest.mark.parametrize("suffix", PACKERS)
@pytest.mark.parametrize("name", ["shard.jsonl", "shard.txt"])
def test_damage_to_any_stream_of_a_compressed_file_is_found(tmp_path, name, suffix):
    first, second = PACKERS[suffix](lines(FIRST)), PACKERS[suffix](lines(SECOND))
    if name == "shard.txt":
        first, second = PACKERS[suffix](b"one two"), PACKERS[suffix](b" three")
    content = first + second
    # A file that ends where a stream ends is a sound file.
    cut = [content[:size] for size in range(len(content)) if size != len(first)]
    assert_never_another_total(
        tmp_path, name + suffix, content, [*cut, *changed(content, range(len(content)))]
    )


@pytest.mark.parametrize(("name", "write"), [("parquet", parquet), ("arrow", arrow), ("feather", feather)])
def test_a_columnar_file_that_is_cut_short_is_found(tmp_path, name, write):
    content = write([{"text": text} for text in BOTH])
    # Arrow's messages end at multiples of 8.
    cut = (content[:size] for size in range(len(content)) if size < 16 or size % 4 == 0)
    assert_never_another_total(tmp_path, f"shard.{name}", content, cut)


def test_a_changed_byte_in_a_parquet_page_is_found(tmp_path):
    buffer = io.BytesIO()
    pq.write_table(pa.table({"text": BOTH}), buffer, compression="none", write_page_checksum=True)
    content = buffer.getvalue()
    pages = range(content.index(FIRST[0].encode()), content.index(SECOND[1].encode()) + len(SECOND[1]))
    assert_never_another_total(tmp_path, "shard.parquet", content, changed(content, pages))


WRITERS = {
    ".jsonl": json_lines,
    ".ndjson": lambda rows: "".join(json.dumps(row) + "\r\n" for row in rows).encode("utf-8-sig"),
    ".json": json_lines,
    "-array.json": lambda rows: json.dumps(rows, indent=1).encode(),
    ".csv": delimited,
    "-europe.csv": partial(delimited, delimiter=";"),
    ".tsv": partial(delimited, delimiter="\t"),
    ".arrow": arrow,
    ".feather": feather,
    ".parquet": parquet,
}
WORDS = [
    "a",
    " word",
    "'s",
    " 12",
    '"',
    ",",
    ";",
    "\n",
    "\r\n",
    "\\",
    " ",
    "é",
    "茶",
    "😀",
    "\ufeff",
    "\0",
    "{",
]


def random_folder(choose, rows):
    files = dict(choose.sample(sorted(CARD.items()), 2))
    cuts = sorted(choose.sample(range(1, len(rows)), choose.randrange(6)))
    for number, (start, stop) in enumerate(zip([0, *cuts], [*cuts, len(rows)], strict=True)):
        suffix = choose.choice([*WRITERS])
        content = WRITERS[suffix](rows[start:stop])
        if suffix not in (".parquet", ".feather") and (packing := choose.choice(["", "", *PACKERS])):
            middle, pack = choose.randrange(len(content)), PACKERS[packing]
            suffix, content = suffix + packing, pack(content[:middle]) + pack(content[middle:])
        name = f"part{number}{suffix}{choose.choice(['', '', '.7'])}"
        match choose.choice(["here", "deep", "linked file", "linked folder"]):
            case "here":
                files[name] = content
            case "deep":
                files[f"train/en/{name}"] = content
            case "linked file":
                files |= {f"../blobs/{number}": content, name: Path(f"../blobs/{number}")}
            case "linked folder":
                files |= {f"../far{number}/{name}": content, f"link{number}": Path(f"../far{number}")}
    return files


@pytest.mark.parametrize("seed", range(30))
def test_the_same_records_in_any_form_give_the_same_counts(count, monkeypatch, seed):
    choose = random.Random(seed)
    monkeypatch.setattr(arrays, "BATCH_BYTES", choose.choice([40, 500, 1 << 18]))
    size = TaskSize(1, choose.choice([300, 1 << 20]))
    monkeypatch.setattr("pretok_bench.counting.pieces.TASK_SIZE", size)
    texts = ["".join(choose.choices(WORDS, k=choose.randrange(12))) for _ in range(60)]
    rows = records([text or choose.choice(["", None]) for text in texts])
    options = choose.choice([(), ("--field", "text")])
    found, messages = count(random_folder(choose, rows), *options)
    assert found == pieces_of(texts), messages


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


def test_a_datasets_documents_are_left_out_and_its_plain_texts_named(count):
    documents = dict.fromkeys(["TERMS_OF_USE.md", "index.html", "refs.bib", "requirements.txt"], b"about it")
    found, message = count({"a.jsonl": lines(FIRST), "b.txt": b"more", **documents}, "--field", "text")
    assert found == pieces_of([*FIRST, "more"])
    assert "TERMS_OF_USE.md" in message
    assert "read whole: b.txt" in message
