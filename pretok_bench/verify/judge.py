"""One engine against the reference: finding the texts that it gets wrong, and why."""

import threading
import time
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Protocol

from pretok_bench.display import visible
from pretok_bench.engines.registry import EngineSpec
from pretok_bench.verify.compare import Mismatch, differing_texts, first_mismatch, mismatch_in
from pretok_bench.verify.findings import Cause
from pretok_bench.verify.reference import Reference, newer_stand_ins
from pretok_bench.verify.shrink import Shrinker
from pretok_bench.verify.suite import Suite
from pretok_bench.workers.batch import Batch, Splits
from pretok_bench.workers.host import Compilation, Description
from pretok_bench.workers.worker import CallError

SHORT_TEXT_CHARACTERS = 15
_SUSPECTS_PER_BATCH = 64
_SECONDS_PER_BREAKDOWN = 8


class Subject(Protocol):
    """What verifying needs of a `Worker`."""

    spec: EngineSpec
    description: Description | None

    def start(self) -> Compilation: ...
    def split(self, batch: Batch, *, singly: bool = False) -> Splits: ...
    def close(self) -> None: ...


@dataclass(frozen=True)
class Suspect:
    """A wrongly split text, not yet shrunk."""

    text: bytes
    mismatch: Mismatch
    singly: bool

    @property
    def position(self) -> int:
        return len(self.text[: self.mismatch.offset].decode(errors="ignore"))

    @property
    def surroundings(self) -> str:
        position = self.position
        return self.text.decode()[max(0, position - 1) : position + 1]


@dataclass
class Judgement:
    wrong_texts: int = 0
    suspects: list[Suspect] = field(default_factory=list)
    drifting: set[int] = field(default_factory=set)


def batch_of(texts: Iterable[str]) -> Batch:
    return Batch.of([text.encode() for text in texts])


class Judge:
    def __init__(self, subject: Subject, reference: Reference, suite: Suite) -> None:
        self.subject = subject
        self.lock = threading.Lock()
        """For threads that share the engine."""
        self._reference = reference
        self._suite = suite

    def check(self, batch: Batch, expected: Splits) -> Judgement:
        """Raises CallError if the engine breaks down."""
        judgement = self._check(batch, expected, singly=False)
        if self.subject.start().batches and not judgement.wrong_texts:
            return self._check(batch, expected, singly=True)
        return judgement

    def explain(self, suspect: Suspect, part: str) -> Cause:
        def first_wrong(texts: Sequence[str]) -> str | None:
            mismatch = self._mismatch(texts, suspect.singly)
            return None if mismatch is None else texts[mismatch.text_index]

        original = suspect.text.decode()
        shrinker = Shrinker(first_wrong, original)
        if first_wrong([original]) is not None:
            shrinker.narrow_to(suspect.position)
            shrinker.shorten()
            shrinker.simplify(self._suite.example_like, self._suite.filler)
            shrinker.shorten()
        text = shrinker.text
        mismatch = self._mismatch([text], suspect.singly)
        if mismatch is None:
            return Cause("wrong after other texts, yet right on its own", part, original, suspect.mismatch)
        cause = Cause("wrong only in longer texts", part, text, mismatch)
        if len(text) > SHORT_TEXT_CHARACTERS:
            return cause
        if odd := [character for character in text if character != self._suite.example_like(character)]:
            examples = " and ".join(sorted({visible(self._suite.example_like(char)) for char in odd}))
            summary = f"does not treat every character like {examples}, where the model does"
            return replace(cause, summary=summary, code_points=frozenset(map(ord, odd)))
        return replace(cause, summary=_describe(Suspect(text.encode(), mismatch, suspect.singly)))

    def explain_breakdown(self, batch: Batch, error: CallError, part: str) -> Cause:
        """Each try may cost a new process or a wait, so this one is bounded by the clock."""
        deadline = time.monotonic() + _SECONDS_PER_BREAKDOWN
        reasons: dict[str, str] = {}

        def breaks(texts: Sequence[str]) -> bool:
            if time.monotonic() > deadline:
                return False
            try:
                for singly in {False, self.subject.start().batches}:
                    self.subject.split(batch_of(texts), singly=singly)
            except CallError as again:
                reasons[texts[0]] = again.reason
                return again.status == error.status
            return False

        def first_breaking(texts: Sequence[str]) -> str | None:
            # Passing is the cheap outcome, so the front is tried in growing strides before any halving.
            start, stride = 0, 1
            while start < len(texts):
                tried = texts[start : start + stride]
                if not breaks(tried):
                    start, stride = start + stride, stride * 2
                elif len(tried) == 1:
                    return tried[0]
                else:
                    texts, start, stride = tried, 0, 1 + len(tried) // 8
            return None

        found = first_breaking([batch[index].decode() for index in range(len(batch))])
        if found is None:
            return Cause(error.reason, part)
        shrinker = Shrinker(first_breaking, found)
        shrinker.shorten()
        if error.status != "timeout":
            return Cause(reasons[shrinker.text], part, shrinker.text)
        # The tries had less time than the user allows, which proves a hang only on a short text.
        return Cause(
            error.reason, part, shrinker.text if len(shrinker.text) <= SHORT_TEXT_CHARACTERS else None
        )

    def _check(self, batch: Batch, expected: Splits, singly: bool) -> Judgement:
        actual = self.subject.split(batch, singly=singly)
        wrong = list(differing_texts(batch, expected, actual))
        judgement = Judgement()
        # Our own splitter is pinned to Unicode 16, so nothing excuses it.
        if wrong and self.subject.spec.kind != "fsm":
            texts = [batch[index].decode() for index in wrong]
            if stand_ins := newer_stand_ins("".join(texts)):
                newer = [stand_ins.keys() & set(map(ord, text)) for text in texts]
                cleaned = batch_of(text.translate(stand_ins) for text in texts)
                with self._reference.lock:
                    right = self._reference.split(cleaned)
                given = self.subject.split(cleaned, singly=singly)
                still_wrong = set(differing_texts(cleaned, right, given))
                drifted = {row for row, codes in enumerate(newer) if codes and row not in still_wrong}
                # Only a text with one such code point shows which differs. The suite has one for each.
                alone = {code for row in drifted if len(newer[row]) == 1 for code in newer[row]}
                judgement.drifting = alone or {min(newer[row]) for row in drifted}
                wrong = [index for row, index in enumerate(wrong) if row not in drifted]
                if still_wrong:
                    judgement.wrong_texts = len(wrong)
                    judgement.suspects = _suspects(cleaned, right, given, sorted(still_wrong), singly)
                    return judgement
        judgement.wrong_texts = len(wrong)
        judgement.suspects = _suspects(batch, expected, actual, wrong, singly)
        return judgement

    def _mismatch(self, texts: Sequence[str], singly: bool) -> Mismatch | None:
        batch = batch_of(texts)
        with suppress(CallError):
            return first_mismatch(
                batch, self._reference.split(batch), self.subject.split(batch, singly=singly)
            )
        return None


def _suspects(
    batch: Batch, expected: Splits, actual: Splits, wrong: list[int], singly: bool
) -> list[Suspect]:
    chosen = wrong[:: 1 + len(wrong) // _SUSPECTS_PER_BATCH]
    return [Suspect(batch[index], mismatch_in(batch, expected, actual, index), singly) for index in chosen]


def _describe(suspect: Suspect) -> str:
    mismatch, position, text = suspect.mismatch, suspect.position, suspect.text.decode()
    if len(text[:position].encode()) != mismatch.offset:
        return "cuts inside a character"
    if not 0 < position < len(text):
        return (
            "drops text that the model keeps"
            if mismatch.expected_has_edge
            else "keeps text that the model drops"
        )
    verb = "does not cut" if mismatch.expected_has_edge else "cuts"
    return f"{verb} between {visible(text[position - 1])} and {visible(text[position])}"
