"""Checking and timing engines on one model after another."""

import hashlib
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass, replace
from functools import partial

from pretok_bench.compare.looks import settle
from pretok_bench.corpus import Shape
from pretok_bench.engines.registry import EngineError, EngineSpec
from pretok_bench.measure.cells import SplitCell, Workload
from pretok_bench.measure.footprint import footprint
from pretok_bench.measure.machine import usable_cores
from pretok_bench.measure.record import Recorder, record_engine
from pretok_bench.measure.sampling import Pace, Timer, take_samples
from pretok_bench.models.chain import Model
from pretok_bench.results import ModelInfo
from pretok_bench.verify.reference import Reference
from pretok_bench.workers.batch import Batch, Splits
from pretok_bench.workers.worker import CallError, Worker

# Starting threads costs some 100 µs, which a sample must dwarf.
_THREADED_SAMPLE_NS = 10_000_000


@dataclass(frozen=True)
class Effort:
    workers: int
    """How many fresh processes sample each engine. They differ more than the samples within one do."""
    least_rounds: int
    seconds_per_worker: float
    """Shared among the workloads, for rounds beyond the least."""

    @classmethod
    def choose(cls, quick: bool, has_baseline: bool) -> "Effort":
        if has_baseline:
            return cls(5, 4, 0.3) if quick else cls(10, 6, 0.8)
        return cls(5, 3, 0.0) if quick else cls(8, 3, 0.2)


@dataclass(frozen=True)
class BenchPlan:
    engines: Sequence[EngineSpec]
    workloads: Sequence[Workload]
    effort: Effort
    timeout: float
    fail_over: float | None = None
    budget_s: float = 0.0
    """How long the run may last for the sake of judging `fail_over`."""

    @property
    def steps_per_model(self) -> int:
        return len(self.workloads) * self.effort.workers + len(self.engines)


def bench(
    models: Sequence[Model], plan: BenchPlan, recorder: Recorder, step: Callable[[str], object]
) -> None:
    """Adds the results to the recorder's run, calling `step` with a model's name as it goes."""
    started = time.monotonic()
    kept = {}
    for model in models:
        each = _ModelBench(model, plan, recorder, partial(step, model.name))
        each.run()
        # Each holds its model's right splits, so it is kept only if it may be needed.
        if plan.fail_over is not None:
            kept[model.name] = each
    if plan.fail_over is not None:
        spent_s, workers = time.monotonic() - started, plan.effort.workers
        settle(
            recorder.run,
            plan.fail_over,
            lambda name: kept[name].add_worker(),
            workers,
            spent_s,
            plan.budget_s,
        )


class _ModelBench:
    def __init__(self, model: Model, plan: BenchPlan, recorder: Recorder, step: Callable[[], object]) -> None:
        self._model = model
        self._plan = plan
        self._recorder = recorder
        self._step = step
        self._reference = Reference(model, timeout=plan.timeout)
        self._workers_taken = 0
        self._expected: dict[Batch, Splits | CallError] = {}
        self._cells = {
            workload: {spec.name: SplitCell(model.name, spec.name, workload) for spec in plan.engines}
            for workload in plan.workloads
        }
        self._info = recorder.run.models[model.name] = ModelInfo(hash=_hash(model), notes=list(model.notes))

    def run(self) -> None:
        for _ in range(self._plan.effort.workers):
            self.add_worker()
        for spec in self._plan.engines:
            if timed := self._timed_workloads(spec):
                largest = max((workload.batch for workload in timed), key=lambda batch: len(batch.data))
                self._recorder.run.memory.append(footprint(spec, self._model, largest, self._plan.timeout))
            self._step()

    def add_worker(self) -> None:
        """Checks and times each engine in one more fresh process."""
        number = self._workers_taken
        self._workers_taken += 1
        specs = [spec for spec in self._plan.engines if number == 0 or self._timed_workloads(spec)]
        with ExitStack() as stack:
            stack.enter_context(self._reference)
            workers = [stack.enter_context(Worker(s, self._model, timeout=self._plan.timeout)) for s in specs]
            for worker in workers:
                self._start(worker)
            if number == 0:
                self._find_right_splits()
            for workload in self._plan.workloads:
                self._measure(workload, workers, number)
                self._step()

    def _start(self, worker: Worker) -> None:
        name = worker.spec.name
        with suppress(CallError):  # The worker raises it again for each cell.
            compilation = worker.start()
            if compilation.rewrites:
                self._info.rewrites[name] = list(compilation.rewrites)
            for note in compilation.notes:
                self._note(f"{name}: {note}")
        if name not in self._recorder.run.engines:
            record_engine(self._recorder.run.engines, worker)

    def _find_right_splits(self) -> None:
        used = []
        for batch in dict.fromkeys(workload.batch for workload in self._plan.workloads):
            try:
                self._expected[batch] = self._reference.split(batch)
                used.append(self._reference.engine)
            except CallError as error:
                self._expected[batch] = error
        self._info.reference = ", ".join(dict.fromkeys(used))
        for note in self._reference.notes:
            self._note(note)
        self._reference.close()

    def _measure(self, workload: Workload, workers: list[Worker], number: int) -> None:
        cells = self._cells[workload]
        workers = [worker for worker in workers if not cells[worker.spec.name].failure]
        # Every fresh worker is checked anew, which also warms it up.
        for worker in workers:
            self._check(cells[worker.spec.name], worker)
        timed = {
            w.spec.name: w for w in workers if not cells[w.spec.name].failure and self._is_ranked(w.spec)
        }
        self._sample(workload, timed, number)
        self._recorder.record(*(cell.result() for cell in cells.values()))

    def _check(self, cell: SplitCell, worker: Worker) -> None:
        expected = self._expected[cell.workload.batch]
        try:
            worker.start()
        except CallError as error:
            cell.failure = error
            return
        if isinstance(expected, CallError):
            cell.failure = expected
            return
        cell.check(worker, expected, self._reference)
        if cell.pieces is not None:
            record_engine(self._recorder.run.engines, worker)
        if cell.engine == self._recorder.run.baseline and not (cell.failure or self._is_ranked(worker.spec)):
            raise EngineError(
                f"--baseline {cell.engine} is checked but not timed; a cmd: engine has to time itself"
            )

    def _sample(self, workload: Workload, workers: Mapping[str, Worker], number: int) -> None:
        cells, effort = self._cells[workload], self._plan.effort
        pace = Pace(least_rounds=effort.least_rounds, budget_s=effort.seconds_per_worker / len(self._cells))
        cores = usable_cores()
        if workload.threads > 1:
            pace = replace(pace, sample_ns=_THREADED_SAMPLE_NS)
        else:
            # One core for all, as cores differ from moment to moment; the next workers get the next core.
            cores = [cores[number % len(cores)]]
        timers: dict[tuple[str, bool], Timer] = {}
        for name, worker in workers.items():
            worker.pin(cores)
            timers[name, False] = worker.time
            if worker.start().classifies and workload.shape is Shape.WHOLE and workload.threads == 1:
                timers[name, True] = worker.time_classify
        samples = take_samples(timers, pace, first_round=number * effort.least_rounds)
        for (name, _), error in samples.failures.items():
            cells[name].failure = error
        for (name, classify_only), pass_ns in samples.pass_ns.items():
            if classify_only:
                cells[name].classify_ns += pass_ns
            else:
                cells[name].add_samples(pass_ns, number)
            if workers[name].printed:
                self._note(f"{name}: it prints while it splits, and its times include that")
        for name, worker in workers.items():
            try:
                if not cells[name].failure:
                    worker.confirm()
            except CallError as error:
                cells[name].failure = error

    def _timed_workloads(self, spec: EngineSpec) -> list[Workload]:
        passed = [workload for workload, cells in self._cells.items() if not cells[spec.name].failure]
        return passed if self._is_ranked(spec) else []

    def _is_ranked(self, spec: EngineSpec) -> bool:
        return self._recorder.run.engine(spec.name).ranked

    def _note(self, note: str) -> None:
        if note not in self._info.notes:
            self._info.notes.append(note)


def _hash(model: Model) -> str:
    stages = [(s.regex, s.dialect.value, s.behavior.value, s.invert) for s in model.stages]
    return hashlib.sha256(ascii(stages).encode()).hexdigest()
