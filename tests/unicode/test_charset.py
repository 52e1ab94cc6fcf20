import operator

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pretok_bench.unicode.charset import ANY, CharSet

POINTS = st.one_of(st.integers(0, 12), st.integers(0xD7FC, 0xD802), st.integers(0xDFFE, 0xE004))
WINDOW = {*range(14), *range(0xD7FB, 0xD800), *range(0xE000, 0xE006)}
SETS = st.lists(st.tuples(POINTS, POINTS), max_size=5).map(CharSet.from_ranges)


def seen(members):
    return {code for code in WINDOW if code in members}


@pytest.mark.parametrize("combine", [operator.or_, operator.and_, operator.sub, operator.xor])
@given(SETS, SETS)
def test_operations_agree_with_sets_and_stay_canonical(combine, left, right):
    result = combine(left, right)
    assert seen(result) == combine(seen(left), seen(right))
    assert result == CharSet.from_ranges(result.ranges)


@given(SETS, SETS)
def test_subset_and_complement(left, right):
    assert (left <= right) == (not left - right)
    assert seen(~left) == WINDOW - seen(left)
    assert left | ~left == ANY
