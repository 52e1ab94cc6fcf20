import math
from statistics import NormalDist

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pretok_bench.compare.student import critical_value

TAILS = (0.1, 0.05, 0.025, 0.005, 0.0005)
TABLE = {
    1: (3.078, 6.314, 12.706, 63.657, 636.619),
    2: (1.886, 2.920, 4.303, 9.925, 31.599),
    4: (1.533, 2.132, 2.776, 4.604, 8.610),
    9: (1.383, 1.833, 2.262, 3.250, 4.781),
    30: (1.310, 1.697, 2.042, 2.750, 3.646),
    120: (1.289, 1.658, 1.980, 2.617, 3.373),
}


@pytest.mark.parametrize("freedom", TABLE)
def test_the_printed_table(freedom):
    assert tuple(round(critical_value(tail, freedom), 3) for tail in TAILS) == TABLE[freedom]


@given(st.floats(1e-18, 0.4))
def test_the_closed_forms_far_into_the_tail(tail):
    assert critical_value(tail, 1) == pytest.approx(1 / math.tan(math.pi * tail))
    assert critical_value(tail, 2) == pytest.approx((1 - 2 * tail) / math.sqrt(2 * tail * (1 - tail)))
    assert critical_value(tail, 1e6) == pytest.approx(-NormalDist().inv_cdf(tail), rel=1e-4)


@given(st.floats(1e-9, 0.4), st.floats(1, 500))
def test_it_falls_as_fractional_freedom_rises(tail, freedom):
    assert critical_value(tail, freedom) > critical_value(tail, freedom + 0.5)
