import pytest

from pretok_bench import cli


@pytest.fixture
def run(capsys, monkeypatch, tmp_path):
    """Runs a command in an empty folder, and gives its status, output and errors."""
    monkeypatch.chdir(tmp_path)

    def outcome(*args):
        with pytest.raises(SystemExit) as stop:
            cli.main([*map(str, args)])
        return (stop.value.code or 0, *capsys.readouterr())

    return outcome
