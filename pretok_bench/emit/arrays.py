"""The machines of a file as the flat tables that every portable template reads."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import reduce

import numpy as np

from pretok_bench.automata.alphabet import Alphabet, refine
from pretok_bench.automata.arrays import Array, distinct_rows, first_of_each
from pretok_bench.automata.limits import MAX_CLASSES
from pretok_bench.automata.one_pass import MAX_PENDING, build_one_pass
from pretok_bench.automata.scanners import Scanners
from pretok_bench.errors import InputError
from pretok_bench.unicode.charset import CODE_POINT_LIMIT

_ASCII_END, _BMP_END = 0x80, 0x10000
# The code points that differ only in their last byte of UTF-8.
_PAGE = 64
_SURROGATES = slice(0xD800, 0xE000)
_REPLACEMENT = 0xFFFD
_MARKS_PER_ENTRY = 8


@dataclass(frozen=True)
class Table:
    rows: list[list[int]]
    is_letters: bool = False
    """Its entries are written as the bytes of a string, which takes a third of the room of numbers."""

    @property
    def entries(self) -> list[int]:
        return [entry for row in self.rows for entry in row]


@dataclass(frozen=True)
class PortableTables:
    values: dict[str, Table | str]
    kinds: set[str]
    """Which of "one_pass" and "two_scanners" the models need."""
    places: list[str]
    """For each model, the numbers that find its part of the tables, as the arguments of a call."""


def portable_tables(models: Sequence[Scanners]) -> PortableTables:
    distinct = {scanners.to_bytes(): scanners for scanners in models}
    machines = {key: build_one_pass(scanners) for key, scanners in distinct.items()}
    kinds = {"one_pass" if machine else "two_scanners" for machine in machines.values()}
    classes = _shared_classes([scanners.alphabet for scanners in distinct.values()])
    examples = first_of_each(classes)

    rows: list[list[int]] = []
    next_states: list[list[int]] = []
    pops: list[list[int]] = []
    marks: list[list[int]] = []
    places = {}
    # The one-pass machines come first, so that `pops` can end with them.
    for key in sorted(distinct, key=lambda key: machines[key] is None):
        scanners, machine = distinct[key], machines[key]
        own_classes = scanners.alphabet.class_ids_of(examples)
        if machine:
            # The end of the text is one more class, which leads to no state.
            by_class = np.pad(machine.next.T, [(0, 1), (0, 0)])
            own_classes = np.append(own_classes, len(by_class) - 1)
            pops += machine.pops.T.tolist()
            for_scanners = [0, 0, 0] if "two_scanners" in kinds else []
        else:
            by_class = np.vstack([scanners.left, _with_unsure_state(scanners.right)]).T
            for_scanners = [len(scanners.left), len(scanners.right), _MARKS_PER_ENTRY * _size(marks)]
            marks.append(_packed(scanners.marks))
        places[key] = ", ".join(map(str, [_size(rows), *for_scanners]))
        rows.append((_size(next_states) + own_classes * by_class.shape[1]).tolist())
        next_states += by_class.tolist()

    values: dict[str, Table | str] = {
        **_class_tables(classes),
        "end_class": str(len(examples)),
        "pending": str(MAX_PENDING),
        "rows": Table(rows),
        "next": Table(next_states),
        "pops": Table(pops),
        "marks": Table(marks),
    }
    return PortableTables(values, kinds, [places[scanners.to_bytes()] for scanners in models])


def _shared_classes(alphabets: Sequence[Alphabet]) -> Array:
    """The class of each code point. The commonest classes come first, as only those get plain letters."""
    shared = reduce(lambda first, second: refine(first, second)[0], alphabets)
    if shared.class_ids.max() >= MAX_CLASSES:
        raise InputError(
            f"together these models tell more than {MAX_CLASSES} classes of characters apart; "
            "emit them into several files"
        )
    classes = shared.class_ids_of(np.arange(CODE_POINT_LIMIT)).astype(np.uint8)
    classes[_SURROGATES] = classes[_REPLACEMENT]
    counts = np.bincount(distinct_rows(classes.reshape(-1, _PAGE))[0].ravel())
    ranks = np.argsort(np.argsort(-counts, kind="stable"))
    return ranks.astype(np.uint8)[classes]


def _class_tables(classes: Array) -> dict[str, Table | str]:
    """A trie of three levels. ASCII can skip the first two, and any code point below U+10000 the first."""
    leaves, pages = _trie_level(classes, _ASCII_END // _PAGE)
    pages, groups = _trie_level(pages, _BMP_END // _PAGE // _PAGE)
    # Class 0 is written as A, unless the last class would then be no byte.
    first_letter = min(ord("A"), 0xFF - int(classes.max()))
    return {
        "first_letter": str(first_letter),
        "ascii": Table([classes[:_ASCII_END].tolist()]),
        "groups": Table([groups.tolist()]),
        "pages": Table([pages.ravel().tolist()]),
        "leaves": Table((leaves + first_letter).tolist(), is_letters=True),
    }


def _trie_level(entries: Array, fixed: int) -> tuple[Array, Array]:
    """The distinct runs of 64 entries, and each run's index among them. The first `fixed` stay in place."""
    runs = entries.reshape(-1, _PAGE)
    distinct, indices = distinct_rows(runs[fixed:])
    return np.vstack([runs[:fixed], distinct]), np.append(np.arange(fixed), fixed + indices)


def _size(rows: list[list[int]]) -> int:
    return sum(map(len, rows))


def _packed(marks: Array) -> list[int]:
    padded = np.pad(marks.ravel(), (0, -marks.size % _MARKS_PER_ENTRY)).reshape(-1, _MARKS_PER_ENTRY)
    entries: list[int] = (padded @ 4 ** np.arange(_MARKS_PER_ENTRY)).tolist()
    return entries


def _with_unsure_state(right: Array) -> Array:
    """Adds a state for "any state", which is left on each class that takes all states to the same one."""
    is_decisive = (right == right[0]).all(axis=0)
    return np.vstack([right, np.where(is_decisive, right[0], len(right))])
