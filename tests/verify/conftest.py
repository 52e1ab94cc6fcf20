import pytest

from pretok_bench import corpus
from pretok_bench.suite.parts import Suite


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
            monkeypatch.setattr(corpus.input_options, "fixtures", list)

    return narrow
