"""The order in which texts are checked, and what is left when checking stops."""

import math
import signal
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import islice

from pretok_bench.corpus import Source
from pretok_bench.corpus.shapes import bounded
from pretok_bench.errors import InputError
from pretok_bench.suite.parts import Suite
from pretok_bench.workers.batch import Batch
from pretok_bench.workers.process import OutOfTimeError

INPUT_TEXT_BYTES = 1 << 19
_BATCH_BYTES = 1 << 18
_BATCH_TEXTS = 20_000
# The batch in hand is lost when time runs out, so before a deadline they start this many times smaller.
_FIRST_DIVISOR_IN_A_HURRY = 128
_LAST_DIVISOR_IN_A_HURRY = 8
_MAX_BATCHES_IN_A_TURN = 4
_MAX_ALARM_S = 86_400


@contextmanager
def cut_short_at(deadline: float) -> Iterator[None]:
    """Raises OutOfTimeError in work that never looks at the clock. A deadline needs the main thread."""
    if deadline - time.monotonic() > _MAX_ALARM_S:
        yield
        return

    def ring(*_: object) -> None:
        raise OutOfTimeError

    before = signal.signal(signal.SIGALRM, ring)
    try:
        signal.setitimer(signal.ITIMER_REAL, max(deadline - time.monotonic(), 0.001))
        yield
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, before)


def batches(texts: Iterable[bytes], in_a_hurry: bool = False) -> Iterator[Batch]:
    divisor = _FIRST_DIVISOR_IN_A_HURRY if in_a_hurry else 1
    pending: list[bytes] = []
    size = 0
    try:
        for text in texts:
            if pending and (
                size + len(text) > _BATCH_BYTES // divisor or len(pending) >= _BATCH_TEXTS // divisor
            ):
                yield Batch.of(pending)
                pending, size = [], 0
                if divisor > _LAST_DIVISOR_IN_A_HURRY:
                    divisor //= 2
            pending.append(text)
            size += len(text)
    except InputError:
        if pending:
            yield Batch.of(pending)
        raise
    if pending:
        yield Batch.of(pending)


def _input_texts(source: Source) -> Iterator[bytes]:
    for file in source.files:
        for blocks in file.documents():
            yield from bounded(blocks, INPUT_TEXT_BYTES, at_line_ends=True)


@dataclass(eq=False)
class RunPart:
    """A part of the suite, or an input."""

    name: str
    is_input: bool
    batches: Iterator[Batch]
    upcoming: Batch | None = None
    handed_out: int = 0
    checked: int = 0
    is_exhausted: bool = False
    is_abandoned: bool = False


class Schedule:
    """Real text, then the suite. With a deadline, the inputs get half the time and the parts take turns."""

    def __init__(self, sources: Sequence[Source], suite: Suite, deadline: float) -> None:
        self.input_error: InputError | None = None
        self._deadline = deadline
        in_a_hurry = deadline < math.inf
        self._inputs = [RunPart(each.name, True, batches(_input_texts(each), in_a_hurry)) for each in sources]
        self._parts = [
            RunPart(name, False, batches(map(str.encode, texts), in_a_hurry))
            for name, texts in suite.parts().items()
        ]

    def __iter__(self) -> Iterator[tuple[RunPart, Batch]]:
        if self._deadline < math.inf:
            half_time = (time.monotonic() + self._deadline) / 2
            yield from self._turns(self._inputs, half_time)
            for part in self._parts[:1]:
                yield from self._rest(part)
            yield from self._turns(self._parts, math.inf)
        for part in (*self._inputs, *self._parts):
            yield from self._rest(part)

    def left_out(self) -> list[RunPart]:
        return [
            part
            for part in (*self._inputs, *self._parts)
            if part.is_abandoned or not part.is_exhausted or part.checked < part.handed_out
        ]

    def _turns(self, parts: Sequence[RunPart], until: float) -> Iterator[tuple[RunPart, Batch]]:
        """Round after round, in which the earlier parts of the suite have more batches than the later."""
        while parts := [part for part in parts if not (part.is_exhausted or part.is_abandoned)]:
            for rank, part in enumerate(parts):
                if time.monotonic() >= until:
                    return
                is_first_turn = not part.handed_out
                count = 1 if part.is_input or is_first_turn else max(_MAX_BATCHES_IN_A_TURN - rank, 1)
                yield from islice(self._rest(part), count)

    def _rest(self, part: RunPart) -> Iterator[tuple[RunPart, Batch]]:
        while not (part.is_exhausted or part.is_abandoned):
            batch = part.upcoming if part.handed_out else self._read(part)
            # One ahead, so that a part is known to be done with its last batch.
            part.upcoming = self._read(part)
            part.is_exhausted = part.upcoming is None
            if batch is not None:
                part.handed_out += 1
                yield part, batch

    def _read(self, part: RunPart) -> Batch | None:
        try:
            return next(part.batches, None)
        except InputError as error:
            self.input_error = self.input_error or error
            part.is_abandoned = True
            return None
