"""A run in the making: where and when it was taken, and saving it as it grows."""

import os
import platform
import subprocess
import threading
import time
from datetime import UTC, datetime
from importlib import metadata
from pathlib import Path
from typing import Literal, Self

from pretok_bench import results
from pretok_bench.errors import InputError
from pretok_bench.results import Key, Machine, Result, Run

# Keeps saving to a small share of the time, however large the run grows.
_PAUSE_PER_SAVING_TIME = 20


class Recorder:
    """A context manager. However its block ends, the results so far are in the file at `path`."""

    def __init__(self, path: Path | None, kind: Literal["split", "encode"] = "split") -> None:
        if path:
            _check_writable(path)
        self.run = Run(
            kind=kind,
            complete=False,
            date=datetime.now(UTC).isoformat(timespec="seconds"),
            commit=_git("rev-parse", "--verify", "HEAD"),
            branch=_git("branch", "--show-current"),
            dirty=bool(_git("status", "--porcelain", "--untracked-files=no")),
            tool_version=metadata.version("pretok-bench"),
            machine=_machine(),
            results=[],
        )
        self._path = path
        self._rows: dict[Key, int] = {}
        self._next_save = 0.0
        # py-cpuinfo takes a second, nearly all of it asleep.
        self._naming_cpu = threading.Thread(target=self._name_cpu, daemon=True)
        self._naming_cpu.start()

    def record(self, *cells: Result) -> None:
        """Adds results, or replaces earlier ones for the same cells."""
        for cell in cells:
            row = self._rows.setdefault(cell.key, len(self.run.results))
            self.run.results[row : row + 1] = [cell]
        if time.monotonic() >= self._next_save:
            self._save()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, error_type: type[BaseException] | None, *_: object) -> None:
        try:
            if error_type is None:
                self.run.complete = True
                self._naming_cpu.join()
        finally:
            self._save()

    def _save(self) -> None:
        # A run that has nothing yet must not replace an earlier one.
        if self._path and self.run.results:
            start = time.monotonic()
            results.save(self.run, self._path)
            end = time.monotonic()
            self._next_save = end + (end - start) * _PAUSE_PER_SAVING_TIME

    def _name_cpu(self) -> None:
        import cpuinfo

        self.run.machine.cpu = cpuinfo.get_cpu_info().get("brand_raw") or self.run.machine.cpu


def usable_cores() -> list[int]:
    if hasattr(os, "sched_getaffinity"):
        return sorted(os.sched_getaffinity(0))
    return list(range(os.cpu_count() or 1))


def _machine() -> Machine:
    from pretok_bench.engines.fsm import FSM_ENGINES

    return Machine(
        cpu=platform.machine(),
        isa=FSM_ENGINES["fsm"].isa,
        cores=len(usable_cores()),
        system=f"{platform.system()} {platform.machine()}",
        python=platform.python_version(),
    )


def _git(*args: str) -> str:
    """Empty outside a checkout, or without git."""
    try:
        done = subprocess.run(
            ["git", "--no-optional-locks", *args], stdin=subprocess.DEVNULL, capture_output=True, timeout=10
        )
    except (OSError, subprocess.TimeoutExpired):
        return ""
    return done.stdout.decode(errors="replace").strip() if done.returncode == 0 else ""


def _check_writable(path: Path) -> None:
    folder = path.resolve().parent
    if path.exists() and not path.is_file():
        raise InputError(f"cannot write {path}: it is not a regular file")
    if not folder.is_dir():
        raise InputError(f"cannot write {path}: there is no folder {folder}")
    if not os.access(folder, os.W_OK):
        raise InputError(f"cannot write {path}: the folder is read-only")
