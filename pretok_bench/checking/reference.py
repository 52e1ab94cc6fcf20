"""The right split of a text: what the dialect's own engine makes of the model under our Unicode version."""

import math
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from dataclasses import replace
from functools import cache, cached_property

from pretok_bench.checking import drift
from pretok_bench.checking.examples import Examples, guiding_dfa
from pretok_bench.engines.libraries.adapters import Files
from pretok_bench.engines.registry import known_engines
from pretok_bench.engines.spec import EngineSpec
from pretok_bench.errors import CallError
from pretok_bench.models.chain import Behavior, Model, Stage
from pretok_bench.syntax.dialect import Dialect
from pretok_bench.unicode import VERSION, versions
from pretok_bench.workers.batch import Batch, Splits
from pretok_bench.workers.worker import DEFAULT_TIMEOUT_S, Worker

_ASSIGNED = Stage(r"[\p{L}\p{M}\p{N}\p{P}\p{S}]", Dialect.ONIGURUMA, Behavior.REMOVED, invert=True)


def reference_engines(model: Model) -> list[EngineSpec]:
    """The engines that may give the right split, best first. Ours is never among them.

    The dialect's own engine leads, unless it is Python's, which is too slow. The others run a translation.
    """
    known = known_engines()
    specs = [spec for spec in known.values() if spec.kind == "regex"]
    dialects = {stage.dialect for stage in model.stages}
    if (
        len(dialects) == 1
        and dialects != {Dialect.PYTHON_REGEX}
        and (own := known.get(dialects.pop().engine))
    ):
        specs.insert(0, own)
    return list(dict.fromkeys(specs))


@cache
def unicode_version(regex_engine: EngineSpec) -> str:
    """The newest version of whose additions the engine takes one for assigned."""
    with Worker(regex_engine, Model("", (_ASSIGNED,)), as_written=True) as worker:
        for version in reversed(versions.COMPARABLE):
            added = "".join(chr(start) for start, _ in versions.added_in(version).ranges)
            if len(worker.split(Batch.encoded([added])).spans):
                return version
    return ""


class Reference(ExitStack):
    """Asks the next of its engines only when the one before cannot run the model or hits a limit on a text.

    An engine on another version of Unicode is asked last, and only about texts on which the versions agree.
    For the ids of a vocabulary, `engines` names the tokenizer libraries to ask.
    """

    def __init__(
        self, model: Model | Files, engines: Sequence[EngineSpec] = (), timeout: float = DEFAULT_TIMEOUT_S
    ) -> None:
        super().__init__()
        self.engine = ""
        """The name of the engine that gave the last answer."""
        self.versions: dict[str, str] = {}
        """Of each engine that has answered."""
        self.notes: list[str] = []
        self.deadline = math.inf
        self._model, self._timeout = model, timeout
        self._specs = reference_engines(model) if isinstance(model, Model) else engines
        self._workers: dict[str, Worker] = {}

    @cached_property
    def examples(self) -> Examples:
        """Characters of each class of the model, by which drift is told and the suite is written."""
        assert isinstance(self._model, Model)
        return drift.stable_examples(*guiding_dfa(self._model))

    def split(self, batch: Batch) -> Splits:
        failures: dict[str, CallError] = {}
        for worker in self._fit_for(batch, failures):
            try:
                splits = worker.split(batch)
            except CallError as error:
                failures[worker.spec.name] = error
            else:
                self.engine = worker.spec.name
                self.versions[self.engine] = worker.info.version
                return splits
        reasons = "; ".join(f"{name}: {error}" for name, error in failures.items())
        is_refused = all(error.status == "unsupported" for error in failures.values())
        raise CallError(
            "unsupported" if is_refused else "error", f"no engine could be the reference ({reasons})"
        )

    def _fit_for(self, batch: Batch, failures: dict[str, CallError]) -> Iterator[Worker]:
        on_other_versions = []
        for spec in self._specs:
            try:
                worker = self._started(spec)
                version = VERSION if spec.kind == "encoder" else unicode_version(spec)
            except CallError as error:
                failures[spec.name] = error
                continue
            if version == VERSION:
                yield worker
            else:
                self._note_version(spec.name, version)
                on_other_versions.append((worker, version))
        for worker, version in on_other_versions:
            if drift.may_matter(batch.data.decode(), version):
                failures[worker.spec.name] = CallError("error", "it follows another version of Unicode")
            else:
                yield worker

    def _started(self, spec: EngineSpec) -> Worker:
        """Closing ends the workers, and a later `split` starts new ones."""
        if spec.name not in self._workers:
            worker = Worker(replace(spec, optional=True), self._model, timeout=self._timeout)
            self._workers[spec.name] = self.enter_context(worker)
            self.callback(self._workers.pop, spec.name)
        worker = self._workers[spec.name]
        worker.deadline = self.deadline
        worker.start()
        return worker

    def _note_version(self, engine: str, version: str) -> None:
        note = (
            f"{engine} follows Unicode {version or 'of an unknown version'}, not {VERSION}, so it is not the "
            "reference where that could matter"
        )
        if note not in self.notes:
            self.notes.append(note)
