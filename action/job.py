"""What both modes share: the job's settings, and the artifact that goes from one to the other."""

import os
from dataclasses import dataclass
from pathlib import Path

import click

from pretok_bench import results
from pretok_bench.cli.compare import percentage
from pretok_bench.compare.comparison import against_baseline, between_runs
from pretok_bench.compare.gate import judge
from pretok_bench.errors import InputError
from pretok_bench.report import verify_comment
from pretok_bench.report.comment import comment

BASE, HEAD, VERIFIED = "base.json", "head.json", "verify.json"
BASE_BRANCH = "base-branch.txt"


def setting(name: str) -> str:
    if not (value := os.environ.get(name)):
        raise InputError(f"{name} is not set: this step runs inside action.yml")
    return value


def fail_over() -> float:
    try:
        return percentage(os.environ.get("FAIL_OVER", ""))
    except click.BadParameter as error:
        raise InputError(f"fail-over: {error.message}") from error


@dataclass(frozen=True)
class Outcome:
    markdown: str
    fails: bool
    undecided: bool


def outcome(folder: Path, budget_bytes: int) -> Outcome:
    """The folder may be a stranger's. Only its result files are read, and never its Markdown."""
    if not (folder / VERIFIED).exists():
        return _timings(folder, budget_bytes)
    found = results.load(folder / VERIFIED, results.Verification)
    if not (folder / HEAD).exists():
        return Outcome(verify_comment.section(found, budget_bytes), found.failed(), undecided=False)
    checks = verify_comment.section(found, budget_bytes // 2)
    timings = _timings(folder, budget_bytes - len(checks.encode()) - 1)
    # The first line is the gravest.
    parts = [checks, timings.markdown] if found.failed() else [timings.markdown, checks]
    return Outcome("\n".join(parts), found.failed() or timings.fails, timings.undecided)


def _timings(folder: Path, budget_bytes: int) -> Outcome:
    head = results.load(folder / HEAD)
    if (folder / BASE).exists():
        comparison = between_runs(results.load(folder / BASE), head)
    else:
        comparison = against_baseline(head)
    gate = judge(comparison, fail_over()).gate
    return Outcome(comment(comparison, fail_over(), budget_bytes), gate == "fails", gate == "cannot tell")
