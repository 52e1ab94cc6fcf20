"""A run in the making: where and when it was taken, and saving it as it grows."""

import time
from collections.abc import Iterable
from datetime import UTC, datetime
from pathlib import Path
from typing import Literal, Self

from pretok_bench import outputs, results
from pretok_bench.measure.machine import output_of, this_machine
from pretok_bench.results import FixtureInfo, Result, ResultKey, Run
from pretok_bench.version import __version__

# Keeps saving to a small share of the time, however large the run grows.
_PAUSE_PER_SAVING_TIME = 20


class Recorder:
    """A context manager. However its block ends, the results so far are in the file at `path`."""

    def __init__(
        self,
        path: Path | None,
        kind: Literal["split", "encode"],
        baseline: str | None,
        fixtures: dict[str, FixtureInfo],
    ) -> None:
        if path:
            outputs.claim(path)
        self.run = Run(
            kind=kind,
            complete=False,
            date=datetime.now(UTC).isoformat(timespec="seconds"),
            commit=_git("rev-parse", "--verify", "HEAD"),
            branch=_git("branch", "--show-current"),
            dirty=bool(_git("status", "--porcelain", "--untracked-files=no")),
            tool_version=__version__,
            machine=this_machine(),
            baseline=baseline,
            fixtures=fixtures,
            results=[],
        )
        self._path = path
        self._rows: dict[ResultKey, int] = {}
        self._next_save = 0.0

    def record(self, measured: Iterable[Result]) -> None:
        """Adds results, or replaces earlier ones with the same keys."""
        for result in measured:
            row = self._rows.setdefault(result.key, len(self.run.results))
            self.run.results[row : row + 1] = [result]
        if time.monotonic() >= self._next_save:
            self._save()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, error_type: type[BaseException] | None, *_: object) -> None:
        self.run.complete = error_type is None
        self._save()

    def _save(self) -> None:
        # A run that has nothing yet must not replace an earlier one.
        if self._path and self.run.results:
            start = time.monotonic()
            results.save(self.run, self._path)
            end = time.monotonic()
            self._next_save = end + (end - start) * _PAUSE_PER_SAVING_TIME


def _git(*args: str) -> str:
    """Empty outside a checkout, or without git."""
    return output_of("git", "--no-optional-locks", *args)
