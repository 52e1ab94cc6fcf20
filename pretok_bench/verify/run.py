"""Feeding the suite and the inputs to the reference and to every engine."""

import json
import math
from collections import Counter, deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass, replace
from itertools import cycle
from multiprocessing.pool import AsyncResult, ThreadPool
from typing import TextIO

from pretok_bench.corpus import Source
from pretok_bench.engines.registry import EngineSpec
from pretok_bench.errors import UnsupportedError
from pretok_bench.models.chain import Model
from pretok_bench.verify.compare import pieces
from pretok_bench.verify.findings import Cause, Status, Verdict, Verification
from pretok_bench.verify.judge import Judge, Judgement, Subject, Suspect
from pretok_bench.verify.reference import Reference, newer_code_points
from pretok_bench.verify.suite import Suite, guiding_dfa
from pretok_bench.workers.batch import Batch, Splits
from pretok_bench.workers.worker import DEFAULT_TIMEOUT_S, CallError, Worker

INPUT_TEXT_BYTES = 1 << 19
_BATCH_BYTES = 1 << 18
_BATCH_TEXTS = 20_000
_MOST_BREAKDOWNS = 3
_SUSPECTS_PER_PART = 12
_MOST_SUSPECTS = 48
_MOST_LONG_SUSPECTS = 2
_HANG_PROBE_S = 0.25
# JSON allows these bare, but some readers take them for line ends.
_LINE_BREAKS = {code: f"\\u{code:04x}" for code in (0x85, 0x2028, 0x2029)}


@dataclass(frozen=True)
class Plan:
    engines: Sequence[EngineSpec]
    sources: Sequence[Source] = ()
    as_written: bool = False
    jobs: int = 1
    timeout: float = DEFAULT_TIMEOUT_S
    export: TextIO | None = None
    stops_at_first_failure: bool = False
    open_subject: Callable[..., Subject] = Worker


@dataclass(frozen=True)
class _Task:
    part: str
    batch: Batch
    is_input: bool


@dataclass(frozen=True)
class _Outcome:
    task: _Task
    expected: Splits | CallError
    reference: str
    judgements: dict[str, Judgement | CallError]


@dataclass(frozen=True)
class _Lane:
    """A process for the reference and for each engine. Several jobs pass along it, one behind the other."""

    reference: Reference
    judges: dict[str, Judge]


def verify(model: Model, plan: Plan, on_bytes: Callable[[int], object] = lambda size: None) -> Verification:
    return _Run(model, plan).run(on_bytes)


def batches(texts: Iterable[bytes]) -> Iterator[Batch]:
    pending: list[bytes] = []
    size = 0
    for text in texts:
        if pending and (size + len(text) > _BATCH_BYTES or len(pending) == _BATCH_TEXTS):
            yield Batch.of(pending)
            pending, size = [], 0
        pending.append(text)
        size += len(text)
    if pending:
        yield Batch.of(pending)


class _Run:
    def __init__(self, model: Model, plan: Plan) -> None:
        self._model = model
        self._plan = plan
        dfa, caveat = guiding_dfa(model)
        self._suite = suite = Suite(dfa, newer_code_points())
        self._verdicts = {spec.name: Verdict(spec.name) for spec in plan.engines}
        self._result = Verification(
            model.name, plan.as_written, [*self._verdicts.values()], None if caveat else suite.extra_states
        )
        if caveat:
            self._note(caveat)
        elif suite.extra_states is None:
            self._note(f"the automaton has {len(dfa.accepting):,} states, so its transitions were sampled")
        if not suite.tells_all_classes:
            self._note("the contexts of the code points do not tell every two classes apart")
        self._active = set(self._verdicts)
        self._checked: Counter[str] = Counter()
        self._abandoned: set[tuple[str, bool]] = set()
        self._suspects: dict[str, dict[str, tuple[str, Suspect]]] = {name: {} for name in self._verdicts}
        self._breakdowns: dict[str, list[tuple[_Task, CallError]]] = {name: [] for name in self._verdicts}

    def run(self, on_bytes: Callable[[int], object]) -> Verification:
        with ExitStack() as stack:
            # Processes are most of the memory, so there are only about two for each job.
            copies = math.ceil(2 * self._plan.jobs / (1 + len(self._plan.engines)))
            lanes = [self._open_lane(stack) for _ in range(copies)]
            stack.callback(self._active.clear)
            for judge in lanes[0].judges.values():
                self._start(judge.subject)
            # Its threads are daemons, so Ctrl-C need not wait for an engine that hangs.
            pool = stack.enter_context(ThreadPool(self._plan.jobs))
            running: deque[AsyncResult[_Outcome]] = deque()
            for task, lane in zip(self._tasks(), cycle(lanes)):
                running.append(pool.apply_async(self._judge, [task, lane]))
                while len(running) > 2 * (self._plan.jobs - 1):
                    on_bytes(self._record(running.popleft().get()))
            while running:
                on_bytes(self._record(running.popleft().get()))
            for name, judge in lanes[0].judges.items():
                self._explain(self._verdicts[name], judge, lanes[0].reference)
        for verdict in self._result.verdicts:
            verdict.is_reference = (
                verdict.engine in self._result.references and not self._checked[verdict.engine]
            )
        return self._result

    def _open_lane(self, stack: ExitStack) -> _Lane:
        reference = stack.enter_context(
            Reference(self._model, timeout=max(self._plan.timeout, DEFAULT_TIMEOUT_S))
        )
        subjects = [stack.enter_context(self._open(spec, self._plan.timeout)) for spec in self._plan.engines]
        return _Lane(reference, {each.spec.name: Judge(each, reference, self._suite) for each in subjects})

    def _open(self, spec: EngineSpec, timeout: float) -> "closing[Subject]":
        subject = self._plan.open_subject(
            spec, self._model, as_written=self._plan.as_written, timeout=timeout
        )
        subject.gives_up = False  # type: ignore[attr-defined]
        return closing(subject)

    def _start(self, subject: Subject) -> None:
        verdict = self._verdicts[subject.spec.name]
        try:
            for note in subject.start().notes:
                self._note(f"{verdict.engine}: {note}")
        except CallError as error:
            verdict.failure, verdict.reason = Status(error.status), error.reason
            self._active.discard(verdict.engine)
        verdict.approximate = subject.description is not None and subject.description.approximate

    def _tasks(self) -> Iterator[_Task]:
        # A faulty input is refused before the wait for the suite.
        for source in self._plan.sources:
            source.sample(INPUT_TEXT_BYTES)
        parts = [(name, map(str.encode, texts), False) for name, texts in self._suite.parts().items()]
        inputs = [(source.name, source.texts(INPUT_TEXT_BYTES), True) for source in self._plan.sources]
        for part, texts, is_input in [*parts, *inputs]:
            for batch in batches(texts):
                is_wanted = self._active or (self._plan.export and not is_input)
                if not is_wanted or (part, is_input) in self._abandoned:
                    break
                yield _Task(part, batch, is_input)

    def _judge(self, task: _Task, lane: _Lane) -> _Outcome:
        try:
            with lane.reference.lock:
                expected, reference = lane.reference.split(task.batch), lane.reference.engine
        except CallError as error:
            return _Outcome(task, error, "", {})
        outcome = _Outcome(task, expected, reference, {})
        for name, judge in lane.judges.items():
            with judge.lock:
                if name in self._active and (self._plan.as_written or name != reference):
                    try:
                        outcome.judgements[name] = judge.check(task.batch, expected)
                    except CallError as error:
                        outcome.judgements[name] = error
        return outcome

    def _record(self, outcome: _Outcome) -> int:
        task, result = outcome.task, self._result
        if isinstance(outcome.expected, CallError):
            if not result.references:
                raise UnsupportedError(f"cannot verify {self._model.name}: {outcome.expected}")
            self._note(f"some of {task.part} went unchecked: {outcome.expected}")
            if not task.is_input:
                self._abandoned.add((task.part, task.is_input))
                result.extra_states = None if task.part == "transitions" else result.extra_states
            return len(task.batch.data)
        if outcome.reference not in result.references:
            result.references.append(outcome.reference)
        tally = result.inputs if task.is_input else result.suite
        tally.texts += len(task.batch)
        tally.size_bytes += len(task.batch.data)
        if self._plan.export and not task.is_input:
            _export(task, outcome.expected, self._plan.export)
        for name, judgement in outcome.judgements.items():
            if name in self._active:
                self._checked[name] += 1
                self._record_judgement(self._verdicts[name], task, judgement)
        return len(task.batch.data)

    def _record_judgement(self, verdict: Verdict, task: _Task, judgement: Judgement | CallError) -> None:
        if isinstance(judgement, CallError):
            breakdowns = self._breakdowns[verdict.engine]
            breakdowns.append((task, judgement))
            if verdict.failure is None:
                verdict.failure = Status.TIMEOUT if judgement.status == "timeout" else Status.ERROR
                verdict.reason = judgement.reason
            gives_up = judgement.status == "timeout" or len(breakdowns) == _MOST_BREAKDOWNS
        else:
            verdict.wrong_texts += judgement.wrong_texts
            verdict.drifting |= judgement.drifting
            self._keep_suspects(self._suspects[verdict.engine], task.part, judgement.suspects)
            gives_up = False
        if gives_up or (self._plan.stops_at_first_failure and verdict.fails(strict=False)):
            verdict.stopped_in = task.part
            self._active.discard(verdict.engine)

    def _keep_suspects(self, kept: dict[str, tuple[str, Suspect]], part: str, found: list[Suspect]) -> None:
        """Shrinking is dear, so each part has its share, and alike texts count as one."""
        room = min(
            _SUSPECTS_PER_PART - sum(name == part for name, _ in kept.values()), _MOST_SUSPECTS - len(kept)
        )
        for suspect in found:
            if room > 0 and (key := suspect.surroundings) not in kept:
                kept[key] = part, suspect
                room -= 1

    def _explain(self, verdict: Verdict, judge: Judge, reference: Reference) -> None:
        causes: dict[str, Cause] = {}
        long_ones = 0
        for part, suspect in sorted(
            self._suspects[verdict.engine].values(), key=lambda kept: len(kept[1].text)
        ):
            cause = judge.explain(suspect, part)
            known = causes.get(cause.summary, cause)
            shortest = min(known, cause, key=lambda each: len(each.text or ""))
            causes[cause.summary] = replace(shortest, code_points=known.code_points | cause.code_points)
            long_ones += len(cause.text or "") > 1000
            if long_ones == _MOST_LONG_SUSPECTS:
                break
        verdict.causes = sorted(causes.values(), key=lambda cause: len(cause.text or ""))
        for task, error in self._breakdowns[verdict.engine][:1]:
            timeout = _HANG_PROBE_S if error.status == "timeout" else self._plan.timeout
            with self._open(judge.subject.spec, timeout) as subject:
                cause = Judge(subject, reference, self._suite).explain_breakdown(task.batch, error, task.part)
            verdict.causes.insert(0, cause)

    def _note(self, note: str) -> None:
        if note not in self._result.notes:
            self._result.notes.append(note)


def _export(task: _Task, expected: Splits, file: TextIO) -> None:
    for index in range(len(task.batch)):
        text = task.batch[index]
        case = {"part": task.part, "text": text.decode(), "pieces": pieces(text, expected[index])}
        file.write(json.dumps(case, ensure_ascii=False, separators=(",", ":")).translate(_LINE_BREAKS) + "\n")
