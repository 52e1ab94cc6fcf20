"""One engine's verdict, as it grows batch by batch."""

from contextlib import suppress
from functools import partial
from itertools import islice

from pretok_bench.results.verification import Cause, Verdict
from pretok_bench.unicode.charset import CharSet
from pretok_bench.verify import drift
from pretok_bench.verify.breakdown import explain_breakdown
from pretok_bench.verify.causes import Causes
from pretok_bench.verify.compare import Split
from pretok_bench.verify.examples import Examples
from pretok_bench.verify.judge import Judge, Judgement
from pretok_bench.verify.schedule import Part
from pretok_bench.workers.batch import Batch
from pretok_bench.workers.worker import CallError

MOST_BREAKDOWNS = 3
_DRIFT_EXAMPLES = 6
# A slow engine on a short budget does better to spend its time on the first texts.
_TEXTS_BEFORE_VERSION = 2_000


class Trial:
    def __init__(self, verdict: Verdict, judge: Judge, right: Split, examples: Examples) -> None:
        self.verdict = verdict
        self.is_open = True
        """Whether the engine is to get more texts."""
        self._judge, self._examples = judge, examples
        self._causes = Causes(examples, right)
        self._drifting: set[int] = set()
        self._breakdown: Cause | None = None
        self._breakdowns = 0

    def record(self, part: Part, batch: Batch, texts: int, judgement: Judgement | CallError) -> None:
        verdict = self.verdict
        if isinstance(judgement, CallError):
            self._record_breakdown(part, batch, judgement)
            return
        verdict.texts += texts
        verdict.wrong_texts += judgement.wrong_texts
        self._drifting |= judgement.drifting
        if judgement.evidence:
            add = self._causes.add_real_text if part.is_input else self._causes.add_cases
            add(judgement.evidence, partial(self._judge.split, singly=judgement.singly), part.name)
        if judgement.drifting or verdict.texts > _TEXTS_BEFORE_VERSION:
            self.find_version()

    def find_version(self) -> None:
        if self.verdict.texts and self.is_open:
            self.verdict.unicode = self._judge.unicode

    def stop(self, part: Part) -> None:
        self.verdict.stopped_in, self.is_open = part.name, False

    def close(self, is_complete: bool) -> None:
        verdict = self.verdict
        verdict.complete = is_complete and self.is_open and not self._breakdowns
        verdict.causes = [*filter(None, [self._breakdown]), *self._causes.ranked()]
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

    def _record_breakdown(self, part: Part, batch: Batch, error: CallError) -> None:
        if error.status == "unsupported":
            self.verdict.status, self.verdict.reason, self.is_open = "unsupported", error.reason, False
            return
        self._breakdowns += 1
        if error.status == "timeout" or self._breakdowns == MOST_BREAKDOWNS:
            self.stop(part)
        if self._breakdown is None:
            self.verdict.status = "timeout" if error.status == "timeout" else "error"
            self.verdict.reason = error.reason
            # In case time runs out during the search.
            self._breakdown = Cause(summary=error.reason, part=part.name)
            with self._judge.lock, suppress(CallError):
                self._breakdown = explain_breakdown(self._judge.subject, batch, error, part.name)
