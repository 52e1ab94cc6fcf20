"""Chooses coarse scanners for a model that is too large for lookups of one shuffle."""

from dataclasses import dataclass

import numpy as np

from pretok_bench.automata.arrays import Array
from pretok_bench.automata.coarse import UNKNOWN, CoarseScanners, SetScanner, coarse_scanners, only_members
from pretok_bench.automata.scanners import Scanners
from pretok_bench.tables.packing import ENTRIES_PER_SHUFFLE, MAX_VECTOR_KEYS, PackedScanner
from pretok_bench.tables.partial import VectorScanners, fit_vectors, with_reset_class

_MAX_UNKNOWN_SHARE = 0.03
_SETTLING_STEPS = 32


@dataclass(frozen=True)
class CoarseForm:
    classes: Array
    """The coarse class of each true one. The reset is the last of both."""
    scanners: VectorScanners
    state_maps: tuple[Array, ...]
    """For each scanner: a state for each true one, and the true one for each state or else -1."""


def fit_coarse(scanners: Scanners) -> CoarseForm | None:
    """The form that knows the most marks. None if the model needs none, or none knows enough."""
    keys = max(len(scanners.left), len(scanners.right), scanners.left.shape[1] + 1)
    if not ENTRIES_PER_SHUFFLE < keys <= MAX_VECTOR_KEYS:
        return None
    best, least_share = None, _MAX_UNKNOWN_SHARE
    for coarse in coarse_scanners(scanners, ENTRIES_PER_SHUFFLE - 1):
        share = _unknown_share(scanners, coarse)
        if share < least_share and (form := _packed(coarse)):
            best, least_share = form, share
    return best


def _unknown_share(scanners: Scanners, coarse: CoarseScanners) -> float:
    """In random printable ASCII, which favours no language. States past the first few count as unknown."""
    classes = coarse.classes[scanners.alphabet.class_ids_of(np.arange(0x20, 0x7F))]

    def shares_of_states(scanner: SetScanner) -> Array:
        count = len(scanner.transitions)
        chances = np.eye(count)[scanner.transitions[:, classes]].mean(axis=1)
        shares: Array = np.linalg.matrix_power(chances, _SETTLING_STEPS)[0]
        if count <= ENTRIES_PER_SHUFFLE:
            return shares
        return shares * (np.arange(count) < ENTRIES_PER_SHUFFLE - 1)

    known = shares_of_states(coarse.left) @ (coarse.marks != UNKNOWN) @ shares_of_states(coarse.right)
    # Rounded, so that every machine makes the same choice.
    return round(1 - float(known), 6)


def _packed(coarse: CoarseScanners) -> CoarseForm | None:
    left, right = with_reset_class(coarse.left.transitions), with_reset_class(coarse.right.transitions)
    vector = fit_vectors(left, right, coarse.marks, ENTRIES_PER_SHUFFLE)
    if not vector:
        return None
    maps = (*_state_maps(coarse.left.sets, vector.left), *_state_maps(coarse.right.sets, vector.right))
    return CoarseForm(np.append(coarse.classes, left.shape[1] - 1), vector, maps)


def _state_maps(sets: Array, packed: PackedScanner) -> tuple[Array, Array]:
    if len(packed.row) < len(sets):
        sets = np.vstack([sets[: len(packed.row) - 1], np.ones(sets.shape[1], bool)])
    smallest_sets = np.where(sets, sets.sum(axis=1, keepdims=True), np.inf).argmin(axis=0)
    return smallest_sets, only_members(sets)
