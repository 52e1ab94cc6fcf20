"""The split's share of encoding: the engine that a library splits with, and ours, timed in its rounds."""

import statistics
from collections import defaultdict
from collections.abc import Hashable, Mapping
from contextlib import ExitStack, suppress
from dataclasses import replace

import numpy as np

from pretok_bench.engines.registry import known_engines
from pretok_bench.engines.spec import EngineSpec
from pretok_bench.errors import CallError
from pretok_bench.measure.library_files import LibraryFiles
from pretok_bench.measure.sampling import Timer
from pretok_bench.measure.split_engines import split_engine
from pretok_bench.measure.workloads import Workload
from pretok_bench.results import SplitEstimate
from pretok_bench.workers.worker import Worker

_OURS = "fsm"


class SplitShare(ExitStack):
    """Whatever is not installed or cannot run the model is left out, and its estimates stay blank."""

    def __init__(self, vocabulary: LibraryFiles, timeout: float) -> None:
        super().__init__()
        self._vocabulary, self._timeout = vocabulary, timeout
        self._engines: dict[str, str | None] = {}
        """By library."""
        self._workers: dict[str, Worker] = {}
        self._samples_ns: dict[Hashable, list[float]] = defaultdict(list)
        """By workload and engine."""
        self._same_as_ours: set[tuple[Workload, str]] = set()

    def add(self, library: EngineSpec, version: str) -> None:
        """Call it before the library is on the clock, as compiling takes a core."""
        if library.name not in self._engines:
            engine = self._engines[library.name] = split_engine(library.target, version, self._vocabulary)
            if engine:
                self._start(_OURS)
                self._start(engine)

    def timers(self, workload: Workload, cores: list[int]) -> dict[Hashable, Timer]:
        spans = {}
        for name, worker in self._workers.items():
            with suppress(CallError):
                spans[name] = worker.split(workload.batch).spans
                worker.pin(cores)
        if _OURS in spans:
            self._same_as_ours |= {
                (workload, name) for name in spans if np.array_equal(spans[name], spans[_OURS])
            }
        return {(workload, name): self._workers[name].time for name in spans}

    def add_samples(self, pass_ns: Mapping[Hashable, list[float]]) -> None:
        for key, samples_ns in pass_ns.items():
            if isinstance(key, tuple):
                self._samples_ns[key] += samples_ns

    def estimate(self, workload: Workload, library: str) -> SplitEstimate | None:
        engine = self._engines.get(library)
        theirs = self._ns_per_byte(workload, engine) if engine else None
        if not engine or theirs is None:
            return None
        # A splitter that gave other pieces could not take the engine's place.
        ours = self._ns_per_byte(workload, _OURS) if (workload, engine) in self._same_as_ours else None
        return SplitEstimate(engine=engine, ns_per_byte=theirs, fsm_ns_per_byte=ours)

    def _start(self, engine: str) -> None:
        spec, model = known_engines().get(engine), self._vocabulary.split
        if spec and model and engine not in self._workers:
            worker = Worker(replace(spec, optional=True), model, timeout=self._timeout)
            self._workers[engine] = self.enter_context(worker)
            with suppress(CallError):
                worker.start()

    def _ns_per_byte(self, workload: Workload, engine: str) -> float | None:
        samples_ns = self._samples_ns.get((workload, engine))
        return statistics.median(samples_ns) / len(workload.batch.data) if samples_ns else None
