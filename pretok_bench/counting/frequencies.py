"""Distinct byte strings and their counts, in arrays: a tenth of a Counter's memory, and quick to send."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from pretok_bench.corpus.arrays import strings_of


def _arrow(numbers: NDArray[Any]) -> Any:
    # `pa.array` and `to_numpy` would import pandas where it is installed, which takes a second.
    data = pa.py_buffer(np.ascontiguousarray(numbers, np.int64))
    return pa.Array.from_buffers(pa.int64(), len(numbers), [None, data])


def _numpy(numbers: Any, dtype: str) -> NDArray[Any]:
    return np.frombuffer(numbers.buffers()[1] or b"", dtype, numbers.offset + len(numbers))[numbers.offset :]


def taken(strings: Any, indices: NDArray[Any]) -> Any:
    return strings.take(_arrow(indices))


@dataclass(frozen=True)
class Frequencies:
    keys: Any
    """An Arrow array of `large_binary`."""
    counts: NDArray[np.int64]

    @classmethod
    def of(cls, strings: Any, counts: NDArray[np.int64] | int = 1) -> Self:
        """Adds up the counts of equal strings."""
        encoded = strings.dictionary_encode()
        totals = np.zeros(len(encoded.dictionary), np.int64)
        np.add.at(totals, _numpy(encoded.indices, "int32"), counts)
        return cls(encoded.dictionary, totals)

    @classmethod
    def merged(cls, parts: Sequence[Self]) -> Self:
        if not parts:
            return cls(strings_of(b"", bytes(8)), np.zeros(0, np.int64))
        if len(parts) == 1:
            return parts[0]
        return cls.of(pa.concat_arrays([p.keys for p in parts]), np.concatenate([p.counts for p in parts]))

    def __len__(self) -> int:
        return len(self.counts)

    def commonest(self, limit: int | None = None) -> Self:
        """Equal counts go by their keys' bytes, so that the order of the input does not show."""
        order = pc.sort_indices(self.table(), [("count", "descending"), ("key", "ascending")])[:limit]
        return type(self)(self.keys.take(order), self.counts[_numpy(order, "uint64")])

    def table(self) -> Any:
        return pa.Table.from_arrays([self.keys, _arrow(self.counts)], ["key", "count"])


class Total:
    """Merges once the new parts outweigh the old total, so that the time is linear in all that is added."""

    def __init__(self) -> None:
        self._parts: list[Frequencies] = []
        self._waiting = 0

    def add(self, part: Frequencies) -> None:
        self._parts.append(part)
        self._waiting += len(part)
        if self._waiting > len(self._parts[0]):
            self.result()

    def result(self) -> Frequencies:
        self._parts, self._waiting = [Frequencies.merged(self._parts)], 0
        return self._parts[0]
