"""`py:MODULE:FUNCTION`: the user's Python function."""

import hashlib
import importlib
import os
import sys
from operator import attrgetter
from pathlib import Path

from pretok_bench.engines.protocol import Engine, PythonSplitter
from pretok_bench.engines.registry import EngineError
from pretok_bench.models.chain import Model


class Function(Engine):
    interpreted = True

    def __init__(self, module_name: str, function_name: str) -> None:
        self._module = importlib.import_module(module_name)
        self._function = attrgetter(function_name)(self._module)
        if not callable(self._function):
            raise EngineError(f"{module_name}:{function_name} is not a function")

    def settings(self) -> str:
        return "Python function; returns strings, not offsets"

    def build(self) -> str:
        path = Path(getattr(self._module, "__file__", None) or "")
        return hashlib.sha256(path.read_bytes()).hexdigest() if path.is_file() else ""

    def compile(self, model: Model, *, as_written: bool = False) -> PythonSplitter:
        return PythonSplitter(split=self._function)


def load(target: str) -> Engine:
    module_name, _, function_name = target.rpartition(":")
    if not (module_name and function_name):
        raise EngineError(f"write py:MODULE:FUNCTION, not py:{target}")
    if module_name.endswith(".py"):
        file = Path(module_name).expanduser().resolve()
        folder, module_name = str(file.parent), file.stem
    else:
        folder = os.getcwd()
    sys.path.insert(0, folder)
    return Function(module_name, function_name)
