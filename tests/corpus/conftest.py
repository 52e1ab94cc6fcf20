import json
from pathlib import Path

import pytest
from corpus_files import folder_of

from pretok_bench import corpus


@pytest.fixture
def read(tmp_path):
    def texts(name, content, **settings):
        (tmp_path / name).write_bytes(content)
        (source,) = corpus.open_inputs([tmp_path / name], **settings).sources
        return list(source.texts())

    return texts


@pytest.fixture
def count(run):
    """Writes files into data/ and counts a path. Gives the counts, or None after exit 2, and the messages."""

    def counts(files, *options, path="data", stdin=b""):
        folder_of(Path("data"), files)
        command = ("count", "--model", "gpt2", "--input", path, "--out", "out.jsonl", *options)
        status, _, messages = run(*command, stdin=stdin)
        if status:
            assert status == 2
            return None, messages
        rows = map(json.loads, Path("out.jsonl").read_bytes().splitlines())
        return {row["piece"]: row["count"] for row in rows}, messages

    return counts
