"""`verify` from start to end: the models in turn, their budget, and the files that it writes."""

import math
import time
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field
from pathlib import Path

from pretok_bench import outputs, results
from pretok_bench.corpus import Source
from pretok_bench.engines.spec import EngineSpec
from pretok_bench.errors import InputError
from pretok_bench.models.chain import Model
from pretok_bench.results.reproduction import StageInfo
from pretok_bench.results.verification import CheckedModel, Verdict, Verification
from pretok_bench.suite.export import exporting
from pretok_bench.tokenizer.vocabulary import Vocabulary
from pretok_bench.unicode import VERSION
from pretok_bench.verify.batch_check import BatchChecker
from pretok_bench.verify.model_run import ModelRun
from pretok_bench.verify.schedule import INPUT_TEXT_BYTES
from pretok_bench.version import __version__
from pretok_bench.workers.jobs import Jobs
from pretok_bench.workers.pool import Pool
from pretok_bench.workers.worker import DEFAULT_TIMEOUT_S, Worker


@dataclass(frozen=True)
class VerifyOptions:
    as_written: bool = False
    strict: bool = False
    budget: float | None = None
    timeout: float = DEFAULT_TIMEOUT_S
    jobs: Jobs = field(default_factory=Jobs)
    json_path: Path | None = None
    export_path: Path | None = None
    vocabulary: Vocabulary | None = None
    """In place of each model's own."""
    stops_at_first_failure: bool = False
    worker_type: type[Worker] = Worker


class Verifier:
    def __init__(
        self,
        models: Sequence[Model],
        sources: Sequence[Source],
        engines: Sequence[EngineSpec],
        options: VerifyOptions,
    ) -> None:
        """Refuses what would otherwise fail only after a wait."""
        self._deadline = time.monotonic() + (options.budget or math.inf)
        self._models, self._sources, self._engines, self._options = models, sources, engines, options
        if options.export_path and len(models) > 1:
            raise InputError("--export takes one model")
        if options.export_path and options.budget:
            raise InputError("--export writes the whole suite, so it takes no --budget")
        if options.jobs.scheduler and options.budget:
            raise InputError("--scheduler checks all of the input, so it takes no --budget")
        if options.json_path:
            outputs.claim(options.json_path)
        if options.export_path:
            outputs.claim(options.export_path, may_stream=True)
        # Reading its start refuses an input that is faulty or empty.
        for source in sources:
            source.sample(INPUT_TEXT_BYTES)
        self.verification = Verification(
            tool_version=__version__,
            unicode=VERSION,
            as_written=options.as_written,
            strict=options.strict,
            models={model.name: CheckedModel(stages=_stages(model)) for model in models},
            results=[Verdict(model=model.name, engine=spec.name) for model in models for spec in engines],
        )
        """It holds the verdicts so far, even after `run` has raised."""
        self._is_finished = False

    def run(self, on_model: Callable[[str], object] = lambda name: None) -> None:
        """Calls `on_model` as each model is done. However the run ends, what it has found is saved."""
        try:
            with self._options.jobs.open() as pool:
                for number, model in enumerate(self._models):
                    self._verify(model, pool, share=1 / (len(self._models) - number))
                    on_model(model.name)
            self._is_finished = True
        finally:
            if self._options.json_path and self.has_something_to_show():
                results.save(self.verification, self._options.json_path)

    def has_something_to_show(self) -> bool:
        return self._is_finished or any(
            verdict.texts or verdict.causes for verdict in self.verification.results
        )

    def exit_status(self) -> int:
        if self.verification.input_error:
            raise InputError(self.verification.input_error)
        if self._options.export_path:
            # The suite is worth exporting even where no engine can be checked on it.
            return int(self.verification.failed())
        return results.exit_status(self.verification)

    def _verify(self, model: Model, pool: Pool, share: float) -> None:
        """In that share of the time left. Probed libraries come last, as they get a lighter suite."""
        direct = [spec for spec in self._engines if not spec.is_probed]
        probed = [spec for spec in self._engines if spec.is_probed]
        if not probed:
            self._run(model, direct, pool, share, is_light=False)
            return
        if direct or self._options.export_path:
            self._run(model, direct, pool, share / 2, is_light=False)
            # The other half, as a share of what is now left.
            share = (share / 2) / (1 - share / 2)
        self._run(model, probed, pool, share, is_light=True)

    def _run(self, model: Model, engines: list[EngineSpec], pool: Pool, share: float, is_light: bool) -> None:
        if time.monotonic() >= self._deadline:
            return
        options = self._options
        with ExitStack() as stack:
            checker = BatchChecker(model, engines, options.as_written, options.timeout, options.worker_type)
            stack.enter_context(checker.stack)
            run = ModelRun(
                model,
                options.vocabulary,
                checker,
                self.verification,
                is_light,
                options.stops_at_first_failure,
            )
            if options.export_path and not is_light:
                run.export = stack.enter_context(exporting(options.export_path))
            run.run(self._sources, pool, self._deadline, share)


def _stages(model: Model) -> list[StageInfo]:
    return [
        StageInfo(
            regex=s.regex,
            dialect=s.dialect.value,
            behavior=s.behavior.value,
            invert=s.invert,
            prefix=s.prefix.describe() if s.prefix else None,
        )
        for s in model.stages
    ]
