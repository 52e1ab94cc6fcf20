"""Some engines on one model: the inputs and the suite go through the pool, and the results into verdicts."""

import time
from collections import deque
from collections.abc import Iterator, Sequence
from functools import cache
from typing import cast

from pretok_bench.corpus import Source
from pretok_bench.errors import CallError, UnsupportedError
from pretok_bench.models.chain import Model
from pretok_bench.progress import progress_bar
from pretok_bench.results import EngineInfo, Status
from pretok_bench.results.verification import Scope, Verification
from pretok_bench.splitter.ids import PieceEncoder
from pretok_bench.suite.export import Export
from pretok_bench.suite.parts import Suite
from pretok_bench.tokenizer.vocabulary import NO_VOCABULARY, Vocabulary, choose_vocabulary, has_vocabulary
from pretok_bench.unicode import VERSION
from pretok_bench.verify.batch_check import BatchChecker, BatchResult, BatchTask
from pretok_bench.verify.findings import Findings
from pretok_bench.verify.schedule import RunPart, Schedule, cut_short_at
from pretok_bench.workers.batch import Batch
from pretok_bench.workers.pool import Pool
from pretok_bench.workers.process import OutOfTimeError

# Of a budget, once there is a cause whose change of ids is to be looked for.
_SEARCH_SHARE = 0.25
_MAX_SEARCH_S = 20


class ModelRun:
    def __init__(
        self,
        model: Model,
        vocabulary: Vocabulary | None,
        checker: BatchChecker,
        verification: Verification,
        is_light: bool,
        stops_at_first_failure: bool,
    ) -> None:
        """With no `vocabulary`, the model's own is used."""
        self.export: Export | None = None
        self._encoder = cache(lambda: self._load_encoder(vocabulary))
        self._model, self._checker, self._verification = model, checker, verification
        self._is_light, self._stops_at_first_failure = is_light, stops_at_first_failure
        self._scope = Scope(engines=list(checker.checkers))
        self._findings: dict[str, Findings] = {}
        """For each engine that has started."""

    def run(self, sources: Sequence[Source], pool: Pool, deadline: float, share: float) -> None:
        """Takes that share of the time until the deadline. The verdicts are filled in even if this raises."""
        self._checker.set_deadline(deadline)
        try:
            with cut_short_at(deadline):
                self._start_engines()
                if not (self._findings or self.export):
                    return
                examples = self._checker.reference.examples  # This compiles the model.
        except OutOfTimeError:
            self._note("the budget ran out before the model was compiled; give it a longer one")
            return
        suite = Suite(examples, light=self._is_light)
        # Only now, or a model that takes long to compile would have no time left to be checked.
        now = time.monotonic()
        deadline = now + (deadline - now) * share
        self._checker.set_deadline(deadline)
        schedule = Schedule(sources, suite, deadline)
        self._scope.inputs_planned, self._scope.parts_planned = len(sources), len(suite.parts())
        self._verification.models[self._model.name].scopes.append(self._scope)
        try:
            try:
                self._check_all(
                    schedule, pool, deadline - min(_SEARCH_SHARE * (deadline - now), _MAX_SEARCH_S)
                )
            except OutOfTimeError:
                self._scope.stopped_by = "the budget"
            self._search_for_ids()
        except (KeyboardInterrupt, SystemExit):
            self._scope.stopped_by = "an interrupt"
            raise
        finally:
            self._finish(schedule)
            self._state_guarantee(suite, is_complete=not schedule.left_out())

    def _start_engines(self) -> None:
        verdicts = {
            each.engine: each for each in self._verification.results if each.model == self._model.name
        }
        for name, checker in self._checker.checkers.items():
            try:
                for note in checker.worker.start().notes:
                    self._note(f"{name}: {note}")
            except CallError as error:
                verdicts[name].status, verdicts[name].reason = cast(Status, error.status), error.reason
            else:
                self._findings[name] = Findings(
                    verdicts[name], self._model, checker, self._checker.reference, self._encoder
                )
            self._verification.engines.setdefault(name, checker.worker.info)

    def _load_encoder(self, asked: Vocabulary | None) -> PieceEncoder | None:
        vocabulary = asked or choose_vocabulary(None, [self._model], self._note)
        if not vocabulary:
            if not has_vocabulary(self._model):
                self._note(NO_VOCABULARY)
            return None
        try:
            encoder = PieceEncoder(self._model, vocabulary)
        except UnsupportedError as error:
            self._note(f"token ids are left out, as only an automaton can place the prefix: {error}")
            return None
        self._verification.models[self._model.name].vocabulary = vocabulary.name
        return encoder

    def _check_all(self, schedule: Schedule, pool: Pool, search_time: float) -> None:
        handed_out: deque[tuple[RunPart, Batch]] = deque()

        def tasks() -> Iterator[BatchTask]:
            for part, batch in schedule:
                if time.monotonic() > search_time and any(map(Findings.seeks_ids, self._findings.values())):
                    raise OutOfTimeError
                engines, is_exported = self._engines_left(), bool(self.export) and not part.is_input
                if engines or is_exported:
                    handed_out.append((part, batch))
                    yield BatchTask(batch, engines, wants_splits=is_exported)
                elif self.export:
                    part.is_abandoned = True
                else:
                    return

        with progress_bar(self._model.name, None, "B") as advance:
            for result in pool.map(self._checker, tasks()):
                part, batch = handed_out.popleft()
                self._record(part, batch, result)
                advance(len(batch.data))
        for findings in self._findings.values():
            findings.find_unicode_version()

    def _search_for_ids(self) -> None:
        try:
            for findings in self._findings.values():
                findings.search_for_ids()
        except OutOfTimeError:
            self._note("the budget ran out during the search for texts whose ids change")

    def _engines_left(self) -> list[str]:
        return [name for name, findings in self._findings.items() if findings.wants_texts]

    def _record(self, part: RunPart, batch: Batch, result: BatchResult) -> None:
        scope = self._scope
        if result.reference_failure:
            if not scope.references:
                raise UnsupportedError(f"cannot verify {self._model.name}: {result.reference_failure}")
            self._note(f"some of {part.name} went unchecked: {result.reference_failure}")
            part.is_abandoned |= not part.is_input
            return
        if result.reference not in scope.references:
            scope.references.append(result.reference)
        if part.is_input and not part.checked:
            scope.input_count += 1
        part.checked += 1
        tally = scope.inputs if part.is_input else scope.suite
        tally.texts += len(batch)
        tally.bytes += len(batch.data)
        self._record_versions(result)
        if self.export and result.expected is not None:
            self.export(part.name, batch, result.expected)
        for name, check in result.checks.items():
            findings = self._findings[name]
            if findings.wants_texts:
                findings.add(part, batch, check)
                if self._stops_at_first_failure and (check.wrong_texts or check.failure):
                    findings.stop(part)

    def _record_versions(self, result: BatchResult) -> None:
        for note in result.notes:
            self._note(note)
        for name, version in result.versions.items():
            here = self._verification.engines.setdefault(name, EngineInfo(version=version)).version
            if here and version and version != here:
                self._note(f"a Dask worker ran {name} {version}, not {here}")

    def _finish(self, schedule: Schedule) -> None:
        scope, left_out = self._scope, schedule.left_out()
        if self._engines_left() or scope.stopped_by:
            scope.left_out = [f"the rest of {part.name}" if part.checked else part.name for part in left_out]
            scope.inputs_left_out = sum(part.is_input for part in left_out)
        if schedule.input_error:
            self._verification.input_error = str(schedule.input_error)
            self._note(f"an input was read only in part: {schedule.input_error}")
        for name, findings in self._findings.items():
            findings.finish(is_complete=not left_out)
            verdict = findings.verdict
            if verdict.texts:
                self._verification.engines[name] = self._checker.checkers[name].worker.info
            elif name in scope.references and not verdict.reason:
                verdict.is_reference, verdict.unicode = True, VERSION

    def _state_guarantee(self, suite: Suite, is_complete: bool) -> None:
        """What a pass proves, or why it proves less than usual."""
        caveat = suite.examples.caveat
        if caveat:
            self._note(caveat)
        if self._is_light or not is_complete:
            return
        if not caveat:
            self._scope.extra_states = suite.extra_states
            if suite.extra_states is None:
                states = len(suite.examples.dfa.accepting)
                self._note(f"the automaton has {states:,} states, so its transitions were sampled")
        if not suite.tells_all_classes:
            self._note("the frames of the code points do not tell every two classes apart")

    def _note(self, note: str) -> None:
        notes = self._verification.models[self._model.name].notes
        if note not in notes:
            notes.append(note)
