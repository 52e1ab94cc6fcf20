"""A name or a model file to a chain of stages."""

import importlib
from typing import TYPE_CHECKING

from pretok_bench.models.chain import Behavior, Model, Stage

if TYPE_CHECKING:
    from pretok_bench.models.bundled import REFUSED, aliases, catalogue
    from pretok_bench.models.loading import (
        catalogue_spec,
        from_regexes,
        is_path,
        is_regex,
        load_model,
        tokenizer_file,
    )
else:
    # Every engine's worker process imports this package, and needs only the types.
    def __getattr__(name):
        if name in ("REFUSED", "aliases", "catalogue"):
            return getattr(importlib.import_module(f"{__name__}.bundled"), name)
        if name in __all__:
            return getattr(importlib.import_module(f"{__name__}.loading"), name)
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


__all__ = [
    "REFUSED",
    "Behavior",
    "Model",
    "Stage",
    "aliases",
    "catalogue",
    "catalogue_spec",
    "from_regexes",
    "is_path",
    "is_regex",
    "load_model",
    "tokenizer_file",
]
