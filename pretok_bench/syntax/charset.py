"""Sets of Unicode scalar values, held as ranges."""

from bisect import bisect_right
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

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
            if merged and start <= merged[-1][1]:
                merged[-1] = (merged[-1][0], max(stop, merged[-1][1]))
            else:
                merged.append((start, stop))
        clipped = (
            (max(start, low), min(stop, high)) for low, high in _SCALAR_RANGES for start, stop in merged
        )
        return cls(tuple((start, stop) for start, stop in clipped if start < stop))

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
        return CharSet.from_ranges(zip(edges[::2], edges[1::2], strict=True))

    def __and__(self, other: "CharSet") -> "CharSet":
        return ~(~self | ~other)

    def __sub__(self, other: "CharSet") -> "CharSet":
        return ~(~self | other)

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
        for start, stop in self.ranges:
            yield from range(start, stop)

    def __len__(self) -> int:
        return sum(stop - start for start, stop in self.ranges)


ANY = CharSet(_SCALAR_RANGES)
