"""Scanners that fit a vector unit: whole ones if they are small, and otherwise their first states.

States are numbered by the shortest text that reaches them, so ordinary text keeps to the first. A *partial*
scanner has those and one more, which stands for any state. The kernel marks serially where that one occurs.
"""

from dataclasses import dataclass

import numpy as np

from pretok_bench.automata.arrays import Array
from pretok_bench.automata.coarse import UNKNOWN
from pretok_bench.tables.packing import PackedScanner, pack_scanner

_MAX_KNOWN_STATES = 31


@dataclass(frozen=True)
class VectorScanners:
    left: PackedScanner
    right: PackedScanner
    marks: Array


def with_reset_class(transitions: Array) -> Array:
    """The last class holds no character: it stands between texts and sends a scanner back to state 0."""
    return np.pad(transitions, ((0, 0), (0, 1))).astype("<u2")


def fit_vectors(left: Array, right: Array, marks: Array, max_whole_states: int) -> VectorScanners | None:
    """None if the model must run on the scalar path. The last class of the scanners is the reset."""
    packed = [_pack(transitions, max_whole_states) for transitions in (left, right)]
    if not (packed[0] and packed[1]):
        return None
    (packed_left, known_lefts), (packed_right, known_rights) = packed[0], packed[1]
    kept = np.full((len(packed_left.row), len(packed_right.row)), UNKNOWN)
    kept[:known_lefts, :known_rights] = marks[:known_lefts, :known_rights]
    return VectorScanners(packed_left, packed_right, kept)


def _pack(transitions: Array, max_whole_states: int) -> tuple[PackedScanner, int] | None:
    """With the number of its states that are known."""
    if len(transitions) <= max_whole_states and (whole := pack_scanner(transitions)):
        return whole, len(transitions)
    known = min(_MAX_KNOWN_STATES, max_whole_states - 1, len(transitions))
    # Only a class that leads every state to the same place brings a lost scanner back on track.
    from_any = np.where((transitions == transitions[0]).all(axis=0), transitions[0], known)
    if (from_any[:-1] >= known).all():
        return None
    partial = pack_scanner(np.minimum(np.vstack([transitions[:known], from_any]), known))
    return (partial, known) if partial else None
