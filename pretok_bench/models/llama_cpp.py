"""The pre-tokenizer names of llama.cpp. Each has two meanings: the model's own split, and llama.cpp's."""

import tomllib
from dataclasses import dataclass, replace
from functools import cache
from typing import Any

from pretok_bench.errors import ModelError
from pretok_bench.models import bundled
from pretok_bench.models.chain import Model, Stage
from pretok_bench.models.names import folded, nearest
from pretok_bench.syntax.dialect import Dialect

PREFIX = "llama.cpp:"
ALL = f"{PREFIX}all"

_ONLY_CODE = "llama.cpp runs hand-written code in place of regexes, which was not compared"


@dataclass(frozen=True)
class NameGroup:
    """Names for which llama.cpp splits in one way."""

    names: tuple[str, ...]
    caveats: tuple[str, ...]
    """How llama.cpp departs from the regexes that it lists."""
    differs_on: str | None
    """With caveats, a text that llama.cpp splits otherwise than the model that the names were made for."""


def groups() -> list[NameGroup]:
    found = []
    for split in _data()["splits"]:
        caveats = [_ONLY_CODE] if "selects_code" in split else split.get("notes", ())
        found.append(NameGroup(tuple(split["names"]), tuple(caveats), split.get("differs_on")))
    return found


def ignores_merges(name: str) -> bool:
    """Whether the name also makes llama.cpp take a piece that is a token whole, without merging."""
    return name in _data()["ignore_merges"]


def names() -> list[str]:
    return [name for split in _data()["splits"] for name in split["names"]]


def known_as(name: str) -> str | None:
    """The name as llama.cpp spells it."""
    return next((known for known in names() if folded(known) == folded(name)), None)


def listed_split(name: str) -> Model:
    """The regexes that llama.cpp lists for the name."""
    if PREFIX + name == ALL:
        raise ModelError(f"{ALL} names many models, and only one is needed here")
    if not (known := known_as(name)):
        hint = (
            f"did you mean {near!r}?"
            if (near := nearest(name, names()))
            else "`pretok-bench list` shows them"
        )
        raise ModelError(f"{name[:100]!r} is none of llama.cpp's pre-tokenizer names that we know; {hint}")
    split = next(split for split in _data()["splits"] if known in split["names"])
    if "selects_code" in split:
        raise ModelError(
            f"llama.cpp has no regexes for {known}: its {split['selects_code']} only selects hand-written "
            f"code. Write {known} for the model's own split, and check llama.cpp against it with `verify`"
        )
    stages = tuple(Stage(regex, Dialect.ONIGURUMA) for regex in split["regexes"])
    return Model(PREFIX + known, stages, _data()["source"], tuple(split.get("notes", ())))


def is_listed_split(model: Model) -> bool:
    """Whether the model's stages are llama.cpp's regexes."""
    return bool(model.source == _data()["source"])


def names_by_spec() -> dict[str, str]:
    """Every name, by a way to write its `model_split` that no local file can hide."""
    return {(PREFIX if bundled.refusal(name) else "catalogue:") + name: name for name in names()}


def model_split(name: str) -> Model:
    """The model's own split where the catalogue has it, and else llama.cpp's, with a note."""
    known = known_as(name) or name
    entry = _data()["own_split"].get(known, known)
    if model := bundled.find(entry):
        # The entry may be another model's, which only splits alike.
        return replace(model, name=known, special_tokens=())
    model = listed_split(name)
    note = f"the catalogue lacks the model's own split, so this is {model.name}, which may differ from it"
    return replace(model, name=known, notes=(note, *model.notes))


def is_stand_in(model: Model) -> bool:
    """Whether a model has llama.cpp's regexes only because its own split is not known."""
    return model.source.endswith(_data()["source"]) and not model.name.startswith(PREFIX)


@cache
def _data() -> dict[str, Any]:
    return tomllib.loads((bundled.folder() / "llama-cpp" / "names.toml").read_text(encoding="utf-8"))
