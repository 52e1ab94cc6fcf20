"""One engine's verdict, as it grows batch by batch."""

from contextlib import suppress
from functools import partial
from itertools import islice

from pretok_bench.checking import drift
from pretok_bench.checking.checker import Check, Checker
from pretok_bench.checking.reference import Reference
from pretok_bench.diagnose.breakdown import explain_breakdown
from pretok_bench.diagnose.causes import Causes
from pretok_bench.errors import CallError
from pretok_bench.results.verification import Cause, Verdict
from pretok_bench.unicode.charset import CharSet
from pretok_bench.verify.schedule import RunPart
from pretok_bench.workers.batch import Batch

_MAX_BREAKDOWNS = 3
_DRIFT_EXAMPLES = 6
# A slow engine on a short budget does better to spend its time on the first texts.
_TEXTS_BEFORE_VERSION = 2_000


class Findings:
    """Wherever the batches were checked, their wrong texts are shrunk and explained with `checker`."""

    def __init__(self, verdict: Verdict, checker: Checker, reference: Reference) -> None:
        self.verdict = verdict
        self.wants_texts = True
        self._checker, self._examples = checker, reference.examples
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
        if check.evidence:
            add = self._causes.add_real_text if part.is_input else self._causes.add_suite_texts
            add(check.evidence, partial(self._checker.worker.split, singly=check.singly), part.name)
        if check.drifting or self.verdict.texts > _TEXTS_BEFORE_VERSION:
            self.find_unicode_version()

    def find_unicode_version(self) -> None:
        if self.verdict.texts and self.wants_texts:
            self.verdict.unicode = self._checker.unicode_version

    def stop(self, part: RunPart) -> None:
        self.verdict.stopped_in, self.wants_texts = part.name, False

    def finish(self, is_complete: bool) -> None:
        verdict = self.verdict
        verdict.complete = is_complete and self.wants_texts and not self._breakdowns
        verdict.causes = self._causes.ranked()
        if self._breakdown:
            verdict.causes.insert(0, self._breakdown)
        if verdict.wrong_texts:
            verdict.status = "mismatch"
        drifting = CharSet.of("".join(map(chr, self._drifting)))
        if verdict.unicode and drift.is_older(verdict.unicode):
            drifting |= drift.unknown_to(verdict.unicode, self._examples)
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
