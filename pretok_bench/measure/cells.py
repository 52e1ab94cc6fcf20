"""One engine on one workload: its check, and the samples that it gathers from worker to worker."""

import statistics
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import cast

from pretok_bench.corpus import Sample, Shape, Source
from pretok_bench.errors import InputError
from pretok_bench.results import Difference, FixtureInfo, Result, Status
from pretok_bench.verify import drift
from pretok_bench.verify.compare import Mismatch, first_mismatch
from pretok_bench.verify.reference import Reference
from pretok_bench.workers.batch import Batch, Splits
from pretok_bench.workers.worker import CallError, Worker

_MOST_BYTES = 1 << 30


@dataclass(frozen=True, eq=False)
class Workload:
    fixture: str
    shape: Shape
    threads: int
    batch: Batch


def workloads(
    samples: Mapping[Source, Sample], shapes: Sequence[Shape], threads: Sequence[int]
) -> list[Workload]:
    for source, sample in samples.items():
        if sample.size_bytes > _MOST_BYTES:
            raise InputError(f"{source.name} is too large to time: give a --sample of at most 1GiB")
    batches = {
        (s.name, shape): Batch.of(sample.shaped(shape)) for shape in shapes for s, sample in samples.items()
    }
    return [
        Workload(name, shape, count, batch) for (name, shape), batch in batches.items() for count in threads
    ]


def fixture_info(source: Source, sample: Sample) -> FixtureInfo:
    return FixtureInfo(
        group=source.group,
        hash=sample.sha256,
        bytes=sample.size_bytes,
        sampled=not sample.is_complete,
        unread_fields=source.unread_fields,
    )


@dataclass
class SplitCell:
    model: str
    engine: str
    workload: Workload
    failure: CallError | None = None
    pieces: int | None = None
    mismatch: Mismatch | None = None
    unicode_drift: bool = False
    samples_ns: list[float] = field(default_factory=list)
    sample_workers: list[int] = field(default_factory=list)
    classify_ns: list[float] = field(default_factory=list)

    def check(self, worker: Worker, expected: Splits, reference: Reference) -> None:
        """Leaves the workload loaded in the worker, or else sets `failure`."""
        batch = self.workload.batch
        worker.load(batch, self.workload.threads)
        try:
            actual = worker.split()
        except CallError as error:
            self.failure = error
            return
        self.pieces = len(actual.spans)
        self.mismatch = first_mismatch(batch, expected, actual)
        if not self.mismatch:
            return
        reason = f"first differs at byte {self.mismatch.offset}"
        if len(batch) > 1:
            reason += f" of text {self.mismatch.text_index + 1}"
        if excuse := _drift(batch, worker, reference):
            self.unicode_drift = True
            reason = f"{excuse}; {reason}"
        self.failure = CallError("mismatch", reason)

    def add_samples(self, pass_ns: list[float], worker_number: int) -> None:
        # Each thread made a pass of its own in that time.
        self.samples_ns += [max(round(ns / self.workload.threads, 1), 0.1) for ns in pass_ns]
        self.sample_workers += [worker_number] * len(pass_ns)

    def result(self) -> Result:
        workload, size_bytes = self.workload, len(self.workload.batch.data)
        result = Result(
            model=self.model,
            fixture=workload.fixture,
            engine=self.engine,
            shape=workload.shape.value,
            threads=workload.threads,
            bytes=size_bytes,
            texts=len(workload.batch),
            pieces=self.pieces,
            status=cast(Status, self.failure.status) if self.failure else "ok",
            reason=self.failure.reason if self.failure else None,
            unicode_drift=self.unicode_drift,
            samples_ns=[] if self.failure else list(self.samples_ns),
            sample_workers=[] if self.failure else list(self.sample_workers),
        )
        if found := self.mismatch:
            offset = int(workload.batch.bounds[found.text_index]) + found.offset
            result.difference = Difference(offset=offset, expected=found.expected, actual=found.actual)
        if self.classify_ns and not self.failure:
            result.classify_ns_per_byte = statistics.median(self.classify_ns) / size_bytes
        return result


def _drift(batch: Batch, worker: Worker, reference: Reference) -> str | None:
    # Our tables are those of Unicode 16, so for them this is no excuse.
    if worker.description and worker.description.kernel:
        return None
    try:
        return drift.excuse(batch, reference.model, reference.split, worker.split)
    except CallError:
        return None
