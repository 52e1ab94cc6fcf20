"""The right split of a text: what the dialect's own engine makes of the model under Unicode 16."""

import threading
from contextlib import ExitStack
from functools import cache
from typing import Self

from pretok_bench.engines.registry import EngineSpec, known_engines
from pretok_bench.models.chain import Model
from pretok_bench.syntax.dialect import Dialect
from pretok_bench.unicode import sets
from pretok_bench.unicode.charset import CharSet
from pretok_bench.verify.compare import first_mismatch
from pretok_bench.workers.batch import Batch, Splits
from pretok_bench.workers.worker import DEFAULT_TIMEOUT_S, CallError, Worker

# By length in UTF-8, code points that no Unicode version has assigned.
_NEVER_ASSIGNED = {2: "\u0378", 3: "\ufdd0", 4: "\U0001fffe"}
# A lowercase letter up to Unicode 16, and a letter without case from 17 on.
_RECLASSIFIED = "\u0295"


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
        self.lock = threading.Lock()
        """For threads that share the reference."""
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
                worker.gives_up = False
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


@cache
def newer_code_points() -> CharSet:
    """Those that Unicode has assigned or reclassified since version 16, as far as `regex` knows."""
    import regex

    unassigned = "".join(map(chr, sets.unassigned()))
    return CharSet.of(regex.sub(r"\p{Cn}+", "", unassigned) + _RECLASSIFIED)


def newer_stand_ins(text: str) -> dict[int, str]:
    """For `str.translate`: the text's newer code points, each to one of its length that is unassigned."""
    newer = newer_code_points()
    return {ord(char): _NEVER_ASSIGNED[len(char.encode())] for char in set(text) if ord(char) in newer}


def drifting_code_points(batch: Batch, worker: Worker, reference: Reference) -> list[int]:
    """The batch's newer code points, if the worker agrees with the reference once they are replaced."""
    text = batch.data.decode()
    stand_ins = newer_stand_ins(text)
    if not stand_ins:
        return []
    cleaned = Batch(text.translate(stand_ins).encode(), batch.bounds)
    return (
        [] if first_mismatch(cleaned, reference.split(cleaned), worker.split(cleaned)) else sorted(stand_ins)
    )
