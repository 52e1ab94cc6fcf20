"""What an engine costs to set up, taken in a fresh process with an empty cache."""

import tempfile

from pretok_bench.engines.registry import EngineSpec
from pretok_bench.models.chain import Model
from pretok_bench.results import Footprint
from pretok_bench.workers.batch import Batch
from pretok_bench.workers.worker import CallError, Worker


def footprint(spec: EngineSpec, model: Model, batch: Batch, timeout: float) -> Footprint:
    """The time to compile the model, and the peak memory once the engine has also split the batch.

    Call it after the engine has run: it then inherits the groundwork, which is our cost.
    """
    with (
        tempfile.TemporaryDirectory(prefix="pretok-bench-") as cache,
        Worker(spec, model, timeout=timeout, env={"PRETOK_BENCH_CACHE": cache}) as worker,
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
