"""One engine with one model, in a process of its own."""

import sys
from collections.abc import Callable, Mapping
from contextlib import ExitStack
from typing import Any

from pretok_bench.engines import groundwork
from pretok_bench.engines.registry import EngineError, EngineSpec, known_engines
from pretok_bench.models.chain import Model
from pretok_bench.workers.batch import Batch, Splits
from pretok_bench.workers.client import DEFAULT_TIMEOUT_S, CallError, Client
from pretok_bench.workers.host import Compilation, Description

__all__ = ["DEFAULT_TIMEOUT_S", "CallError", "Worker", "describe_engines"]

_ARGV = (sys.executable, "-P", "-c", "from pretok_bench.workers.host import main; main()")
# An engine that imports numpy should not start a pool of BLAS threads beside the clock.
_ENV = {"OPENBLAS_NUM_THREADS": "1"}


class Worker(Client):
    """Methods raise CallError, with the status "unsupported", "error" or "timeout", when the engine fails.

    A failure to start is final. An engine that was asked for by name and cannot be loaded raises EngineError.
    """

    def __init__(
        self,
        spec: EngineSpec,
        model: Model,
        *,
        as_written: bool = False,
        timeout: float = DEFAULT_TIMEOUT_S,
        env: Mapping[str, str] | None = None,
    ) -> None:
        super().__init__(spec.name, _ARGV, timeout, {**_ENV, **(env or {})})
        self.spec = spec
        self.description: Description | None = None
        """Known once the engine has loaded, even if it then refuses the model.

        A command says what it is only with its first answer, so `split` brings this up to date.
        """
        self.printed = False
        """Whether the engine has printed anything while it was timed."""
        self._model = model
        self._as_written = as_written
        self._compilation: Compilation | CallError | None = None
        self._batch = Batch.of([])
        self._threads = 1
        self._loaded = False
        self._pieces: int | None = None

    def start(self) -> Compilation:
        """Loads the engine and compiles the model. The other methods do so when they need to."""
        if isinstance(self._compilation, CallError):
            raise self._compilation.with_traceback(None)
        if self._compilation is None:
            try:
                self.description = self._open()
                compilation, learnt = self._set_up(
                    "compile", self._model, self._as_written, groundwork.known.copy()
                )
            except CallError as error:
                self._compilation = error
                self.close()
                raise
            groundwork.known.update(learnt)
            self._compilation = compilation
        assert isinstance(self._compilation, Compilation)
        return self._compilation

    def unicode_version(self) -> str:
        """Of a regex library: the version whose letters it knows."""
        self.start()
        return str(self._ask("unicode_version"))

    def peak_rss_bytes(self) -> int:
        if self.spec.kind == "cmd":
            raise CallError("unsupported", "a command runs in a process that is not ours to measure")
        return super().peak_rss_bytes()

    def load(self, batch: Batch, threads: int = 1) -> None:
        """Sets the texts for `split` and `time`. Each thread splits all of them."""
        self._batch, self._threads, self._loaded, self._pieces = batch, threads, False, None

    def split(self, batch: Batch | None = None, *, singly: bool = False) -> Splits:
        """The pieces of `batch`, or else of the loaded texts: in range, in order and not empty.

        With `singly`, native code gets a call for each text, and crashes if it reads outside the text.
        """
        if batch is not None:
            self.load(batch)
        raw, self.description = self._over_texts(self._check, "split", singly)
        splits = Splits.from_bytes(*raw)
        if reason := splits.why_nonsense(self._batch):
            raise CallError("error", reason)
        self._pieces = len(splits.spans)
        return splits

    def time(self, loops: int = 1, warm_ups: int = 0) -> int:
        """The nanoseconds that `loops` passes over the loaded texts take, after `warm_ups` untimed ones."""
        pieces, elapsed_ns = self._over_texts(self._time, "time", loops, warm_ups)
        self.printed |= bool(self._process.output)
        if self._pieces not in (None, pieces):
            raise CallError("error", f"gave {self._pieces} pieces when checked and {pieces} when timed")
        return int(elapsed_ns)

    def confirm(self) -> None:
        """Raises CallError unless the engine still splits the loaded texts as it did in `split`."""
        self._over_texts(self._check, "confirm")

    def time_classify(self, loops: int = 1, warm_ups: int = 0) -> int:
        return int(self._over_texts(self._time, "time_classify", loops, warm_ups))

    def _open(self) -> Description:
        try:
            description: Description = self._set_up("open", self.spec, self._model.name)
        except CallError as error:
            if self.spec.optional:
                raise CallError("unsupported", f"cannot be loaded: {error}") from None
            if error.status == "unavailable":
                raise EngineError(f"cannot load engine {self.spec.name!r}: {error}") from None
            raise
        return description

    def _over_texts(self, call: Callable[..., Any], method: str, *args: object) -> Any:
        self.start()
        if not self._loaded:
            data, bounds = self._batch.data, self._batch.bounds.tobytes()
            self._feed("load", data, bounds, self._threads, size_bytes=len(data) * self._threads)
            self._loaded = True
        try:
            return call(method, *args)
        except CallError as error:
            if self.spec.kind != "cmd":
                raise
            raise CallError(error.status, error.reason + self._process.last_words()) from None


def describe_engines() -> dict[str, Description | str]:
    """For each engine that has a name, what it says of itself or why it cannot run here."""
    described: dict[str, Description | str] = {}
    with ExitStack() as stack:
        specs = known_engines().values()
        for worker in [stack.enter_context(Worker(spec, Model("", ()))) for spec in specs]:
            try:
                described[worker.spec.name] = worker._ask("open", worker.spec, "")
            except CallError as error:
                described[worker.spec.name] = error.reason
    return described
