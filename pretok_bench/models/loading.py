"""Decides what a user means by a model, and loads it."""

import os
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from pretok_bench import syntax
from pretok_bench.errors import ModelError, UnsupportedError
from pretok_bench.models import bundled, files, hub, llama_cpp
from pretok_bench.models.chain import Model, Stage
from pretok_bench.models.formats.pattern_file import parse_choice, read_pattern_file
from pretok_bench.models.formats.reading import naming
from pretok_bench.models.names import nearest
from pretok_bench.syntax.dialect import Dialect

_REGEX_PREFIX = "regex:"
_FILE_SUFFIXES = (".json", ".toml", ".gguf", ".tiktoken")


def load_model(spec: str | os.PathLike[str], dialect: Dialect | str | None = None) -> Model:
    """Loads a name, a pattern file, a tokenizer's file or folder, a hub id, llama.cpp:NAME or regex:R.

    A catalogue name wins over a file of the same name, which is then written ./name. `dialect` is that of R.
    """
    if is_regex(spec):
        text = os.fspath(spec)
        return replace(from_regexes(text.removeprefix(_REGEX_PREFIX), dialect), name=text)
    if model := _named(spec):
        return model
    if path := tokenizer_file(spec):
        model = files.read_tokenizer(path, os.fspath(spec))
        if os.path.exists(_expanded(spec)):
            model = replace(model, name=files.name_of(path))
    else:
        model = read_pattern_file(_expanded(spec)).model
    with naming(os.fspath(spec)):
        _check_syntax(model.stages)
    if path:
        return model
    from pretok_bench.models.advice import reading_notes

    return replace(model, notes=model.notes + reading_notes(model.stages))


def is_regex(spec: str | os.PathLike[str]) -> bool:
    """Whether the model is written regex:R. A file of such a name still wins."""
    return isinstance(spec, str) and spec.startswith(_REGEX_PREFIX) and not os.path.exists(spec)


def from_regexes(regexes: str | Sequence[str], dialect: Dialect | str | None = None) -> Model:
    """A chain of Isolated splits. With no dialect, all dialects must read the regexes alike."""
    chain = [regexes] if isinstance(regexes, str) else list(regexes)
    if not all(isinstance(regex, str) for regex in chain):
        raise TypeError("a regex must be a str")
    from pretok_bench.models import advice  # With the parsers, which a warm load does without.

    named = None if dialect is None else parse_choice(Dialect, dialect, "dialect")
    with advice.explaining_pasted(chain, named):
        chosen = named or syntax.infer_dialect(chain)
        stages = tuple(Stage(regex, chosen) for regex in chain)
        _check_syntax(stages)
    return Model("custom", stages, notes=advice.regex_notes(stages))


def tokenizer_file(spec: str | os.PathLike[str]) -> Path | None:
    """The tokenizer.json, tekken.json or GGUF of a model, fetched if need be. None for any other model."""
    if is_regex(spec) or _named(spec):
        return None
    path, text = _expanded(spec), os.fspath(spec)
    if path.suffix.lower() == ".toml":
        return None
    if text and os.path.isdir(path):
        return files.tokenizer_in(path, text)
    if text and os.path.exists(path):
        return path
    if isinstance(spec, str) and path.suffix.lower() not in _FILE_SUFFIXES:
        if hub.ID.fullmatch(spec):
            return hub.download(spec, files.USUAL_NAMES)
        if os.sep not in spec:
            raise _unknown_model(spec)
    raise ModelError(f"cannot read {text}: No such file or directory")


def _named(spec: str | os.PathLike[str]) -> Model | None:
    if not isinstance(spec, str):
        return None
    model = bundled.find(spec)
    if model and model.name not in bundled.LATER_NAMES:
        return model
    if spec and files.may_hold_model(Path(spec)):
        return None
    if spec.startswith(llama_cpp.PREFIX):
        return llama_cpp.listed_split(spec.removeprefix(llama_cpp.PREFIX))
    return model or (llama_cpp.model_split(spec) if llama_cpp.known_as(spec) else None)


def _expanded(spec: str | os.PathLike[str]) -> Path:
    return Path(os.path.expanduser(spec))


def _unknown_model(name: str) -> ModelError:
    near = nearest(name, [*llama_cpp.names(), *bundled.aliases(), *bundled.catalogue()])
    hint = f"did you mean {near!r}? " if near else ""
    return ModelError(
        f"unknown model {name!r}; {hint}`pretok-bench list` shows the catalogue, "
        "and a Hugging Face id is written owner/name"
    )


def _check_syntax(stages: Sequence[Stage]) -> None:
    """A malformed regex is bad input. One that only the automaton cannot express is not."""
    for stage in stages:
        with suppress(UnsupportedError):
            syntax.meaning(stage.regex, stage.dialect)
