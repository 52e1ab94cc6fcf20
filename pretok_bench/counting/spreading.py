"""Reading a corpus in tasks, spread over a pool."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import pairwise
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

from pretok_bench.corpus import Source
from pretok_bench.corpus.arrays import pack
from pretok_bench.corpus.opening import Progress
from pretok_bench.corpus.shards import Shard, Task, stored_bytes, tasks_of
from pretok_bench.errors import InputError
from pretok_bench.progress import progress_bar
from pretok_bench.splitter import Splitter
from pretok_bench.splitter.batches import buffers_of
from pretok_bench.splitter.cuts import CutFinder, shared_cut
from pretok_bench.workers.jobs import Jobs

R = TypeVar("R")
Work = Callable[[Task, Progress | None], R]
"""It can be pickled, and may run more than once on a task."""

_TASKS_PER_SLOT = 2
_LARGE_BLOCK_BYTES = 16 << 20


@dataclass(frozen=True)
class TaskSize:
    """Between these, each of the pool's slots gets a few tasks."""

    min_bytes: int
    max_bytes: int


def spread(
    work: Work[R],
    sources: Sequence[Source],
    finders: Sequence[CutFinder],
    size: TaskSize,
    jobs: Jobs,
    on_result: Callable[[R], object],
) -> None:
    """Hands over the results in the order of the input. A file is divided only where all finders allow it."""
    total_bytes = stored_bytes(sources)
    if jobs.scheduler and total_bytes is None:
        raise InputError("--scheduler needs an --input of files, which its workers read for themselves")
    with jobs.open() as pool, progress_bar("", total_bytes, "B") as advance:
        share = (total_bytes or 0) // (_TASKS_PER_SLOT * pool.slots()) + 1
        task_bytes = min(max(share, size.min_bytes), size.max_bytes)
        tasks = list(tasks_of(sources, task_bytes, partial(shared_cut, finders)))
        # Only this process can read a pipe, and only here does the bar move within a task.
        if total_bytes is None or not pool.executor or (len(tasks) == 1 and not jobs.scheduler):
            for task in tasks:
                for shard in task:
                    shard.file.last_reading()
                on_result(work(task, advance))
            return
        for task, result in zip(tasks, pool.map(partial(_work_elsewhere, work), tasks), strict=True):
            on_result(result)
            advance(sum(shard.size_bytes for shard in task))


def feed(
    shard: Shard,
    add_texts: Callable[[Any], object],
    add_blocks: Callable[[Iterable[bytes]], object],
    on_read: Progress | None,
) -> None:
    """Records go to `add_texts` as Arrow arrays. A plain file goes to `add_blocks`, as one text."""
    # Once it has freed a large block, glibc keeps the pages of small ones, whose faults would slow us.
    np.empty(_LARGE_BLOCK_BYTES, np.uint8)
    if shard.file.has_records:
        for texts in shard.batches(on_read):
            add_texts(texts)
    else:
        for blocks in shard.documents(on_read):
            add_blocks(blocks)


def records_of(texts: Any) -> list[bytes]:
    data, bounds = buffers_of(texts)
    return [bytes(data[start:end]) for start, end in pairwise(bounds.tolist())]


def normalized_records(splitter: Splitter, texts: Any) -> Any:
    """The same array if the normalizer surely leaves it alone."""
    normalizer = splitter.normalizer
    data, bounds = buffers_of(texts)
    if not normalizer or normalizer.surely_keeps(bytes(data[bounds[0] : bounds[-1]])):
        return texts
    return pack([*map(normalizer, records_of(texts))])


def _work_elsewhere(work: Work[R], task: Task) -> R:
    remedy = "every worker must see the same files at the same paths"
    for shard in task:
        path = shard.file.origin
        assert isinstance(path, Path)
        try:
            size = path.stat().st_size
        except OSError as error:
            raise InputError(f"cannot read {path}: {error.strerror}; {remedy}") from None
        if size != shard.file_bytes:
            raise InputError(f"{path} has {size:,} bytes there, not {shard.file_bytes:,}; {remedy}")
    return work(task, None)
