"""`encode`: the benchmark with tokenizer libraries for engines, and ids for output."""

import tempfile
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from pretok_bench.checking.checker import Checker
from pretok_bench.checking.reference import Reference
from pretok_bench.corpus import Source
from pretok_bench.engines.spec import EngineSpec
from pretok_bench.errors import CallError
from pretok_bench.measure.bench import BenchOptions
from pretok_bench.measure.harness import BenchPlan, Effort, Harness, cores_for
from pretok_bench.measure.library_files import MAIN_MODELS, LibraryFiles, write_library_files
from pretok_bench.measure.record import Recorder
from pretok_bench.measure.sampling import Samples, Timer, turn_order
from pretok_bench.measure.split_share import SplitShare
from pretok_bench.measure.workloads import PooledTexts, Workload, fixture_info, sample_each, workloads
from pretok_bench.models import catalogue_spec
from pretok_bench.progress import progress_bar
from pretok_bench.results import ModelInfo, Run
from pretok_bench.workers.worker import Worker

EFFORT = Effort(workers=5, min_rounds=2, seconds_per_worker=0, sample_ns=2_000_000)
_QUICK_WORKERS = 2
# It defines what a tokenizer.json means, so its ids are the right ones even in a run without it.
_REFERENCE = EngineSpec("tokenizers", "encoder", "tokenizers")


def encode(
    model_names: Sequence[str],
    sources: Sequence[Source],
    engines: Sequence[EngineSpec],
    options: BenchOptions,
) -> Run:
    options.check_baseline(engines)
    samples, pooled = sample_each(sources, options.sample_bytes), PooledTexts(sources, options.sample_bytes)
    fixtures = {source.name: fixture_info(source, sample) for source, sample in samples.items()}
    effort = replace(EFFORT, workers=_QUICK_WORKERS) if options.quick else EFFORT
    with (
        Recorder(
            options.json_path, "encode", options.baseline, fixtures | {pooled.name: pooled.info}
        ) as recorder,
        tempfile.TemporaryDirectory(prefix="pretok-bench-") as folder,
    ):
        for vocabulary in _vocabularies(model_names, Path(folder), engines):
            recorder.run.models[vocabulary.name] = ModelInfo(
                hash=vocabulary.sha256, notes=list(vocabulary.notes)
            )
            # A library reads its number of threads once, so each number needs processes of its own.
            for threads in sorted({1, *options.threads}):
                loads = workloads(samples, options.shapes, [1]) if threads == 1 else []
                loads += pooled.workloads(threads, vocabulary.files["adds_tokens"])
                specs = [replace(spec, threads=threads) for spec in engines]
                _EncoderHarness(vocabulary, BenchPlan(specs, loads, effort, options.timeout), recorder).run()
    return recorder.run


def _vocabularies(
    model_names: Sequence[str], folder: Path, engines: Sequence[EngineSpec]
) -> list[LibraryFiles]:
    main_models = [catalogue_spec(name) for name in MAIN_MODELS]
    names = [each for name in model_names for each in (main_models if name == "all" else [name])]
    loaded = [write_library_files(name, folder / str(number), engines) for number, name in enumerate(names)]
    return list({vocabulary.name: vocabulary for vocabulary in loaded}.values())


class _EncoderHarness(Harness):
    """Also times a first pass over each input, and the split that each library uses."""

    def __init__(self, vocabulary: LibraryFiles, plan: BenchPlan, recorder: Recorder) -> None:
        others = sorted(plan.engines, key=lambda spec: spec.target != _REFERENCE.target)
        reference = Reference(vocabulary.files, [_REFERENCE, *others], plan.timeout)
        super().__init__(vocabulary.name, vocabulary.files, reference, plan, recorder)
        self._inputs = [workload for workload in plan.workloads if not workload.is_pooled]
        self._split_share = SplitShare(vocabulary, plan.timeout)
        self._loaded: set[str] = set()

    def run(self) -> None:
        with self._split_share, progress_bar(self._name, self._plan.steps, "step") as advance:
            for _ in range(self._plan.effort.workers):
                self.measure_in_fresh_workers(advance)
            if self._inputs:
                self.add_footprints()

    def _start(self, worker: Worker, number: int) -> None:
        # Before the library is loaded, so that threads which it starts unasked gain it nothing.
        worker.pin(cores_for(self._plan.workloads[0], number))
        super()._start(worker, number)

    def _before_workloads(self, checkers: Sequence[Checker], number: int) -> None:
        loaded = [checker for checker in checkers if checker.worker.has_started]
        self._loaded.update(checker.worker.spec.name for checker in loaded)
        if not self._inputs:
            return
        for checker in loaded:
            self._split_share.add(checker.worker.spec, checker.worker.info.version)
        # Each worker starts elsewhere, so that no input always meets the emptiest caches.
        start = number * len(self._inputs) // self._plan.effort.workers
        # A library takes them all in one go, or its every pass would start with cold CPU caches.
        for checker in turn_order(loaded, number):
            for workload in self._inputs[start:] + self._inputs[:start]:
                self._time_first_pass(workload, checker, number)

    def _time_first_pass(self, workload: Workload, checker: Checker, number: int) -> None:
        worker = checker.worker
        cell = self._cells[workload][worker.spec.name]
        if cell.failure:
            return
        try:
            worker.load(workload.batch)
            pass_ns = worker.time()
        except CallError as error:
            cell.failure = error
            return
        # The check comes second here. The worker sees to it that both passes gave the same ids.
        if self._check_cell(cell, checker):
            cell.first_passes.append((number, pass_ns))

    def _take_samples(
        self, workload: Workload, timers: Mapping[Hashable, Timer], number: int
    ) -> Samples[Hashable]:
        splitters = (
            {} if workload.is_pooled else self._split_share.timers(workload, cores_for(workload, number))
        )
        samples = super()._take_samples(workload, {**timers, **splitters}, number)
        self._split_share.add_samples(samples.pass_ns)
        return samples

    def _record(self, workload: Workload) -> None:
        for name, cell in self._cells[workload].items():
            cell.split = self._split_share.estimate(workload, name)
            # The inputs' rows say why a library did not load. The pooled rows would only repeat it.
            if name in self._loaded or not workload.is_pooled:
                self._recorder.record(cell.results())
