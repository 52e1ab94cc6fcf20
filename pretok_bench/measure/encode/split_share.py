"""Timing the split engines that the libraries use, and ours, in the same rounds as the libraries."""

import statistics
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from contextlib import ExitStack, suppress

import numpy as np

from pretok_bench.engines.registry import known_engines
from pretok_bench.measure.encode.workloads import Workload
from pretok_bench.measure.sampling import Timer
from pretok_bench.models import Model
from pretok_bench.results import SplitEstimate
from pretok_bench.workers.batch import Batch
from pretok_bench.workers.worker import CallError, Worker

OURS = "fsm"


class SplitTimer(ExitStack):
    """Whatever is not installed or cannot run the model is left out, and its estimates stay blank."""

    def __init__(self, model: Model | None, engines: Collection[str], timeout: float) -> None:
        super().__init__()
        known = known_engines()
        names = [name for name in (OURS, *sorted(engines)) if name in known] if engines else []
        self._workers = {
            name: self.enter_context(Worker(known[name].as_optional(), model, timeout=timeout))
            for name in names
            if model
        }
        self._samples_ns: dict[tuple[Workload, str], list[float]] = defaultdict(list)
        self._same_as_ours: set[tuple[Workload, str]] = set()
        # Compiling must be over before any library is on the clock.
        for worker in self._workers.values():
            with suppress(CallError):
                worker.start()

    def timers(self, workload: Workload, cores: Iterable[int]) -> dict[str, Timer]:
        batch, spans = Batch.of(workload.texts), {}
        for name, worker in self._workers.items():
            with suppress(CallError):
                spans[name] = worker.split(batch).spans
                worker.pin([*cores])
        if OURS in spans:
            self._same_as_ours |= {(workload, n) for n in spans if np.array_equal(spans[n], spans[OURS])}
        return {name: self._workers[name].time for name in spans}

    def add_samples(self, workload: Workload, pass_ns: Mapping[str, list[float]]) -> None:
        for name, samples_ns in pass_ns.items():
            self._samples_ns[workload, name] += samples_ns

    def estimate(self, workload: Workload, engine: str | None) -> SplitEstimate | None:
        theirs = self._ns_per_byte(workload, engine) if engine else None
        if not engine or theirs is None:
            return None
        # A splitter that gave other pieces could not take the engine's place.
        ours = self._ns_per_byte(workload, OURS) if (workload, engine) in self._same_as_ours else None
        return SplitEstimate(engine=engine, ns_per_byte=theirs, fsm_ns_per_byte=ours)

    def _ns_per_byte(self, workload: Workload, engine: str) -> float | None:
        samples_ns = self._samples_ns.get((workload, engine))
        return statistics.median(samples_ns) / workload.size_bytes if samples_ns else None
