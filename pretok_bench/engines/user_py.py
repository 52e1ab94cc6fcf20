"""`py:MODULE:FUNCTION`: the user's Python function."""

import hashlib
import importlib
import importlib.util
import os
import sys
from collections.abc import Callable
from operator import attrgetter
from pathlib import Path
from types import ModuleType
from typing import Any

from pretok_bench.engines.protocol import Engine, PythonSplitter
from pretok_bench.engines.registry import EngineError, NotFoundError
from pretok_bench.models.chain import Model


class Function(Engine):
    interpreted = True

    def __init__(self, target: str) -> None:
        self._function, self._build = find_function(target, "py")

    def settings(self) -> str:
        return "Python function; returns strings, not offsets"

    def build(self) -> str:
        return self._build

    def compile(self, model: Model, *, as_written: bool = False) -> PythonSplitter:
        return PythonSplitter(split=self._function)


def load(target: str) -> Engine:
    return Function(target)


def find_function(target: str, kind: str) -> tuple[Callable[..., Any], str]:
    """The function that MODULE:FUNCTION names, and a hash of the module's file."""
    module_name, _, function_name = target.rpartition(":")
    if not (module_name and function_name):
        raise EngineError(f"write {kind}:MODULE:FUNCTION, not {kind}:{target}")
    module = _import(module_name)
    try:
        function = attrgetter(function_name)(module)
    except AttributeError as error:
        raise NotFoundError(function_name, f"{module_name} has no attribute {function_name!r}") from error
    if not callable(function):
        raise EngineError(f"{module_name}:{function_name} is not a function")
    path = Path(getattr(module, "__file__", None) or "")
    return function, hashlib.sha256(path.read_bytes()).hexdigest() if path.is_file() else ""


def _import(name: str) -> ModuleType:
    is_path = name.endswith(".py")
    file = Path(name if is_path else f"{name}.py").expanduser().resolve()
    if is_path and not file.is_file():
        raise NotFoundError(name, f"there is no file {name}")
    folder = str(file.parent) if is_path else os.getcwd()
    is_taken = file.stem in sys.modules or file.stem in sys.stdlib_module_names
    # Last, where it would hide a module of that name from the standard library itself.
    sys.path.insert(len(sys.path) if is_taken else 0, folder)
    if is_path or (is_taken and file.is_file()):
        spec = importlib.util.spec_from_file_location(f"user_{file.stem}" if is_taken else file.stem, file)
        assert spec and spec.loader
        sys.modules[spec.name] = module = importlib.util.module_from_spec(spec)
        spec.loader.exec_module(module)
        return module
    try:
        return importlib.import_module(name)
    except ModuleNotFoundError as error:
        if f"{name}.".startswith(f"{error.name}."):
            raise NotFoundError(str(error.name), str(error)) from error
        raise
