"""The measuring step. A finding must reach the comment before it fails the job; any other failure ends it."""

import os
import shlex
import subprocess
import sys
from pathlib import Path

import job

from pretok_bench import results
from pretok_bench.errors import InputError, PretokError
from pretok_bench.report import markup

# GitHub drops a step summary of more than 1 MiB.
_SUMMARY_BYTES = 1_000_000


def measure() -> None:
    folder = Path(job.setting("RESULTS"))
    try:
        _take_results(folder)
        report = job.report(folder, _SUMMARY_BYTES)
    except PretokError as error:
        _append("GITHUB_STEP_SUMMARY", f"❌ **Not measured:** {markup.remark(str(error))}\n")
        raise
    (folder / job.BASE_BRANCH).write_text(os.environ.get("GITHUB_BASE_REF", ""), encoding="utf-8")
    (folder / "report.md").write_text(report.markdown, encoding="utf-8")
    _append("GITHUB_STEP_SUMMARY", report.markdown)
    _append("GITHUB_OUTPUT", f"status={int(report.fails)}\n")
    if report.undecided:
        print("::warning::The timings cannot tell whether the change is within the gate.")


def _take_results(folder: Path) -> None:
    # Everything is checked first, so that a slip costs no measuring.
    head, base, verify, diff = map(_words, ("args", "base-args", "verify-args", "diff-args"))
    percent = job.fail_over()
    has_baseline = any(word.partition("=")[0] == "--baseline" for word in head)
    if not (base or has_baseline) and (head or not (verify or diff)):
        raise InputError("args must include --baseline, unless base-args is given")
    if diff:
        _run("diff-args", ["diff", *diff], folder / job.DIFFED)
    if verify:
        _run("verify-args", ["verify", *verify], folder / job.VERIFIED)
    if base:
        _run("base-args", ["bench", *base], folder / job.BASE)
        _run("args", ["bench", *head], folder / job.HEAD)
    elif head:
        # Knowing the threshold, bench takes workers until it can tell.
        _run("args", ["bench", f"--fail-over={percent}", *head], folder / job.HEAD)


def _words(name: str) -> list[str]:
    try:
        return shlex.split(os.environ.get(name.upper().replace("-", "_"), ""))
    except ValueError as error:
        raise InputError(f"{name} cannot be split into words: {error}") from error


def _run(name: str, words: list[str], path: Path) -> None:
    # Without -P, a file of the pull request could stand in for one of our modules.
    status = subprocess.run([sys.executable, "-P", "-m", "pretok_bench", *words, "--json", path]).returncode
    if not _is_finished(path, status):
        raise PretokError(f"{words[0]} with {name} did not finish (exit status {status}); the log says why")


def _is_finished(path: Path, status: int) -> bool:
    """A traceback exits with 1 as a finding does, so the file has to bear the finding out."""
    if status not in (0, 1) or not path.exists():
        return False
    saved = results.load(path, results.Saved)
    if isinstance(saved, results.Verification | results.SavedDiff):
        return saved.failed() == bool(status)
    return isinstance(saved, results.Run) and saved.complete


def _append(variable: str, text: str) -> None:
    with open(job.setting(variable), "a", encoding="utf-8") as file:
        file.write(text)
