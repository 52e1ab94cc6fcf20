"""A name, tokenizer.json or TOML file to a chain of stages."""

from pretok_bench.models.bundled import REFUSED, aliases, catalogue
from pretok_bench.models.chain import Behavior, Model, Stage
from pretok_bench.models.loading import from_regexes, load_model, tokenizer_file

__all__ = [
    "REFUSED",
    "Behavior",
    "Model",
    "Stage",
    "aliases",
    "catalogue",
    "from_regexes",
    "load_model",
    "tokenizer_file",
]
