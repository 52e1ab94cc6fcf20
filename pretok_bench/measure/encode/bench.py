"""Checking and timing the libraries on one vocabulary."""

import statistics
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass

from pretok_bench.engines.encoders.adapters import ADAPTERS
from pretok_bench.measure.encode import added_tokens
from pretok_bench.measure.encode.cells import EncodeCell
from pretok_bench.measure.encode.libraries import Library, LibraryWorker
from pretok_bench.measure.encode.split_engines import split_engine
from pretok_bench.measure.encode.split_share import SplitTimer
from pretok_bench.measure.encode.vocabulary import Vocabulary
from pretok_bench.measure.encode.workloads import Workload
from pretok_bench.measure.machine import usable_cores
from pretok_bench.measure.record import Recorder
from pretok_bench.measure.sampling import Pace, take_samples, turn_order
from pretok_bench.results import EngineInfo, Footprint, ModelInfo
from pretok_bench.workers.serve import CallError

REFERENCE = Library("tokenizers", "tokenizers")
"""It defines what a tokenizer.json means, so its ids are the right ones even in a run without it."""
_PACE = Pace(sample_ns=2_000_000, least_rounds=2)
_THREADED_PACE = Pace(sample_ns=20_000_000, least_rounds=3)


@dataclass(frozen=True)
class EncodePlan:
    libraries: Sequence[Library]
    workloads: Sequence[Workload]
    threads: Sequence[int]
    """Counts above 1, which run the batches alone."""
    workers: int
    """How many fresh processes time each library. Each yields one sample of a first pass."""
    timeout: float

    def workloads_on(self, threads: int) -> list[Workload]:
        return [workload for workload in self.workloads if threads == 1 or workload.batch]

    @property
    def steps(self) -> int:
        return (1 + self.workers) * sum(len(self.workloads_on(count)) for count in (1, *self.threads))


def bench(vocabulary: Vocabulary, plan: EncodePlan, recorder: Recorder, step: Callable[[], object]) -> None:
    """Adds the vocabulary's results to the recorder's run, calling `step` as it goes."""
    recorder.run.models[vocabulary.name] = ModelInfo(hash=vocabulary.sha256, notes=list(vocabulary.notes))
    expected: dict[Workload, list[bytes]] = {}
    # A library reads its number of threads once, so each number needs processes of its own.
    for threads in (1, *plan.threads):
        _Bench(vocabulary, plan, threads, recorder, step).run(expected)


class _Bench:
    def __init__(
        self,
        vocabulary: Vocabulary,
        plan: EncodePlan,
        threads: int,
        recorder: Recorder,
        step: Callable[[], object],
    ) -> None:
        self._vocabulary, self._plan, self._threads = vocabulary, plan, threads
        self._recorder, self._step = recorder, step
        self._cells = {
            workload: {
                one: EncodeCell(vocabulary.name, one.name, threads, workload) for one in plan.libraries
            }
            for workload in plan.workloads_on(threads)
        }
        self._split_engines: dict[Library, str | None] = {}
        """For each library that loaded."""
        self._footprints: dict[Library, list[Footprint]] = defaultdict(list)

    def run(self, expected: dict[Workload, list[bytes]]) -> None:
        self._check(expected)
        engines = {engine for engine in self._split_engines.values() if engine and self._threads == 1}
        with SplitTimer(self._vocabulary.split, engines, self._plan.timeout) as splits:
            for number in range(self._plan.workers):
                self._time(number, splits)
        if self._threads == 1:
            self._recorder.run.memory += map(_median_footprint, self._footprints.values())

    def _check(self, expected: dict[Workload, list[bytes]]) -> None:
        """In processes of its own, as it shows the libraries every text."""
        order = sorted(self._plan.libraries, key=lambda one: (one != REFERENCE, one.adapter != "tokenizers"))
        if REFERENCE not in order and self._threads == 1:
            order.insert(0, REFERENCE)
        references = []
        with self._started(order, usable_cores()) as workers:
            for workload, cells in self._cells.items():
                for library, worker in workers.items():
                    cell = cells.get(library) or EncodeCell("", "", 1, workload)
                    with _failing(cell):
                        self._refuse_if_inexpressible(library, workload)
                        worker.feed(workload)
                        ids = worker.ids()
                        if workload not in expected:
                            references.append(library.name)
                        cell.check(expected.setdefault(workload, ids), ids)
                self._step()
            for library, worker in workers.items():
                if library in self._plan.libraries:
                    engine = split_engine(library.adapter, worker.version, self._vocabulary)
                    self._split_engines[library] = engine
                    with suppress(CallError):
                        info = self._recorder.run.engines[library.name]
                        info.build, info.settings = worker.build(), worker.calls()
        if self._threads == 1:
            self._recorder.run.models[self._vocabulary.name].reference = ", ".join(dict.fromkeys(references))

    def _refuse_if_inexpressible(self, library: Library, workload: Workload) -> None:
        if ADAPTERS[library.adapter].ranks_engine and (
            reason := added_tokens.first_in(workload.texts, self._vocabulary.beyond_ranks)
        ):
            raise CallError("unsupported", reason)

    def _time(self, number: int, splits: SplitTimer) -> None:
        cores = usable_cores()
        if self._threads == 1:
            # One core for all, which also stops a library that ignores its thread settings.
            cores = [cores[number % len(cores)]]
        passed = [one for one in self._plan.libraries if any(not c.failure for c in self._column(one))]
        with self._started(turn_order(passed, number), cores, timed=True) as workers:
            unseen = [workload for workload in self._cells if not workload.pooled]
            # Each worker starts elsewhere, so that no fixture always meets the emptiest caches.
            start = number * len(unseen) // self._plan.workers
            # A library takes them all in one go, or its every pass would start with cold CPU caches.
            for library, worker in workers.items():
                for workload in unseen[start:] + unseen[:start]:
                    if not (cell := self._cells[workload][library]).failure:
                        with _failing(cell):
                            worker.feed(workload, cell.tokens)
                            cell.samples[True].append((number, worker.time()))
                with suppress(CallError):
                    self._footprints[library][-1].peak_rss_bytes = worker.peak_rss_bytes()
            for workload in self._cells:
                self._time_warm(workload, workers, number, splits, cores)
                self._step()

    def _time_warm(
        self,
        workload: Workload,
        workers: dict[Library, LibraryWorker],
        number: int,
        splits: SplitTimer,
        cores: list[int],
    ) -> None:
        cells = self._cells[workload]
        timers: dict[Library | str, Callable[[int, int], int]] = {}
        for library, worker in workers.items():
            if not cells[library].failure:
                with _failing(cells[library]):
                    worker.feed(workload, cells[library].tokens)
                    timers[library] = worker.time
        if not workload.pooled:
            timers.update(splits.timers(workload, cores).items())
        pace = _PACE if self._threads == 1 else _THREADED_PACE
        samples = take_samples(timers, pace, first_round=number * pace.least_rounds)
        splits.add_samples(workload, {k: ns for k, ns in samples.pass_ns.items() if isinstance(k, str)})
        for library, cell in cells.items():
            # The fixtures' rows say why a library did not load. The pool's would only repeat it.
            if workload.pooled and library not in self._split_engines:
                continue
            cell.failure = cell.failure or samples.failures.get(library)
            cell.samples[False] += [(number, elapsed_ns) for elapsed_ns in samples.pass_ns.get(library, ())]
            self._recorder.record(*cell.results(splits.estimate(workload, self._split_engines.get(library))))

    @contextmanager
    def _started(
        self, libraries: Sequence[Library], cores: list[int], timed: bool = False
    ) -> Iterator[dict[Library, LibraryWorker]]:
        """Loads them one after another, so that none slows another's load. One that fails is left out."""
        with ExitStack() as stack:
            workers = {}
            for library in libraries:
                worker = stack.enter_context(LibraryWorker(library, self._threads, self._plan.timeout))
                worker.pin(cores)
                footprint = Footprint(model=self._vocabulary.name, engine=library.name)
                with _failing(*self._column(library)):
                    worker.open()
                    footprint.idle_rss_bytes = worker.peak_rss_bytes()
                    footprint.setup_ns = worker.load(self._vocabulary.files)
                    workers[library] = worker
                    if timed:
                        self._footprints[library].append(footprint)
                if library in self._plan.libraries:
                    info = EngineInfo(version=worker.version, own=library.is_foreign, interpreted=True)
                    self._recorder.run.engines.setdefault(library.name, info)
            yield workers

    def _column(self, library: Library) -> list[EncodeCell]:
        return [cells[library] for cells in self._cells.values() if library in cells]


@contextmanager
def _failing(*cells: EncodeCell) -> Iterator[None]:
    """A call that fails ends the block, and fails these cells."""
    try:
        yield
    except CallError as error:
        for cell in cells:
            cell.failure = cell.failure or error


def _median_footprint(footprints: list[Footprint]) -> Footprint:
    medians = {}
    for field in ("setup_ns", "peak_rss_bytes", "idle_rss_bytes"):
        values = [value for footprint in footprints if (value := getattr(footprint, field)) is not None]
        medians[field] = statistics.median_low(values) if values else None
    return footprints[0].model_copy(update=medians)
