"""The scanners as the flat tables that every portable template reads."""

from dataclasses import dataclass

import numpy as np

from pretok_bench.automata.arrays import Array, distinct_rows
from pretok_bench.automata.scanners import Scanners
from pretok_bench.unicode.charset import CODE_POINT_LIMIT

_ASCII_END, _BMP_END = 0x80, 0x10000
# The code points that differ only in their last byte of UTF-8.
_PAGE = 64
_SURROGATES = slice(0xD800, 0xE000)
_REPLACEMENT = 0xFFFD


@dataclass(frozen=True)
class Table:
    entries: list[int]
    row: int = 0
    """The entries in a row, if it has rows."""
    is_letters: bool = False
    """Its entries are written as the bytes of a string, which takes a third of the room of numbers."""


def portable_values(scanners: Scanners) -> dict[str, Table | str]:
    classes = scanners.alphabet.class_ids_of(np.arange(CODE_POINT_LIMIT)).astype(np.uint8)
    classes[_SURROGATES] = classes[_REPLACEMENT]
    leaves, pages = distinct_rows(classes[:_BMP_END].reshape(-1, _PAGE))
    # Pages for the other planes, which real text seldom visits, would double the size of the file.
    astral = classes[_BMP_END:]
    starts = np.flatnonzero(np.append(True, astral[1:] != astral[:-1]))
    # Class 0 is written as A, unless the last class would then be no byte.
    first_letter = min(ord("A"), 0xFF - int(classes.max()))
    return {
        "left_states": str(len(scanners.left)),
        "right_states": str(len(scanners.right)),
        "first_letter": str(first_letter),
        "ascii": Table(classes[:_ASCII_END].tolist()),
        "pages": Table(pages.tolist()),
        "leaves": Table((leaves.ravel() + first_letter).tolist(), _PAGE, is_letters=True),
        "astral_starts": Table(starts.tolist()),
        "astral_classes": Table((astral[starts] + first_letter).tolist(), _PAGE, is_letters=True),
        "next_left": _by_rows(scanners.left.T),
        "next_right": _by_rows(_with_unsure_state(scanners.right).T),
        "marks": _by_rows(scanners.marks),
    }


def _by_rows(array: Array) -> Table:
    return Table(array.ravel().tolist(), array.shape[1])


def _with_unsure_state(right: Array) -> Array:
    """Adds a state for "any state", which is left on each class that takes all states to the same one."""
    is_decisive = (right == right[0]).all(axis=0)
    return np.vstack([right, np.where(is_decisive, right[0], len(right))])
