"""Standard output and error, set up so that their failure is one message and never a traceback."""

import io
import os
import sys
from typing import Any

from pretok_bench.errors import InputError


class _Output(io.FileIO):
    def write(self, data: Any, /) -> int:
        try:
            return super().write(data)
        except BrokenPipeError:
            raise
        except OSError as error:
            raise InputError(f"cannot write to standard output: {error.strerror}") from error


class _Errors(io.FileIO):
    def write(self, data: Any, /) -> int:
        """A note or a progress bar that cannot be shown is no reason to fail."""
        try:
            return super().write(data)
        except OSError:
            return len(data)


def prepare() -> None:
    """Streams that a calling program has put in the place of the process's own are kept."""
    if sys.stderr is None:
        sys.stderr = open(os.devnull, "w")  # noqa: SIM115 - lives as long as the process
    elif sys.stderr is sys.__stderr__:
        sys.stderr = _over(_Errors, sys.stderr)
    if sys.stdout is None:
        raise InputError("standard output is closed; to discard it, send it to /dev/null")
    if sys.stdout is sys.__stdout__:
        sys.stdout = _over(_Output, sys.stdout)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")


def drop_unwritten() -> None:
    """What could not be written would fail again as Python exits, and change the exit status."""
    try:
        if sys.stdout is not None:
            sys.stdout.flush()
    except (OSError, InputError):
        with open(os.devnull, "wb") as nowhere:
            os.dup2(nowhere.fileno(), sys.stdout.fileno())


def _over(kind: type[io.FileIO], old: Any) -> io.TextIOWrapper:
    old.flush()
    raw = kind(old.fileno(), "w", closefd=False)
    buffer: Any = io.BufferedWriter(raw) if isinstance(old.buffer, io.BufferedWriter) else raw
    return io.TextIOWrapper(buffer, old.encoding, old.errors, None, old.line_buffering, old.write_through)
