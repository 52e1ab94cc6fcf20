"""`count`: how often each piece occurs in a corpus."""

from collections.abc import Iterable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from pretok_bench import outputs
from pretok_bench.corpus import Source
from pretok_bench.corpus.arrays import strings_of
from pretok_bench.corpus.opening import Progress
from pretok_bench.corpus.shards import Task
from pretok_bench.counting.count_files import writer_for
from pretok_bench.counting.frequencies import Frequencies, Total
from pretok_bench.counting.spreading import TaskSize, feed, normalized_records, records_of, spread
from pretok_bench.errors import InputError
from pretok_bench.splitter import Splitter
from pretok_bench.splitter.cuts import cut_finder
from pretok_bench.splitter.pipeline import Pipeline
from pretok_bench.splitter.tally import PieceCounter
from pretok_bench.workers.jobs import Jobs

# Each task sends back all its distinct pieces, so tasks are large. The maximum is what a lost worker costs.
TASK_SIZE = TaskSize(8 << 20, 256 << 20)


def write_counts(
    splitter: Splitter, sources: Sequence[Source], path: Path, top: int | None, jobs: Jobs
) -> Frequencies:
    """Writes the `top` most frequent pieces, and gives all."""
    write = writer_for(path)
    outputs.claim(path)
    total = Total()
    finder = cut_finder(splitter.model, splitter.tokens)
    spread(partial(_count, splitter), sources, [finder], TASK_SIZE, jobs, total.add)
    pieces = total.result()
    if not pieces:
        raise InputError(f"{splitter.name} finds no piece in the input: it is empty, or all of it is dropped")
    with outputs.replacing(path) as draft:
        write(pieces.commonest(top), draft)
    return pieces


def _count(splitter: Splitter, task: Task, on_read: Progress | None) -> Frequencies:
    counter, pipeline = PieceCounter(splitter), Pipeline(splitter.model, splitter.tokens)

    def add_blocks(blocks: Iterable[bytes]) -> None:
        counter.add_stretches(pipeline.stretches(blocks))

    def add_texts(texts: Any) -> None:
        if not pipeline.has_token_step:
            counter.add(normalized_records(splitter, texts))
            return
        for text in records_of(texts):
            add_blocks([text])

    for shard in task:
        feed(shard, add_texts, add_blocks, on_read)
    data, offsets, counts = counter.arrays()
    return Frequencies(strings_of(data, offsets), counts)
