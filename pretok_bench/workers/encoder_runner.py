"""Running a tokenizer library, from `str` to `list[int]`."""

from __future__ import annotations

import gc
import time
from array import array
from collections.abc import Sequence
from typing import TYPE_CHECKING

from ..errors import CallError
from .runner import RawOutput, StringRunner, TimedPasses, calling_the_engine
from .serve import report_text_done

if TYPE_CHECKING:
    from ..engines.libraries.encoder import Encoder


class EncoderRunner(StringRunner):
    """Every pass must give the ids of the first, which catches a faulty cache."""

    def __init__(
        self, encoder: Encoder, data: bytes, bounds: Sequence[int], at_once: bool, special_tokens: bool
    ) -> None:
        super().__init__(data, bounds)
        self._encode = encoder.prepare(self._texts, at_once, special_tokens)
        self._first_hash: int | None = None

    def run(self, singly: bool = False) -> RawOutput:
        answers = []
        with calling_the_engine():
            for answer in self._encode():
                answers.append(answer)
                report_text_done()
        self._check(answers)
        ids, rows = array("I"), array("q", [0])
        for answer in answers:
            ids.extend(answer)
            rows.append(len(ids))
        return RawOutput(ids.tobytes(), rows.tobytes())

    def time(self, loops: int) -> TimedPasses:
        """Checking and freeing the lists is off the clock."""
        tokens = elapsed_ns = 0
        gc.disable()
        try:
            for _ in range(loops):
                with calling_the_engine():
                    start_ns = time.perf_counter_ns()
                    answers = list(self._encode())
                    elapsed_ns += time.perf_counter_ns() - start_ns
                self._check(answers)
                tokens = sum(map(len, answers))
                del answers
        finally:
            gc.enable()
        return TimedPasses(tokens, 0, elapsed_ns)

    def _check(self, answers: list[list[int]]) -> None:
        if any(type(answer) is not list for answer in answers):
            raise CallError("error", "it did not return lists of ids")
        if len(answers) != len(self._texts):
            raise CallError("mismatch", f"gave ids for {len(answers)} texts of {len(self._texts)}")
        hashed = hash(tuple(hash(tuple(answer)) for answer in answers))
        if self._first_hash not in (None, hashed):
            raise CallError("mismatch", "it gave other ids when it met the same texts again")
        self._first_hash = hashed
