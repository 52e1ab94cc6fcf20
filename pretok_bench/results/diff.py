"""What `diff` found."""

# ruff: noqa: RUF012 (pydantic copies a mutable default for each instance)

from typing import Literal

from pretok_bench.results.record import Count, Saved
from pretok_bench.results.reproduction import Reproduction
from pretok_bench.results.verification import Cause, LineCount


class SavedDiff(Saved):
    """In each cause, `expected` is what A gives and `actual` what B gives."""

    kind: Literal["diff"] = "diff"
    command: str = ""
    tool_version: str = ""
    a: str
    b: str
    differs_in: Literal["split", "prefix", "normalizer"] | None = None
    """None if they are equal."""
    notes: list[str] = []
    """What was not compared."""
    causes: list[Cause] = []
    """The gravest first."""
    all_causes: bool = False
    fixture_count: Count = 0
    vocabulary: str = ""
    """The one in which changes of ids were looked for."""
    lines: dict[str, LineCount] = {}
    """By fixture, or by input if `own_inputs`."""
    own_inputs: bool = False
    reproduction: Reproduction | None = None

    def failed(self) -> bool:
        """Whether the command exits with status 1."""
        return self.differs_in is not None
