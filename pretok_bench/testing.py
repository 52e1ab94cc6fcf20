"""`verify` in one line of a test."""

import os
from collections.abc import Callable, Sequence
from typing import Any, Self

from pretok_bench import corpus
from pretok_bench.engines.protocol import Engine, PythonSplitter
from pretok_bench.engines.registry import select_engines, with_default_name
from pretok_bench.engines.spec import EngineSpec
from pretok_bench.errors import CallError, describe
from pretok_bench.loading import load_model
from pretok_bench.report import verification as report
from pretok_bench.verify.run import Verifier, VerifyOptions
from pretok_bench.workers.host import Host
from pretok_bench.workers.worker import Worker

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
    if isinstance(splitter, str):
        engines, worker_type = select_engines([with_default_name(splitter)], probed=True), Worker
    else:
        engines, worker_type = [EngineSpec("yours", "py", "")], _in_this_process(splitter)
    options = VerifyOptions(stops_at_first_failure=True, worker_type=worker_type)
    verifier = Verifier([load_model(model)], corpus.fixtures(), engines, options)
    verifier.run()
    (verdict,) = verifier.verification.results
    if verdict.is_reference:
        raise AssertionError(f"nothing was checked, as {verdict.engine} gives the right splits itself")
    if verdict.status != "ok" or not verdict.texts:
        evidence = report.render_causes(verifier.verification, verdict) or verdict.reason
    elif strict and verdict.drifting_code_points:
        evidence = report.drift(verifier.verification, verdict)
    else:
        return
    raise AssertionError(
        f"the splitter does not split like {verdict.model}: {report.result(verdict)}\n{evidence}"
    )


def _in_this_process(function: Callable[[str], Sequence[str]]) -> type[Worker]:
    """A worker that needs no process, since another process could not import a closure or a method."""

    class Function(Engine):
        def compile(self, model: object, *, as_written: bool = False) -> PythonSplitter:
            return PythonSplitter(split=function)

    host = Host()
    host.engine = Function()

    class LocalWorker(Worker):
        def __enter__(self) -> Self:
            return self

        def open(self) -> None:
            pass

        def _call(self, method: str, args: tuple[object, ...], silence_s: float) -> Any:
            try:
                return getattr(host, method)(*args)
            except Exception as error:
                raise CallError("error", describe(error)) from error

    return LocalWorker
