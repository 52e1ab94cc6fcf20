"""Regex text in a dialect to a dialect-free tree, and back."""

from importlib import import_module
from typing import TYPE_CHECKING

from pretok_bench.syntax.dialect import Dialect

__all__ = ["Dialect", "escape", "infer_dialect", "meaning", "translate"]

if TYPE_CHECKING:
    from pretok_bench.syntax.inference import infer_dialect
    from pretok_bench.syntax.lowering import meaning
    from pretok_bench.syntax.spelling import escape
    from pretok_bench.syntax.translation import translate
else:
    # Workers and warm loads need only the types, so the parsers load at first use.
    _MODULES = {
        "escape": "spelling",
        "infer_dialect": "inference",
        "meaning": "lowering",
        "translate": "translation",
    }

    def __getattr__(name: str) -> object:
        if name not in _MODULES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)
