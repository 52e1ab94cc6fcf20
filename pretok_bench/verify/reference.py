"""The right split of a text: what the dialect's own engine makes of the model under our Unicode version."""

import math
import threading
from collections.abc import Iterator
from contextlib import ExitStack
from typing import Self

from pretok_bench.engines.registry import EngineSpec, known_engines, load_engine
from pretok_bench.models.chain import Model
from pretok_bench.unicode import VERSION, versions
from pretok_bench.verify import drift
from pretok_bench.workers.batch import Batch, Splits
from pretok_bench.workers.worker import DEFAULT_TIMEOUT_S, CallError, Worker


def reference_engines(model: Model) -> list[EngineSpec]:
    """The engines that may give the right split, best first. Ours is never among them.

    The dialect's own engine leads, unless it is as slow as the interpreter. The others run a translation.
    """
    known = known_engines()
    specs = [spec for spec in known.values() if spec.kind == "builtin"]
    own, *others = {stage.dialect.engine for stage in model.stages} or {""}
    if own in known and not others and not (known[own] in specs and load_engine(known[own]).interpreted):
        specs.insert(0, known[own])
    return [spec.as_optional() for spec in dict.fromkeys(specs)]


class Reference:
    """Asks the next engine only when the one before cannot run the model or hits a limit on a text.

    An engine on another version of Unicode is asked last, and only about texts on which the versions agree.
    """

    def __init__(
        self, model: Model, *, timeout: float = DEFAULT_TIMEOUT_S, deadline: float = math.inf
    ) -> None:
        self.engine = ""
        """The name of the engine that gave the last answer."""
        self.versions: dict[str, str] = {}
        """Of each engine that has answered."""
        self.lock = threading.RLock()
        self.model = model
        self._timeout, self._deadline = timeout, deadline
        self._specs = reference_engines(model)
        self._workers: dict[str, Worker] = {}
        self._unicode: dict[str, str] = {}
        self._stack = ExitStack()

    @property
    def notes(self) -> list[str]:
        return [
            f"{name} follows Unicode {version or 'of an unknown version'}, not {VERSION}, so it is not the "
            "reference where that could matter"
            for name, version in self._unicode.items()
            if version != VERSION
        ]

    def split(self, batch: Batch) -> Splits:
        failures: list[str] = []
        with self.lock:
            for worker in self._fit_for(batch, failures):
                try:
                    splits = worker.split(batch)
                except CallError as error:
                    failures.append(f"{worker.spec.name}: {error}")
                else:
                    self.engine = worker.spec.name
                    self.versions[self.engine] = worker.description.version if worker.description else ""
                    return splits
        raise CallError("error", f"no regex engine could give the right split ({'; '.join(failures)})")

    def close(self) -> None:
        """Ends the workers. A later `split` starts new ones."""
        self._workers.clear()
        self._stack.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _fit_for(self, batch: Batch, failures: list[str]) -> Iterator[Worker]:
        on_other_versions = []
        for spec in self._specs:
            try:
                worker = self._worker(spec)
            except CallError as error:
                failures.append(f"{spec.name}: {error}")
                continue
            if self._unicode[spec.name] == VERSION:
                yield worker
            else:
                on_other_versions.append(worker)
        for worker in on_other_versions:
            version = self._unicode[worker.spec.name]
            if version in versions.COMPARABLE:
                is_fit = not drift.stand_ins(batch.data.decode(), drift.drifting(version))
            else:
                is_fit = batch.data.isascii()
            if is_fit:
                yield worker
            else:
                failures.append(f"{worker.spec.name}: it follows another version of Unicode")

    def _worker(self, spec: EngineSpec) -> Worker:
        if spec.name not in self._workers:
            worker = self._workers[spec.name] = Worker(spec, self.model, timeout=self._timeout)
            self._stack.enter_context(worker)
            worker.gives_up, worker.deadline = False, self._deadline
        if spec.name not in self._unicode:
            self._unicode[spec.name] = self._workers[spec.name].unicode_version()
        return self._workers[spec.name]
