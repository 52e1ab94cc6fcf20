"""Decides what a user means by a model, and loads it."""

import operator
import os
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from pretok_bench import syntax
from pretok_bench.errors import ModelError, PatternError, UnsupportedError
from pretok_bench.models import bundled, files, hub, llama_cpp
from pretok_bench.models.chain import Model, Stage, Stages
from pretok_bench.models.formats.pattern_file import read_pattern_file
from pretok_bench.models.formats.reading import naming
from pretok_bench.models.names import nearest
from pretok_bench.syntax.dialect import Dialect

SplitAlike = Callable[[Stages, Stages], bool]

_CATALOGUE_PREFIX = "catalogue:"
_REGEX_PREFIX = "regex:"
_FILE_SUFFIXES = (".json", ".toml", ".gguf", ".tiktoken")


def load_model(
    spec: str | os.PathLike[str], dialect: Dialect | str | None = None, split_alike: SplitAlike = operator.eq
) -> Model:
    """Loads a name, a pattern file, a tokenizer's file or folder, a hub id, llama.cpp:NAME or regex:R.

    `dialect` is that of R. A name that is also a local model means the local one, if `split_alike` holds for
    the two, and is refused otherwise. For what users type, call `loading.load_model`, which proves that.
    """
    if is_regex(spec):
        text = os.fspath(spec)
        return replace(from_regexes(text.removeprefix(_REGEX_PREFIX), dialect), name=text)
    if model := _named(spec):
        return model
    if path := tokenizer_file(spec, split_alike):
        model = files.read_tokenizer(path, os.fspath(spec))
        if os.path.exists(_expanded(spec)):
            model = replace(model, name=files.name_of(path))
    else:
        model = read_pattern_file(_expanded(spec)).model
    with naming(os.fspath(spec)):
        _check_syntax(model.stages)
    if path:
        return model
    from pretok_bench.models.advice import reading_notes  # Start-up cost, as in `from_regexes`.

    return replace(model, notes=model.notes + reading_notes(model.stages))


def catalogue_spec(name: str) -> str:
    """The shortest way to write a catalogue name so that it means the catalogue's entry."""
    return _CATALOGUE_PREFIX + name if files.holds_model(Path(name)) else name


def is_path(spec: str) -> bool:
    """Whether the model is read from a local file or folder of this name."""
    return os.path.exists(spec) and not _named(spec)


def is_regex(spec: str | os.PathLike[str]) -> bool:
    """Whether the model is written regex:R. A file of such a name still wins."""
    return isinstance(spec, str) and spec.startswith(_REGEX_PREFIX) and not os.path.exists(spec)


def from_regexes(regexes: str | Sequence[str], dialect: Dialect | str | None = None) -> Model:
    """A chain of Isolated splits. With no dialect, all dialects must read the regexes alike."""
    chain = [regexes] if isinstance(regexes, str) else list(regexes)
    if not all(isinstance(regex, str) for regex in chain):
        raise TypeError("a regex must be a str")
    from pretok_bench.models import advice  # Start-up cost: a warm load does without the parsers.

    named = None if dialect is None else Dialect(dialect)
    with advice.explaining_pasted(chain, named):
        chosen = named or syntax.infer_dialect(chain)
        stages = tuple(Stage(regex, chosen) for regex in chain)
        _check_syntax(stages)
    return Model("custom", stages, notes=advice.reading_notes(stages))


def tokenizer_file(spec: str | os.PathLike[str], split_alike: SplitAlike = operator.eq) -> Path | None:
    """The tokenizer.json, tekken.json or GGUF of a model, fetched if need be. None for any other model."""
    if is_regex(spec) or _named(spec):
        return None
    path, text = _expanded(spec), os.fspath(spec)
    if isinstance(spec, str) and (entry := _entry(spec)):
        _require_alike(spec, entry, split_alike)
    if isinstance(spec, str) and bundled.refusal(spec) and not files.holds_model(path):
        raise _unknown_model(spec)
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
    """The model of a name, unless the name is bare and a local model has it too."""
    if not isinstance(spec, str):
        return None
    if spec.startswith(llama_cpp.PREFIX):
        return llama_cpp.listed_split(spec.removeprefix(llama_cpp.PREFIX))
    if spec.startswith(_CATALOGUE_PREFIX):
        name = spec.removeprefix(_CATALOGUE_PREFIX)
        if model := _entry(name):
            return model
        raise _unknown_model(name)
    model = _entry(spec)
    return None if model and files.holds_model(Path(spec)) else model


def _entry(name: str) -> Model | None:
    if bundled.refusal(name):
        return None
    return bundled.find(name) or (llama_cpp.model_split(name) if llama_cpp.known_as(name) else None)


def _require_alike(name: str, entry: Model, split_alike: SplitAlike) -> None:
    try:
        if split_alike(load_model(Path(name)).stages, entry.stages):
            return
        obstacle = "the two are not known to split alike"
    except (ModelError, PatternError) as error:
        obstacle = f"the local one cannot be compared ({error})"
    raise ModelError(
        f"{name} is both in the catalogue and a local model, and {obstacle}; "
        f"write ./{name} or {_CATALOGUE_PREFIX}{name}"
    )


def _expanded(spec: str | os.PathLike[str]) -> Path:
    return Path(os.path.expanduser(spec))


def _unknown_model(name: str) -> ModelError:
    if reason := bundled.refusal(name):
        return ModelError(reason)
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
