"""Sets of Unicode scalar values, held as ranges."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain, starmap

CODE_POINT_LIMIT = 0x110000
_SCALAR_RANGES = ((0, 0xD800), (0xE000, CODE_POINT_LIMIT))


@dataclass(frozen=True)
class CharSet:
    """Half-open ranges: sorted, apart and free of surrogates, so equal sets compare equal."""

    ranges: tuple[tuple[int, int], ...] = ()

    @classmethod
    def from_ranges(cls, ranges: Iterable[tuple[int, int]]) -> "CharSet":
        merged: list[tuple[int, int]] = []
        for start, stop in sorted(ranges):
            if not merged or start > merged[-1][1]:
                if start < stop:
                    merged.append((start, stop))
            elif stop > merged[-1][1]:
                merged[-1] = (merged[-1][0], stop)
        return ANY & cls(tuple(merged))

    @classmethod
    def of(cls, characters: str) -> "CharSet":
        return cls.from_ranges((ord(character), ord(character) + 1) for character in characters)

    @classmethod
    def union(cls, sets: Iterable["CharSet"]) -> "CharSet":
        return cls.from_ranges(pair for members in sets for pair in members.ranges)

    def __or__(self, other: "CharSet") -> "CharSet":
        return CharSet.from_ranges(self.ranges + other.ranges)

    def __invert__(self) -> "CharSet":
        edges = [0, *(edge for pair in self.ranges for edge in pair), CODE_POINT_LIMIT]
        return ANY & CharSet(tuple(zip(edges[::2], edges[1::2], strict=True)))

    def __and__(self, other: "CharSet") -> "CharSet":
        few, many = sorted((self.ranges, other.ranges), key=len)
        common: list[tuple[int, int]] = []
        for low, high in few:
            first = max(bisect_left(many, (low,)) - 1, 0)
            near = many[first : bisect_left(many, (high,), first)]
            # Only the outer two can reach beyond this range.
            for start, stop in near[:1]:
                if max(start, low) < min(stop, high):
                    common.append((max(start, low), min(stop, high)))
            common += near[1:-1]
            for start, stop in near[1:][-1:]:
                if start < min(stop, high):
                    common.append((start, min(stop, high)))
        return CharSet(tuple(common))

    def __sub__(self, other: "CharSet") -> "CharSet":
        return self & ~other

    def __xor__(self, other: "CharSet") -> "CharSet":
        return (self - other) | (other - self)

    def __le__(self, other: "CharSet") -> bool:
        for start, stop in self.ranges:
            index = bisect_right(other.ranges, (start, CODE_POINT_LIMIT))
            if index == 0 or other.ranges[index - 1][1] < stop:
                return False
        return True

    def __bool__(self) -> bool:
        return bool(self.ranges)

    def __contains__(self, code_point: int) -> bool:
        index = bisect_right(self.ranges, (code_point, CODE_POINT_LIMIT))
        return index > 0 and code_point < self.ranges[index - 1][1]

    def __iter__(self) -> Iterator[int]:
        return chain.from_iterable(starmap(range, self.ranges))

    def __len__(self) -> int:
        return sum(stop - start for start, stop in self.ranges)


ANY = CharSet(_SCALAR_RANGES)
