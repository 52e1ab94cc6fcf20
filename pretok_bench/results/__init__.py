"""Format 1 of the result file, described for users in docs/results.md.

A field may be added if it has a default; readers skip fields that they do not know. Any other change
needs a new format number. `import pretok_bench` must not import this package, as pydantic is slow to load.
"""

from pretok_bench.results.diff import SavedDiff
from pretok_bench.results.files import MAX_FILE_BYTES, load, save
from pretok_bench.results.outcome import exit_status
from pretok_bench.results.record import Saved, Status
from pretok_bench.results.run import (
    Difference,
    EngineInfo,
    FixtureInfo,
    Footprint,
    Machine,
    ModelInfo,
    Result,
    ResultKey,
    Run,
    SplitEstimate,
)
from pretok_bench.results.stress import Stress
from pretok_bench.results.verification import Verification

__all__ = [
    "MAX_FILE_BYTES",
    "Difference",
    "EngineInfo",
    "FixtureInfo",
    "Footprint",
    "Machine",
    "ModelInfo",
    "Result",
    "ResultKey",
    "Run",
    "Saved",
    "SavedDiff",
    "SplitEstimate",
    "Status",
    "Stress",
    "Verification",
    "exit_status",
    "load",
    "save",
]
