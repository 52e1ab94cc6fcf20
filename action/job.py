"""What both modes share: the job's settings, and the artifact that goes from one to the other."""

import os
from dataclasses import dataclass
from pathlib import Path

from pretok_bench import results
from pretok_bench.compare.comparison import against_baseline, compare_files
from pretok_bench.compare.gate import judge, parse_percent
from pretok_bench.errors import InputError
from pretok_bench.report.comment import comparison_comment, verification_comment

BASE, HEAD, VERIFIED = "base.json", "head.json", "verify.json"
BASE_BRANCH = "base-branch.txt"


def setting(name: str) -> str:
    if not (value := os.environ.get(name)):
        raise InputError(f"{name} is not set: this step runs inside action.yml")
    return value


def fail_over() -> float:
    try:
        return parse_percent(os.environ.get("FAIL_OVER", ""))
    except InputError as error:
        raise InputError(f"fail-over: {error}") from error


@dataclass(frozen=True)
class JobReport:
    markdown: str
    fails: bool
    undecided: bool


def report(folder: Path, budget_bytes: int) -> JobReport:
    """The folder may be a stranger's. Only its result files are read, and never its Markdown."""
    if not (folder / VERIFIED).exists():
        return _timings(folder, budget_bytes)
    found = results.load(folder / VERIFIED, results.Verification)
    if not (folder / HEAD).exists():
        return JobReport(verification_comment(found, budget_bytes), found.failed(), undecided=False)
    checks = verification_comment(found, budget_bytes // 2)
    timings = _timings(folder, budget_bytes - len(checks.encode()) - 1)
    # The first line is the gravest.
    parts = [checks, timings.markdown] if found.failed() else [timings.markdown, checks]
    return JobReport("\n".join(parts), found.failed() or timings.fails, timings.undecided)


def _timings(folder: Path, budget_bytes: int) -> JobReport:
    if (folder / BASE).exists():
        comparison = compare_files(folder / BASE, folder / HEAD)
    else:
        comparison = against_baseline(results.load(folder / HEAD))
    decision = judge(comparison, fail_over())
    return JobReport(
        comparison_comment(decision, budget_bytes), decision.fails, decision.gate == "cannot tell"
    )
