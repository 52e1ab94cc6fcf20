"""What an engine costs to set up, taken in a fresh process with an empty cache."""

import tempfile
from dataclasses import replace

from pretok_bench.engines.batch import Batch
from pretok_bench.engines.registry import EngineSpec
from pretok_bench.engines.worker import CallError, Worker
from pretok_bench.models.chain import Model
from pretok_bench.results import Footprint


def footprint(spec: EngineSpec, model: Model, rewrites: list[str], batch: Batch, timeout: float) -> Footprint:
    """The time to compile the model, and the peak memory once the engine has also split the batch."""
    # Translating is our cost, so a regex engine gets the finished translation.
    translated = len(rewrites) in (0, len(model.stages))
    if rewrites and translated:
        stages = (replace(stage, regex=regex) for stage, regex in zip(model.stages, rewrites, strict=True))
        model = replace(model, stages=tuple(stages))
    with (
        tempfile.TemporaryDirectory(prefix="pretok-bench-") as cache,
        Worker(
            spec, model, as_written=translated, timeout=timeout, env={"PRETOK_BENCH_CACHE": cache}
        ) as worker,
    ):
        found = Footprint(model=model.name, engine=spec.name)
        try:
            found.idle_rss_bytes = worker.peak_rss_bytes()
            found.setup_ns = worker.start().elapsed_ns
            worker.load(batch)
            worker.time()
            found.peak_rss_bytes = worker.peak_rss_bytes()
        except CallError:
            pass  # What could not be taken stays blank.
        return found
