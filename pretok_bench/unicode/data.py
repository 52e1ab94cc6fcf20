"""The format of data.json, which generate.py writes.

A set is one string: the distance from each edge of its ranges to the next, so "65 26 6 26" is [A-Za-z].
Strings load far faster than lists, and a regex needs only a few of the sets.
"""

import json
from functools import cache
from itertools import accumulate, pairwise
from pathlib import Path
from typing import TypedDict

from pretok_bench.unicode.charset import CharSet

FORMAT = 1
PATH = Path(__file__).with_name("data.json")


class Data(TypedDict):
    """Property names are loose: in lower case, with no separators. Several in one key are aliases."""

    format: int
    unicode: str
    sets: dict[str, str]
    """By every name that Oniguruma knows. A block's starts with `in`."""
    script_extensions: dict[str, str]
    kinds: dict[str, str]
    """The names that the standard gives to scripts, to blocks and to binary properties."""
    cases: str
    """Each word is the characters that simple case folding makes equal, led by the one they fold to."""
    long_folds: dict[str, str]
    added: dict[str, str]
    """By version, oldest first."""
    changed: dict[str, str]


@cache
def load() -> Data:
    data: Data = json.loads(PATH.read_bytes())
    return data


def pack(members: CharSet) -> str:
    edges = [0, *(edge for pair in members.ranges for edge in pair)]
    return " ".join(str(later - earlier) for earlier, later in pairwise(edges))


@cache
def unpack(packed: str) -> CharSet:
    edges = accumulate(map(int, packed.split()))
    return CharSet(tuple(zip(edges, edges, strict=True)))


def by_alias(table: dict[str, str]) -> dict[str, str]:
    return {name: packed for names, packed in table.items() for name in names.split()}
