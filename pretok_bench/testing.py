"""`verify` in one line of a test."""

import os
from collections.abc import Callable, Sequence

from pretok_bench import models
from pretok_bench.engines.protocol import PythonSplitter
from pretok_bench.engines.registry import EngineSpec, select_engines
from pretok_bench.report.verification import drift, render_causes
from pretok_bench.verify.findings import Status
from pretok_bench.verify.run import Plan, verify
from pretok_bench.workers.batch import Batch, Splits
from pretok_bench.workers.host import Compilation, Description
from pretok_bench.workers.runners import PythonRunner
from pretok_bench.workers.serve import CallError, describe

__all__ = ["assert_splits_like"]

_NAME = "yours"


def assert_splits_like(
    splitter: Callable[[str], Sequence[str]] | str, model: str | os.PathLike[str], *, strict: bool = False
) -> None:
    """Raises AssertionError, with a short text and both splits, unless the splitter passes the suite.

    `splitter` is a function from a text to its pieces, which runs in this process, or an engine's name or
    a `lib:`, `py:` or `cmd:` spec, which runs in a worker. `model` is what `load` takes. With `strict`,
    Unicode version drift fails too.
    """
    __tracebackhide__ = True
    if isinstance(splitter, str):
        option = f"{_NAME}={splitter}" if splitter.startswith(("lib:", "py:", "cmd:")) else splitter
        plan = Plan(select_engines([option]), stops_at_first_failure=True)
    else:
        subject = _InProcess(splitter)
        plan = Plan([subject.spec], stops_at_first_failure=True, open_subject=lambda *_, **__: subject)
    verification = verify(models.load_model(model), plan)
    (verdict,) = verification.verdicts
    if verdict.status is Status.OK or (verdict.status is Status.DRIFT and not strict):
        return
    evidence = drift(verdict) if verdict.status is Status.DRIFT else render_causes(verdict) or verdict.reason
    raise AssertionError(
        f"the splitter does not split like {verification.model}: {verdict.status}\n{evidence}"
    )


class _InProcess:
    """A closure or a method, which no worker could import."""

    def __init__(self, function: Callable[[str], Sequence[str]]) -> None:
        self.spec = EngineSpec(_NAME, "py", "")
        self.description: Description | None = None
        self._splitter = PythonSplitter(split=function)

    def start(self) -> Compilation:
        return Compilation(rewrites=(), notes=(), classifies=False, elapsed_ns=0, batches=False)

    def split(self, batch: Batch, *, singly: bool = False) -> Splits:
        try:
            splits = Splits.from_bytes(
                *PythonRunner(self._splitter, batch.data, batch.bounds.tolist()).split()
            )
        except CallError:
            raise
        except Exception as error:
            raise CallError("error", describe(error)) from error
        if reason := splits.why_nonsense(batch):
            raise CallError("error", reason)
        return splits

    def close(self) -> None:
        pass
