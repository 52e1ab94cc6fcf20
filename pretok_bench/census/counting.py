"""How often each piece occurs in a corpus."""

from collections.abc import Sequence
from functools import partial

from pretok_bench.census.frequencies import Frequencies, Total
from pretok_bench.census.reading import feed
from pretok_bench.census.runners import Runner
from pretok_bench.corpus import Source
from pretok_bench.corpus.arrays import strings_of
from pretok_bench.corpus.opening import Progress
from pretok_bench.corpus.shards import Task, stored_bytes, tasks_of
from pretok_bench.splitter import Splitter
from pretok_bench.splitting.sure_cuts import sure_cut
from pretok_bench.splitting.tally import PieceCounter

# Each task sends back all its distinct pieces, so tasks are large. The most is what a lost worker costs.
LEAST_TASK_BYTES = 8 << 20
MOST_TASK_BYTES = 256 << 20
_TASKS_PER_SLOT = 2


def count_pieces(
    splitter: Splitter, sources: Sequence[Source], runner: Runner, on_bytes: Progress
) -> Frequencies:
    share = (stored_bytes(sources) or 0) // (_TASKS_PER_SLOT * runner.slots()) + 1
    task_bytes = min(max(share, LEAST_TASK_BYTES), MOST_TASK_BYTES)
    tasks = tasks_of(sources, task_bytes, partial(sure_cut, [splitter]))
    total = Total()
    for part in runner.results(partial(_count, splitter), tasks, on_bytes):
        total.add(part)
    return total.result()


def _count(splitter: Splitter, task: Task, on_read: Progress | None) -> Frequencies:
    tally = PieceCounter(splitter)
    for shard in task:
        feed(shard, tally.add, tally.add_blocks, on_read)
    data, offsets, counts = tally.arrays()
    return Frequencies(strings_of(data, offsets), counts)
