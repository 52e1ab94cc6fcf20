"""`count` reads every record of a folder exactly once, or exits with 2 and names the file and the cause."""

import gzip
import io
import lzma
import random
import zipfile
from pathlib import Path

import pytest
from corpus_files import (
    PACKERS,
    POINTER,
    arrow,
    delimited,
    folder_of,
    parquet,
)
from known_records import BOTH, FIRST, SECOND, WRITERS, lines, pieces_of, records

from pretok_bench import corpus
from pretok_bench.corpus import arrays
from pretok_bench.counting.spreading import TaskSize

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


def zipped(name, content):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as file:
        file.writestr(name, content)
    return buffer.getvalue()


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


def test_a_datasets_documents_are_left_out_and_its_plain_texts_named(count):
    documents = dict.fromkeys(["TERMS_OF_USE.md", "index.html", "refs.bib", "requirements.txt"], b"about it")
    found, message = count({"a.jsonl": lines(FIRST), "b.txt": b"more", **documents}, "--field", "text")
    assert found == pieces_of([*FIRST, "more"])
    assert "TERMS_OF_USE.md" in message
    assert "read whole: b.txt" in message
