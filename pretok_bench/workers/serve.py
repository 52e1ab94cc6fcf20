"""The worker's end of a `WorkerProcess`.

This file needs only the standard library, so that any Python can load it by its path.
"""

from __future__ import annotations

import errno
import mmap
import os
import pickle
import socket
import struct
import sys
import time
from pathlib import Path
from types import FrameType
from typing import Any, NoReturn

HEADER = struct.Struct("<Q")
PICKLE_PROTOCOL = 4
PROGRESS_BYTES = 16
FORKED = 1
"""The item of `progress` that is set when a forked copy of the worker has come back from the engine."""
OUT_OF_MEMORY = "out of memory"
"""The status of a call that ran out."""
_WAIT_FOR_COPY_S = 0.25

progress = memoryview(bytearray(PROGRESS_BYTES)).cast("Q")
"""Add to its first item for each text that is done. A worker's parent sees it, and so goes on waiting."""


def pack(message: object) -> bytes:
    body = pickle.dumps(message, PICKLE_PROTOCOL)
    return HEADER.pack(len(body)) + body


def serve(handler: object) -> None:
    """Answers calls of the handler's methods, on the socket that the last argument names.

    The argument before it names the file that holds `progress`.
    A CallError reaches the caller as it is, and any other exception as one with the status "error".
    """
    global progress
    channel = socket.socket(fileno=int(sys.argv.pop()))
    channel.set_inheritable(False)
    shared = int(sys.argv.pop())
    progress = memoryview(mmap.mmap(shared, PROGRESS_BYTES)).cast("Q")
    os.close(shared)
    requests = channel.makefile("rb")
    forks = _Forks(channel)
    while header := requests.read(HEADER.size):
        method, args = pickle.loads(requests.read(*HEADER.unpack(header)))
        try:
            reply = pack(("ok", getattr(handler, method)(*args)))
        except BaseException as error:  # A Rust panic or a sys.exit() is no Exception.
            forks.end_a_copy(error)
            reply = pack((_status(error), describe(error)))
        forks.end_a_copy()
        sys.stdout.flush()
        channel.sendall(reply)


class _Forks:
    """An engine may fork, as multiprocessing does, as long as the copy never comes back from the call.

    One that did would answer the parent a second time, and fork again for each text that is left.
    """

    def __init__(self, channel: socket.socket) -> None:
        self._channel = channel
        self._pid = os.getpid()
        self._has_forked = self._has_waited = False
        os.register_at_fork(after_in_child=self._set_trap, after_in_parent=self._note_fork)

    def end_a_copy(self, error: BaseException | None = None) -> None:
        if os.getpid() != self._pid:
            if isinstance(error, SystemExit):
                os._exit(error.code if isinstance(error.code, int) else int(error.code is not None))
            self._end()
        if self._has_forked and not self._has_waited:
            # So that the outcome of a short call does not depend on which process ran first.
            self._has_waited = True
            time.sleep(_WAIT_FOR_COPY_S)

    def _note_fork(self) -> None:
        self._has_forked = True

    def _set_trap(self) -> None:
        # While a copy holds the socket, the parent cannot see the worker crash.
        if (descriptor := self._channel.detach()) >= 0:
            os.close(descriptor)
        engines: FrameType | None = None
        frame: FrameType | None = sys._getframe(1)
        while frame and not frame.f_globals.get("__name__", "").startswith(("pretok_bench.", "__main__")):
            if frame.f_globals.get("__name__", "").startswith("multiprocessing."):
                return  # Its copies never come back, and tracing would slow them.
            engines, frame = frame, frame.f_back
        if engines:
            engines.f_trace = self._on_return
            sys.settrace(lambda *_: None)

    def _on_return(self, frame: FrameType, event: str, value: object) -> Any:
        # An exception, such as that of sys.exit(), returns None on its way to `end_a_copy`.
        if event == "return" and value is not None:
            self._end()
        return self._on_return

    def _end(self) -> NoReturn:
        progress[FORKED] = 1
        os._exit(0)


def _status(error: BaseException) -> str:
    if isinstance(error, MemoryError) or getattr(error, "errno", None) == errno.ENOMEM:
        return OUT_OF_MEMORY
    return error.status if isinstance(error, CallError) else "error"


class CallError(Exception):
    """A call into a worker that gave no result. `status` and `reason` are those of the cell."""

    def __init__(self, status: str, reason: str) -> None:
        super().__init__(status, reason)
        self.status = status
        self.reason = reason

    def __str__(self) -> str:
        return self.reason


def describe(error: BaseException) -> str:
    if isinstance(error, CallError):
        return error.reason
    line = f"{type(error).__name__}: {error}".removesuffix(": ")[:500]
    return line.encode(errors="backslashreplace").decode()


def peak_rss_bytes() -> int:
    # On Linux, ru_maxrss starts from the size of the parent that forked us.
    status = Path("/proc/self/status")
    if status.exists():
        return 1024 * int(status.read_bytes().partition(b"VmHWM:")[2].split()[0])
    import resource

    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
