"""A few texts as records, and their counts according to `regex`."""

import json
from collections import Counter
from functools import partial

import regex
from corpus_files import (
    arrow,
    delimited,
    feather,
    json_lines,
    parquet,
)

from pretok_bench import models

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
PIECE = regex.compile(models.load_model("gpt2").stages[0].regex)
FIRST = ["It's one, two;", ' "three"\n', "茶 😀"]
SECOND = ["four\tfive", "six 6"]
BOTH = FIRST + SECOND


def records(texts):
    return [{"id": number, "text": text} for number, text in enumerate(texts)]


def lines(texts):
    return json_lines(records(texts))


def pieces_of(texts):
    return Counter(piece for text in texts for piece in PIECE.findall(text))
