"""One library on one workload: the check of its ids, and its samples."""

from array import array
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import zip_longest
from typing import cast

from pretok_bench.measure.encode.workloads import Workload
from pretok_bench.results import Difference, Result, SplitEstimate, Status
from pretok_bench.workers.serve import CallError

_ID_BYTES = array("I").itemsize
_IDS_BEFORE, _IDS_AFTER = 3, 5


@dataclass
class EncodeCell:
    model: str
    library: str
    threads: int
    workload: Workload
    failure: CallError | None = None
    difference: Difference | None = None
    tokens: int | None = None
    samples: dict[bool, list[tuple[int, float]]] = field(default_factory=lambda: {True: [], False: []})
    """By whether they are of first passes: the worker's number and the nanoseconds."""

    def check(self, expected: list[bytes], actual: list[bytes]) -> None:
        """Both hold an array of ids for each text."""
        self.tokens = sum(map(len, actual)) // _ID_BYTES
        if len(actual) != len(expected):
            self.failure = CallError("mismatch", f"gave ids for {len(actual)} texts of {len(expected)}")
        elif actual != expected:
            index = next(index for index, ids in enumerate(actual) if ids != expected[index])
            right, wrong = array("I", expected[index]), array("I", actual[index])
            offset = next(at for at, (one, other) in enumerate(zip_longest(right, wrong)) if one != other)
            window = slice(max(offset - _IDS_BEFORE, 0), offset + _IDS_AFTER)
            self.difference = Difference(
                offset=offset, expected=[*map(str, right[window])], actual=[*map(str, wrong[window])]
            )
            where = f" of text {index + 1}" if len(expected) > 1 else ""
            self.failure = CallError("mismatch", f"the ids first differ at token {offset}{where}")

    def results(self, split: SplitEstimate | None) -> Iterator[Result]:
        """Warm, then first pass. What fails before it is timed has only the former."""
        workload = self.workload
        for first_pass in (False, True):
            samples = [] if self.failure else self.samples[first_pass]
            if self.samples[True] or not first_pass:
                yield Result(
                    model=self.model,
                    fixture=workload.fixture,
                    engine=self.library,
                    shape=workload.shape.value,
                    threads=self.threads,
                    batch=workload.batch,
                    special_tokens=workload.special_tokens,
                    first_pass=first_pass,
                    bytes=workload.size_bytes,
                    texts=len(workload.texts),
                    pieces=self.tokens,
                    status=cast(Status, self.failure.status) if self.failure else "ok",
                    reason=self.failure.reason if self.failure else None,
                    difference=self.difference,
                    samples_ns=[max(round(elapsed_ns, 1), 0.1) for _, elapsed_ns in samples],
                    sample_workers=[number for number, _ in samples],
                    split=None if self.failure else split,
                )
