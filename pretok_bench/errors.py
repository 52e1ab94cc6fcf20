"""The errors that callers can catch. Each message is one line that names the cause."""

import errno
from collections.abc import Iterator
from contextlib import contextmanager

# How C, C++, Rust, the loader and Python itself say it, where no MemoryError reaches us.
_MEMORY_SIGNS = (
    "MemoryError",
    "Cannot allocate memory",
    "std::bad_alloc",
    "memory allocation of",
    "failed to map segment",
    "can't start new thread",
)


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


class NoVerdictError(PretokError):
    """Something could not be checked, so the run neither passes nor fails."""


@contextmanager
def needing(option: str, requirement: str) -> Iterator[None]:
    """For the imports of an option that a plain install lacks."""
    try:
        yield
    except ModuleNotFoundError as error:
        raise InputError(f"{option} needs {error.name}: run `pip install {requirement}`") from error


def is_out_of_memory(error: BaseException | None) -> bool:
    """Also where a library has wrapped it in an error of its own."""
    while error is not None:
        if isinstance(error, MemoryError) or getattr(error, "errno", None) == errno.ENOMEM:
            return True
        if isinstance(error, ImportError | RuntimeError) and tells_of_memory(str(error)):
            return True
        error = error.__cause__
    return False


def tells_of_memory(message: str) -> bool:
    return any(sign in message for sign in _MEMORY_SIGNS)
