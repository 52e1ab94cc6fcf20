"""The kinds of file, and what a file's name says of its kind."""

import re
from enum import Enum, auto
from pathlib import PurePath

from pretok_bench.corpus.opening import COMPRESSION_SUFFIXES


class FileFormat(Enum):
    TEXT = auto()
    JSON_LINES = auto()
    JSON = auto()
    CSV = auto()
    TSV = auto()
    PARQUET = auto()
    ARROW = auto()


RECORD_SUFFIXES = {
    **dict.fromkeys([".jsonl", ".ndjson", ".jsonlines"], FileFormat.JSON_LINES),
    **dict.fromkeys([".parquet", ".pq"], FileFormat.PARQUET),
    **dict.fromkeys([".arrow", ".arrows", ".feather", ".ipc"], FileFormat.ARROW),
    ".json": FileFormat.JSON,
    ".csv": FileFormat.CSV,
    ".tsv": FileFormat.TSV,
}
COLUMNAR = (FileFormat.PARQUET, FileFormat.ARROW)

# As in part.jsonl.3, c4.json-00001-of-00512 and part.jsonl.part2.
_SHARD_NUMBER = re.compile(r"(?:[._-](?:of|(?:part|shard)?[_-]?\d+))+$")


def suffix_of(name: str) -> str:
    """The suffix before those of a compression and of a shard's number, in lower case."""
    path = PurePath(name.lower())
    while True:
        suffix = _SHARD_NUMBER.sub("", path.suffix)
        if not path.suffix or (suffix and suffix not in COMPRESSION_SUFFIXES):
            return suffix
        path = PurePath(path.stem)
