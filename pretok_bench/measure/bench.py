"""`bench`: splitters on one model after another."""

import hashlib
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from pretok_bench.checking.reference import Reference
from pretok_bench.corpus import DEFAULT_SAMPLE_BYTES, Shape, Source
from pretok_bench.engines.spec import EngineSpec
from pretok_bench.errors import InputError
from pretok_bench.measure.harness import BenchPlan, Effort, Harness
from pretok_bench.measure.record import Recorder
from pretok_bench.measure.workloads import fixture_info, sample_each, workloads
from pretok_bench.models.chain import Model
from pretok_bench.progress import progress_bar
from pretok_bench.results import ModelInfo, Run
from pretok_bench.workers.worker import DEFAULT_TIMEOUT_S

MoreWorkers = Callable[[Run, Callable[[str], object], int, float], None]
"""May take more workers before a run ends. It gets the run, a function that adds a worker for a model,
the number of workers so far, and the seconds that they took."""


@dataclass(frozen=True)
class BenchOptions:
    """Of `bench` and `encode`."""

    sample_bytes: int = DEFAULT_SAMPLE_BYTES
    shapes: Sequence[Shape] = (Shape.WHOLE,)
    threads: Sequence[int] = (1,)
    baseline: str | None = None
    quick: bool = False
    timeout: float = DEFAULT_TIMEOUT_S
    json_path: Path | None = None

    def check_baseline(self, engines: Sequence[EngineSpec]) -> None:
        names = [spec.name for spec in engines]
        if self.baseline is not None and self.baseline not in names:
            raise InputError(f"--baseline {self.baseline} is not among the engines: {', '.join(names)}")


def effort_for(options: BenchOptions) -> Effort:
    if options.baseline is None:
        if options.quick:
            return Effort(workers=5, min_rounds=3, seconds_per_worker=0.0)
        return Effort(workers=8, min_rounds=3, seconds_per_worker=0.2)
    if options.quick:
        return Effort(workers=5, min_rounds=4, seconds_per_worker=0.3)
    return Effort(workers=10, min_rounds=6, seconds_per_worker=0.8)


def bench(
    models: Sequence[Model],
    sources: Sequence[Source],
    engines: Sequence[EngineSpec],
    options: BenchOptions,
    more_workers: MoreWorkers | None = None,
) -> Run:
    options.check_baseline(engines)
    if options.baseline is not None and len(engines) == 1:
        raise InputError("--baseline needs a second --engine to judge")
    samples, effort = sample_each(sources, options.sample_bytes), effort_for(options)
    plan = BenchPlan(engines, workloads(samples, options.shapes, options.threads), effort, options.timeout)
    fixtures = {source.name: fixture_info(source, sample) for source, sample in samples.items()}
    started, harnesses = time.monotonic(), {}
    with Recorder(options.json_path, "split", options.baseline, fixtures) as recorder:
        for model in models:
            recorder.run.models[model.name] = ModelInfo(hash=_hash(model), notes=list(model.notes))
            harness = Harness(model.name, model, Reference(model, timeout=options.timeout), plan, recorder)
            with progress_bar(model.name, plan.steps, "step") as advance:
                for _ in range(effort.workers):
                    harness.measure_in_fresh_workers(advance)
                harness.add_footprints()
            # Each holds its model's right splits, so it is kept only if it may be needed.
            if more_workers:
                harnesses[model.name] = harness
        if more_workers:
            with progress_bar("more workers", None, "step") as advance:
                spent_s = time.monotonic() - started
                more_workers(
                    recorder.run,
                    lambda name: harnesses[name].measure_in_fresh_workers(advance),
                    effort.workers,
                    spent_s,
                )
    return recorder.run


def _hash(model: Model) -> str:
    stages: list[object] = [(s.regex, s.dialect.value, s.behavior.value, s.invert) for s in model.stages]
    stages += [(place, s.prefix.describe()) for place, s in enumerate(model.stages) if s.prefix]
    return hashlib.sha256(ascii(stages).encode()).hexdigest()
