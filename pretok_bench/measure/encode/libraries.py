"""`--engine` values to tokenizer libraries, and the parent's end of a library's worker."""

import os
import shutil
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from pretok_bench.engines.encoders.adapters import ADAPTERS, Files
from pretok_bench.engines.registry import EngineError
from pretok_bench.measure.encode.workloads import Workload
from pretok_bench.models.formats.reading import suggestion
from pretok_bench.workers.client import DEFAULT_TIMEOUT_S, CallError, Client

_HOST = Path(__file__).with_name("host.py")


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


class LibraryWorker(Client):
    """One library in a fresh process. Methods raise CallError when the library fails."""

    def __init__(self, library: Library, threads: int = 1, timeout: float = DEFAULT_TIMEOUT_S) -> None:
        try:
            super().__init__(library.name, [library.python, str(_HOST)], timeout)
        except OSError as error:
            raise EngineError(f"--engine {library.name}: cannot run it: {error.strerror}") from error
        self.library = library
        self.version = ""
        self._threads = threads
        self._tokens: int | None = None

    def open(self) -> None:
        """Imports the library."""
        self.version = str(self._set_up("open", self.library.adapter, self._threads))

    def build(self) -> str:
        return str(self._ask("build"))

    def calls(self) -> str:
        """Which of the loaded library's calls are timed."""
        return str(self._ask("calls"))

    def load(self, files: Files) -> int:
        """The nanoseconds from the vocabulary's file to the first ids."""
        return int(self._set_up("load", files))

    def feed(self, workload: Workload, tokens: int | None = None) -> None:
        """Sets the texts for `ids` and `time`. `tokens` is how many each timed pass must give."""
        self._tokens = tokens
        self._feed(
            "feed", workload.texts, workload.batch, workload.special_tokens, size_bytes=workload.size_bytes
        )

    def ids(self) -> list[bytes]:
        """For each text, its ids as an array of unsigned ints."""
        return list(self._check("ids"))

    def time(self, loops: int = 1, warm_ups: int = 0) -> int:
        tokens, elapsed_ns = self._time("time", loops, warm_ups)
        if tokens != self._tokens:
            raise CallError("mismatch", f"gave {self._tokens} tokens when checked and {tokens} when timed")
        return int(elapsed_ns)

    def splintr_ranks(self, name: str) -> tuple[dict[bytes, int], dict[str, int]]:
        ranks, special_tokens = self._ask("splintr_ranks", name)
        return ranks, special_tokens
