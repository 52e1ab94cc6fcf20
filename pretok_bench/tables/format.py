"""Scanners as the bytes that libpretok loads. libpretok/src/tables.c reads them in the same order.

Numbers are little-endian. An envelope leads: the magic number, then the format's version, the size of the
whole and the CRC-32 of the rest, as 32-bit words.
"""

import struct
import zlib

import numpy as np

from pretok_bench.automata.arrays import Array
from pretok_bench.automata.marked import Mark
from pretok_bench.automata.scanners import Scanners
from pretok_bench.tables.packing import MAX_VECTOR_KEYS, pack_relation
from pretok_bench.tables.partial import UNKNOWN, fit_vectors

MAGIC = b"\x89PRETOK\n"
VERSION = 1
ENVELOPE = struct.Struct("<8sIII")


def enveloped(body: bytes) -> bytes:
    return ENVELOPE.pack(MAGIC, VERSION, ENVELOPE.size + len(body), zlib.crc32(body)) + body


def kernel_tables(scanners: Scanners, max_whole_states: int = MAX_VECTOR_KEYS) -> bytes:
    left, right = _with_reset_class(scanners.left), _with_reset_class(scanners.right)
    drops_text = bool((scanners.marks[:, np.unique(scanners.right)] == Mark.DROP).any())
    alphabet = scanners.alphabet
    parts = [
        _words(left.shape[1], len(left), len(right), len(alphabet.starts), drops_text),
        alphabet.starts.astype("<u4").tobytes(),
        alphabet.class_ids.astype(np.uint8).tobytes(),
        left.T.tobytes(),
        right.T.tobytes(),
        scanners.marks.astype(np.uint8).tobytes(),
    ]

    if vector := fit_vectors(left, right, scanners.marks, max_whole_states):
        for packed in (vector.left, vector.right):
            sizes = _words(len(packed.row), len(packed.entries))
            parts += [sizes, packed.row, packed.limit, packed.offset, packed.entries]
        marks = vector.marks
        for holds in (marks == Mark.START, (marks == Mark.DROP) & drops_text, marks == UNKNOWN):
            planes = pack_relation(holds)
            parts += [_words(len(planes)), *(side for plane in planes for side in plane)]
    return enveloped(b"".join(parts))


def _with_reset_class(transitions: Array) -> Array:
    """The last class holds no character: it stands between texts and sends a scanner back to state 0."""
    return np.pad(transitions, ((0, 0), (0, 1))).astype("<u2")


def _words(*values: int) -> bytes:
    return np.array(values, "<u4").tobytes()
