"""The worker's end of the line: it takes calls from a socket, and answers each with a status and a value."""

from __future__ import annotations

import mmap
import os
import pickle
import socket
import struct
import sys

from ..errors import CallError, UnsupportedError, describe, is_out_of_memory

HEADER = struct.Struct("<Q")
"""The length of the pickle that follows."""
PROGRESS_BYTES = 16
FATAL = "fatal"
"""The status of a failure that says nothing about the engine's splits, and so ends the run."""

_PICKLE_PROTOCOL = 4
_TEXTS_DONE, _FORKED = 0, 1

progress = memoryview(bytearray(PROGRESS_BYTES)).cast("Q")
"""Memory that the parent sees too, with the two items above. native/loops_module.c writes to it as well."""


def report_text_done() -> None:
    """The parent goes on waiting for as long as texts get done."""
    progress[_TEXTS_DONE] += 1
    if progress[_FORKED]:
        raise CallError("error", "it forks")


def pack(message: object) -> bytes:
    body = pickle.dumps(message, _PICKLE_PROTOCOL)
    return HEADER.pack(len(body)) + body


def serve(handler: object) -> None:
    """Answers calls of the handler's methods. The last two arguments name `progress` and the socket."""
    global progress
    channel = socket.socket(fileno=int(sys.argv.pop()))
    channel.set_inheritable(False)
    with open(int(sys.argv.pop()), "r+b") as shared:
        progress = memoryview(mmap.mmap(shared.fileno(), PROGRESS_BYTES)).cast("Q")
    # While a forked copy held the socket, the parent could not see this process crash.
    os.register_at_fork(after_in_child=lambda: _let_go(channel))
    pid, requests = os.getpid(), channel.makefile("rb")
    while header := requests.read(HEADER.size):
        method, args = pickle.loads(requests.read(*HEADER.unpack(header)))
        try:
            reply = ("ok", getattr(handler, method)(*args))
        except BaseException as error:  # A Rust panic or a sys.exit() is no Exception.
            if os.getpid() != pid and isinstance(error, SystemExit):
                raise
            reply = _failure(error)
        if os.getpid() != pid:
            progress[_FORKED] = 1
            os._exit(0)
        if progress[_FORKED]:
            reply = (FATAL, "forks, and the child returns from the call too; end the child with _exit()")
        sys.stdout.flush()
        channel.sendall(pack(reply))


def _let_go(channel: socket.socket) -> None:
    if channel.fileno() >= 0:
        os.close(channel.detach())


def _failure(error: BaseException) -> tuple[str, str]:
    if isinstance(error, CallError):
        return error.status, error.reason
    if isinstance(error, UnsupportedError):
        return "unsupported", str(error)
    # The runners turn the engine's own lack of memory into a CallError, so this one is ours.
    if is_out_of_memory(error):
        return FATAL, "ran out of memory; give it more, or a smaller input"
    return "error", describe(error)
