"""The catalogue: the patterns of published models that ship with the package."""

from dataclasses import replace
from functools import cache
from importlib import resources
from pathlib import Path

from pretok_bench.models.chain import Model
from pretok_bench.models.formats.pattern_file import Pattern, read_pattern_file
from pretok_bench.models.names import folded

_CUTS_CHARACTERS = (
    "its Digits stage runs after ByteLevel has mapped the bytes, where it cuts inside characters, "
    "so no split of the text as given reproduces it"
)
REFUSED = {
    "falcon": _CUTS_CHARACTERS,
    "falcon3": f"its stages are unconfirmed, and as far as they are known {_CUTS_CHARACTERS}",
    "falcon-h1": "its stages are unconfirmed; pass its tokenizer.json instead",
}
"""Published models that have no entry, and why."""


def catalogue() -> dict[str, Model]:
    """Every bundled pattern, by name."""
    return {name: _pattern(name).model for name in _files()}


def aliases() -> dict[str, str]:
    """The catalogue name that each alias stands for."""
    return {alias: name for name in _files() for alias in _pattern(name).aliases}


def find(name: str) -> Model | None:
    """The pattern of a name or alias, under that name. Case and the separators - and _ do not count."""
    if name in _files():
        return _pattern(name).model
    for known, entry in ({entry: entry for entry in _files()} | aliases()).items():
        if folded(known) == folded(name):
            pattern = _pattern(entry)
            tokens = pattern.aliases.get(known, pattern.model.special_tokens)
            return replace(pattern.model, name=known, special_tokens=tokens)
    return None


def refusal(name: str) -> str | None:
    """Why a published model has no entry, if it is one of those."""
    for known, reason in REFUSED.items():
        if folded(known) == folded(name):
            return (
                f"{known} is not in the catalogue: {reason}. llama.cpp's regexes for it are llama.cpp:{known}"
            )
    return None


def folder() -> Path:
    return Path(str(resources.files("pretok_bench.patterns")))


@cache
def _files() -> dict[str, Path]:
    return dict(sorted((path.stem, path) for path in folder().glob("*.toml")))


@cache
def _pattern(name: str) -> Pattern:
    return read_pattern_file(_files()[name])
