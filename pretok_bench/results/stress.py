"""What `stress` found."""

# ruff: noqa: RUF012 (pydantic copies a mutable default for each instance)

from typing import Annotated, Literal

from pydantic import ConfigDict, Field

from pretok_bench.results.record import Count, Record, Saved, Status
from pretok_bench.results.run import EngineInfo


class Repetition(Record):
    """`unit` over and over, then `end`."""

    model_config = ConfigDict(frozen=True)

    unit: str
    end: str = ""


class Peak(Record):
    """The highest value of some figure, and the text and size that gave it."""

    value: Annotated[float, Field(ge=-1e18, le=1e18)]
    on: Repetition
    bytes: Count


class Limit(Record):
    """A text on which the engine failed, once it had grown long enough."""

    on: Repetition
    survived_bytes: Count
    failed_bytes: Count
    reason: str


class Endurance(Record):
    """One engine on one model."""

    model: str
    engine: str
    status: Status = "ok"
    """Not "ok" if it could not start. What it did on long texts is in `limits`."""
    reason: str = ""
    worst_ns_per_byte: Peak | None = None
    steepest_power: Peak | None = None
    """The highest power of the size with which a time grew."""
    reached_bytes: Count = 0
    reached_by: Count = 0
    """How many repetitions were taken to that size."""
    limits: list[Limit] = []


class SimdRatio(Record):
    """The worst time of our SIMD path over that of our scalar path, on the same text."""

    simd: str
    scalar: str
    worst: Peak
    comparisons: Count


class StressedModel(Record):
    repetitions: Count = 0
    simd_ratio: SimdRatio | None = None
    notes: list[str] = []


class Stress(Saved):
    kind: Literal["stress"] = "stress"
    command: str = ""
    tool_version: str = ""
    cpu: str = ""
    smallest_bytes: Count = 0
    largest_bytes: Count = 0
    engines: dict[str, EngineInfo] = {}
    models: dict[str, StressedModel] = {}
    results: list[Endurance]

    def engine(self, name: str) -> EngineInfo:
        return self.engines.get(name) or EngineInfo()

    def failed(self) -> bool:
        """A third party's limit is a finding. One of ours or the user's is a fault."""
        own = [each for each in self.results if self.engine(each.engine).own]
        return any(each.limits or each.status not in ("ok", "unsupported") for each in own)
