"""Classes keep their edges, also beside the surrogates and at the ends of Unicode."""

from itertools import combinations_with_replacement

import pytest
from kernel_oracle import kernel, stage

EDGES = [0, 1, 0x7F, 0x80, 0xD7FE, 0xD7FF, 0xE000, 0xE001, 0xFFFF, 0x10000, 0x10FFFE, 0x10FFFF]


@pytest.mark.parametrize("negated", [False, True])
def test_a_range_holds_just_its_members(negated):
    text = "".join(map(chr, EDGES))
    for first, last in combinations_with_replacement(EDGES, 2):
        regex = rf"[{'^' * negated}\x{{{first:x}}}-\x{{{last:x}}}]"
        matches = kernel((stage(regex, "removed", invert=True),), "scalar").split(text)
        assert matches == [chr(code) for code in EDGES if (first <= code <= last) != negated], regex
