"""Array routines that the constructions share."""

import math
from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pretok_bench.automata.limits import Budget

Array = NDArray[Any]


def row_keys(matrix: Array) -> list[bytes]:
    """Each row as a hashable value."""
    if matrix.shape[1] == 0:
        return [b""] * len(matrix)
    rows = np.ascontiguousarray(matrix)
    keys: list[bytes] = rows.view(f"V{rows.shape[1] * rows.itemsize}").ravel().tolist()
    return keys


def number_by_appearance(keys: Iterable[object]) -> Array:
    numbers: dict[object, int] = {}
    return np.array([numbers.setdefault(key, len(numbers)) for key in keys], np.int32)


def first_of_each(numbers: Array) -> Array:
    return np.unique(numbers, return_index=True)[1]


def distinct_rows(matrix: Array) -> tuple[Array, Array]:
    """The distinct rows in order of appearance, and each row's index among them."""
    numbers = number_by_appearance(row_keys(matrix))
    return matrix[first_of_each(numbers)], numbers


def merge_states(transitions: Array, outputs: Array, budget: Budget) -> Array:
    """Numbers states alike when no input leads them to different rows of `outputs` (Moore's refinement)."""
    symbols = distinct_rows(transitions.T)[0].T
    numbers = number_by_appearance(row_keys(outputs))
    while True:
        budget.spend(10 + len(numbers) // 4, symbols.size)
        finer = number_by_appearance(row_keys(np.column_stack([numbers, numbers[symbols]])))
        if finer.max() == numbers.max():
            return numbers
        numbers = finer


def arrays_to_bytes(*arrays: Array) -> bytes:
    """Each array's rank, shape and cells, as little-endian 32-bit words."""
    return b"".join(np.append([array.ndim, *array.shape], array).astype("<i4").tobytes() for array in arrays)


def arrays_from_bytes(data: bytes) -> list[Array]:
    words, arrays = np.frombuffer(data, "<i4"), []
    while len(words):
        rank = words[0]
        shape, words = words[1 : 1 + rank].tolist(), words[1 + rank :]
        cells, words = np.split(words, [math.prod(shape)])
        arrays.append(cells.reshape(shape))
    return arrays
