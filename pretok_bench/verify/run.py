"""Feeding the inputs and the suite to the reference and to every engine."""

import math
import time
from collections import deque
from collections.abc import Callable, Sequence
from contextlib import ExitStack, closing
from dataclasses import asdict, dataclass, replace
from importlib import metadata
from itertools import cycle
from multiprocessing.pool import AsyncResult, ThreadPool
from typing import TextIO, cast

from pretok_bench.census.runners import Runner
from pretok_bench.corpus import Source
from pretok_bench.engines.registry import EngineSpec
from pretok_bench.errors import UnsupportedError
from pretok_bench.models.chain import Model
from pretok_bench.results import EngineInfo, Status
from pretok_bench.results.verification import CheckedModel, Scope, StageInfo, Verdict, Verification
from pretok_bench.unicode import VERSION
from pretok_bench.verify.drift import newer_code_points
from pretok_bench.verify.examples import guiding_dfa
from pretok_bench.verify.export import write_cases
from pretok_bench.verify.judge import Judge, Subject
from pretok_bench.verify.lanes import Lane, Outcome, RemoteCheck
from pretok_bench.verify.reference import Reference
from pretok_bench.verify.schedule import Part, Schedule, cut_short_at, input_tasks
from pretok_bench.verify.suite import Suite
from pretok_bench.verify.trial import Trial
from pretok_bench.workers.client import DEFAULT_TIMEOUT_S, CallError, OutOfTimeError
from pretok_bench.workers.worker import Worker


@dataclass(frozen=True)
class VerifyPlan:
    engines: Sequence[EngineSpec]
    sources: Sequence[Source] = ()
    as_written: bool = False
    jobs: int = 1
    timeout: float = DEFAULT_TIMEOUT_S
    deadline: float = math.inf
    """By `time.monotonic`, for all models."""
    export: TextIO | None = None
    stops_at_first_failure: bool = False
    open_subject: Callable[..., Subject] = Worker
    on_bytes: Callable[[int], object] = lambda size: None
    cluster: Runner | None = None
    """Checks the inputs, if given. It knows no deadline."""


def blank_verification(models: Sequence[Model], plan: VerifyPlan) -> Verification:
    """With a verdict, not yet checked, for every model and engine."""
    return Verification(
        tool_version=metadata.version("pretok-bench"),
        unicode=VERSION,
        as_written=plan.as_written,
        models={model.name: CheckedModel(stages=_stages(model)) for model in models},
        results=[Verdict(model=model.name, engine=spec.name) for model in models for spec in plan.engines],
    )


def verify(model: Model, plan: VerifyPlan, found: Verification, share: float = 1) -> None:
    """Fills in the model's verdicts, in that share of the time left. They are kept even if this raises."""
    exact = [spec for spec in plan.engines if not spec.only_encodes]
    probed = [spec for spec in plan.engines if spec.only_encodes]
    rounds = [(exact, False)] * bool(exact or plan.export) + [(probed, True)] * bool(probed)
    for number, (engines, is_light) in enumerate(rounds):
        if time.monotonic() < plan.deadline:
            _Round(model, plan, found, engines, is_light).run(share / (len(rounds) - number * share))


class _Round:
    """Some engines on one suite."""

    def __init__(
        self,
        model: Model,
        plan: VerifyPlan,
        found: Verification,
        engines: Sequence[EngineSpec],
        is_light: bool,
    ) -> None:
        self._model, self._plan, self._found, self._engines = model, plan, found, engines
        self._is_light = is_light
        self._export = None if is_light else plan.export
        self._verdicts = {each.engine: each for each in found.results if each.model == model.name}
        self._scope = Scope(engines=[spec.name for spec in engines])
        self._trials: dict[str, Trial] = {}

    def run(self, share: float) -> None:
        plan = self._plan
        with ExitStack() as stack:
            subjects = [self._open(spec, stack) for spec in self._engines]
            try:
                subjects = [subject for subject in subjects if self._starts(subject)]
                if not (subjects or self._export):
                    return
                with cut_short_at(plan.deadline):
                    dfa, self._caveat = guiding_dfa(self._model)
            except OutOfTimeError:
                self._note("the budget ran out before the model was compiled; give it a longer one")
                return
            self._suite = Suite(dfa, newer_code_points(), light=self._is_light)
            # Only now, or a model that takes long to compile would have no time left to be checked.
            now = time.monotonic()
            self._deadline = now + (plan.deadline - now) * share
            self._schedule = Schedule(plan.sources, self._suite, self._deadline)
            # Processes are most of the memory, so there are only about two for each job.
            copies = math.ceil(2 * plan.jobs / (1 + len(subjects))) if plan.jobs > 1 else 1
            lanes = [self._lane(subjects, stack)]
            lanes += [
                self._lane([self._open(s.spec, stack) for s in subjects], stack) for _ in range(copies - 1)
            ]
            for name, judge in lanes[0].judges.items():
                self._trials[name] = Trial(
                    self._verdicts[name], judge, lanes[0].reference.split, self._suite.examples
                )
            self._scope.inputs_planned = len(plan.sources)
            self._scope.parts_planned = len(self._suite.parts())
            self._found.models[self._model.name].scopes.append(self._scope)
            try:
                # Its threads are daemons, so Ctrl-C need not wait for an engine that hangs.
                self._feed(lanes, stack.enter_context(ThreadPool(plan.jobs)))
            except OutOfTimeError:
                self._scope.stopped_by = "the budget"
            except (KeyboardInterrupt, SystemExit):
                self._scope.stopped_by = "an interrupt"
                raise
            finally:
                self._close(lanes[0])

    def _open(self, spec: EngineSpec, stack: ExitStack) -> Subject:
        plan = self._plan
        subject = plan.open_subject(spec, self._model, as_written=plan.as_written, timeout=plan.timeout)
        subject.deadline, subject.gives_up = plan.deadline, False
        return stack.enter_context(closing(subject))

    def _starts(self, subject: Subject) -> bool:
        verdict = self._verdicts[subject.spec.name]
        try:
            for note in subject.start().notes:
                self._note(f"{verdict.engine}: {note}")
        except CallError as error:
            verdict.status, verdict.reason = cast(Status, error.status), error.reason
        self._describe(subject)
        return verdict.status == "ok"

    def _describe(self, subject: Subject) -> None:
        name, engines = subject.spec.name, self._found.engines
        engines.setdefault(name, EngineInfo(own=subject.spec.own))
        if subject.description and (self._verdicts[name].texts or not engines[name].settings):
            engines[name] = EngineInfo(own=subject.spec.own, **asdict(subject.description))

    def _lane(self, subjects: Sequence[Subject], stack: ExitStack) -> Lane:
        timeout = max(self._plan.timeout, DEFAULT_TIMEOUT_S)
        reference = stack.enter_context(Reference(self._model, timeout=timeout, deadline=self._deadline))
        for subject in subjects:
            subject.deadline = self._deadline
        judges = {s.spec.name: Judge(s, reference.split, self._suite.examples) for s in subjects}
        return Lane(reference, judges, self._plan.as_written)

    def _feed(self, lanes: Sequence[Lane], pool: ThreadPool) -> None:
        running: deque[tuple[Part, AsyncResult[Outcome]]] = deque()

        def record_all_but(left: int) -> None:
            while len(running) > left:
                part, pending = running.popleft()
                self._record(part, pending.get())

        if self._plan.cluster:
            self._feed_cluster(self._plan.cluster)
        for (part, batch), lane in zip(self._schedule, cycle(lanes)):
            if (engines := self._open_engines()) or (self._export and not part.is_input):
                running.append((part, pool.apply_async(lane.check, [batch, engines])))
            elif self._export:
                part.is_abandoned = True
            else:
                break
            record_all_but(2 * (self._plan.jobs - 1))
        record_all_but(0)
        for trial in self._trials.values():
            trial.find_version()

    def _open_engines(self) -> set[str]:
        return {name for name, trial in self._trials.items() if trial.is_open}

    def _feed_cluster(self, cluster: Runner) -> None:
        """The inputs only. The suite is small, and so are the texts to which a fault is shrunk."""
        plan, parts = self._plan, self._schedule.inputs
        engines = [spec for spec in self._engines if spec.name in self._trials]
        check = RemoteCheck(self._model, engines, plan.as_written, plan.timeout)
        tasks = (
            [replace(shard, row=row) for shard in task]
            for row, source in enumerate(plan.sources)
            for task in input_tasks(source)
        )
        for report in cluster.results(check, tasks, lambda size: None):
            part = parts[report.row]
            for earlier in parts[: report.row]:
                earlier.is_exhausted = True
            for outcome in () if part.is_abandoned else report.outcomes:
                if not self._open_engines():
                    return
                part.handed_out += 1
                self._record(part, outcome)
            self._schedule.input_error = self._schedule.input_error or report.input_error
            part.is_abandoned |= report.input_error is not None
            for name, version in report.versions.items():
                here = self._found.engines.setdefault(name, EngineInfo(version=version)).version
                if here and version != here:
                    self._note(f"a Dask worker ran {name} {version}, not {here}")
        for part in parts:
            part.is_exhausted = True

    def _record(self, part: Part, outcome: Outcome) -> None:
        batch, scope = outcome.batch, self._scope
        self._plan.on_bytes(outcome.size_bytes)
        if isinstance(outcome.expected, CallError):
            if not scope.references:
                raise UnsupportedError(f"cannot verify {self._model.name}: {outcome.expected}")
            self._note(f"some of {part.name} went unchecked: {outcome.expected}")
            part.is_abandoned |= not part.is_input
            return
        if outcome.reference not in scope.references:
            scope.references.append(outcome.reference)
        scope.input_count += part.is_input and not part.checked
        part.checked += 1
        tally = scope.inputs if part.is_input else scope.suite
        tally.texts += outcome.texts
        tally.bytes += outcome.size_bytes
        if self._export and not part.is_input and outcome.expected is not None:
            write_cases(part.name, batch, outcome.expected, self._export)
        for name, judgement in outcome.judgements.items():
            if (trial := self._trials[name]).is_open:
                trial.record(part, batch, outcome.texts, judgement)
                if self._plan.stops_at_first_failure and (trial.verdict.wrong_texts or trial.verdict.reason):
                    trial.stop(part)

    def _close(self, lane: Lane) -> None:
        scope, found = self._scope, self._found
        left_out = self._schedule.left_out()
        if self._open_engines() or scope.stopped_by:
            scope.left_out = [f"the rest of {part.name}" if part.checked else part.name for part in left_out]
            scope.inputs_left_out = sum(part.is_input for part in left_out)
        if self._schedule.input_error:
            found.input_error = str(self._schedule.input_error)
            self._note(f"an input was read only in part: {found.input_error}")
        for name, version in lane.reference.versions.items():
            found.engines.setdefault(name, EngineInfo(version=version))
        for name, trial in self._trials.items():
            verdict = trial.verdict
            trial.close(is_complete=not left_out)
            trial.is_open = False
            verdict.is_reference = name in scope.references and not verdict.texts and not verdict.reason
            if verdict.is_reference:
                verdict.unicode = VERSION
            self._describe(lane.judges[name].subject)
        for note in lane.reference.notes:
            self._note(note)
        if self._caveat:
            self._note(self._caveat)
        if not left_out and not self._is_light:
            self._state_guarantee()

    def _state_guarantee(self) -> None:
        suite = self._suite
        if not self._caveat:
            self._scope.extra_states = suite.extra_states
            if suite.extra_states is None:
                states = len(suite.examples.dfa.accepting)
                self._note(f"the automaton has {states:,} states, so its transitions were sampled")
        if not suite.tells_all_classes:
            self._note("the frames of the code points do not tell every two classes apart")

    def _note(self, note: str) -> None:
        if note not in (notes := self._found.models[self._model.name].notes):
            notes.append(note)


def _stages(model: Model) -> list[StageInfo]:
    return [
        StageInfo(regex=s.regex, dialect=s.dialect.value, behavior=s.behavior.value, invert=s.invert)
        for s in model.stages
    ]
