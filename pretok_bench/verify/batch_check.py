"""The function that `verify` maps over its batches: the reference, and then each engine against it."""

import math
import weakref
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field
from typing import Any

from pretok_bench.checking.checker import Check, Checker
from pretok_bench.checking.reference import Reference
from pretok_bench.engines.spec import EngineSpec
from pretok_bench.errors import CallError
from pretok_bench.models.chain import Model
from pretok_bench.workers.batch import Batch, Splits
from pretok_bench.workers.worker import DEFAULT_TIMEOUT_S, Worker


@dataclass(frozen=True)
class BatchTask:
    batch: Batch
    engines: list[str]
    """Those that are still to get texts."""
    wants_splits: bool


@dataclass
class BatchResult:
    reference: str = ""
    reference_failure: CallError | None = None
    expected: Splits | None = None
    """If the task wants them."""
    checks: dict[str, Check] = field(default_factory=dict)
    versions: dict[str, str] = field(default_factory=dict)
    """Of the engines that ran. On a cluster they may differ from ours."""
    notes: list[str] = field(default_factory=list)


class BatchChecker:
    """Holds a worker for the reference and for each engine. A pickled copy starts workers of its own."""

    def __init__(
        self,
        model: Model,
        engines: Sequence[EngineSpec],
        as_written: bool,
        timeout: float,
        worker_type: type[Worker] = Worker,
    ) -> None:
        self._arguments = model, engines, as_written, timeout
        self._as_written, self._deadline = as_written, math.inf
        self.stack = ExitStack()
        self.reference = self.stack.enter_context(Reference(model, timeout=max(timeout, DEFAULT_TIMEOUT_S)))
        self.checkers: dict[str, Checker] = {}
        for spec in engines:
            worker = worker_type(spec, model, as_written=as_written, timeout=timeout)
            self.checkers[spec.name] = Checker(self.stack.enter_context(worker), self.reference)

    def set_deadline(self, deadline: float) -> None:
        self._deadline = self.reference.deadline = deadline
        for checker in self.checkers.values():
            checker.worker.deadline = deadline

    def __call__(self, task: BatchTask) -> BatchResult:
        try:
            expected = self.reference.split(task.batch)
        except CallError as error:
            return BatchResult(reference_failure=error)
        result = BatchResult(self.reference.engine, expected=expected if task.wants_splits else None)
        result.versions, result.notes = dict(self.reference.versions), self.reference.notes
        for name in task.engines:
            # As written, the reference's engine runs another regex than the reference does.
            if name != result.reference or self._as_written:
                result.checks[name] = self.checkers[name].check(task.batch, expected)
                result.versions[name] = self.checkers[name].worker.info.version
        return result

    def __reduce__(self) -> tuple[Any, ...]:
        return _copy, (self._deadline, *self._arguments)


def _copy(deadline: float, *arguments: Any) -> BatchChecker:
    copy = BatchChecker(*arguments)
    copy.set_deadline(deadline)
    # The pool drops it when the run is over.
    weakref.finalize(copy, copy.stack.close)
    return copy
