"""A newcomer's slip is answered with what to type."""

import pytest


@pytest.mark.parametrize(
    ("command", "hint"),
    [
        ("identify --model gpt2", "write `pretok-bench identify [OPTIONS] MODEL`"),
        ("diff --model=gpt2 --model=o200k", "write `pretok-bench diff [OPTIONS] A B"),
        ("identify gpt2 --vocap v.json", "--vocab"),
    ],
)
def test_a_slip_gets_a_hint(run, command, hint):
    status, _, err = run(*command.split())
    assert status == 2 and hint in err
