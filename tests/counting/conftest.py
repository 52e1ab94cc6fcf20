import gzip
import json

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from pretok_bench import corpus
from pretok_bench.counting import effects, pieces
from pretok_bench.counting.spreading import TaskSize


@pytest.fixture
def small_tasks(monkeypatch):
    monkeypatch.setattr(pieces, "TASK_SIZE", TaskSize(1, 20_000))
    monkeypatch.setattr(effects, "TASK_SIZE", TaskSize(20_000, 20_000))


@pytest.fixture(scope="session")
def mixed_corpus(tmp_path_factory):
    """A folder with each form that is divided in its own way, and the texts of each row."""
    folder = tmp_path_factory.mktemp("mixed")
    chosen = corpus.select(corpus.fixtures(), ["eng*", "hin*", "tha*", "cmn*", "code*", "agentic*"])
    whole = b"".join(text for source in chosen for text in source.texts()).decode()
    records = [whole[start : start + 900] for start in range(0, len(whole), 900)]
    lines = "".join(json.dumps({"text": text}) + "\r\n" for text in records).encode()
    (folder / "plain.txt").write_bytes(whole.encode("utf-8-sig"))
    (folder / "lines.jsonl").write_bytes(lines)
    (folder / "packed.jsonl.gz").write_bytes(gzip.compress(lines))
    pq.write_table(pa.table({"text": records}), folder / "table.parquet", row_group_size=7)
    return folder, {"lines": records, "packed": records, "plain": [whole], "table": records}
