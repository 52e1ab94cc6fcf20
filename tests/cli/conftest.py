import io
import sys

import pytest

from pretok_bench import cli


@pytest.fixture
def run(capsys, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)

    def outcome(*args, stdin=b""):
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(stdin)))
        with pytest.raises(SystemExit) as stop:
            cli.main([*map(str, args)])
        return (stop.value.code or 0, *capsys.readouterr())

    return outcome
