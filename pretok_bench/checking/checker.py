"""The one check of an engine: which texts of a batch it gets wrong, and which of those are Unicode drift."""

from dataclasses import dataclass, field
from functools import cached_property, partial

from pretok_bench.checking import drift
from pretok_bench.checking.reference import Reference
from pretok_bench.checking.spans import Evidence, Mismatch, differing_texts, mismatch_in
from pretok_bench.errors import CallError
from pretok_bench.workers.batch import Batch, Ids, Splits
from pretok_bench.workers.worker import Worker


@dataclass
class Check:
    """What one engine made of one batch."""

    failure: CallError | None = None
    """It crashed, hung or refused the batch, so the other fields say nothing."""
    pieces: int = 0
    first_mismatch: Mismatch | None = None
    """Even if drift excuses it."""
    wrong_texts: int = 0
    """Without those that drift excuses."""
    evidence: Evidence | None = None
    """Of those texts."""
    drifting: set[int] = field(default_factory=set)
    """The code points that the engine seems to class by another version of Unicode."""
    singly: bool = True
    """Whether the texts were given one by one, or to the engine's batch function."""


class Checker:
    def __init__(self, worker: Worker, reference: Reference) -> None:
        self.worker = worker
        self._reference = reference

    def check(self, batch: Batch, expected: Splits, copies: int = 1) -> Check:
        """If the engine passes, the batch stays loaded in its worker, to be timed."""
        try:
            check = self._check(batch, expected, copies, singly=True)
            if self.worker.compilation.batches and not check.wrong_texts:
                return self._check(batch, expected, copies, singly=False)
        except CallError as error:
            return Check(failure=error)
        return check

    @cached_property
    def unicode_version(self) -> str | None:
        """The one that the engine seems to follow."""
        try:
            return drift.followed_version(self.worker.split, self._reference.examples)
        except CallError:
            return None

    def _check(self, batch: Batch, expected: Splits, copies: int, singly: bool) -> Check:
        actual = self.worker.split(batch, singly=singly, copies=copies)
        check = Check(pieces=len(actual.spans), singly=singly)
        if wrong := list(differing_texts(batch, expected, actual)):
            check.first_mismatch = mismatch_in(batch, expected, actual, wrong[0])
            check.wrong_texts, check.evidence = len(wrong), Evidence(batch, expected, actual, wrong)
            # Our own splitter is pinned to our version of Unicode, so nothing excuses it.
            if not (self.worker.info.kernel or isinstance(actual, Ids)):
                self._excuse_drift(check, check.evidence)
        return check

    def _excuse_drift(self, check: Check, evidence: Evidence) -> None:
        """Moves the texts that have only drifted from the check's `wrong_texts` to its `drifting`.

        Those are the texts that come out right once the code points in doubt are replaced by stand-ins.
        Any that stay wrong become the evidence in that form, so that drift plays no part in their causes.
        """
        texts = [evidence.batch[index].decode() for index in evidence.wrong]
        characters = "".join({*"".join(texts)})
        # Finding the engine's version takes time, so it waits until it may matter.
        if not drift.stand_ins(characters, drift.unsettled_code_points()):
            return
        stand_ins = drift.stand_ins(characters, drift.excusable(self.unicode_version))
        if not stand_ins:
            return
        replaced = [stand_ins.keys() & set(map(ord, text)) for text in texts]
        cleaned = Evidence.of(
            Batch.encoded(text.translate(stand_ins) for text in texts),
            self._reference.split,
            partial(self.worker.split, singly=check.singly),
        )
        drifted = {row for row, codes in enumerate(replaced) if codes} - {*cleaned.wrong}
        # Only a text with one such code point shows which differs. The suite has one for each newer one.
        alone = {code for row in drifted if len(replaced[row]) == 1 for code in replaced[row]}
        check.drifting = alone or {min(replaced[row]) for row in drifted}
        check.wrong_texts -= len(drifted)
        if cleaned.wrong:
            check.evidence = cleaned
        elif rest := [index for row, index in enumerate(evidence.wrong) if row not in drifted]:
            check.evidence = Evidence(evidence.batch, evidence.expected, evidence.actual, rest)
        else:
            check.evidence = None
