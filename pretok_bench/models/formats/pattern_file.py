"""The pattern TOML format, in which the catalogue and users' own patterns are written."""

import tomllib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path
from typing import Any, TypeVar

from pretok_bench import syntax
from pretok_bench.errors import ModelError
from pretok_bench.models import builtins
from pretok_bench.models.chain import Behavior, Model, Prefix, SpecialToken, Stage
from pretok_bench.models.formats import special_tokens
from pretok_bench.models.formats.reading import naming, read_text, refuse_unknown_keys, typed
from pretok_bench.models.names import folded
from pretok_bench.syntax.dialect import Dialect

FORMAT = 1
MAX_FILE_BYTES = 1 << 20

_CHAIN_KEYS = ("regex", "regexes", "stages")
_HEAD_KEYS = (
    *("format", "name", "dialect", "source", "aliases", "notes"),
    *("special_tokens", "alias_tokens", "prefix"),
)
_STAGE_KEYS = ("regex", "behavior", "invert")
_MISPLACED = {
    **dict.fromkeys(_HEAD_KEYS, "it belongs above the first [[stages]]"),
    **dict.fromkeys(_STAGE_KEYS, "it belongs in a [[stages]] table"),
}
_QUOTING_ADVICE = "write a regex in '''triple single quotes'''"

_E = TypeVar("_E", bound=StrEnum)


@dataclass(frozen=True)
class Pattern:
    model: Model
    aliases: Mapping[str, tuple[SpecialToken, ...]]
    """With the special tokens of each. Models that share a split seldom share those."""


def read_pattern_file(path: Path) -> Pattern:
    """Parses the regexes only if it has to find their dialect."""
    text = read_text(path, MAX_FILE_BYTES)
    with naming(path):
        try:
            document = tomllib.loads(text)
        except (ValueError, RecursionError) as error:
            hint = f"; {_QUOTING_ADVICE}" if "Unescaped" in str(error) or "hex" in str(error) else ""
            raise ModelError(f"not valid TOML: {error}{hint}") from error
        return _pattern(document, path.stem)


def parse_choice(choices: type[_E], value: str, what: str) -> _E:
    """Takes MergedWithNext, as tokenizer.json spells it, as well as merged_with_next."""
    for choice in choices:
        if folded(choice) == folded(str(value)):
            return choice
    raise ModelError(f"unknown {what} {value!r}; choose from {', '.join(choices)}")


def _pattern(document: Mapping[str, Any], default_name: str) -> Pattern:
    version = typed(document, "format", int, FORMAT)
    if version != FORMAT:
        raise ModelError(f"it is in format {version}, and this version of pretok-bench reads format {FORMAT}")
    refuse_unknown_keys(document, (*_CHAIN_KEYS, *_HEAD_KEYS), hints=_MISPLACED)
    tables = _stage_tables(document)
    regexes = [typed(table, "regex", str) for table in tables]
    if any("\b" in regex for regex in regexes):
        raise ModelError(f"TOML has read \\b in double quotes as a backspace; {_QUOTING_ADVICE}")
    if "dialect" in document:
        dialect = Dialect(typed(document, "dialect", str))
    else:
        dialect = syntax.infer_dialect(regexes) if regexes else Dialect.ONIGURUMA
    stages = tuple(
        Stage(
            regex,
            dialect,
            parse_choice(Behavior, typed(table, "behavior", str, Behavior.ISOLATED), "behavior"),
            typed(table, "invert", bool, False),
        )
        for regex, table in zip(regexes, tables, strict=True)
    )
    name = typed(document, "name", str, "") or default_name
    tokens = special_tokens.from_pattern_file(document.get("special_tokens", []))
    model = Model(name, stages, typed(document, "source", str, ""), _strings(document, "notes"), tokens)
    if "prefix" in document:
        model = _with_prefix(model, document["prefix"])
    return Pattern(model, _aliases(document, model))


def _with_prefix(model: Model, table: Any) -> Model:
    if not isinstance(table, dict):
        raise ModelError("""'prefix' must be a table, such as { text = " ", unless = " " }""")
    refuse_unknown_keys(table, ("text", "unless", "first_only", "after_stage"), " in prefix")
    text, place = typed(table, "text", str), typed(table, "after_stage", int, 0)
    if not text or not 0 <= place <= len(model.stages):
        raise ModelError(f"a prefix needs a 'text', and an 'after_stage' from 0 to {len(model.stages)}")
    prefix = Prefix(text, typed(table, "unless", str, ""), typed(table, "first_only", bool, False))
    return builtins.with_prefix(model, prefix, place)


def _aliases(document: Mapping[str, Any], model: Model) -> dict[str, tuple[SpecialToken, ...]]:
    """In alias_tokens, a string stands for the tokens of the model itself or of an earlier alias."""
    aliases, table = _strings(document, "aliases"), typed(document, "alias_tokens", dict, {})
    refuse_unknown_keys(table, aliases, " in alias_tokens")
    tokens = {model.name: model.special_tokens}
    for alias, entries in table.items():
        if isinstance(entries, str) and entries in tokens:
            tokens[alias] = tokens[entries]
        else:
            tokens[alias] = special_tokens.from_pattern_file(entries)
    return {alias: tokens.get(alias, ()) for alias in aliases}


def _stage_tables(document: Mapping[str, Any]) -> Sequence[Mapping[str, Any]]:
    match [key for key in _CHAIN_KEYS if key in document]:
        case ["regex" | "regexes" as key]:
            return [{"regex": regex} for regex in _strings(document, key)]
        case ["stages"]:
            tables = document["stages"]
            if not isinstance(tables, list) or not all(isinstance(table, dict) for table in tables):
                raise ModelError("write each stage as a [[stages]] table")
            for number, table in enumerate(tables, 1):
                refuse_unknown_keys(table, _STAGE_KEYS, f" in stage {number}", _MISPLACED)
            return tables
        case _:
            raise ModelError("it needs exactly one of regex, regexes and [[stages]]")


def _strings(document: Mapping[str, Any], key: str) -> tuple[str, ...]:
    value = document.get(key, [])
    values = value if isinstance(value, list) else [value]
    if not all(isinstance(item, str) for item in values):
        raise ModelError(f"{key!r} must be a string or a list of strings")
    return tuple(values)
