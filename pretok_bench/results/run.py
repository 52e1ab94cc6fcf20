"""The saved run of `bench` and `encode`."""

# ruff: noqa: RUF012 (pydantic copies a mutable default for each instance)

import statistics
from collections import Counter
from typing import Annotated, Literal, NamedTuple, Self

from pydantic import Field, model_validator

from pretok_bench.results.record import Count, Record, Saved, Status, Time

# Each check halves a risk, which a stranger's file could otherwise bring down to zero.
_MAX_GATE_CHECKS = 30


class Machine(Record):
    cpu: str
    isa: str
    cores: Count | None = None
    system: str = ""
    python: str = ""


class EngineInfo(Record):
    version: str = ""
    settings: str = ""
    build: str = ""
    """A hash of the code that ran, where the version does not pin it."""
    source: str = ""
    """For the user's own engine, the file that really ran and the function in it, or the command."""
    own: bool = False
    """The user's code or ours. It may be what changed, so it is never a control engine."""
    approximate: bool = False
    """Known to split some texts differently: its mismatches are shown but fail nothing."""
    interpreted: bool = False
    """Its times include the cost of the Python interpreter."""
    ranked: bool = True
    """False if it is checked but its times, if any, enter no ratio."""
    kernel: str = ""
    """For our own splitter "simd" or "scalar", else empty."""
    regex_library: bool = False
    """A stock regex library, whose version pins its code."""

    @property
    def is_users(self) -> bool:
        return self.own and not self.kernel


class ModelInfo(Record):
    hash: str = ""
    notes: list[str] = []
    reference: str = ""
    """The engine whose output the others were checked against."""
    rewrites: dict[str, list[str]] = {}
    """By engine, the regexes that it was given, if they differ from the model's."""
    gate_checks: int = Field(default=0, ge=0, le=_MAX_GATE_CHECKS, alias="looks")
    """How often `bench --fail-over` judged the timings to see whether it could stop taking workers."""


class FixtureInfo(Record):
    group: str = ""
    hash: str = ""
    bytes: Count | None = None
    sampled: bool = False
    """The input is longer than the `bytes` that were timed."""
    unread_fields: list[str] = []
    """The fields of its records, if they were read as one text for want of --field."""
    pooled: bool = False
    """It is made of a part of every input. On it, `encode` compares ways of feeding texts."""


class Difference(Record):
    """Where an engine first leaves the reference, with a few pieces (or tokens) of each around there."""

    offset: Count
    """In bytes; in tokens for an `encode` run."""
    expected: list[str] = []
    actual: list[str] = []


class SplitEstimate(Record):
    """What splitting costs a tokenizer library, from our own timing of the engine that it uses."""

    engine: str
    ns_per_byte: Time
    fsm_ns_per_byte: Time | None = None


class ResultKey(NamedTuple):
    """What tells one result of a run from every other."""

    model: str
    fixture: str
    engine: str
    shape: str
    threads: int
    batch: bool
    special_tokens: bool
    first_pass: bool


class Result(Record):
    """One engine on one text."""

    model: str
    fixture: str
    engine: str
    shape: str = "whole"
    threads: Annotated[int, Field(ge=1, lt=1 << 31)] = 1
    bytes: Count = 0
    texts: Count = 1
    """How many texts the shape made of the fixture."""
    pieces: Count | None = None
    """Tokens, in an `encode` run."""
    status: Status
    reason: str | None = None
    difference: Difference | None = None
    unicode_drift: bool = False
    """The mismatch is only on code points that the pinned Unicode version lacks, and fails nothing."""
    ns_per_byte: Time | None = None
    samples_ns: list[Time] = []
    """Each is the time of one pass over all the texts."""
    sample_workers: list[Count] = []
    """For each sample, the number of the fresh process that took it. Engines that were alternated share
    these numbers, and their nth samples under one number come from the same round."""
    classify_ns_per_byte: Time | None = None
    """The classify pass alone, for engines that have one."""

    # Only `encode` runs use the rest.
    batch: bool = False
    special_tokens: bool = False
    first_pass: bool = False
    """The library's caches had not seen the texts."""
    split: SplitEstimate | None = None

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.sample_workers and len(self.sample_workers) != len(self.samples_ns):
            raise ValueError("sample_workers and samples_ns differ in length")
        if self.samples_ns and not self.bytes:
            raise ValueError("there are samples but no bytes")
        if self.status != "ok":
            self.ns_per_byte = None
        elif self.ns_per_byte is None and self.samples_ns:
            self.ns_per_byte = statistics.median(self.samples_ns) / self.bytes
        return self

    @property
    def key(self) -> ResultKey:
        return ResultKey(*(getattr(self, field) for field in ResultKey._fields))

    @property
    def crashed(self) -> bool:
        return self.status in ("error", "timeout")

    @property
    def workers(self) -> int:
        """How many processes took the samples; 0 if the file does not say."""
        return len(set(self.sample_workers))

    @property
    def spread(self) -> float | None:
        """Half the interquartile range of the samples, as a fraction of their median."""
        if len(self.samples_ns) < 2:
            return None
        lower, median, upper = statistics.quantiles(self.samples_ns, method="inclusive")
        return (upper - lower) / 2 / median


class Footprint(Record):
    """What one engine costs to set up for one model, taken in a fresh process."""

    model: str
    engine: str
    setup_ns: Count | None = None
    """Compiling the pattern or, in an `encode` run, loading the tokenizer."""
    peak_rss_bytes: Count | None = None
    idle_rss_bytes: Count | None = None
    """The same process before it set the engine up."""


class Run(Saved):
    """What `bench` or `encode` measured."""

    kind: Literal["split", "encode"] = "split"
    complete: bool = True
    """False until the last result is measured, so that an interrupted run says so."""
    date: str = ""
    """ISO 8601, UTC."""
    commit: str = ""
    """Of the git checkout in which the command ran."""
    branch: str = ""
    dirty: bool = False
    tool_version: str = ""
    baseline: str | None = None
    machine: Machine
    engines: dict[str, EngineInfo] = {}
    models: dict[str, ModelInfo] = {}
    fixtures: dict[str, FixtureInfo] = {}
    results: list[Result]
    memory: list[Footprint] = []

    @model_validator(mode="after")
    def _check(self) -> Self:
        for key, count in Counter(result.key for result in self.results).items():
            if count > 1:
                raise ValueError(f"{count} results for {key.engine!r} on {key.model!r}, {key.fixture!r}")
        return self

    def engine(self, name: str) -> EngineInfo:
        return self.engines.get(name) or EngineInfo()

    def engine_names(self) -> list[str]:
        """Those that have results, in their order. `engines` need not describe them all."""
        return list(dict.fromkeys(result.engine for result in self.results))

    def model(self, name: str) -> ModelInfo:
        return self.models.get(name) or ModelInfo()

    def fixture(self, name: str) -> FixtureInfo:
        return self.fixtures.get(name) or FixtureInfo()

    def mismatches(self) -> list[Result]:
        """The wrong splits that make a command exit with status 1."""
        return [result for result in self.results if result.status == "mismatch" and not self.excuses(result)]

    def excuses(self, result: Result) -> bool:
        """Whether a failure of this result is expected, and so no part of the exit status."""
        return result.unicode_drift or self.engine(result.engine).approximate

    def fails(self, result: Result) -> bool:
        return result.status not in ("ok", "unsupported") and not self.excuses(result)

    def failed(self) -> bool:
        """Whether the command exits with status 1, whatever the timings say."""
        return any(map(self.fails, self.results))
