import pytest

from pretok_bench import corpus


@pytest.fixture
def read(tmp_path):
    def texts(name, content, **settings):
        (tmp_path / name).write_bytes(content)
        (source,) = corpus.open_inputs([tmp_path / name], **settings).sources
        return list(source.texts())

    return texts
