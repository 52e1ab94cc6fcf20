"""The tables that docs/architecture.md shows."""

import pretok_bench
from pretok_bench import models
from pretok_bench.tables import compiler

REGEX = r" ?[^ ]+| +(?![^ ])"


def test_the_marked_dfa():
    dfa = compiler.marked_dfa(models.from_regexes(REGEX).stages)
    assert dfa.transitions[:, :, :2].reshape(-1, 4).tolist() == [
        [-1, 1, -1, 2],
        [1, -1, -1, 2],
        [1, -1, 3, 4],
        [-1, -1, 3, 4],
        [1, -1, -1, -1],
    ]
    assert dfa.accepting.tolist() == [True, True, True, True, False]


def test_the_scanners_and_the_split():
    scanners = compiler.plain_scanners(models.from_regexes(REGEX).stages)
    assert scanners.left.tolist() == [[1, 2]] * 3
    assert scanners.right.tolist() == [[1, 2], [1, 3], [1, 2], [1, 2]]
    assert scanners.marks[:, 1:].tolist() == [[1, 1, 1], [0, 1, 1], [0, 0, 1]]
    assert pretok_bench.compile(REGEX).split("hi   you") == ["hi", "  ", " you"]
