"""The one harness: it checks and times engines on one model, whether they give spans or ids."""

import tempfile
from collections.abc import Callable, Hashable, Mapping, Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass

from pretok_bench.checking.checker import Checker
from pretok_bench.checking.reference import Reference
from pretok_bench.engines.libraries.adapters import Files
from pretok_bench.engines.spec import EngineSpec
from pretok_bench.errors import CallError, EngineError
from pretok_bench.measure.cells import Cell
from pretok_bench.measure.machine import usable_cores
from pretok_bench.measure.record import Recorder
from pretok_bench.measure.sampling import Pace, Samples, Timer, take_samples
from pretok_bench.measure.workloads import Workload
from pretok_bench.models.chain import Model
from pretok_bench.results import Footprint
from pretok_bench.workers.batch import Batch, Splits
from pretok_bench.workers.worker import Worker

# Starting threads costs some 100 µs, which a sample must dwarf.
_THREADED_SAMPLE_NS = 10_000_000


@dataclass(frozen=True)
class Effort:
    workers: int
    """How many fresh processes sample each engine. They differ more than the samples within one do."""
    min_rounds: int
    seconds_per_worker: float
    """Shared among the workloads, for rounds beyond the minimum."""
    sample_ns: int = 400_000


@dataclass(frozen=True)
class BenchPlan:
    engines: Sequence[EngineSpec]
    workloads: Sequence[Workload]
    effort: Effort
    timeout: float

    @property
    def steps(self) -> int:
        return len(self.workloads) * self.effort.workers


class Harness:
    """Its results go to the recorder's run, which must have an entry for the model's `name`."""

    def __init__(
        self, name: str, model: Model | Files, reference: Reference, plan: BenchPlan, recorder: Recorder
    ) -> None:
        self._name, self._model, self._reference = name, model, reference
        self._plan, self._recorder, self._run = plan, recorder, recorder.run
        self._info = recorder.run.models[name]
        self._workers_taken = 0
        self._expected: dict[Batch, Splits | CallError] = {}
        self._cells = {
            workload: {spec.name: Cell(name, spec.name, workload) for spec in plan.engines}
            for workload in plan.workloads
        }

    def measure_in_fresh_workers(self, advance: Callable[[int], object]) -> None:
        """Checks and times each engine in one more fresh process. It advances a step for each workload."""
        number = self._workers_taken
        self._workers_taken += 1
        specs = [spec for spec in self._plan.engines if number == 0 or self._timed_workloads(spec)]
        with ExitStack() as stack:
            stack.enter_context(self._reference)
            workers = [stack.enter_context(Worker(s, self._model, timeout=self._plan.timeout)) for s in specs]
            for worker in workers:
                self._start(worker, number)
            if number == 0:
                self._refuse_the_baseline_twice()
                self._ask_the_reference()
            checkers = [Checker(worker, self._reference) for worker in workers]
            self._before_workloads(checkers, number)
            for workload in self._plan.workloads:
                self._measure(workload, checkers, number)
                advance(1)

    def add_footprints(self) -> None:
        """What each engine costs to set up, and its peak memory once it has also split the largest batch."""
        for spec in self._plan.engines:
            if timed := self._timed_workloads(spec):
                largest = max((workload.batch for workload in timed), key=lambda batch: len(batch.data))
                self._run.memory.append(self._footprint(spec, largest))

    def _start(self, worker: Worker, number: int) -> None:
        name = worker.spec.name
        try:
            compilation = worker.start()
        except CallError as error:
            for cells in self._cells.values():
                cells[name].failure = cells[name].failure or error
        else:
            if compilation.rewrites:
                self._info.rewrites[name] = list(compilation.rewrites)
            for note in compilation.notes:
                self._note(f"{name}: {note}")
        self._run.engines.setdefault(name, worker.info)

    def _refuse_the_baseline_twice(self) -> None:
        """Code cannot be slower than itself, so the gate would pass any change."""
        baseline = self._run.baseline
        source = self._run.engines[baseline].source if baseline else ""
        for name, info in self._run.engines.items():
            if source and name != baseline and info.source == source:
                raise EngineError(
                    f"{baseline} and {name} run the same file ({source}); name each one's file in its own "
                    "checkout, or give each its own environment with @PYTHON"
                )

    def _ask_the_reference(self) -> None:
        used = []
        for batch in dict.fromkeys(workload.batch for workload in self._plan.workloads):
            try:
                self._expected[batch] = self._reference.split(batch)
                used.append(self._reference.engine)
            except CallError as error:
                self._expected[batch] = error
        self._info.reference = self._info.reference or ", ".join(dict.fromkeys(used))
        for note in self._reference.notes:
            self._note(note)
        self._reference.close()

    def _before_workloads(self, checkers: Sequence[Checker], number: int) -> None:
        """For what must be timed before an engine has seen the texts."""

    def _measure(self, workload: Workload, checkers: Sequence[Checker], number: int) -> None:
        cells = self._cells[workload]
        workers = {}
        # Every fresh worker is checked anew, which also warms it up.
        for checker in checkers:
            name = checker.worker.spec.name
            if self._check_cell(cells[name], checker) and self._run.engines[name].ranked:
                workers[name] = checker.worker
        self._sample(workload, workers, number)
        for name, worker in workers.items():
            if worker.printed:
                self._note(f"{name}: it prints while it splits, and its times include that")
            try:
                if not cells[name].failure:
                    worker.confirm()
            except CallError as error:
                cells[name].failure = error
        self._record(workload)

    def _check_cell(self, cell: Cell, checker: Checker) -> bool:
        """Whether the cell is still without a failure."""
        expected = self._expected[cell.workload.batch]
        if isinstance(expected, CallError):
            cell.failure = cell.failure or expected
        elif not cell.failure:
            cell.check(checker, expected)
            if cell.pieces is not None:
                self._run.engines[cell.engine] = checker.worker.info
            if cell.engine == self._run.baseline and not (cell.failure or checker.worker.info.ranked):
                raise EngineError(
                    f"--baseline {cell.engine} is checked but not timed; a cmd: engine has to time itself"
                )
        return not cell.failure

    def _sample(self, workload: Workload, workers: Mapping[str, Worker], number: int) -> None:
        timers: dict[Hashable, Timer] = {}
        for name, worker in workers.items():
            worker.pin(cores_for(workload, number))
            timers[name] = worker.time
            if worker.compilation.classifies and workload.shape == "whole" and workload.threads == 1:
                timers[name, "classify"] = worker.time_classify
        samples = self._take_samples(workload, timers, number)
        for name in workers:
            cell = self._cells[workload][name]
            cell.failure = samples.failures.get(name) or samples.failures.get((name, "classify"))
            cell.samples += [(number, pass_ns) for pass_ns in samples.pass_ns.get(name, ())]
            cell.classify_ns += samples.pass_ns.get((name, "classify"), ())

    def _take_samples(
        self, workload: Workload, timers: Mapping[Hashable, Timer], number: int
    ) -> Samples[Hashable]:
        effort = self._plan.effort
        pace = Pace(
            sample_ns=effort.sample_ns if workload.threads == 1 else _THREADED_SAMPLE_NS,
            min_rounds=effort.min_rounds,
            budget_s=effort.seconds_per_worker / len(self._plan.workloads),
        )
        return take_samples(timers, pace, first_round=number * effort.min_rounds)

    def _record(self, workload: Workload) -> None:
        self._recorder.record(result for cell in self._cells[workload].values() for result in cell.results())

    def _footprint(self, spec: EngineSpec, batch: Batch) -> Footprint:
        """In a fresh process with an empty cache. It inherits the memo, since that work is our cost."""
        found = Footprint(model=self._name, engine=spec.name)
        with (
            tempfile.TemporaryDirectory(prefix="pretok-bench-") as cache,
            Worker(
                spec, self._model, timeout=self._plan.timeout, env={"PRETOK_BENCH_CACHE": cache}
            ) as worker,
            suppress(CallError),  # What could not be taken stays blank.
        ):
            worker.pin(usable_cores()[:1])
            found.idle_rss_bytes = worker.peak_rss_bytes()
            found.setup_ns = worker.start().elapsed_ns
            worker.load(batch)
            worker.time()
            found.peak_rss_bytes = worker.peak_rss_bytes()
        return found

    def _timed_workloads(self, spec: EngineSpec) -> list[Workload]:
        if not self._run.engines[spec.name].ranked:
            return []
        return [workload for workload, cells in self._cells.items() if not cells[spec.name].failure]

    def _note(self, note: str) -> None:
        if note not in self._info.notes:
            self._info.notes.append(note)


def cores_for(workload: Workload, worker_number: int) -> list[int]:
    """One core for all engines, as cores differ from moment to moment. The next workers get the next core."""
    cores = usable_cores()
    return cores if workload.threads > 1 else [cores[worker_number % len(cores)]]
