import pytest

from pretok_bench import cli, corpus
from pretok_bench.verify.suite import Suite


@pytest.fixture
def run(capsys, monkeypatch, tmp_path):
    """Runs a command in an empty folder, and gives its status, output and errors."""
    monkeypatch.chdir(tmp_path)

    def outcome(*args):
        with pytest.raises(SystemExit) as stop:
            cli.main([*map(str, args)])
        return (stop.value.code or 0, *capsys.readouterr())

    return outcome


@pytest.fixture
def only(monkeypatch):
    """Narrows the suite to some of its parts, for tests that are not about its strength.

    The fixtures are left out unless they are asked for.
    """
    parts = Suite.parts

    def narrow(*names, fixtures=False):
        monkeypatch.setattr(Suite, "parts", lambda suite: {name: parts(suite)[name] for name in names})
        if not fixtures:
            monkeypatch.setattr(corpus, "fixtures", list)

    return narrow
