"""Array routines that the constructions share."""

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


def label_by_appearance(keys: Iterable[object]) -> Array:
    labels: dict[object, int] = {}
    return np.array([labels.setdefault(key, len(labels)) for key in keys], np.int32)


def first_of_each(labels: Array) -> Array:
    return np.unique(labels, return_index=True)[1]


def distinct_rows(matrix: Array) -> tuple[Array, Array]:
    """The distinct rows in order of appearance, and each row's index among them."""
    labels = label_by_appearance(row_keys(matrix))
    return matrix[first_of_each(labels)], labels


def merge_states(transitions: Array, outputs: Array, budget: Budget) -> Array:
    """Labels states alike when no input leads them to different rows of `outputs` (Moore's refinement)."""
    symbols = distinct_rows(transitions.T)[0].T
    labels = label_by_appearance(row_keys(outputs))
    while True:
        budget.spend(10 + len(labels) // 4, symbols.size)
        finer = label_by_appearance(row_keys(np.column_stack([labels, labels[symbols]])))
        if finer.max() == labels.max():
            return labels
        labels = finer
