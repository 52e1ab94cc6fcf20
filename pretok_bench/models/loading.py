"""Decides what a user means by a model, and loads it."""

import os
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from pretok_bench import syntax
from pretok_bench.errors import ModelError, UnsupportedError
from pretok_bench.models import bundled, hub
from pretok_bench.models.chain import Model, Stage
from pretok_bench.models.formats.pattern_file import parse_choice, read_pattern_file
from pretok_bench.models.formats.reading import naming, suggestion
from pretok_bench.models.formats.tokenizer_json import FILE_NAME, read_tokenizer_json
from pretok_bench.syntax.dialect import Dialect

_HUB_ID = re.compile(r"\w[\w.-]*/\w[\w.-]*", re.ASCII)
_REGEX_PREFIX = "regex:"
_FILE_SUFFIXES = (".json", ".toml")


def load_model(spec: str | os.PathLike[str], dialect: Dialect | str | None = None) -> Model:
    """Loads a catalogue name or alias, a pattern file, a tokenizer.json, its folder, a hub id or regex:R.

    A catalogue name wins over a file of the same name, which is then written ./name. `dialect` is that of R.
    """
    if is_regex(spec):
        text = os.fspath(spec)
        return replace(from_regexes(text.removeprefix(_REGEX_PREFIX), dialect), name=text)
    if isinstance(spec, str) and (model := bundled.find(spec)):
        return model
    if path := tokenizer_file(spec):
        model = read_tokenizer_json(path, os.fspath(spec))
        if os.path.exists(_expanded(spec)):
            model = replace(model, name=_name_of(path))
    else:
        model = read_pattern_file(_expanded(spec)).model
    with naming(os.fspath(spec)):
        _check_syntax(model.stages)
    return model


def is_regex(spec: str | os.PathLike[str]) -> bool:
    """Whether the model is written regex:R. A file of such a name still wins."""
    return isinstance(spec, str) and spec.startswith(_REGEX_PREFIX) and not os.path.exists(spec)


def from_regexes(regexes: str | Sequence[str], dialect: Dialect | str | None = None) -> Model:
    """A chain of Isolated splits. With no dialect, all dialects must read the regexes alike."""
    chain = [regexes] if isinstance(regexes, str) else list(regexes)
    if not all(isinstance(regex, str) for regex in chain):
        raise TypeError("a regex must be a str")
    chosen = syntax.infer_dialect(chain) if dialect is None else parse_choice(Dialect, dialect, "dialect")
    stages = tuple(Stage(regex, chosen) for regex in chain)
    _check_syntax(stages)
    return Model("custom", stages)


def tokenizer_file(spec: str | os.PathLike[str]) -> Path | None:
    """The tokenizer.json that a model stands for, fetched if need be. None for any other model."""
    if is_regex(spec) or (isinstance(spec, str) and bundled.find(spec)):
        return None
    path, text = _expanded(spec), os.fspath(spec)
    if path.suffix.lower() == ".toml":
        return None
    if text and os.path.isdir(path):
        if not os.path.exists(path / FILE_NAME):
            raise ModelError(f"the folder {text} holds no {FILE_NAME}")
        return path / FILE_NAME
    if text and os.path.exists(path):
        return path
    if isinstance(spec, str) and path.suffix.lower() not in _FILE_SUFFIXES:
        if _HUB_ID.fullmatch(spec):
            return hub.download(spec, FILE_NAME)
        if os.sep not in spec:
            raise _unknown_model(spec)
    raise ModelError(f"cannot read {text}: No such file or directory")


def _expanded(spec: str | os.PathLike[str]) -> Path:
    return Path(os.path.expanduser(spec))


def _name_of(path: Path) -> str:
    """Most such files have the same name, and it is their folder that tells which model they are."""
    folder = Path(os.path.abspath(path)).parent.name
    return folder if path.name == FILE_NAME and folder else path.stem


def _unknown_model(name: str) -> ModelError:
    known = [*bundled.catalogue(), *bundled.aliases()]
    nearest = suggestion(name[:100], known, cutoff=0.4)
    hint = f"{nearest} " if nearest else ""
    return ModelError(f"unknown model {name!r}; {hint}`pretok-bench list` shows the catalogue")


def _check_syntax(stages: Sequence[Stage]) -> None:
    """A malformed regex is bad input. One that only the automaton cannot express is not."""
    for stage in stages:
        with suppress(UnsupportedError):
            syntax.meaning(stage.regex, stage.dialect)
