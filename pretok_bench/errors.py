"""The errors that callers can catch. Each message is one line that names the cause."""

from __future__ import annotations

import errno
import signal
from collections.abc import Iterator
from contextlib import contextmanager


class PretokError(Exception):
    """Base of every error that this package raises on purpose."""


class PatternError(PretokError, ValueError):
    """A regex is malformed in its dialect, ambiguous without one, or past a size limit."""


class UnsupportedError(PretokError):
    """A valid model that one engine cannot run exactly. Other engines may."""


class ModelError(PretokError, ValueError):
    """A model is unknown, or its file cannot be read or reproduced."""


class InputError(PretokError, ValueError):
    """A text or a file cannot be used as it is."""


class EngineError(PretokError, ValueError):
    """An engine that was asked for by name is unknown or cannot be loaded."""


class NoVerdictError(PretokError):
    """Something could not be checked, so the run neither passes nor fails."""


class CallError(Exception):
    """An engine gave no right answer to one call. That is a result, and the run goes on."""

    def __init__(self, status: str, reason: str) -> None:
        super().__init__(status, reason)
        self.status = status
        """As in a saved result: "mismatch", "unsupported", "error" or "timeout"."""
        self.reason = reason

    def __str__(self) -> str:
        return self.reason


def describe(error: BaseException) -> str:
    """In a line, for an error that other people's code may have raised."""
    if isinstance(error, (CallError, PretokError)):
        return str(error)
    line = f"{type(error).__name__}: {error}".removesuffix(": ")[:500]
    return line.encode(errors="backslashreplace").decode()


def describe_exit(returncode: int) -> str:
    """How a process ended, to follow its name in a sentence."""
    if returncode >= 0:
        return f"exited with status {returncode}"
    if returncode == -signal.SIGKILL:
        return "was killed by SIGKILL (perhaps for lack of memory)"
    name = next((known.name for known in signal.Signals if known == -returncode), f"signal {-returncode}")
    return f"crashed with {name}"


def is_out_of_memory(error: BaseException) -> bool:
    return isinstance(error, MemoryError) or getattr(error, "errno", None) == errno.ENOMEM


@contextmanager
def needing(option: str, requirement: str) -> Iterator[None]:
    """For the imports of an option that a plain install lacks."""
    try:
        yield
    except ModuleNotFoundError as error:
        raise InputError(f"{option} needs {error.name}: run `pip install {requirement}`") from error
