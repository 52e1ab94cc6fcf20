"""One engine with one model, in a process of its own."""

import sys
from collections.abc import Collection, Mapping
from contextlib import ExitStack
from typing import Any, Self, cast

from pretok_bench.engines.registry import EngineError, EngineSpec, known_engines
from pretok_bench.engines.rewriting import translations
from pretok_bench.models.chain import Model
from pretok_bench.workers.batch import Batch, Splits
from pretok_bench.workers.host import Compilation, Description
from pretok_bench.workers.process import CallError, WorkerProcess

__all__ = ["DEFAULT_TIMEOUT_S", "CallError", "Worker", "describe_engines"]

DEFAULT_TIMEOUT_S = 10.0
# The timeout holds for each started megabyte, so that a slow engine on a long text is no hang.
_BYTES_PER_TIMEOUT = 1_000_000
_SETUP_TIMEOUT_S = 60.0
_ARGV = (sys.executable, "-P", "-c", "from pretok_bench.workers.host import main; main()")
# An engine that imports numpy should not start a pool of BLAS threads beside the clock.
_ENV = {"OPENBLAS_NUM_THREADS": "1"}


class Worker:
    """Use it as a context manager, from one thread at a time.

    Every method raises CallError, with the status "unsupported", "error" or "timeout", when the engine
    fails. The call after a crash or a hang gets a new process, but a failure to start is final.
    An engine that was asked for by name and cannot be loaded raises EngineError.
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
        self.spec = spec
        self.description: Description | None = None
        """Known once the engine has loaded, even if it then refuses the model."""
        self.printed = False
        """Whether the engine has printed anything while it was timed."""
        self._model = model
        self._as_written = as_written
        self._timeout = timeout
        self._env = {**_ENV, **(env or {})}
        self._compilation: Compilation | CallError | None = None
        self._batch = Batch.of([])
        self._threads = 1
        self._loaded = False
        self._pieces: int | None = None
        # Started here and awaited later, so that several workers start side by side.
        self._process = WorkerProcess(_ARGV, self._env)

    def start(self) -> Compilation:
        """Loads the engine and compiles the model. The other methods do so when they need to."""
        if isinstance(self._compilation, CallError):
            raise self._compilation.with_traceback(None)
        if not self._process.alive:
            self._process = WorkerProcess(_ARGV, self._env)
            self._compilation, self._loaded = None, False
        if self._compilation is None:
            try:
                self.description = self._open()
                self._compilation = self._compile()
            except CallError as error:
                self._compilation = error
                self.close()
                raise
        return self._compilation

    def load(self, batch: Batch, threads: int = 1) -> None:
        """Sets the texts for `split` and `time`. Each thread splits all of them."""
        self._batch, self._threads, self._loaded, self._pieces = batch, threads, False, None

    def split(self, batch: Batch | None = None, *, singly: bool = False) -> Splits:
        """The pieces of `batch`, or else of the loaded texts: in range, in order and not empty.

        With `singly`, even an engine that has a batch function gets a call for each text.
        """
        if batch is not None:
            self.load(batch)
        splits = Splits.from_bytes(*self._call("split", singly))
        if reason := splits.why_nonsense(self._batch):
            raise CallError("error", reason)
        self._pieces = len(splits.spans)
        return splits

    def time(self, loops: int = 1, warm_ups: int = 0) -> int:
        """The nanoseconds that `loops` passes over the loaded texts take, after `warm_ups` untimed ones."""
        pieces, elapsed_ns = self._call("time", loops, warm_ups)
        self.printed |= bool(self._process.output)
        if self._pieces not in (None, pieces):
            raise CallError("error", f"gave {self._pieces} pieces when checked and {pieces} when timed")
        return int(elapsed_ns)

    def time_classify(self, loops: int = 1, warm_ups: int = 0) -> int:
        return int(self._call("time_classify", loops, warm_ups))

    def peak_rss_bytes(self) -> int:
        """Of the process so far. This alone does not start the engine."""
        return int(self._set_up("peak_rss_bytes"))

    def pin(self, cores: Collection[int]) -> None:
        if self._process.alive:
            self._process.pin(cores)

    def close(self) -> None:
        self._process.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _open(self) -> Description:
        try:
            description: Description = self._set_up("open", self.spec)
        except CallError as error:
            if self.spec.optional:
                raise CallError("unsupported", f"cannot be loaded: {error}") from None
            if error.status == "unavailable":
                raise EngineError(f"cannot load engine {self.spec.name!r}: {error}") from None
            raise
        return description

    def _compile(self) -> Compilation:
        compilation, learnt = self._set_up("compile", self._model, self._as_written, translations.copy())
        translations.update(learnt)
        return cast(Compilation, compilation)

    def _set_up(self, method: str, *args: object) -> Any:
        return self._process.call(method, *args, timeout=max(self._timeout, _SETUP_TIMEOUT_S))

    def _call(self, method: str, *args: object) -> Any:
        self.start()
        data = self._batch.data
        if not self._loaded:
            self._set_up("load", data, self._batch.bounds.tobytes(), self._threads)
            self._loaded = True
        timeouts = 1 + len(data) * self._threads // _BYTES_PER_TIMEOUT
        try:
            return self._process.call(method, *args, timeout=self._timeout * timeouts)
        except CallError as error:
            if self.spec.kind != "cmd":
                raise
            raise CallError(error.status, error.reason + self._process.last_words()) from None


def describe_engines() -> dict[str, Description | str]:
    """For each engine that has a name, what it says of itself or why it cannot run here."""
    described: dict[str, Description | str] = {}
    with ExitStack() as stack:
        specs = known_engines().values()
        for spec, process in [(spec, stack.enter_context(WorkerProcess(_ARGV, _ENV))) for spec in specs]:
            try:
                described[spec.name] = process.call("open", spec, timeout=_SETUP_TIMEOUT_S)
            except CallError as error:
                described[spec.name] = error.reason
    return described
