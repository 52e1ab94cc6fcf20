"""The program of a worker: one engine, one model, and the texts that were loaded last.

Its methods are what the parent can call. They give plain data, since the parent may be another Python.
"""

from __future__ import annotations

import os
import resource
import sys
import threading
import time
from array import array
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

from ..engines import memo
from ..engines.protocol import BatchSplitter, Context, Engine, NativeSplitter, PythonSplitter
from ..engines.spec import EngineSpec, load_engine
from ..errors import CallError, EngineError, UnsupportedError
from .encoder_runner import EncoderRunner
from .python_runner import PythonRunner
from .runner import Runner
from .serve import serve
from .usage import Usage, own_time_ns

T = TypeVar("T")


class Host:
    engine: Engine
    _compiled: Any

    def __init__(self) -> None:
        self._contexts: list[Context] = []
        self._runners: list[Runner] = []
        self._ignores_prefix = False

    def open(self, spec: dict[str, Any], model_name: str) -> None:
        self.engine = load_engine(EngineSpec(**spec), model_name)
        self._ignores_prefix = spec["kind"] == "plugin" and not self.engine.reads_prefix
        if reason := self.engine.why_unavailable():
            raise EngineError(reason)

    def describe(self) -> dict[str, str | bool]:
        """The fields of an `EngineInfo`."""
        engine = self.engine
        return {
            "version": str(engine.version()),
            "settings": str(engine.settings()),
            "build": str(engine.build()),
            "source": str(engine.source()),
            "approximate": bool(engine.approximate),
            "interpreted": bool(engine.interpreted),
            "ranked": bool(engine.ranked),
            "regex_library": bool(engine.regex_library),
            "kernel": str(engine.kernel),
        }

    def compile(self, model: Any, as_written: bool, known: dict[Any, Any]) -> tuple[dict[str, Any], object]:
        """The fields of a `Compilation`, and the memo with what this has added to it."""
        if self._ignores_prefix and any(stage.prefix for stage in model.stages):
            raise UnsupportedError("the model's prefix can move cuts, and this engine knows no prefix")
        memo.known.update(known)
        start_ns = time.perf_counter_ns()
        self._compiled = compiled = self.engine.compile(model, as_written=as_written)
        compilation = {
            "elapsed_ns": time.perf_counter_ns() - start_ns,
            "rewrites": tuple(compiled.rewrites),
            "notes": tuple(compiled.notes),
            "classifies": isinstance(compiled, NativeSplitter) and compiled.classify != 0,
            "batches": isinstance(compiled, NativeSplitter) and compiled.batch != 0,
        }
        return compilation, memo.known

    def ask_engine(self, method: str, *args: object) -> object:
        return getattr(self.engine, method)(*args)

    def load(self, data: bytes, bounds: bytes, copies: int, at_once: bool, special_tokens: bool) -> None:
        """The fields of a `Batch`, of which each of so many threads gets a copy."""
        compiled, edges = self._compiled, array("q", bounds)
        self._runners = []
        for thread in range(copies):
            # Threads that read one copy in step would fetch it for each other.
            copy = bytes(memoryview(data)) if thread else data
            if isinstance(compiled, NativeSplitter):
                self._runners.append(self._native_runner(thread, copy, edges))
            elif isinstance(compiled, (PythonSplitter, BatchSplitter)):
                self._runners.append(PythonRunner(compiled, copy, edges))
            else:
                self._runners.append(EncoderRunner(compiled, copy, edges, at_once, special_tokens))

    def split(self, singly: bool) -> tuple[Any, ...]:
        first, *others = self._on_every_thread(lambda runner: runner.run(singly))
        if any(other != first for other in others):
            raise CallError("error", "threads that ran at once split the same texts differently")
        return tuple(first)

    def confirm(self) -> None:
        self._on_every_thread(lambda runner: runner.confirm())

    def time(self, loops: int, warm_ups: int) -> tuple[int, int]:
        """The pieces of the last pass, and the nanoseconds from the first start to the last end."""
        if warm_ups:
            self._on_every_thread(lambda runner: runner.time(warm_ups))
        before = Usage.so_far()
        passes = self._on_every_thread(lambda runner: runner.time(loops))
        after = Usage.so_far()
        for runner in self._runners:
            runner.check_timed_pass()
        elapsed_ns = max(each.end_ns for each in passes) - min(each.start_ns for each in passes)
        # Any other engine may be interrupted by a process that works for it.
        if isinstance(self._compiled, NativeSplitter) or self.engine.regex_library:
            elapsed_ns = own_time_ns(elapsed_ns, before, after)
        return passes[0].pieces, elapsed_ns

    def time_classify(self, loops: int, warm_ups: int) -> int:
        runner: Any = self._runners[0]
        runner.time_classify(warm_ups)
        timed = runner.time_classify(loops)
        return int(timed.end_ns - timed.start_ns)

    def peak_rss_bytes(self) -> int:
        if sys.platform == "darwin":
            return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
        # On Linux, ru_maxrss starts from the size of the parent that forked us.
        return 1024 * int(Path("/proc/self/status").read_bytes().partition(b"VmHWM:")[2].split()[0])

    def forget_texts(self) -> None:
        for runner in self._runners:
            runner.forget_texts()

    def _native_runner(self, thread: int, data: bytes, bounds: array[int]) -> Runner:
        # Optional: it needs our C extension, which another environment's Python lacks.
        from .native_runner import NativeRunner

        if thread == len(self._contexts):
            self._contexts.append(self._compiled.new_context())
        return NativeRunner(self._compiled, self._contexts[thread], data, bounds)

    def _on_every_thread(self, job: Callable[[Runner], T]) -> list[T]:
        if len(self._runners) == 1:
            return [job(self._runners[0])]
        # Start-up cost: it brings in `logging`, which takes 10 ms in each of a run's dozens of workers.
        from concurrent.futures import ThreadPoolExecutor

        start_line = threading.Barrier(len(self._runners))

        def run(runner: Runner) -> T:
            start_line.wait()
            return job(runner)

        with ThreadPoolExecutor(len(self._runners)) as pool:
            return list(pool.map(run, self._runners))


def main() -> None:
    host = Host()
    # A forked copy that came back from the engine would else fork again for each text that is left.
    os.register_at_fork(after_in_child=host.forget_texts)
    serve(host)
