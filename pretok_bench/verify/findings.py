"""One engine's verdict, as it grows batch by batch."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from itertools import islice

from pretok_bench.checking import drift
from pretok_bench.checking.checker import Check, Checker
from pretok_bench.checking.reference import Reference
from pretok_bench.diagnose.breakdown import explain_breakdown
from pretok_bench.diagnose.causes import Causes
from pretok_bench.diagnose.id_lines import ChangedLines
from pretok_bench.diagnose.id_search import IdSearch, Side
from pretok_bench.diagnose.recipes import reproduction_of
from pretok_bench.errors import CallError
from pretok_bench.models.chain import Model
from pretok_bench.results.verification import Cause, Verdict
from pretok_bench.splitter.ids import PieceEncoder
from pretok_bench.unicode.charset import CharSet
from pretok_bench.verify.schedule import RunPart
from pretok_bench.workers.batch import Batch

_MAX_BREAKDOWNS = 3
_DRIFT_EXAMPLES = 6
# A slow engine on a short budget does better to spend its time on the first texts.
_TEXTS_BEFORE_VERSION = 2_000
_TOKENS_FOR_A_PROBED_LIBRARY = 20_000


class Findings:
    """Wherever the batches were checked, their wrong texts are shrunk and explained with `checker`."""

    def __init__(
        self,
        verdict: Verdict,
        model: Model,
        checker: Checker,
        reference: Reference,
        encoder: Callable[[], PieceEncoder | None],
    ) -> None:
        """`encoder` is called only once a split is wrong, as a vocabulary takes seconds to load."""
        self.verdict = verdict
        self.wants_texts = True
        self._model, self._checker, self._reference, self._encoder = model, checker, reference, encoder
        self._engine_split = partial(checker.worker.split, singly=True)
        self._lines = ChangedLines()
        self._causes = Causes(reference.examples, reference.split)
        self._drifting: set[int] = set()
        self._breakdown: Cause | None = None
        self._breakdowns = 0

    def add(self, part: RunPart, batch: Batch, check: Check) -> None:
        if check.failure:
            self._add_breakdown(part, batch, check.failure)
            return
        self.verdict.texts += len(batch)
        self.verdict.wrong_texts += check.wrong_texts
        self._drifting |= check.drifting
        if part.is_input:
            self._lines.add_batch(part.name, batch)
        if check.evidence:
            if part.is_input and (encoder := self._encoder()):
                self._lines.add_wrong_texts(part.name, check.evidence, encoder)
            # A fault of the batch function may show only there.
            self._engine_split = partial(self._checker.worker.split, singly=check.singly)
            add = self._causes.add_real_text if part.is_input else self._causes.add_suite_texts
            add(check.evidence, self._engine_split, part.name)
        if check.drifting or self.verdict.texts > _TEXTS_BEFORE_VERSION:
            self.find_unicode_version()

    def find_unicode_version(self) -> None:
        if self.verdict.texts and self.wants_texts:
            self.verdict.unicode = self._checker.unicode_version

    def seeks_ids(self) -> bool:
        return bool(self.verdict.wrong_texts and self._encoder())

    def search_for_ids(self) -> None:
        if not (self.seeks_ids() and (encoder := self._encoder())):
            return
        right, given = Side(self._reference.split, encoder), Side(self._engine_split, encoder)
        search = IdSearch(self._causes, right, given, ignored=drift.excusable(self._checker.unicode_version))
        is_probed = self._checker.worker.spec.is_probed
        # An engine that breaks down on some texts keeps what was found until then.
        with suppress(CallError):
            search.run(self._lines.texts, _TOKENS_FOR_A_PROBED_LIBRARY if is_probed else None)

    def stop(self, part: RunPart) -> None:
        self.verdict.stopped_in, self.wants_texts = part.name, False

    def finish(self, is_complete: bool) -> None:
        verdict = self.verdict
        verdict.complete = is_complete and self.wants_texts and not self._breakdowns
        verdict.causes = self._causes.ranked(self._model.stages)
        if verdict.wrong_texts and (encoder := self._encoder()):
            verdict.lines = dict(self._lines.counts)
            if change := next((cause.ids for cause in verdict.causes if cause.ids), None):
                verdict.reproduction = reproduction_of(change, encoder.vocabulary, self._model, None)
        if self._breakdown:
            verdict.causes.insert(0, self._breakdown)
        if verdict.wrong_texts:
            verdict.status = "mismatch"
        drifting = CharSet.of("".join(map(chr, self._drifting)))
        if verdict.unicode and drift.is_older(verdict.unicode):
            drifting |= drift.unknown_to(verdict.unicode, self._reference.examples)
        elif (newer := drifting & drift.newer_code_points()) and not verdict.wrong_texts:
            ages = [verdict.unicode or "0", *(drift.version_of(start) for start, _ in newer.ranges)]
            verdict.unicode = max(ages, key=float)
        verdict.drifting_code_points = len(drifting)
        verdict.drift_examples = [*islice(drifting, _DRIFT_EXAMPLES)]

    def _add_breakdown(self, part: RunPart, batch: Batch, error: CallError) -> None:
        if error.status == "unsupported":
            self.verdict.status, self.verdict.reason, self.wants_texts = "unsupported", error.reason, False
            return
        self._breakdowns += 1
        if error.status == "timeout" or self._breakdowns == _MAX_BREAKDOWNS:
            self.stop(part)
        if self._breakdown is None:
            self.verdict.status = "timeout" if error.status == "timeout" else "error"
            self.verdict.reason = error.reason
            # In case time runs out during the search.
            self._breakdown = Cause(summary=error.reason, part=part.name)
            with suppress(CallError):
                self._breakdown = explain_breakdown(self._checker.worker, batch, error, part.name)
