"""A child process that answers calls. Its crash or hang fails one call, and it cannot outlive its parent."""

import contextlib
import math
import os
import pickle
import selectors
import signal
import socket
import subprocess
import tempfile
import time
from collections.abc import Collection, Mapping, Sequence
from typing import Any

from pretok_bench.errors import CallError, describe_exit
from pretok_bench.workers.serve import HEADER, PROGRESS_BYTES, pack

# The guard leads the worker's process group. Its input ends when the parent does, even by SIGKILL, and it
# then kills the group: the worker, however stuck, and whatever the worker started.
_GUARD = ("/bin/sh", "-c", "read _; kill -s KILL 0")
_KEPT_OUTPUT_BYTES = 4096
_READ_BYTES = 1 << 18
_LOOK_FOR_PROGRESS_S = 0.1


class OutOfTimeError(Exception):
    """The caller's deadline came before the answer, which says nothing against the worker."""


class WorkerProcess:
    """Runs `argv`, a program that calls `serve.serve`. Arguments and results are pickled.

    After a crash or a timeout the process is gone and `alive` is False.
    """

    def __init__(self, argv: Sequence[str], env: Mapping[str, str] | None = None) -> None:
        self.output = b""
        """The end of what the worker printed during the last call, on either stream."""
        self.alive = True
        with contextlib.ExitStack() as stack:
            self._channel, far_end = socket.socketpair()
            stack.enter_context(self._channel)
            self._progress = stack.enter_context(tempfile.TemporaryFile()).fileno()
            os.ftruncate(self._progress, PROGRESS_BYTES)
            with far_end:
                guard = stack.enter_context(subprocess.Popen(_GUARD, stdin=subprocess.PIPE, process_group=0))
                self._child = stack.enter_context(
                    subprocess.Popen(
                        [*argv, str(self._progress), str(far_end.fileno())],
                        env={**os.environ, **(env or {})},
                        stdin=subprocess.DEVNULL,
                        stdout=subprocess.PIPE,
                        stderr=subprocess.STDOUT,
                        pass_fds=[self._progress, far_end.fileno()],
                        process_group=guard.pid,
                    )
                )
            stack.callback(self._kill, guard.pid)
            assert self._child.stdout is not None
            self._printed = self._child.stdout.fileno()
            os.set_blocking(self._printed, False)
            self._channel.setblocking(False)
            self._events = stack.enter_context(selectors.DefaultSelector())
            self._events.register(self._channel, selectors.EVENT_READ)
            self._events.register(self._printed, selectors.EVENT_READ)
            self._resources = stack.pop_all()

    def call(self, method: str, *args: object, silence_s: float, deadline: float = math.inf) -> Any:
        """Raises CallError if the method raises, or the worker dies or makes no progress for `silence_s`."""
        if time.monotonic() >= deadline:
            raise OutOfTimeError
        self.output = b""
        try:
            status, value = self._exchange(pack((method, args)), silence_s, deadline)
        except OutOfTimeError:
            self.close()
            raise
        except TimeoutError:
            self.close()
            raise CallError("timeout", f"no answer within {silence_s:.3g} s") from None
        except (EOFError, ConnectionError):
            raise self._post_mortem() from None
        if status != "ok":
            raise CallError(status, value)
        return value

    def last_words(self) -> str:
        """The last line of `output`, to be appended to a reason."""
        line = self.output.decode(errors="replace").strip().rpartition("\n")[2].strip()[:200]
        return f": {line}" if line else ""

    def pin(self, cores: Collection[int]) -> None:
        """Confines the worker's main thread, and the threads that it starts, where the system allows it."""
        if hasattr(os, "sched_setaffinity"):
            with contextlib.suppress(OSError):
                os.sched_setaffinity(self._child.pid, cores)

    def close(self) -> None:
        self.alive = False
        self._resources.close()

    def _exchange(self, request: bytes, silence_s: float, deadline: float) -> Any:
        progress, last_heard = self._read_progress(), time.monotonic()
        unsent = memoryview(request)
        reply = bytearray()
        while len(reply) < HEADER.size or len(reply) < HEADER.size + HEADER.unpack_from(reply)[0]:
            if unsent:
                with contextlib.suppress(BlockingIOError):
                    unsent = unsent[self._channel.send(unsent) :]
                self._events.modify(self._channel, selectors.EVENT_WRITE if unsent else selectors.EVENT_READ)
            ready = {key.fd for key, _ in self._events.select(_LOOK_FOR_PROGRESS_S)}
            if self._printed in ready:
                self._read_output()
            if self._channel.fileno() not in ready:
                now = time.monotonic()
                if self._read_progress() != progress:
                    progress, last_heard = self._read_progress(), now
                if now - last_heard >= silence_s:
                    raise TimeoutError
                if now >= deadline:
                    raise OutOfTimeError
            elif not unsent:
                if not (chunk := self._channel.recv(_READ_BYTES)):
                    raise EOFError
                reply += chunk
        return pickle.loads(memoryview(reply)[HEADER.size :])

    def _read_progress(self) -> bytes:
        return os.pread(self._progress, PROGRESS_BYTES, 0)

    def _read_output(self) -> None:
        with contextlib.suppress(BlockingIOError):
            chunk = os.read(self._printed, _READ_BYTES)
            self.output = (self.output + chunk)[-_KEPT_OUTPUT_BYTES:]
            if not chunk and self._printed in self._events.get_map():
                self._events.unregister(self._printed)

    def _post_mortem(self) -> CallError:
        with contextlib.suppress(subprocess.TimeoutExpired):
            self._child.wait(timeout=2)
        self._read_output()
        # Taken before `close`, whose own SIGKILL says nothing of the worker.
        returncode = self._child.returncode
        self.close()
        reason = "closed its connection" if returncode is None else describe_exit(returncode)
        return CallError("error", reason + self.last_words())

    def _kill(self, group: int) -> None:
        # The guard is not reaped yet, so the group's id cannot have passed to another process.
        with contextlib.suppress(ProcessLookupError, PermissionError):
            os.killpg(group, signal.SIGKILL)
        self._child.kill()
