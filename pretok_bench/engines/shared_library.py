"""`lib:PATH[:SYMBOL]`: a function in the user's shared library."""

import ctypes
import hashlib
from pathlib import Path

from pretok_bench.engines.protocol import Context, Engine, NativeSplitter
from pretok_bench.engines.spec import EngineSpec, NotFoundError
from pretok_bench.errors import EngineError
from pretok_bench.models.chain import Model
from pretok_bench.native import _loops

_DEFAULT_SYMBOL = "pretok_split"


class SharedLibrary(Engine):
    def __init__(self, spec: EngineSpec) -> None:
        name, _, symbol = spec.target.rpartition(":")
        if not (name and symbol.isidentifier()):
            name, symbol = spec.target, _DEFAULT_SYMBOL
        path = Path(name).expanduser()
        if not path.is_file():
            raise NotFoundError(str(path), f"there is no file {path}")
        try:
            # A bare name would be sought on the system's library path, not in the working directory.
            self._function = ctypes.CDLL(str(path.resolve()))[symbol]
        except OSError as error:
            raise EngineError(f"not a shared library that this machine can load: {error}") from error
        except AttributeError as error:
            hint = 'name your function as in lib:PATH:SYMBOL; C++ and Rust need extern "C"'
            raise NotFoundError(symbol, f"{path} does not export {symbol} ({hint})") from error
        self._path, self._symbol = path.resolve(), symbol

    def source(self) -> str:
        return f"{self._path}:{self._symbol}"

    def settings(self) -> str:
        return "shared library"

    def build(self) -> str:
        return hashlib.sha256(self._path.read_bytes()).hexdigest()

    def compile(self, model: Model, *, as_written: bool = False) -> NativeSplitter:
        context = Context(ctypes.cast(self._function, ctypes.c_void_p).value or 0, owner=self._function)
        # The library's error codes are its own, so those of engine.h lose their meaning.
        errors = {code: f"returned error {code}" for code in (-1, -2)}
        return NativeSplitter(split=_loops.LIBRARY_SPLIT, new_context=lambda: context, errors=errors)
