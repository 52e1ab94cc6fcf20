"""A file per engine, behind one small protocol. These names are the plug-in interface."""

from pretok_bench.engines.helpers import load_model, recognize, translate
from pretok_bench.engines.protocol import Context, Engine, NativeSplitter, PythonSplitter
from pretok_bench.errors import UnsupportedError
from pretok_bench.models.chain import Behavior, Model, Stage
from pretok_bench.syntax.dialect import Dialect

__all__ = [
    "Behavior",
    "Context",
    "Dialect",
    "Engine",
    "Model",
    "NativeSplitter",
    "PythonSplitter",
    "Stage",
    "UnsupportedError",
    "load_model",
    "recognize",
    "translate",
]
