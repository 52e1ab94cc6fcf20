"""Runs a command inside the test's own process."""

import pytest

from pretok_bench import cli


def exit_status(*args):
    with pytest.raises(SystemExit) as stop:
        cli.main([*map(str, args)])
    return stop.value.code or 0


def run_command(capsys, *args):
    """The exit status, standard output and standard error."""
    return (exit_status(*args), *capsys.readouterr())
