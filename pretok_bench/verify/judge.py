"""One engine against the reference: which texts it gets wrong, and which of those are mere drift."""

import threading
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property, partial
from typing import Protocol

from pretok_bench.engines.registry import EngineSpec
from pretok_bench.verify import drift
from pretok_bench.verify.compare import Evidence, Split, batch_of, differing_texts
from pretok_bench.verify.examples import Examples
from pretok_bench.workers.batch import Batch, Splits
from pretok_bench.workers.host import Compilation, Description
from pretok_bench.workers.worker import CallError


class Subject(Protocol):
    """What verifying needs of a `Worker`."""

    spec: EngineSpec
    description: Description | None
    timeout: float
    deadline: float
    gives_up: bool

    def start(self) -> Compilation: ...
    def split(self, batch: Batch, *, singly: bool = False) -> Splits: ...
    def close(self) -> None: ...


@dataclass
class Judgement:
    singly: bool
    """Whether the texts were given one by one, or as a batch."""
    wrong_texts: int = 0
    evidence: Evidence | None = None
    drifting: set[int] = field(default_factory=set)


class Judge:
    def __init__(self, subject: Subject, right: Split, examples: Examples) -> None:
        self.subject = subject
        self.lock = threading.RLock()
        """For threads that share the engine."""
        self._right = right
        self._examples = examples

    def split(self, batch: Batch, singly: bool = True) -> Splits:
        with self.lock:
            return self.subject.split(batch, singly=singly)

    @cached_property
    def unicode(self) -> str | None:
        with suppress(CallError):
            return drift.followed_version(self.split, self._examples)
        return None

    def check(self, batch: Batch, expected: Splits) -> Judgement:
        """Raises CallError if the engine breaks down."""
        judgement = self._check(batch, expected, singly=True)
        if self.subject.start().batches and not judgement.wrong_texts:
            return self._check(batch, expected, singly=False)
        return judgement

    def _check(self, batch: Batch, expected: Splits, singly: bool) -> Judgement:
        given = partial(self.split, singly=singly)
        actual = given(batch)
        wrong = list(differing_texts(batch, expected, actual))
        if not wrong:
            return Judgement(singly)
        judgement = Judgement(singly, len(wrong), Evidence(batch, expected, actual, wrong))
        # Our own splitter is pinned to our version, so nothing excuses it.
        if self.subject.description and self.subject.description.kernel:
            return judgement
        texts = [batch[index].decode() for index in wrong]
        characters = "".join({*"".join(texts)})
        # Finding the engine's version takes time, so it waits until it may matter.
        if not drift.stand_ins(characters, drift.unsettled_code_points()):
            return judgement
        if not (stand_ins := drift.stand_ins(characters, drift.excusable(self.unicode))):
            return judgement
        replaced = [stand_ins.keys() & set(map(ord, text)) for text in texts]
        cleaned = batch_of(text.translate(stand_ins) for text in texts)
        evidence = Evidence.of(cleaned, self._right, given)
        drifted = {row for row, codes in enumerate(replaced) if codes} - {*evidence.wrong}
        # Only a text with one such code point shows which differs. The suite has one for each newer one.
        alone = {code for row in drifted if len(replaced[row]) == 1 for code in replaced[row]}
        judgement.drifting = alone or {min(replaced[row]) for row in drifted}
        judgement.wrong_texts -= len(drifted)
        if not evidence.wrong:
            rest = [index for row, index in enumerate(wrong) if row not in drifted]
            evidence = Evidence(batch, expected, actual, rest)
        judgement.evidence = evidence if evidence.wrong else None
        return judgement
