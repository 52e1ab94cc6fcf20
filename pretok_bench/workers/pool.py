"""The one way to spread work: a function mapped over tasks on an Executor, here or on a Dask cluster."""

import multiprocessing
import os
import pickle
import signal
import sys
import threading
import uuid
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import BrokenExecutor, Executor, Future, ProcessPoolExecutor
from typing import Any, Self, TypeVar

from pretok_bench.errors import PretokError

T = TypeVar("T")
R = TypeVar("R")

# Enough that one slow task leaves no slot idle for long, yet results that wait their turn stay few.
_TASKS_PER_SLOT = 4

kept_functions: dict[int, tuple[str, Callable[[Any], Any]]] = {}
"""By the thread that runs tasks, its copy of the function that is being mapped, and that copy's key."""


class Pool:
    """A context manager. This base class has no executor, and works in the calling process."""

    executor: Executor | None = None

    def slots(self) -> int:
        """How many tasks can run at once."""
        return 1

    def map(self, function: Callable[[T], R], tasks: Iterable[T]) -> Iterator[R]:
        """The results in the order of the tasks, of which only a few are taken ahead.

        Each slot unpickles the function once, so the function may keep what is slow to set up.
        A cluster may run a task twice.
        """
        if self.executor is None:
            yield from map(function, tasks)
            return
        key, pickled = uuid.uuid4().hex, pickle.dumps(function)
        running: deque[Future[R]] = deque()
        for task in tasks:
            running.append(self._submit(key, pickled, task))
            while len(running) > _TASKS_PER_SLOT * self.slots():
                yield self._result(running.popleft())
        while running:
            yield self._result(running.popleft())

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        pass

    def _submit(self, key: str, function: bytes, task: object) -> Future[Any]:
        assert self.executor
        return self.executor.submit(run_task, key, function, task)

    def _result(self, future: Future[R]) -> R:
        return future.result()


def run_task(key: str, function: bytes, task: object) -> object:
    thread = threading.get_ident()
    kept = kept_functions.get(thread)
    if not kept or kept[0] != key:
        kept = kept_functions[thread] = key, pickle.loads(function)
    return kept[1](task)


class ProcessPool(Pool):
    """Processes on this machine."""

    def __init__(self, jobs: int) -> None:
        self._jobs = jobs
        self._others = multiprocessing.active_children()
        # A fork saves a second of imports, but is safe neither on macOS nor beside a caller's threads.
        method = "fork" if sys.platform == "linux" and threading.active_count() == 1 else "spawn"
        self.executor = ProcessPoolExecutor(jobs, multiprocessing.get_context(method), _start_job)

    def slots(self) -> int:
        return self._jobs

    def map(self, function: Callable[[T], R], tasks: Iterable[T]) -> Iterator[R]:
        try:
            yield from super().map(function, tasks)
        except BrokenExecutor:
            raise PretokError("a job was killed, perhaps for want of memory; try fewer --jobs") from None

    def __exit__(self, *_: object) -> None:
        # After an error or Ctrl-C, the tasks in hand could take hours.
        for process in multiprocessing.active_children():
            if process not in self._others:
                process.kill()
        assert self.executor
        self.executor.shutdown(cancel_futures=True)


def _start_job() -> None:
    def end_with_parent() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=end_with_parent, daemon=True).start()
