"""Running tasks on a Dask cluster, which itself gives a lost worker's tasks to the others."""

import asyncio
import logging
import pickle
import socket
import warnings
from collections.abc import Iterable, Iterator
from concurrent.futures import CancelledError
from dataclasses import dataclass
from importlib import metadata
from pathlib import Path
from typing import Any

import distributed
from distributed.comm.core import CommClosedError

from pretok_bench.census.runners import ParallelRunner, Pending, R, Work
from pretok_bench.corpus.opening import Progress
from pretok_bench.corpus.shards import Task
from pretok_bench.errors import InputError, PretokError

CONNECT_TIMEOUT_S = 5.0
FIRST_WORKER_TIMEOUT_S = 30.0

# Much of Dask has no annotations.
dask: Any = distributed


class Cluster(ParallelRunner):
    def __init__(self, address: str) -> None:
        self._address = address
        self._version = metadata.version("pretok-bench")
        # Whatever fails becomes one message of ours, which Dask would bury under its tracebacks.
        logging.disable()
        try:
            asyncio.run(_knock(address))
            with warnings.catch_warnings():
                warnings.simplefilter("ignore", dask.versions.VersionMismatchWarning)
                self._client = dask.Client(address, timeout=CONNECT_TIMEOUT_S, set_as_default=False)
        except (OSError, ValueError, TypeError, RuntimeError) as error:
            logging.disable(logging.NOTSET)
            cause = str(error.__cause__ or error).rpartition("] ")[2]
            raise InputError(
                f"no Dask scheduler answers at {address} ({cause}); "
                "start one with `dask scheduler`, and pass its address, such as tcp://HOST:8786"
            ) from None
        try:
            self._client.wait_for_workers(1, FIRST_WORKER_TIMEOUT_S)
        except TimeoutError:
            self.close()
            raise InputError(
                f"the Dask scheduler at {address} has had no worker for {FIRST_WORKER_TIMEOUT_S:.0f} s; "
                f"start one with `dask worker {address}`"
            ) from None

    def slots(self) -> int:
        return sum(self._client.nthreads().values()) or 1

    def submit(self, work: Work[R], task: Task) -> Pending:
        call = pickle.dumps(_Call(self._version, pickle.dumps((work, task))))
        pending: Pending = self._client.submit(pickle.loads, call, pure=False)
        return pending

    def results(self, work: Work[R], tasks: Iterable[Task], on_bytes: Progress) -> Iterator[R]:
        try:
            yield from super().results(work, tasks, on_bytes)
        except ImportError as error:
            raise InputError(f"a Dask worker needs pretok-bench {self._version} installed: {error}") from None
        except dask.KilledWorker:
            raise PretokError("one task ended several Dask workers, perhaps for want of memory") from None
        except Exception as error:
            is_lost = isinstance(error, CancelledError | CommClosedError) or self._client.status != "running"
            if isinstance(error, PretokError) or not is_lost:
                raise
            raise PretokError(f"lost the Dask scheduler at {self._address}") from None

    def close(self) -> None:
        self._client.close()
        logging.disable(logging.NOTSET)


async def _knock(address: str) -> None:
    """A client that fails to start on a malformed address hangs as it closes, so this goes first."""
    settings = dask.Security().get_connection_args("client")
    await (await dask.connect(address, CONNECT_TIMEOUT_S, **settings)).close()


@dataclass(frozen=True)
class _Call:
    """Unpickling it runs the task. So the scheduler sees only bytes, and needs none of our code."""

    version: str
    payload: bytes

    def __reduce__(self) -> tuple[Any, ...]:
        return _run, (self.version, self.payload)


def _run(version: str, payload: bytes) -> object:
    try:
        if (here := metadata.version("pretok-bench")) != version:
            raise InputError(f"it has pretok-bench {here}, not {version}")
        work, task = pickle.loads(payload)
        _check_files(task)
        return work(task, None)
    except (PretokError, OSError) as error:
        raise InputError(f"the Dask worker on {socket.gethostname()}: {error}") from None


def _check_files(task: Task) -> None:
    for shard in task:
        path = shard.file.origin
        assert isinstance(path, Path)
        remedy = "every worker must see the same files at the same paths"
        try:
            size = path.stat().st_size
        except OSError as error:
            raise InputError(f"cannot read {path}: {error.strerror}; {remedy}") from None
        if size != shard.file_bytes:
            raise InputError(f"{path} has {size:,} bytes there, not {shard.file_bytes:,}; {remedy}")
