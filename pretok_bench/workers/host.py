"""The program of a worker: one engine, one model, and the texts that were loaded last."""

import threading
import time
from array import array
from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeVar

from pretok_bench.engines import groundwork
from pretok_bench.engines.groundwork import Groundwork
from pretok_bench.engines.protocol import Context, Engine, NativeSplitter, PythonSplitter
from pretok_bench.engines.registry import EngineSpec, load_engine
from pretok_bench.errors import PretokError, UnsupportedError
from pretok_bench.models.chain import Behavior, Model, Stage
from pretok_bench.syntax.dialect import Dialect
from pretok_bench.workers.runners import ManyTextSplitter, NativeRunner, PythonRunner, RawSplits
from pretok_bench.workers.serve import CallError, describe, peak_rss_bytes, serve

Runner = NativeRunner | PythonRunner
T = TypeVar("T")


@dataclass(frozen=True)
class Description:
    """What an engine says of itself."""

    version: str
    settings: str
    build: str
    approximate: bool
    interpreted: bool
    ranked: bool
    regex_library: bool
    kernel: str

    @classmethod
    def of(cls, engine: Engine) -> "Description":
        return cls(
            version=str(engine.version()),
            settings=str(engine.settings()),
            build=str(engine.build()),
            approximate=bool(engine.approximate),
            interpreted=bool(engine.interpreted),
            ranked=bool(engine.ranked),
            regex_library=bool(engine.regex_library),
            kernel=str(engine.kernel),
        )


@dataclass(frozen=True)
class Compilation:
    """What an engine says of one model."""

    rewrites: tuple[str, ...]
    notes: tuple[str, ...]
    classifies: bool
    elapsed_ns: int
    batches: bool
    """It has a way through many texts other than a call for each."""


class Host:
    _engine: Engine
    _description: Description
    _splitter: NativeSplitter | PythonSplitter

    def __init__(self) -> None:
        self._contexts: list[Context] = []
        self._runners: list[Runner] = []

    def open(self, spec: EngineSpec, model_name: str) -> Description:
        try:
            self._engine = load_engine(spec, model_name)
            reason = self._engine.why_unavailable()
        except UnsupportedError as error:
            raise CallError("unsupported", str(error)) from error
        except Exception as error:
            reason = str(error) if isinstance(error, PretokError) else describe(error)
        if reason:
            raise CallError("unavailable", reason)
        self._description = Description.of(self._engine)
        return self._description

    def compile(self, model: Model, as_written: bool, known: Groundwork) -> tuple[Compilation, Groundwork]:
        groundwork.known.update(known)
        start_ns = time.perf_counter_ns()
        try:
            self._splitter = splitter = self._engine.compile(model, as_written=as_written)
        except UnsupportedError as error:
            raise CallError("unsupported", str(error)) from error
        elapsed_ns = time.perf_counter_ns() - start_ns
        classifies = isinstance(splitter, NativeSplitter) and splitter.classify != 0
        batches = isinstance(splitter, NativeSplitter) and splitter.batch != 0
        found = Compilation(tuple(splitter.rewrites), tuple(splitter.notes), classifies, elapsed_ns, batches)
        return found, groundwork.known

    def unicode_version(self) -> str:
        """Of a regex library: the newest version of whose additions it takes one for assigned."""
        from pretok_bench.unicode import versions

        assigned = Stage(r"[\p{L}\p{M}\p{N}\p{P}\p{S}]", Dialect.ONIGURUMA, Behavior.REMOVED, invert=True)
        probe = Host()
        probe._splitter = self._engine.compile(Model("", (assigned,)), as_written=True)
        for version in reversed(versions.COMPARABLE):
            data = "".join(chr(start) for start, _ in versions.added_in(version).ranges).encode()
            probe.load(data, array("q", [0, len(data)]).tobytes(), 1)
            if probe._runners[0].split().spans:
                return version
        return ""

    def load(self, data: bytes, bounds: bytes, threads: int) -> None:
        edges = array("q", bounds)
        self._runners = []
        for thread in range(threads):
            # Threads that read one copy in step would fetch it for each other.
            copy = bytes(memoryview(data)) if thread else data
            if isinstance(self._splitter, PythonSplitter):
                self._runners.append(PythonRunner(self._splitter, copy, edges))
                continue
            if thread == len(self._contexts):
                self._contexts.append(self._splitter.new_context())
            self._runners.append(NativeRunner(self._splitter, self._contexts[thread], copy, edges))

    def split(self, singly: bool = False) -> tuple[RawSplits, Description]:
        first, *others = self._on_every_thread(lambda runner: runner.split(singly))
        if any(other != first for other in others):
            raise CallError("error", "threads that ran at once split the same texts differently")
        if isinstance(self._splitter, ManyTextSplitter):
            self._description = Description.of(self._engine)
        return first, self._description

    def confirm(self) -> None:
        self._on_every_thread(lambda runner: runner.confirm())

    def time(self, loops: int, warm_ups: int) -> tuple[int, int]:
        """The pieces of the last pass, and the nanoseconds from the first start to the last end."""
        if warm_ups:
            self._on_every_thread(lambda runner: runner.time(warm_ups))
        pieces, starts, ends = zip(*self._on_every_thread(lambda runner: runner.time(loops)), strict=True)
        for runner in self._runners:
            runner.check_timed_pass()
        return pieces[0], max(ends) - min(starts)

    def time_classify(self, loops: int, warm_ups: int) -> int:
        runner = self._runners[0]
        assert isinstance(runner, NativeRunner)
        runner.time_classify(warm_ups)
        interval = runner.time_classify(loops)
        return interval.end_ns - interval.start_ns

    def peak_rss_bytes(self) -> int:
        return peak_rss_bytes()

    def _on_every_thread(self, job: Callable[[Runner], T]) -> list[T]:
        if len(self._runners) == 1:
            return [job(self._runners[0])]
        from concurrent.futures import ThreadPoolExecutor

        start_line = threading.Barrier(len(self._runners))

        def run(runner: Runner) -> T:
            start_line.wait()
            return job(runner)

        with ThreadPoolExecutor(len(self._runners)) as pool:
            return list(pool.map(run, self._runners))


def main() -> None:
    serve(Host())
