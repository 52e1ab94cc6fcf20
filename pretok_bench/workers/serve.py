"""The worker's end of a `WorkerProcess`.

This file needs only the standard library, so that any Python can load it by its path.
"""

from __future__ import annotations

import mmap
import os
import pickle
import socket
import struct
import sys
from pathlib import Path

HEADER = struct.Struct("<Q")
PICKLE_PROTOCOL = 4
PROGRESS_BYTES = 8

progress = memoryview(bytearray(PROGRESS_BYTES)).cast("Q")
"""Add to its one item for each text that is done. In a worker the parent sees it, and so goes on waiting."""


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
    while header := requests.read(HEADER.size):
        method, args = pickle.loads(requests.read(*HEADER.unpack(header)))
        try:
            reply = pack(("ok", getattr(handler, method)(*args)))
        except BaseException as error:  # A Rust panic or a sys.exit() is no Exception.
            status = error.status if isinstance(error, CallError) else "error"
            reply = pack((status, describe(error)))
        sys.stdout.flush()
        channel.sendall(reply)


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
