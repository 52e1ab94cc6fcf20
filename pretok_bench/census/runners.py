"""Running tasks in this process or in several. The results come in the order of the tasks."""

import multiprocessing
import os
import signal
import sys
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import BrokenExecutor, ProcessPoolExecutor
from itertools import chain, islice
from typing import Any, Protocol, TypeVar

from pretok_bench.corpus.opening import Progress
from pretok_bench.corpus.shards import Task
from pretok_bench.errors import PretokError

R = TypeVar("R")
Work = Callable[[Task, Progress | None], R]
"""Can be pickled, and may run more than once on a task."""

# Enough that one slow task leaves no slot idle for long, yet results that wait their turn stay few.
_TASKS_PER_SLOT = 4


class Pending(Protocol):
    def result(self) -> Any: ...


class Runner:
    """Works in this process."""

    def slots(self) -> int:
        """How many tasks can run at once."""
        return 1

    def results(self, work: Work[R], tasks: Iterable[Task], on_bytes: Progress) -> Iterator[R]:
        for task in tasks:
            for shard in task:
                shard.file.last_reading()
            yield work(task, on_bytes)

    def close(self) -> None:
        pass


class ParallelRunner(Runner):
    def submit(self, work: Work[R], task: Task) -> Pending:
        raise NotImplementedError

    def results(self, work: Work[R], tasks: Iterable[Task], on_bytes: Progress) -> Iterator[R]:
        running: deque[tuple[Task, Pending]] = deque()

        def finished(left: int) -> Iterator[R]:
            while len(running) > left:
                task, pending = running.popleft()
                result = pending.result()
                on_bytes(sum(shard.size_bytes for shard in task))
                yield result

        for task in tasks:
            if any(shard.is_pipe for shard in task):
                yield from finished(0)
                yield from super().results(work, [task], on_bytes)
            else:
                running.append((task, self.submit(work, task)))
                yield from finished(_TASKS_PER_SLOT * self.slots())
        yield from finished(0)


class Processes(ParallelRunner):
    def __init__(self, jobs: int) -> None:
        self._jobs = jobs
        self._others = multiprocessing.active_children()
        # A fork saves a second of imports, but is safe neither on macOS nor beside a caller's threads.
        method = "fork" if sys.platform == "linux" and threading.active_count() == 1 else "spawn"
        self._pool = ProcessPoolExecutor(jobs, multiprocessing.get_context(method), _start_job)

    def slots(self) -> int:
        return self._jobs

    def submit(self, work: Work[R], task: Task) -> Pending:
        return self._pool.submit(work, task, None)

    def results(self, work: Work[R], tasks: Iterable[Task], on_bytes: Progress) -> Iterator[R]:
        tasks = iter(tasks)
        if len(first := [*islice(tasks, 2)]) < 2:
            yield from Runner().results(work, first, on_bytes)
            return
        try:
            yield from super().results(work, chain(first, tasks), on_bytes)
        except BrokenExecutor:
            raise PretokError("a job was killed, perhaps for want of memory; try fewer --jobs") from None

    def close(self) -> None:
        # After an error or Ctrl-C, the tasks in hand could take hours.
        for process in multiprocessing.active_children():
            if process not in self._others:
                process.kill()
        self._pool.shutdown(cancel_futures=True)


def _start_job() -> None:
    def end_with_parent() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=end_with_parent, daemon=True).start()
