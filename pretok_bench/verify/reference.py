"""The right split of a text: what the dialect's own engine makes of the model under Unicode 16."""

from contextlib import ExitStack
from typing import Self

from pretok_bench import syntax
from pretok_bench.engines.batch import Batch, Splits
from pretok_bench.engines.registry import EngineSpec, known_engines
from pretok_bench.engines.worker import DEFAULT_TIMEOUT_S, CallError, Worker
from pretok_bench.models.chain import Model
from pretok_bench.syntax.dialect import Dialect
from pretok_bench.verify.compare import first_mismatch

# By length in UTF-8, code points that no Unicode version has assigned.
_NEVER_ASSIGNED = {2: "\u0378", 3: "\ufdd0", 4: "\U0001fffe"}


def reference_engines(model: Model) -> list[EngineSpec]:
    """The engines that may give the right split, best first. Ours is never among them.

    The dialect's own engine leads if it is installed and follows Unicode 16, which `regex` need not.
    The others run a translation.
    """
    names = ["onig", "pcre2", "regex"]
    if {stage.dialect for stage in model.stages} == {Dialect.FANCY_REGEX}:
        names.insert(0, "fancy")
    known = known_engines()
    return [known[name].as_optional() for name in names if name in known]


class Reference:
    """Asks the next engine only when the one before cannot run the model or hits a limit on a text."""

    def __init__(self, model: Model, *, timeout: float = DEFAULT_TIMEOUT_S) -> None:
        self.engine = ""
        """The name of the engine that gave the last answer."""
        self._model = model
        self._timeout = timeout
        self._specs = reference_engines(model)
        self._workers: dict[str, Worker] = {}
        self._stack = ExitStack()

    def split(self, batch: Batch) -> Splits:
        failures = []
        for spec in self._specs:
            if spec.name not in self._workers:
                worker = Worker(spec, self._model, timeout=self._timeout)
                self._workers[spec.name] = self._stack.enter_context(worker)
            try:
                splits = self._workers[spec.name].split(batch)
            except CallError as error:
                failures.append(f"{spec.name}: {error}")
            else:
                self.engine = spec.name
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


def drifting_code_points(batch: Batch, worker: Worker, reference: Reference) -> list[int]:
    """The batch's code points that Unicode 16 leaves unassigned, if they alone explain a mismatch.

    They do if the worker agrees with the reference once each is replaced by one that is unassigned still.
    """
    text = batch.data.decode()
    unassigned = syntax.unassigned()
    stand_ins = {
        ord(char): _NEVER_ASSIGNED[len(char.encode())] for char in set(text) if ord(char) in unassigned
    }
    if not stand_ins:
        return []
    cleaned = Batch(text.translate(stand_ins).encode(), batch.bounds)
    return (
        [] if first_mismatch(cleaned, reference.split(cleaned), worker.split(cleaned)) else sorted(stand_ins)
    )
