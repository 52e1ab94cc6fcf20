"""What `verify` finds."""

from dataclasses import dataclass, field
from enum import StrEnum

from pretok_bench.verify.compare import Mismatch


class Status(StrEnum):
    OK = "ok"
    DRIFT = "Unicode version drift"
    MISMATCH = "mismatch"
    ERROR = "error"
    TIMEOUT = "timeout"
    UNSUPPORTED = "unsupported"


@dataclass(frozen=True)
class Cause:
    """Failures that look alike once shrunk, with the shortest as their example."""

    summary: str
    part: str
    """The part of the suite, or the input, in which it showed."""
    text: str | None = None
    mismatch: Mismatch | None = None
    code_points: frozenset[int] = frozenset()
    """Those that the engine treats unlike the rest of their class."""


@dataclass
class Verdict:
    engine: str
    approximate: bool = False
    is_reference: bool = False
    """It gave the right splits, so it was not checked."""
    failure: Status | None = None
    reason: str = ""
    wrong_texts: int = 0
    drifting: set[int] = field(default_factory=set)
    causes: list[Cause] = field(default_factory=list)
    stopped_in: str = ""
    """The part in which checking was given up."""

    @property
    def status(self) -> Status:
        if self.wrong_texts:
            return Status.MISMATCH
        return self.failure or (Status.DRIFT if self.drifting else Status.OK)

    def fails(self, strict: bool) -> bool:
        excused = {Status.OK, Status.UNSUPPORTED, *(() if strict else (Status.DRIFT,))}
        return not self.approximate and self.status not in excused


@dataclass
class Tally:
    texts: int = 0
    size_bytes: int = 0


@dataclass
class Verification:
    model: str
    as_written: bool
    verdicts: list[Verdict]
    extra_states: int | None
    """See `Suite.extra_states`. None also where the suite is not the model's own."""
    suite: Tally = field(default_factory=Tally)
    inputs: Tally = field(default_factory=Tally)
    references: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
