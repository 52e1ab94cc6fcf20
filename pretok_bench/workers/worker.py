"""One engine with one model, in a process of its own, with the rules for timeouts and for starting anew."""

import math
import sys
import time
from collections.abc import Collection, Mapping
from contextlib import ExitStack
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, Self

from pretok_bench.engines import memo
from pretok_bench.engines.libraries.adapters import Files
from pretok_bench.engines.registry import known_engines
from pretok_bench.engines.spec import EngineSpec
from pretok_bench.errors import CallError, EngineError, NoVerdictError
from pretok_bench.models.chain import Model
from pretok_bench.results import EngineInfo
from pretok_bench.workers.batch import Batch, Ids, Splits
from pretok_bench.workers.process import WorkerProcess
from pretok_bench.workers.serve import FATAL

DEFAULT_TIMEOUT_S = 10.0
_SETUP_TIMEOUT_S = 120.0
# The timeout holds for each started megabyte, so that a slow engine on a long text is no hang.
_BYTES_PER_TIMEOUT = 1_000_000
# A timed pass gives no sign of life, which would be on its clock. It may take this many checked passes.
_PATIENCE_IN_PASSES = 3
_MAX_TIMEOUTS_IN_A_ROW = 2
# An engine that imports numpy should not start a pool of BLAS threads beside the clock.
_ENV = {"OPENBLAS_NUM_THREADS": "1"}


@dataclass(frozen=True)
class Compilation:
    """What an engine says of one model."""

    elapsed_ns: int
    rewrites: tuple[str, ...]
    notes: tuple[str, ...]
    classifies: bool
    """Its classify pass can be timed alone."""
    batches: bool
    """It has a way through many texts other than a call for each."""


class Worker:
    """Use it as a context manager. Its methods raise CallError when the engine fails.

    A call times out when the engine finishes no text for `timeout` seconds. After a crash or a hang, the next
    call gets a new process in the same state. Only a failure to start is final.
    """

    def __init__(
        self,
        spec: EngineSpec,
        model: Model | Files,
        *,
        as_written: bool = False,
        timeout: float = DEFAULT_TIMEOUT_S,
        env: Mapping[str, str] | None = None,
    ) -> None:
        self.spec = spec
        self.info = EngineInfo(own=spec.own)
        """Filled in when the engine has loaded, and again at its first answer: a command tells only then."""
        self.timeout = timeout
        self.deadline = math.inf
        """By `time.monotonic`. A call that is not answered by then raises OutOfTimeError."""
        self.printed = False
        """Whether the engine has printed anything while it was timed."""
        self._model, self._as_written, self._env = model, as_written, {**_ENV, **(env or {})}
        self._process: WorkerProcess | None = None
        self._cores: Collection[int] = ()
        self._state: dict[str, tuple[object, ...]] = {}
        """The calls that bring a new process to where the last one was."""
        self._compilation: Compilation | CallError | None = None
        self._has_answered = False
        self._batch, self._copies = Batch.of([]), 1
        self._checked_pieces: int | None = None
        self._checked_pass_s = 0.0
        self._timeouts_in_a_row = 0

    def __enter__(self) -> Self:
        # Begun here and awaited later, so that several workers start side by side.
        self._live_process()
        return self

    def __exit__(self, *_: object) -> None:
        if self._process:
            self._process.close()

    def open(self) -> None:
        """Loads the engine. Raises EngineError if it was asked for by name and cannot be loaded."""
        model_name = self._model.name if isinstance(self._model, Model) else ""
        try:
            self._set_up("open", asdict(self.spec), model_name)
            self._describe()
        except CallError as error:
            if error.status == "unsupported":
                raise
            if self.spec.optional:
                raise CallError("unsupported", f"cannot be loaded: {error}") from None
            raise EngineError(f"cannot load engine {self.spec.name!r}: {error}") from None

    def start(self) -> Compilation:
        """Loads the engine and compiles the model. The other methods do so when they need to."""
        if self._compilation is None:
            try:
                self.open()
                self._compilation = self._compile()
            except CallError as error:
                self._compilation = error
                self.__exit__()
        if isinstance(self._compilation, CallError):
            raise self._compilation.with_traceback(None)
        return self._compilation

    @property
    def compilation(self) -> Compilation:
        return self.start()

    @property
    def has_started(self) -> bool:
        return isinstance(self._compilation, Compilation)

    def load(self, batch: Batch, copies: int = 1) -> None:
        """Sets the texts for `time`. With several copies, each is split on a thread of its own."""
        self.start()
        if "load" in self._state and batch is self._batch and copies == self._copies:
            return
        self._batch, self._copies, self._checked_pieces, self._checked_pass_s = batch, copies, None, 0.0
        self._set_up("load", batch.data, batch.bounds.tobytes(), copies, batch.at_once, batch.special_tokens)

    def split(self, batch: Batch, *, singly: bool = False, copies: int = 1) -> Splits:
        """Loads the batch and gives its pieces: in range, in order and not empty. An encoder gives `Ids`.

        With `singly`, native code gets a call for each text, and crashes if it reads outside the text.
        """
        self.load(batch, copies)
        start = time.monotonic()
        raw = self._pass("split", singly)
        self._checked_pass_s = time.monotonic() - start
        splits = Ids.from_bytes(*raw) if self.spec.kind == "encoder" else Splits.from_bytes(*raw)
        if reason := splits.why_nonsense(batch):
            raise CallError("error", reason)
        self._checked_pieces = len(splits.spans)
        if not self._has_answered:
            self._has_answered = True
            self._describe()
        return splits

    def time(self, loops: int = 1, warm_ups: int = 0) -> int:
        """The nanoseconds that `loops` passes over the loaded texts take, after `warm_ups` untimed ones."""
        pieces, elapsed_ns = self._pass("time", loops, warm_ups)
        self.printed |= bool(self._live_process().output)
        if self._checked_pieces not in (None, pieces):
            raise CallError(
                "error", f"gave {self._checked_pieces} pieces when checked and {pieces} when timed"
            )
        return int(elapsed_ns)

    def time_classify(self, loops: int = 1, warm_ups: int = 0) -> int:
        return int(self._pass("time_classify", loops, warm_ups))

    def confirm(self) -> None:
        """Raises CallError unless the engine still splits the loaded texts as it did in `split`."""
        self._pass("confirm")

    def ask_engine(self, method: str, *args: object) -> Any:
        """Calls a method that only this kind of engine has."""
        return self._ask("ask_engine", method, *args)

    def peak_rss_bytes(self) -> int:
        """Of the process so far."""
        if self.spec.kind == "cmd":
            raise CallError("unsupported", "a command runs in a process that is not ours to measure")
        return int(self._ask("peak_rss_bytes"))

    def pin(self, cores: Collection[int]) -> None:
        self._cores = cores
        if self._process and self._process.alive:
            self._process.pin(cores)

    @property
    def _is_portable(self) -> bool:
        # So that a library's memory does not depend on whose environment it is in.
        return bool(self.spec.python) or self.spec.kind == "encoder"

    def _compile(self) -> Compilation:
        if self._is_portable:
            # It could not unpickle a type of ours, and a `py:` function is not told the model anyway.
            files = None if isinstance(self._model, Model) else self._model
            fields, _ = self._set_up("compile", files, self._as_written, {})
        else:
            fields, learnt = self._set_up("compile", self._model, self._as_written, memo.known.copy())
            memo.known.update(learnt)
        return Compilation(**fields)

    def _describe(self) -> None:
        self.info = EngineInfo(own=self.spec.own, **self._ask("describe"))

    def _set_up(self, method: str, *args: object) -> Any:
        """A call that changes the worker's state."""
        self._state.pop(method, None)
        answer = self._ask(method, *args)
        self._state[method] = args
        return answer

    def _ask(self, method: str, *args: object) -> Any:
        """A call that runs over no texts."""
        return self._call(method, args, max(self.timeout, _SETUP_TIMEOUT_S))

    def _pass(self, method: str, *args: object) -> Any:
        """A call that runs over the loaded texts."""
        if self._timeouts_in_a_row >= _MAX_TIMEOUTS_IN_A_ROW:
            raise CallError("timeout", f"not run after {_MAX_TIMEOUTS_IN_A_ROW} timeouts in a row")
        megabytes = 1 + len(self._batch.data) * self._copies // _BYTES_PER_TIMEOUT
        silence_s = self.timeout * megabytes
        if method.startswith("time"):
            silence_s += _PATIENCE_IN_PASSES * self._checked_pass_s
        try:
            answer = self._call(method, args, silence_s)
        except CallError as error:
            self._timeouts_in_a_row = self._timeouts_in_a_row + 1 if error.status == "timeout" else 0
            if self.spec.kind == "cmd" and self._process:
                raise CallError(error.status, error.reason + self._process.last_words()) from None
            raise
        self._timeouts_in_a_row = 0
        return answer

    def _call(self, method: str, args: tuple[object, ...], silence_s: float) -> Any:
        try:
            return self._live_process().call(method, *args, silence_s=silence_s, deadline=self.deadline)
        except CallError as error:
            if error.status == FATAL:
                raise NoVerdictError(f"engine {self.spec.name!r} {error}") from None
            raise

    def _live_process(self) -> WorkerProcess:
        if self._process and self._process.alive:
            return self._process
        if self._is_portable:
            argv = [self.spec.python or sys.executable, str(Path(__file__).with_name("portable.py"))]
        else:
            argv = [sys.executable, "-P", "-c", "from pretok_bench.workers.host import main; main()"]
        self._process = process = WorkerProcess(argv, self._env)
        if self._cores:
            process.pin(self._cores)
        try:
            for method, args in self._state.items():
                self._ask(method, *args)
        except CallError:
            process.close()
            raise
        return process


def describe_engines() -> dict[str, EngineInfo | str]:
    """For each engine that has a name, what it says of itself or why it cannot run here."""
    described: dict[str, EngineInfo | str] = {}
    with ExitStack() as stack:
        workers = [stack.enter_context(Worker(spec, Model("", ()))) for spec in known_engines().values()]
        for worker in workers:
            try:
                worker._set_up("open", asdict(worker.spec), "")
                worker._describe()
                described[worker.spec.name] = worker.info
            except CallError as error:
                described[worker.spec.name] = error.reason
    return described
