"""A pool on a Dask cluster, which itself gives a lost worker's tasks to the others."""

import asyncio
import logging
import pickle
import socket
import time
import warnings
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError, Future, wait
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import distributed
from distributed.comm.core import CommClosedError

from pretok_bench.errors import InputError, PretokError
from pretok_bench.version import __version__
from pretok_bench.workers.pool import Pool, R, T, kept_functions, run_task

CONNECT_TIMEOUT_S = 5.0
FIRST_WORKER_TIMEOUT_S = 30.0
LOST_WORKERS_TIMEOUT_S = 15.0
"""Time enough for Dask to start a dead worker anew."""
_POLL_S = 1.0

# Much of Dask has no annotations.
dask: Any = distributed


class Cluster(Pool):
    def __init__(self, address: str) -> None:
        self._address = address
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
        self.executor = self._client.get_executor(pure=False)
        if not self._has_a_worker(FIRST_WORKER_TIMEOUT_S):
            self.__exit__()
            raise InputError(
                f"the Dask scheduler at {address} has had no worker for {FIRST_WORKER_TIMEOUT_S:.0f} s; "
                f"start one with `dask worker {address}`"
            )

    def slots(self) -> int:
        return sum(self._client.nthreads().values()) or 1

    def map(self, function: Callable[[T], R], tasks: Iterable[T]) -> Iterator[R]:
        try:
            yield from super().map(function, tasks)
        except ImportError as error:
            raise InputError(f"a Dask worker needs pretok-bench {__version__} installed: {error}") from None
        except dask.KilledWorker:
            raise PretokError("one task ended several Dask workers, perhaps for want of memory") from None
        except PretokError:
            raise
        except Exception as error:
            if isinstance(error, CancelledError | CommClosedError) or self._client.status != "running":
                raise PretokError(f"lost the Dask scheduler at {self._address}") from None
            raise

    def __exit__(self, *_: object) -> None:
        # The workers live on, and a function that they kept may hold processes.
        if self._client.status == "running":
            with suppress(OSError):
                self._client.run(_forget_functions, on_error="ignore")
        self._client.close()
        logging.disable(logging.NOTSET)

    def _submit(self, key: str, function: bytes, task: object) -> Future[Any]:
        assert self.executor
        call = _RemoteCall(__version__, pickle.dumps((key, function, task)))
        return self.executor.submit(pickle.loads, pickle.dumps(call))

    def _result(self, future: Future[R]) -> R:
        # Left alone, Dask would wait for new workers for ever.
        while not wait([future], _POLL_S).done:
            if not self._has_a_worker(LOST_WORKERS_TIMEOUT_S):
                raise PretokError(
                    f"the Dask scheduler at {self._address} has lost all its workers, and none came back "
                    f"within {LOST_WORKERS_TIMEOUT_S:.0f} s"
                )
        return future.result()

    def _has_a_worker(self, within_s: float) -> bool:
        deadline = time.monotonic() + within_s
        while not self._client.nthreads():
            if time.monotonic() > deadline:
                return False
            time.sleep(_POLL_S / 10)
        return True


async def _knock(address: str) -> None:
    """A client that fails to start on a malformed address hangs as it closes, so this goes first."""
    settings = dask.Security().get_connection_args("client")
    await (await dask.connect(address, CONNECT_TIMEOUT_S, **settings)).close()


@dataclass(frozen=True)
class _RemoteCall:
    """Unpickling it runs the task. So the scheduler sees only bytes, and needs none of our code."""

    version: str
    arguments: bytes

    def __reduce__(self) -> tuple[Any, ...]:
        return _run_remotely, (self.version, self.arguments)


def _run_remotely(version: str, arguments: bytes) -> object:
    try:
        if version != __version__:
            raise InputError(f"it has pretok-bench {__version__}, not {version}")
        return run_task(*pickle.loads(arguments))
    except (PretokError, OSError) as error:
        raise InputError(f"the Dask worker on {socket.gethostname()}: {error}") from None


def _forget_functions() -> None:
    kept_functions.clear()
