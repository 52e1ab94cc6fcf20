"""What names an engine, and how a worker process loads the engine from that."""

from __future__ import annotations

import importlib
import pkgutil
import re
from dataclasses import dataclass, replace

from ..errors import EngineError, UnsupportedError
from .protocol import Engine

USER_KINDS = ("lib", "py", "cmd", "ids")
MODEL_PLACEHOLDER = "{model}"

# By kind, the module and the class that take a spec. A worker imports only its own, to keep its memory small.
_CLASSES = {
    "fsm": (".fsm", "Fsm"),
    "lib": (".shared_library", "SharedLibrary"),
    "py": (".python_function", "PythonFunction"),
    "cmd": (".command", "Command"),
    "ids": (".libraries.probed", "ProbedFunction"),
    "probed": (".libraries.probed", "ProbedLibrary"),
    "encoder": (".libraries.encoder", "EncodingLibrary"),
}


class NotFoundError(EngineError):
    """A file, symbol or function that a spec names is not there."""

    def __init__(self, name: str, message: str) -> None:
        super().__init__(message)
        self.name = name


@dataclass(frozen=True)
class EngineSpec:
    name: str
    kind: str
    """A key of `_CLASSES`; or "regex" for a regex engine of ours and "plugin" for another package's."""
    target: str
    """What follows the kind in `--engine`. For "regex" and "plugin", the engine's `module:attribute`."""
    python: str = ""
    """The interpreter that is to run it, if the user named one."""
    threads: int = 1
    """For an encoder. A tokenizer library reads its number of threads once, as it is imported."""
    optional: bool = False
    """Nobody asked for it by name, so it is merely unsupported if it cannot be loaded."""

    @property
    def own(self) -> bool:
        """Ours or the user's, as against a third party's."""
        return self.kind == "fsm" or self.kind in USER_KINDS or bool(self.python)

    @property
    def is_probed(self) -> bool:
        """It only encodes, so its split is seen through a probe vocabulary."""
        return self.kind in ("probed", "ids")


def load_engine(spec: EngineSpec, model_name: str = "") -> Engine:
    """Runs other people's code, unless the kind is "fsm" or "regex". That belongs in a worker."""
    if spec.kind in ("regex", "plugin"):
        return _load_entry_point(spec.target)
    module, name = _CLASSES[spec.kind]
    load = getattr(importlib.import_module(module, __package__), name)
    word = re.sub(r"\W", "_", model_name)
    try:
        engine: Engine = load(replace(spec, target=spec.target.replace(MODEL_PLACEHOLDER, word)))
    except NotFoundError as error:
        if MODEL_PLACEHOLDER in spec.target and word in error.name and error.name not in spec.target:
            raise UnsupportedError(str(error)) from error
        raise
    return engine


def _load_entry_point(target: str) -> Engine:
    found = pkgutil.resolve_name(target)
    engine = found() if isinstance(found, type) else found
    if not isinstance(engine, Engine):
        raise EngineError(f"{target} is not a pretok_bench.engines.Engine")
    return engine
