import csv
import json
import os
import re
import threading
from collections import Counter
from pathlib import Path

import pandas
import pyarrow.parquet as pq
import pytest
import regex

from pretok_bench import corpus, models
from pretok_bench.corpus.shards import after_line_end, tasks_of

AWKWARD = ["=1+1", "+x", " -2", "@a", "'=b", "'s", "007", 'a,"b"\r\n', "\0", "\u2028", "NA"]


def read_counts(path):
    if path.endswith(".parquet"):
        rows = pq.read_table(path).to_pylist()
    elif path.endswith(".jsonl"):
        rows = map(json.loads, Path(path).read_bytes().decode().splitlines())
    else:
        with open(path, encoding="utf-8", newline="") as file:
            rows = list(csv.DictReader(file))
        assert not any(row["piece"].lstrip().startswith(tuple("=+-@")) for row in rows)
        rows = [row | {"piece": re.sub(r"^'(?='*\s*[=+@-])", "", row["piece"])} for row in rows]
    return [(row["piece"], int(row["count"])) for row in rows]


def by_regex(name, texts):
    pattern = regex.compile(models.load_model(name).stages[0].regex)
    counts = Counter(piece for text in texts for piece in pattern.findall(text))
    return sorted(counts.items(), key=lambda item: (-item[1], item[0].encode()))


@pytest.mark.parametrize("jobs", [1, 2])
def test_the_counts_are_those_of_regex_however_the_files_are_divided(run, mixed_corpus, small_tasks, jobs):
    folder, rows = mixed_corpus
    expected = by_regex("o200k", [text for texts in rows.values() for text in texts])
    status, out, _ = run("count", "--model", "o200k", "--input", folder, "--out", "a.parquet", "--jobs", jobs)
    assert (status, read_counts("a.parquet")) == (0, expected)
    assert f"{sum(count for _, count in expected):,} pieces, {len(expected):,} distinct" in out


def test_only_what_can_be_read_from_the_middle_is_divided(mixed_corpus):
    sources = corpus.open_inputs([mixed_corpus[0]]).sources
    shards = [shard for task in tasks_of(sources, 10_000, after_line_end) for shard in task]
    counts = Counter(sources[shard.row].name for shard in shards)
    assert counts.pop("packed") == 1
    assert min(counts.values()) > 3
    told = []
    for shard in shards:
        for blocks in shard.documents(told.append):
            list(blocks)
    assert sum(told) == sum(path.stat().st_size for path in mixed_corpus[0].iterdir())


def test_a_text_with_no_safe_place_is_not_cut(run, small_tasks):
    Path("a.txt").write_text("1" * 30_001)
    run("count", "--model", "cl100k", "--input", "a.txt", "--out", "a.jsonl")
    assert read_counts("a.jsonl") == [("111", 10_000), ("1", 1)]


@pytest.mark.parametrize("name", ["a.parquet", "a.jsonl", "a.csv"])
def test_every_piece_comes_back_from_each_format(run, name):
    Path("in.txt").write_bytes(
        "~".join(piece for rank, piece in enumerate(AWKWARD) for _ in range(20 - rank)).encode()
    )
    run("count", "--regex", "~", "--input", "in.txt", "--out", name)
    assert read_counts(name)[1:] == [(piece, 20 - rank) for rank, piece in enumerate(AWKWARD)]


def test_pandas_gets_every_piece_back_from_piece_json(run):
    pieces = [*AWKWARD, "=", "null", "1e5", " ", "\r", "\\", "茶"]
    Path("in.jsonl").write_text("".join(json.dumps({"text": piece}) + "\n" for piece in pieces))
    run("count", "--regex", "~", "--input", "in.jsonl", "--out", "a.csv")
    assert sorted(pandas.read_csv("a.csv")["piece_json"].map(json.loads)) == sorted(pieces)


def test_a_pipe_whose_name_tells_its_form_is_read_from_its_start(run):
    os.mkfifo(pipe := Path("records.jsonl"))
    threading.Thread(target=pipe.write_bytes, args=[b'{"text": "abc"}\n' * 8192], daemon=True).start()
    run("count", "--model", "gpt2", "--input", pipe, "--out", "a.csv")
    assert Path("a.csv").read_bytes() == b'piece,count,piece_json\n"abc",8192,"""abc"""\n'


def test_top_and_a_pipe_longer_than_what_is_kept_of_it(run):
    piped = b" b a c b" * 50_000
    run("count", "--model", "gpt2", "--input", "-", "--out", "a.csv", "--top", 2, "--jobs", 2, stdin=piped)
    assert read_counts("a.csv") == [(" b", 100_000), (" a", 50_000)]


def test_special_tokens_are_pieces_on_request(run, small_tasks):
    split = {"type": "ByteLevel", "add_prefix_space": False, "use_regex": True}
    tokens = [{"id": 0, "content": "<|end of text|>", "special": True}]
    Path("tokenizer.json").write_text(json.dumps({"pre_tokenizer": split, "added_tokens": tokens}))
    Path("a.txt").write_text(("Done.<|end of text|>" + " so" * 200 + "\n") * 100)
    run("count", "--model", "tokenizer.json", "--input", "a.txt", "--out", "a.jsonl", "--special-tokens")
    assert read_counts("a.jsonl") == [
        (" so", 20_000),
        *((piece, 100) for piece in ("\n", ".", "<|end of text|>", "Done")),
    ]


@pytest.mark.parametrize("jobs", [1, 2])
def test_a_late_fault_names_its_line_and_leaves_the_old_output(run, small_tasks, jobs):
    Path("in.jsonl").write_text('{"text": "word"}\n' * 4_000 + "{oops\n")
    Path("a.csv").write_text("old")
    status, _, err = run("count", "--model", "gpt2", "--input", "in.jsonl", "--out", "a.csv", "--jobs", jobs)
    assert (status, Path("a.csv").read_text()) == (2, "old")
    assert "in.jsonl, line 4001 is not JSON" in err
    assert sorted(path.name for path in Path().iterdir()) == ["a.csv", "in.jsonl"]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("--input in.jsonl --out in.jsonl", "will not replace"),
        ("--input in.jsonl --out a.txt", ".parquet, .jsonl or .csv"),
        ("--input in.jsonl --out absent/a.csv", "no folder"),
        ("--input blank.jsonl --out a.csv", "it is empty"),
        ("--out a.csv", "give --input"),
        ("--input in.jsonl --out a.csv --model o200k", "one model"),
        ("--input in.jsonl --out a.csv --jobs 2 --scheduler tcp://127.0.0.1:1", "not both"),
        ("--input in.jsonl --out a.csv --scheduler http://127.0.0.1:1", "such as tcp://"),
        ("--input in.jsonl --out a.csv --scheduler tcp://127.0.0.1:x", "such as tcp://"),
    ],
)
def test_bad_usage_is_one_message(run, options, cause):
    Path("in.jsonl").write_text('{"text": "a"}')
    Path("blank.jsonl").write_text("\n")
    status, out, err = run("count", "--model", "gpt2", *options.split())
    assert (status, out, err.count("\n")) == (2, "", 1)
    assert cause in err
