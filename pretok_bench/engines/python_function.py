"""`py:MODULE:FUNCTION`: the user's Python function, imported from where the user says it is."""

from __future__ import annotations

import hashlib
import importlib
import importlib.util
import sys
from collections.abc import Callable
from operator import attrgetter
from pathlib import Path
from types import ModuleType
from typing import Any

from ..errors import EngineError
from .protocol import Engine, PythonSplitter
from .spec import EngineSpec, NotFoundError

_SIGNS_OF_A_CHECKOUT = (".git", "pyproject.toml", "setup.py")


class PythonFunction(Engine):
    interpreted = True

    def __init__(self, spec: EngineSpec) -> None:
        module_name, _, self._name = spec.target.rpartition(":")
        if not (module_name and self._name):
            raise EngineError(f"write {spec.kind}:MODULE:FUNCTION, not {spec.kind}:{spec.target}")
        self._module = _import(module_name, prefers_installed=bool(spec.python))
        try:
            self.function: Callable[..., Any] = attrgetter(self._name)(self._module)
        except AttributeError as error:
            raise NotFoundError(self._name, f"{module_name} has no attribute {self._name!r}") from error
        if not callable(self.function):
            raise EngineError(f"{spec.target} is not a function")

    def settings(self) -> str:
        return "Python function; returns strings, not offsets"

    def build(self) -> str:
        return hash_of_code(self._module)

    def source(self) -> str:
        module, name = self._module, self._name
        # The module may only have imported the function from another.
        home = sys.modules.get(getattr(self.function, "__module__", ""))
        name_at_home = getattr(self.function, "__name__", "")
        if home and getattr(home, name_at_home, None) is self.function:
            module, name = home, name_at_home
        source = f"{_file_of(module) or module.__name__}:{name}"
        # A script outside any package is often one adapter for the builds in several environments.
        return source if module.__package__ else f"{source} in {sys.prefix}"

    def compile(self, model: object, *, as_written: bool = False) -> PythonSplitter:
        return PythonSplitter(split=self.function)


def hash_of_code(module: ModuleType) -> str:
    """Of the module's whole package, which tells a local build from the release of the same version."""
    file = _file_of(module)
    if not file:
        return ""
    package = _package_of(file)
    paths = sorted([*package.rglob("*.py"), *package.rglob("*.so")]) if package else [file]
    digest = hashlib.sha256()
    for path in paths:
        with path.open("rb") as code:
            # In blocks, since this process's peak memory may be reported as the engine's.
            while block := code.read(1 << 16):
                digest.update(block)
    return digest.hexdigest()


def _file_of(module: ModuleType) -> Path | None:
    path = Path(getattr(module, "__file__", None) or "")
    return path.resolve() if path.is_file() else None


def _package_of(file: Path) -> Path | None:
    """The folder of the outermost package that holds the file."""
    package = None
    for folder in file.parents:
        if not (folder / "__init__.py").is_file():
            break
        package = folder
    return package


def _import(name: str, prefers_installed: bool) -> ModuleType:
    """The user's folders come before the installed packages, unless the user has named an environment."""
    file = Path(name if name.endswith(".py") else f"{name}.py").expanduser().resolve()
    if name.endswith(".py"):
        if not file.is_file():
            raise NotFoundError(name, f"there is no file {name}")
        return _import_file(file, prefers_installed)
    if _is_taken(name) and file.is_file():
        return _import_file(file, prefers_installed)
    _search([Path.cwd()], first=not prefers_installed)
    try:
        return importlib.import_module(name)
    except ModuleNotFoundError as error:
        if f"{name}.".startswith(f"{error.name}."):
            raise NotFoundError(str(error.name), str(error)) from error
        raise


def _import_file(file: Path, prefers_installed: bool) -> ModuleType:
    """By its location, so that no installed copy can stand in for the file or for its package."""
    package = _package_of(file)
    top = package or file
    name = f"user_{top.stem}" if _is_taken(top.stem) else top.stem
    # Put first, a file named like a standard module would hide that from the standard library itself.
    _search([top.parent, *_checkout_of(top)], first=not (prefers_installed or _is_taken(top.stem)))
    location = importlib.util.spec_from_file_location(name, package / "__init__.py" if package else file)
    assert location and location.loader
    sys.modules[name] = module = importlib.util.module_from_spec(location)
    location.loader.exec_module(module)
    inner_names = file.relative_to(top).with_suffix("").parts if package else ()
    return importlib.import_module(".".join([name, *inner_names]).removesuffix(".__init__"))


def _checkout_of(path: Path) -> list[Path]:
    """The folders in which the other packages of the same project lie."""
    for folder in path.parents:
        if any((folder / sign).exists() for sign in _SIGNS_OF_A_CHECKOUT):
            return [folder, folder / "src"]
    return []


def _search(folders: list[Path], first: bool) -> None:
    place = 0 if first else len(sys.path)
    sys.path[place:place] = map(str, folders)


def _is_taken(name: str) -> bool:
    return name in sys.modules or name in getattr(sys, "stdlib_module_names", ())
