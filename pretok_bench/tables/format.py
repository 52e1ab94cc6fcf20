"""Scanners as the bytes that libpretok loads. libpretok/src/tables.c reads them in the same order.

Numbers are little-endian. An envelope leads: the magic number, then the format's version, the size of the
whole and the CRC-32 of the rest, as 32-bit words. Version 2 adds a coarse form at the end, and tables
without one are written as version 1, which more libraries can load.
"""

import struct
import zlib

import numpy as np

from pretok_bench.automata.coarse import UNKNOWN
from pretok_bench.automata.marked import Mark
from pretok_bench.automata.scanners import Scanners
from pretok_bench.tables.coarse_form import fit_coarse
from pretok_bench.tables.packing import MAX_VECTOR_KEYS, pack_relation
from pretok_bench.tables.partial import VectorScanners, fit_vectors, with_reset_class

MAGIC = b"\x89PRETOK\n"
VERSION = 2
ENVELOPE = struct.Struct("<8sIII")


def enveloped(body: bytes, version: int = VERSION) -> bytes:
    return ENVELOPE.pack(MAGIC, version, ENVELOPE.size + len(body), zlib.crc32(body)) + body


def kernel_tables(scanners: Scanners, max_whole_states: int = MAX_VECTOR_KEYS) -> bytes:
    left, right = with_reset_class(scanners.left), with_reset_class(scanners.right)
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
    fine = fit_vectors(left, right, scanners.marks, max_whole_states)
    if fine:
        parts += _vector_form(fine, drops_text)
    coarse = fit_coarse(scanners) if fine else None
    if coarse:
        parts += [_words(coarse.classes.max() + 1), coarse.classes.astype(np.uint8).tobytes()]
        parts += _vector_form(coarse.scanners, drops_text)
        parts += [states.astype(np.uint8).tobytes() for states in coarse.state_maps]
    return enveloped(b"".join(parts), VERSION if coarse else 1)


def _vector_form(vector: VectorScanners, drops_text: bool) -> list[bytes]:
    parts = []
    for packed in (vector.left, vector.right):
        sizes = _words(len(packed.row), len(packed.entries))
        parts += [sizes, packed.row, packed.limit, packed.offset, packed.entries]
    marks = vector.marks
    for holds in (marks == Mark.START, (marks == Mark.DROP) & drops_text, marks == UNKNOWN):
        planes = pack_relation(holds)
        parts += [_words(len(planes)), *(side for plane in planes for side in plane)]
    return parts


def _words(*values: int) -> bytes:
    return np.array(values, "<u4").tobytes()
