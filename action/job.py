"""What both modes share: the job's settings, and the artifact that goes from one to the other."""

import os
from dataclasses import dataclass
from pathlib import Path

from pretok_bench import results
from pretok_bench.compare.comparison import against_baseline, compare_files
from pretok_bench.compare.gate import judge, parse_percent
from pretok_bench.errors import InputError
from pretok_bench.report.comment import comparison_comment, diff_comment, verification_comment

BASE, HEAD, VERIFIED, DIFFED = "base.json", "head.json", "verify.json", "diff.json"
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
    undecided: bool = False


def report(folder: Path, budget_bytes: int) -> JobReport:
    """The folder may be a stranger's. Only its result files are read, and never its Markdown."""
    parts: list[JobReport] = []
    # Each check may take an equal share, and the timings take what is left.
    share = budget_bytes // max(sum((folder / name).exists() for name in (HEAD, VERIFIED, DIFFED)), 1) - 1
    if (folder / DIFFED).exists():
        diff = results.load(folder / DIFFED, results.SavedDiff)
        parts.append(JobReport(diff_comment(diff, share), diff.failed()))
    if (folder / VERIFIED).exists():
        found = results.load(folder / VERIFIED, results.Verification)
        parts.append(JobReport(verification_comment(found, share), found.failed()))
    # The first line is the gravest.
    failing, passing = [part for part in parts if part.fails], [part for part in parts if not part.fails]
    if (folder / HEAD).exists() or not parts:
        timings = _timings(folder, budget_bytes - sum(len(part.markdown.encode()) + 1 for part in parts))
        passing.insert(0, timings)
    parts = failing + passing
    return JobReport(
        "\n".join(part.markdown for part in parts),
        any(part.fails for part in parts),
        any(part.undecided for part in parts),
    )


def _timings(folder: Path, budget_bytes: int) -> JobReport:
    if (folder / BASE).exists():
        comparison = compare_files(folder / BASE, folder / HEAD)
    else:
        comparison = against_baseline(results.load(folder / HEAD))
    decision = judge(comparison, fail_over())
    return JobReport(
        comparison_comment(decision, budget_bytes), decision.fails, decision.gate == "cannot tell"
    )
