"""Checking batches against the reference, here or on a worker of a cluster."""

from collections import Counter
from collections.abc import Container, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field, replace

from pretok_bench.corpus.opening import Progress
from pretok_bench.corpus.shards import Task
from pretok_bench.engines.registry import EngineError, EngineSpec
from pretok_bench.errors import InputError
from pretok_bench.models.chain import Model
from pretok_bench.verify.drift import newer_code_points
from pretok_bench.verify.examples import guiding_dfa
from pretok_bench.verify.judge import Judge, Judgement
from pretok_bench.verify.reference import Reference
from pretok_bench.verify.schedule import TASK_BYTES, task_batches
from pretok_bench.verify.suite import Suite
from pretok_bench.verify.trial import MOST_BREAKDOWNS
from pretok_bench.workers.batch import Batch, Splits
from pretok_bench.workers.client import DEFAULT_TIMEOUT_S, CallError
from pretok_bench.workers.worker import Worker

# Only a file that cannot be divided makes a task this large.
_MOST_EVIDENCE_BYTES = 2 * TASK_BYTES
_NO_TEXTS = Batch.of([])


@dataclass(frozen=True)
class Outcome:
    texts: int
    size_bytes: int
    batch: Batch
    expected: Splits | CallError | None
    """A worker sends neither this nor the batch, unless an engine broke down on it."""
    reference: str = ""
    judgements: dict[str, Judgement | CallError] = field(default_factory=dict)


@dataclass(frozen=True)
class Lane:
    """A process for the reference and for each engine. Several jobs pass along it, one behind the other."""

    reference: Reference
    judges: dict[str, Judge]
    as_written: bool

    def check(self, batch: Batch, engines: Container[str]) -> Outcome:
        try:
            with self.reference.lock:
                expected, reference = self.reference.split(batch), self.reference.engine
        except CallError as error:
            return Outcome(len(batch), len(batch.data), batch, error)
        outcome = Outcome(len(batch), len(batch.data), batch, expected, reference)
        for name, judge in self.judges.items():
            if name in engines and (self.as_written or name != reference):
                try:
                    outcome.judgements[name] = judge.check(batch, expected)
                except CallError as error:
                    outcome.judgements[name] = error
        return outcome


@dataclass
class TaskReport:
    row: int
    outcomes: list[Outcome] = field(default_factory=list)
    input_error: InputError | None = None
    versions: dict[str, str] = field(default_factory=dict)
    """Of the engines and references on that worker."""


@dataclass(frozen=True)
class RemoteCheck:
    """What a worker does with a task. The caller finds the causes, from the evidence that comes back."""

    model: Model
    engines: Sequence[EngineSpec]
    as_written: bool
    timeout: float

    def __call__(self, task: Task, on_read: Progress | None) -> TaskReport:
        report = TaskReport(task[0].row)
        with ExitStack() as stack:
            lane = self._lane(stack)
            engines, room = {*lane.judges}, _MOST_EVIDENCE_BYTES
            breakdowns: Counter[str] = Counter()
            try:
                for batch in task_batches(task):
                    outcome = lane.check(batch, engines)
                    room -= len(batch.data) * any(map(_has_evidence, outcome.judgements.values()))
                    report.outcomes.append(_to_send(outcome, with_evidence=room >= 0))
                    for name, found in outcome.judgements.items():
                        if isinstance(found, CallError):
                            breakdowns[name] += 1
                            if found.status != "error" or breakdowns[name] == MOST_BREAKDOWNS:
                                engines.remove(name)
            except InputError as error:
                report.input_error = error
            described = {name: judge.subject.description for name, judge in lane.judges.items()}
            report.versions = lane.reference.versions | {n: d.version for n, d in described.items() if d}
        return report

    def _lane(self, stack: ExitStack) -> Lane:
        reference = stack.enter_context(Reference(self.model, timeout=max(self.timeout, DEFAULT_TIMEOUT_S)))
        examples = Suite(guiding_dfa(self.model)[0], newer_code_points()).examples
        judges = {}
        for spec in self.engines:
            worker = Worker(spec, self.model, as_written=self.as_written, timeout=self.timeout)
            stack.enter_context(worker).gives_up = False
            try:
                worker.start()
            except CallError as error:
                raise EngineError(f"cannot run {spec.name} there: {error}; choose with --engine") from None
            judges[spec.name] = Judge(worker, reference.split, examples)
        return Lane(reference, judges, self.as_written)


def _has_evidence(found: Judgement | CallError) -> bool:
    return isinstance(found, Judgement) and found.evidence is not None


def _to_send(outcome: Outcome, with_evidence: bool) -> Outcome:
    if any(isinstance(found, CallError) for found in outcome.judgements.values()):
        return outcome
    if not with_evidence:
        for found in outcome.judgements.values():
            if isinstance(found, Judgement):
                found.evidence = None
    failure = outcome.expected if isinstance(outcome.expected, CallError) else None
    return replace(outcome, batch=_NO_TEXTS, expected=failure)
