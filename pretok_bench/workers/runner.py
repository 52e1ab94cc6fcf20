"""A runner takes a compiled engine over the loaded texts, on one thread. No numpy: workers stay light."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple

from ..errors import CallError

UNSTEADY = "split the texts rightly when checked, and otherwise when timed"


class RawOutput(NamedTuple):
    """The fields of a `Splits`, as bytes."""

    items: bytes
    rows: bytes
    inferred: bool = False


class TimedPasses(NamedTuple):
    """All threads read the same clock."""

    pieces: int
    start_ns: int
    end_ns: int


class Runner:
    def run(self, singly: bool = False) -> RawOutput:
        """The pass that is checked. It reports each text that is done."""
        raise NotImplementedError

    def time(self, loops: int) -> TimedPasses:
        raise NotImplementedError

    def check_timed_pass(self) -> None:
        """Raises CallError if the last timed pass has left other output than the checked one."""

    def confirm(self) -> None:
        """Raises CallError if one more pass gives other output than the checked one."""

    def forget_texts(self) -> None:
        """Ends a pass that is under way."""


class StringRunner(Runner):
    """For an engine that takes `str`."""

    def __init__(self, data: bytes, bounds: Sequence[int]) -> None:
        self._texts = [data[start:end].decode() for start, end in zip(bounds, bounds[1:])]

    def forget_texts(self) -> None:
        self._texts.clear()


@contextmanager
def calling_the_engine() -> Iterator[None]:
    """A text on which an engine asks for too much memory is a finding. Bindings raise this for bad_alloc."""
    try:
        yield
    except MemoryError as error:
        raise CallError("error", "ran out of memory") from error
