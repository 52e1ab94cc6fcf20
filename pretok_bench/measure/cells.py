"""A cell of the report: one engine on one workload, with the samples of all its workers."""

import statistics
from dataclasses import dataclass, field
from typing import cast

from pretok_bench.checking import drift
from pretok_bench.checking.checker import Checker
from pretok_bench.errors import CallError
from pretok_bench.measure.workloads import Workload
from pretok_bench.results import Difference, Result, SplitEstimate, Status
from pretok_bench.workers.batch import Ids, Splits


@dataclass
class Cell:
    model: str
    engine: str
    workload: Workload
    failure: CallError | None = None
    pieces: int | None = None
    difference: Difference | None = None
    unicode_drift: bool = False
    samples: list[tuple[int, float]] = field(default_factory=list)
    """Each is the number of a worker, and the nanoseconds of a pass."""
    classify_ns: list[float] = field(default_factory=list)
    first_passes: list[tuple[int, float]] = field(default_factory=list)
    """Only an encoder has these, and `split`."""
    split: SplitEstimate | None = None

    def check(self, checker: Checker, expected: Splits) -> None:
        """Leaves the workload loaded in the worker, or else sets `failure`."""
        batch = self.workload.batch
        check = checker.check(batch, expected, self.workload.copies)
        if check.failure:
            self.failure = check.failure
            return
        self.pieces = check.pieces
        mismatch = check.first_mismatch
        if not mismatch:
            return
        if isinstance(expected, Ids):
            offset, reason = mismatch.offset, f"the ids first differ at token {mismatch.offset}"
        else:
            offset = int(batch.bounds[mismatch.text_index]) + mismatch.offset
            reason = f"first differs at byte {mismatch.offset}"
        if len(batch) > 1:
            reason += f" of text {mismatch.text_index + 1}"
        if not check.wrong_texts:
            self.unicode_drift = True
            reason = f"{drift.describe(check.drifting, checker.unicode_version)}; {reason}"
        self.difference = Difference(offset=offset, expected=mismatch.expected, actual=mismatch.actual)
        self.failure = CallError("mismatch", reason)

    def results(self) -> list[Result]:
        found = [self._result(self.samples, first_pass=False)]
        if self.first_passes:
            found.append(self._result(self.first_passes, first_pass=True))
        return found

    def _result(self, samples: list[tuple[int, float]], first_pass: bool) -> Result:
        workload, batch = self.workload, self.workload.batch
        if self.failure:
            samples = []
        result = Result(
            model=self.model,
            fixture=workload.fixture,
            engine=self.engine,
            shape=workload.shape.value,
            threads=workload.threads,
            batch=batch.at_once,
            special_tokens=batch.special_tokens,
            first_pass=first_pass,
            bytes=len(batch.data),
            texts=len(batch),
            pieces=self.pieces,
            status=cast(Status, self.failure.status) if self.failure else "ok",
            reason=self.failure.reason if self.failure else None,
            difference=self.difference,
            unicode_drift=self.unicode_drift,
            # Each copy was split once in that time.
            samples_ns=[max(round(pass_ns / workload.copies, 1), 0.1) for _, pass_ns in samples],
            sample_workers=[worker for worker, _ in samples],
            split=None if self.failure else self.split,
        )
        if self.classify_ns and not self.failure:
            result.classify_ns_per_byte = statistics.median(self.classify_ns) / len(batch.data)
        return result
