"""`verify` in one line of a test."""

import math
import os
from collections.abc import Callable, Sequence
from dataclasses import replace

from pretok_bench import corpus, models
from pretok_bench.engines.protocol import PythonSplitter
from pretok_bench.engines.registry import EngineSpec, select_engines, with_default_name
from pretok_bench.report import verification as report
from pretok_bench.verify.run import VerifyPlan, blank_verification, verify
from pretok_bench.workers.batch import Batch, Splits
from pretok_bench.workers.host import Compilation, Description
from pretok_bench.workers.runners import PythonRunner
from pretok_bench.workers.serve import CallError, describe

__all__ = ["assert_splits_like"]


def assert_splits_like(
    splitter: Callable[[str], Sequence[str]] | str, model: str | os.PathLike[str], *, strict: bool = False
) -> None:
    """Raises AssertionError, with a short text and both splits, unless the splitter passes `verify`.

    `splitter` is a function from a text to its pieces, which runs in this process, or an engine's name or
    a spec such as `lib:./split.so`, which runs in a worker. `model` is what `load` takes. With `strict`,
    Unicode version drift fails too.
    """
    __tracebackhide__ = True
    plan = VerifyPlan([], corpus.fixtures(), stops_at_first_failure=True)
    if isinstance(splitter, str):
        plan = replace(plan, engines=select_engines([with_default_name(splitter)], encoders=True))
    else:
        subject = _InProcess(splitter)
        plan = replace(plan, engines=[subject.spec], open_subject=lambda *_, **__: subject)
    loaded = models.load_model(model)
    found = blank_verification([loaded], plan)
    verify(loaded, plan, found)
    (verdict,) = found.results
    if verdict.is_reference:
        raise AssertionError(f"nothing was checked, as {verdict.engine} gives the right splits itself")
    if verdict.status == "ok" and verdict.texts and not (strict and verdict.drifting_code_points):
        return
    if verdict.status == "ok" and verdict.texts:
        evidence = report.drift(found, verdict)
    else:
        evidence = report.render_causes(found, verdict) or verdict.reason
    raise AssertionError(
        f"the splitter does not split like {loaded.name}: {report.result(verdict)}\n{evidence}"
    )


class _InProcess:
    """A closure or a method, which no worker could import."""

    def __init__(self, function: Callable[[str], Sequence[str]]) -> None:
        self.spec = EngineSpec("yours", "py", "")
        self.description: Description | None = None
        self.timeout = self.deadline = math.inf
        self.gives_up = False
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
