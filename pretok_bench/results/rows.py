"""A saved run of any kind as flat rows, one for each result. The CSV export and `read_results` share them."""

from typing import TYPE_CHECKING, Any

from pretok_bench.errors import InputError
from pretok_bench.results.diff import SavedDiff
from pretok_bench.results.record import Saved
from pretok_bench.results.run import Result, Run
from pretok_bench.results.stress import Endurance, Stress
from pretok_bench.results.verification import Verdict, Verification

if TYPE_CHECKING:
    from pandas import DataFrame

# Each column has a dtype of pandas. Arrow's strings would refuse a file name that is not UTF-8.
_TEXT = "string[python]"
_RUN_COLUMNS = {
    "model": _TEXT,
    "fixture": _TEXT,
    "group": _TEXT,
    "engine": _TEXT,
    "shape": _TEXT,
    "threads": "int64",
    "bytes": "int64",
    "texts": "int64",
    "pieces": "Int64",
    "status": _TEXT,
    "ns_per_byte": "float64",
    "spread": "float64",
    "classify_ns_per_byte": "float64",
    "samples": "int64",
    "workers": "Int64",
    "batch": "bool",
    "special_tokens": "bool",
    "first_pass": "bool",
    "reason": _TEXT,
}
_VERIFY_COLUMNS = {
    "model": _TEXT,
    "engine": _TEXT,
    "status": _TEXT,
    "complete": "bool",
    "is_reference": "bool",
    "texts": "int64",
    "wrong_texts": "int64",
    "causes": "int64",
    "first_cause": _TEXT,
    "first_text": _TEXT,
    "unicode": _TEXT,
    "drifting_code_points": "int64",
    "reason": _TEXT,
}
_STRESS_COLUMNS = {
    "model": _TEXT,
    "engine": _TEXT,
    "status": _TEXT,
    "worst_ns_per_byte": "float64",
    "steepest_power": "float64",
    "reached_bytes": "int64",
    "limits": "int64",
    "failed_bytes": "Int64",
    "reason": _TEXT,
}


def flatten(saved: Saved) -> tuple[dict[str, str], list[list[Any]]]:
    """The columns with their dtypes, and the rows. A missing value is None."""
    if isinstance(saved, SavedDiff):
        raise InputError("the results of diff have no rows; `report` prints them as Markdown")
    if isinstance(saved, Verification):
        columns, rows = _VERIFY_COLUMNS, [_verify_row(result) for result in saved.results]
    elif isinstance(saved, Stress):
        columns, rows = _STRESS_COLUMNS, [_stress_row(result) for result in saved.results]
    else:
        assert isinstance(saved, Run)
        columns, rows = _RUN_COLUMNS, [_run_row(saved, result) for result in saved.results]
    return columns, [[row[column] for column in columns] for row in rows]


def data_frame(saved: Saved) -> "DataFrame":
    import pandas  # It takes half a second to load, and no command needs it.

    columns, rows = flatten(saved)
    # Left to guess, pandas would round a large integer beside a missing one to a float.
    return pandas.DataFrame(rows, columns=list(columns), dtype=object).astype(columns)


def _run_row(run: Run, result: Result) -> dict[str, Any]:
    return dict(result) | {
        "group": run.fixture(result.fixture).group,
        "spread": result.spread,
        "samples": len(result.samples_ns),
        "workers": result.workers or None,
    }


def _verify_row(result: Verdict) -> dict[str, Any]:
    # The file says "ok" for want of a fault, which a reader of rows would take for a pass.
    is_unchecked = result.status == "ok" and not (result.texts or result.is_reference)
    return dict(result) | {
        "status": "not checked" if is_unchecked else result.status,
        "causes": len(result.causes),
        "first_cause": result.causes[0].summary if result.causes else None,
        "first_text": result.causes[0].text if result.causes else None,
        "reason": result.reason or None,
    }


def _stress_row(result: Endurance) -> dict[str, Any]:
    earliest = min(result.limits, key=lambda limit: limit.failed_bytes, default=None)
    return dict(result) | {
        "worst_ns_per_byte": result.worst_ns_per_byte.value if result.worst_ns_per_byte else None,
        "steepest_power": result.steepest_power.value if result.steepest_power else None,
        "limits": len(result.limits),
        "failed_bytes": earliest.failed_bytes if earliest else None,
        "reason": earliest.reason if earliest else result.reason or None,
    }
