"""Seeded ways to sample and group texts."""

import math
import random
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice, product
from typing import TypeVar

T = TypeVar("T")


def seeded() -> random.Random:
    return random.Random(0)


def some_of(choices: Sequence[Sequence[str]], max_cases: int, max_characters: int) -> Iterator[str]:
    """Each way to join one choice from every list or, where those are too many, a fair sample."""
    total = math.prod(map(len, choices))
    if not total:
        return iter(())
    allowed = min(max_cases, int(max_characters / max(1, sum(map(mean_length, choices)))))
    if total <= allowed:
        return map("".join, product(*choices))
    rng = seeded()
    return map("".join, zip(*(rng.choices(options, k=allowed) for options in choices), strict=True))


def pairs(characters: Sequence[str]) -> list[str]:
    return [first + second for first in characters for second in characters]


def groups(items: Iterable[T], size: int) -> Iterator[list[T]]:
    stream = iter(items)
    while group := list(islice(stream, size)):
        yield group


def mean_length(texts: Sequence[str]) -> float:
    return sum(map(len, texts)) / len(texts)


def repeated(unit: str, size_bytes: int) -> str:
    return unit * (size_bytes // len(unit.encode()))
