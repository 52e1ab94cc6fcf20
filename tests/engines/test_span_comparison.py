from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from split_oracles import first_mismatch

from pretok_bench.checking.spans import differing_texts
from pretok_bench.workers.batch import Batch, Splits


def splits(*texts, inferred=False):
    spans = np.array([span for text in texts for span in text], np.uint32).reshape(-1, 2)
    return Splits(spans, np.cumsum([0, *map(len, texts)]), inferred)


CUTS = st.sets(st.integers(0, 3)).map(sorted).map(lambda cuts: list(pairwise(cuts)))


@given(st.lists(st.tuples(CUTS, CUTS), max_size=6))
def test_exactly_the_texts_that_differ_are_found(pairs):
    batch = Batch.of([b"abc"] * len(pairs))
    ours, theirs = splits(*(a for a, _ in pairs)), splits(*(b for _, b in pairs))
    assert ours.why_nonsense(batch) is None
    assert list(differing_texts(batch, ours, theirs)) == [i for i, (a, b) in enumerate(pairs) if a != b]


@pytest.mark.parametrize(
    ("actual", "offset", "shown"),
    [
        ([(0, 1), (1, 4)], 1, ["a", "bcd"]),
        ([(0, 2)], 2, ["ab"]),
        ([(0, 2), (3, 4)], 2, ["ab", "d"]),
        ([], 0, []),
    ],
)
def test_the_first_difference_is_shown_in_context(actual, offset, shown):
    found = first_mismatch(
        Batch.of([b"x", b"abcd"]), splits([(0, 1)], [(0, 2), (2, 4)]), splits([(0, 1)], actual)
    )
    assert (found.text_index, found.offset, found.expected, found.actual) == (1, offset, ["ab", "cd"], shown)


def test_equal_strings_in_another_place_pass_only_where_the_place_was_inferred():
    batch, expected = Batch.of([b"concat cat"]), splits([(7, 10)])
    assert first_mismatch(batch, expected, splits([(3, 6)], inferred=True)) is None
    assert first_mismatch(batch, expected, splits([(3, 6)])).offset == 3
