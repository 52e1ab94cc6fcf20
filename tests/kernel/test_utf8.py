"""The kernel's UTF-8 check against Python's decoder."""

from functools import cache
from itertools import product

import pytest
from kernel_builds import TARGETS, accepts, on
from kernel_oracle import CHUNK, TILE, kernel_spans

from pretok_bench.native._kernel import ISAS
from pretok_bench.tables import compiled_tables

EDGE_BYTES = bytes.fromhex("00 7f 80 8f 90 9f a0 bf c0 c1 c2 df e0 e1 ed ef f0 f1 f4 f5 ff")
FAULTS = [b"\x80", b"\xc3", b"\xe4\xb8", b"\xf0\x9f\x98", b"\xc0\xaf", b"\xed\xa0\x80", b"\xf4\x90\x80\x80"]
VALID = [character.encode() for character in "é中😀"]


@cache
def cases():
    texts = [bytes(values) for length in range(4) for values in product(EDGE_BYTES, repeat=length)]
    texts += map(
        bytes, product(b"\xe1\xf0\xf1\xf4\xf5", EDGE_BYTES, b"\x7f\x80\xbf\xc2", b"\x7f\x80\xbf\xc2")
    )
    texts += [b"a" * 62 + text + b"a" * 70 for text in texts[::3]]
    texts += [
        b"a" * 70 + bytes([first, second]) + b"\x80" * rest
        for first in range(0x80, 0x100)
        for second in range(0x70, 0xD0, 0x10)
        for rest in range(3)
    ]
    places = [*range(70), *range(505, 520), *range(1020, 1032), *range(TILE - 4, TILE + 2)]
    for sequence, place, after in product(FAULTS + VALID, places, (0, 1, 600)):
        texts.append(b"a" * place + sequence + b"a" * after)
    return texts, [accepts(bytes.decode, text) for text in texts]


@on(TARGETS)
def test_agrees_with_python(target):
    texts, expected = cases()
    found = target.are_utf8(compiled_tables(()), texts)
    assert [text for text, one, other in zip(texts, found, expected, strict=True) if one != other] == []


@pytest.mark.parametrize("sequence", [*FAULTS, *VALID, b"\x80" * 5, VALID[2] + b"\x80"])
def test_threads_agree_at_the_edge_of_a_chunk(sequence):
    for shift, after in product(range(6), (0, 9)):
        text = b"a" * (CHUNK - shift) + sequence + b"a" * after
        assert accepts(lambda text: kernel_spans((), ISAS[0], text, 2), text) == (sequence in VALID)
