"""`--engine` values to tokenizer libraries, and the parent's end of a library's worker."""

import os
import shutil
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from pretok_bench.engines.registry import EngineError
from pretok_bench.measure.encode.adapters import ADAPTERS, Files
from pretok_bench.measure.encode.workloads import Workload
from pretok_bench.models.formats.reading import suggestion
from pretok_bench.workers.process import CallError, WorkerProcess
from pretok_bench.workers.worker import DEFAULT_TIMEOUT_S

_HOST = Path(__file__).with_name("host.py")
_SETUP_TIMEOUT_S = 120
_BYTES_PER_TIMEOUT = 1_000_000
_MOST_TIMEOUTS = 2


@dataclass(frozen=True)
class Library:
    name: str
    """As the user wrote it."""
    adapter: str
    python: str = sys.executable

    @property
    def is_foreign(self) -> bool:
        return self.name != self.adapter


def select_libraries(options: Sequence[str] = ()) -> list[Library]:
    """The libraries that NAME or NAME@PYTHON values name or, with none, all of them."""
    return [_parse(option) for option in dict.fromkeys(options or ADAPTERS)]


def _parse(option: str) -> Library:
    adapter, at, python = option.partition("@")
    if adapter not in ADAPTERS:
        hint = suggestion(adapter[:100], ADAPTERS) or f"choose from {', '.join(ADAPTERS)}"
        raise EngineError(f"unknown library {adapter!r}: {hint}")
    if not at:
        return Library(option, adapter)
    if not (found := shutil.which(os.path.expanduser(python))):
        raise EngineError(
            f"--engine {option}: {python!r} is no program; name a Python, as in venv/bin/python"
        )
    # Following its link would lead out of a virtual environment.
    return Library(option, adapter, os.path.abspath(found))


class LibraryWorker:
    """One library in a fresh process. Use it as a context manager.

    Methods raise CallError when the library fails. After a crash or a hang, `feed` gets a new process.
    """

    def __init__(self, library: Library, threads: int = 1, timeout: float = DEFAULT_TIMEOUT_S) -> None:
        self.library = library
        self.version = ""
        self._threads, self._timeout = threads, timeout
        self._cores: Sequence[int] = ()
        self._files: Files | None = None
        self._size_bytes = self._timeouts = 0
        self._tokens: int | None = None
        self._process = self._spawn()

    def pin(self, cores: Sequence[int]) -> None:
        self._cores = cores
        self._process.pin(cores)

    def open(self) -> None:
        """Imports the library."""
        self.version = str(self._call("open", self.library.adapter, self._threads))

    def build(self) -> str:
        return str(self._call("build"))

    def load(self, files: Files) -> int:
        """The nanoseconds from the vocabulary's file to the first ids."""
        self._files = files
        return int(self._call("load", files))

    def feed(self, workload: Workload, tokens: int | None = None) -> None:
        """Sets the texts for `ids` and `time`. `tokens` is how many each timed pass must give."""
        if self._timeouts >= _MOST_TIMEOUTS:
            raise CallError("timeout", f"not run after {_MOST_TIMEOUTS} timeouts")
        if not self._process.alive and self._files:
            self._process = self._spawn()
            self._process.pin(self._cores)
            self.open()
            self.load(self._files)
        self._size_bytes, self._tokens = workload.size_bytes, tokens
        self._call("feed", workload.texts, workload.batch, workload.special_tokens)

    def ids(self) -> list[bytes]:
        """For each text, its ids as an array of unsigned ints."""
        return list(self._call("ids", passes=2))

    def time(self, loops: int = 1, warm_ups: int = 0) -> int:
        tokens, elapsed_ns = self._call("time", loops, warm_ups, passes=1)
        if tokens != self._tokens:
            raise CallError("mismatch", f"gave {self._tokens} tokens when checked and {tokens} when timed")
        return int(elapsed_ns)

    def peak_rss_bytes(self) -> int:
        return int(self._call("peak_rss_bytes"))

    def splintr_ranks(self, name: str) -> tuple[dict[bytes, int], dict[str, int]]:
        ranks, special_tokens = self._call("splintr_ranks", name)
        return ranks, special_tokens

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._process.close()

    def _spawn(self) -> WorkerProcess:
        try:
            return WorkerProcess([self.library.python, str(_HOST)])
        except OSError as error:
            raise EngineError(f"--engine {self.library.name}: cannot run it: {error.strerror}") from error

    def _call(self, method: str, *args: object, passes: int = 0) -> Any:
        if not self._process.alive:
            raise CallError("error", "its process has ended")
        timeout = passes * self._timeout * (1 + self._size_bytes // _BYTES_PER_TIMEOUT) or _SETUP_TIMEOUT_S
        try:
            return self._process.call(method, *args, timeout=timeout)
        except CallError as error:
            self._timeouts += error.status == "timeout"
            raise
