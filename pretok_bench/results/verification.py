"""What `verify` found."""

# ruff: noqa: RUF012 (pydantic copies a mutable default for each instance)

from typing import Annotated, Literal

from pydantic import Field

from pretok_bench.results.record import Count, Record, Saved, Status
from pretok_bench.results.reproduction import Reproduction, StageInfo
from pretok_bench.results.run import EngineInfo

CodePoint = Annotated[int, Field(ge=0, le=0x10FFFF)]


class IdChange(Record):
    """A text whose token ids differ."""

    text: str
    expected: list[Count]
    actual: list[Count]
    expected_pieces: list[str] = []
    actual_pieces: list[str] = []
    """As the vocabulary gets them, so with any prefix."""


class LineCount(Record):
    lines: Count = 0
    changed: Count = 0
    """Those whose ids change."""


class Cause(Record):
    """One fault, with the shortest text that was seen to show it."""

    summary: str = ""
    """What the engine does and what the model does. Texts stand between backticks."""
    remark: str = ""
    """What else is known of the fault, written in the same way."""
    branch: str = ""
    """The branch of the model's regex that matches at the wrong edge."""
    part: str = ""
    """The part of the suite, or the input, in which it first showed."""
    text: str | None = None
    expected: list[str] | None = None
    actual: list[str] | None = None
    """All the pieces of a short text, or a few around `offset`. A crash has none."""
    offset: Count | None = None
    """The first byte at which the splits part."""
    code_points: list[CodePoint] = []
    """Some that the engine treats unlike the rest of their class."""
    inputs_hit: Count = 0
    lines_hit: Count = 0
    """How much real text it splits wrongly."""
    ids: IdChange | None = None
    """None if there was no vocabulary, or if no such text was found, which proves nothing."""


class Verdict(Record):
    """One engine on one model."""

    model: str
    engine: str
    status: Status = "ok"
    complete: bool = False
    """It was given every text, and answered."""
    unicode: str | None = None
    """The version that it appears to follow."""
    causes: list[Cause] = []
    """The gravest first."""
    lines: dict[str, LineCount] = {}
    """By input, if there was a vocabulary and a cause."""
    reproduction: Reproduction | None = None
    """Of the first cause that changes ids."""
    reason: str = ""
    texts: Count = 0
    wrong_texts: Count = 0
    drifting_code_points: Count = 0
    drift_examples: list[CodePoint] = []
    is_reference: bool = False
    """It gave the right splits, so it was not checked."""
    stopped_in: str = ""
    """The part in which checking was given up."""


class TextCount(Record):
    texts: Count = 0
    bytes: Count = 0


class Scope(Record):
    """What some engines were checked on. Those that only encode get a lighter suite than the others."""

    engines: list[str] = []
    suite: TextCount = Field(default_factory=TextCount)
    inputs: TextCount = Field(default_factory=TextCount)
    input_count: Count = 0
    """How many fixtures or inputs were read."""
    references: list[str] = []
    extra_states: Count | None = None
    """See `Suite.extra_states`. None also where the suite is not the model's own."""
    stopped_by: str = ""
    left_out: list[str] = []
    """The inputs, then the parts of the suite."""
    inputs_left_out: Count = 0
    inputs_planned: Count = 0
    parts_planned: Count = 0
    """How many inputs, and how many parts of the suite, a whole run checks. Version 0.1 did not say."""


class CheckedModel(Record):
    stages: list[StageInfo] = []
    vocabulary: str = ""
    """The one in which changes of ids were looked for."""
    scopes: list[Scope] = []
    notes: list[str] = []


class Verification(Saved):
    kind: Literal["verify"] = "verify"
    command: str = ""
    tool_version: str = ""
    unicode: str = ""
    """The version of the right splits."""
    strict: bool = False
    as_written: bool = False
    all_causes: bool = False
    """Whether a report shows them all. The file always holds them all."""
    own_inputs: bool = False
    """The real text was the user's, not the fixtures."""
    input_error: str = ""
    engines: dict[str, EngineInfo] = {}
    models: dict[str, CheckedModel] = {}
    results: list[Verdict]

    def engine(self, name: str) -> EngineInfo:
        return self.engines.get(name) or EngineInfo()

    def fails(self, verdict: Verdict) -> bool:
        is_wrong = verdict.status not in ("ok", "unsupported")
        drifts = self.strict and verdict.drifting_code_points > 0
        return (is_wrong or drifts) and not self.engine(verdict.engine).approximate

    def failed(self) -> bool:
        """Whether the command exits with status 1."""
        return any(map(self.fails, self.results))
