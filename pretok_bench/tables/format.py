"""Scanners as the bytes that the kernel loads. `native/kernel/tables.c` reads them in the same order."""

import numpy as np

from pretok_bench.automata.arrays import Array
from pretok_bench.automata.marked import Mark
from pretok_bench.automata.scanners import Scanners
from pretok_bench.tables.packing import pack_relation, pack_scanner


def kernel_tables(scanners: Scanners) -> bytes:
    left, right = _with_reset_tag(scanners.left), _with_reset_tag(scanners.right)
    drops = scanners.marks == Mark.DROP
    drops_text = bool(drops[:, np.unique(scanners.right)].any())
    alphabet = scanners.alphabet
    parts = [
        _words(left.shape[1], len(left), len(right), len(alphabet.starts), drops_text),
        alphabet.starts.astype(np.uint32).tobytes(),
        alphabet.labels.astype(np.uint8).tobytes(),
        left.T.tobytes(),
        right.T.tobytes(),
        scanners.marks.tobytes(),
    ]

    packed_left, packed_right = pack_scanner(left), pack_scanner(right)
    if packed_left and packed_right:
        for packed in (packed_left, packed_right):
            parts += [_words(len(packed.entries)), packed.row, packed.limit, packed.offset, packed.entries]
        for planes in (pack_relation(scanners.marks == Mark.START), pack_relation(drops & drops_text)):
            parts += [_words(len(planes)), *(side for plane in planes for side in plane)]
    return b"".join(parts)


def _with_reset_tag(transitions: Array) -> Array:
    """The last tag is no class: it stands between texts and sends a scanner back to state 0."""
    return np.pad(transitions, ((0, 0), (0, 1))).astype(np.uint16)


def _words(*values: int) -> bytes:
    return np.array(values, np.uint32).tobytes()
