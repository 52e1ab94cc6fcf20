"""Which clock counts for a sample."""

import pytest

from pretok_bench.workers.usage import Usage, own_time_ns


@pytest.mark.parametrize(
    "after, expected",
    [
        pytest.param(Usage(600, 0, 3), 600, id="interrupted"),
        pytest.param(Usage(0, 0, 0), 1000, id="a CPU clock that ticks coarsely"),
        pytest.param(Usage(100, 1, 3), 1000, id="an engine that sleeps"),
        pytest.param(Usage(1900, 0, 3), 1000, id="an engine with threads"),
    ],
)
def test_only_the_turns_of_others_come_off_the_clock(after, expected):
    assert own_time_ns(1000, Usage(0, 0, 0), after) == expected
