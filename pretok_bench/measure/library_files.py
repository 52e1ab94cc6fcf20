"""A `--model` value to the files that every library loads."""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from pretok_bench import models, syntax
from pretok_bench.engines.libraries.adapters import Files
from pretok_bench.engines.libraries.added_tokens import beyond_ranks
from pretok_bench.engines.spec import EngineSpec
from pretok_bench.errors import CallError, ModelError, UnsupportedError
from pretok_bench.loading import load_model, split_alike
from pretok_bench.models import Model
from pretok_bench.models.formats.reading import read_text
from pretok_bench.models.formats.tokenizer_json import MAX_FILE_BYTES
from pretok_bench.tokenizer import byte_level
from pretok_bench.tokenizer.byte_level import Document
from pretok_bench.workers.worker import Worker

MAIN_MODELS = ("gpt2", "cl100k", "o200k", "deepseek")
# By name and not by pattern: roberta splits as gpt2 does, with another vocabulary.
_ON_THE_HUB = {"gpt2": "openai-community/gpt2"}
_SPLINTR = EngineSpec("splintr", "encoder", "splintr")
_IN_SPLINTR = {
    "cl100k": "cl100k_base",
    "cl100k-tiktoken": "cl100k_base",
    "cl100k_base": "cl100k_base",
    "o200k": "o200k_base",
    "o200k_base": "o200k_base",
    "deepseek": "deepseek_v3",
    "deepseek-v3": "deepseek_v3",
}


@dataclass(frozen=True)
class LibraryFiles:
    name: str
    files: Files
    sha256: str
    pre_tokenizers: tuple[Document, ...]
    split: Model | None
    """None if no chain of stages reproduces the pre-tokenizers."""
    notes: tuple[str, ...]


def write_library_files(spec: str, folder: Path, libraries: Sequence[EngineSpec]) -> LibraryFiles:
    """Writes the files into `folder`, which must be new."""
    folder.mkdir()
    path = models.tokenizer_file(spec, split_alike)
    if path:
        name, origin = spec, None
    else:
        pattern = load_model(spec)
        name = pattern.name
        if pattern.name in _ON_THE_HUB and not spec.lower().endswith(".toml"):
            path, origin = models.tokenizer_file(_ON_THE_HUB[name]), _ON_THE_HUB[name]
        elif pattern.name in _IN_SPLINTR:
            origin = f"splintr's {_IN_SPLINTR[name]}, converted to a tokenizer.json"
        else:
            raise ModelError(
                f"{spec} is a split pattern with no vocabulary: give a tokenizer.json, a Hugging Face id, "
                f"or one of {', '.join(MAIN_MODELS)}"
            )
    document = _read(path, spec) if path else _from_splintr(pattern, libraries)
    notes = [f"the vocabulary is {origin}"] if origin else []
    notes += _switch_off_extras(document)

    content = json.dumps(document).encode()
    (copy := folder / "tokenizer.json").write_bytes(content)
    try:
        split = replace(load_model(copy), name=name)
    except ModelError:
        split = None
    post_processors = byte_level.steps(document.get("post_processor"))
    files = Files(
        tokenizer_json=str(copy),
        adds_tokens=any(step.get("type") != "ByteLevel" for step in post_processors),
        ranks=str(folder / "ranks.tiktoken"),
        added_tokens=byte_level.added_tokens(document),
        patterns={},
        why_no_ranks="",
        beyond_ranks=beyond_ranks(document),
    )
    try:
        Path(files["ranks"]).write_bytes(byte_level.tiktoken_file(byte_level.ranks_of(document)))
        stage = byte_level.only_stage(split)
        for engine in ("fancy", "pcre2"):
            files["patterns"][engine] = syntax.translate(stage.regex, stage.dialect, engine)
    except UnsupportedError as error:
        files["why_no_ranks"] = str(error)
    pre_tokenizers = tuple(byte_level.steps(document.get("pre_tokenizer")))
    return LibraryFiles(name, files, hashlib.sha256(content).hexdigest(), pre_tokenizers, split, tuple(notes))


def _read(path: Path, spec: str) -> Document:
    try:
        document = json.loads(read_text(path, MAX_FILE_BYTES))
    except (ValueError, RecursionError):
        document = None
    if not isinstance(document, dict) or not isinstance(document.get("model"), dict):
        load_model(spec)  # It names any graver cause.
        raise ModelError(
            f"{spec} has no 'model', so it holds no vocabulary that `encode` reads; give a tokenizer.json"
        )
    try:
        added = byte_level.added_tokens(document)
    except (KeyError, TypeError) as error:
        raise ModelError(f"{spec}: each of 'added_tokens' needs an 'id' and a 'content'") from error
    # Unigram's is a list of tokens and scores.
    if not isinstance(vocabulary := document["model"].get("vocab"), dict | list):
        raise ModelError(f"{spec}: its 'model' has no 'vocab'")
    if not all(isinstance(token, str) for token in added):
        raise ModelError(f"{spec}: the 'content' of each of 'added_tokens' must be a string")
    for token, number in [*added.items(), *(vocabulary.items() if isinstance(vocabulary, dict) else ())]:
        if type(number) is not int or not 0 <= number < 1 << 32:
            raise ModelError(
                f"{spec}: the id of {token!r:.40} is {number!r:.40}, not an unsigned 32-bit integer"
            )
    return document


def _from_splintr(pattern: Model, libraries: Sequence[EngineSpec]) -> Document:
    splintr = next((one for one in libraries if one.target == "splintr"), _SPLINTR)
    try:
        with Worker(splintr, Model("", ())) as worker:
            worker.open()
            ranks, special_tokens = worker.ask_engine("bundled_ranks", _IN_SPLINTR[pattern.name])
    except CallError as error:
        raise ModelError(f"the vocabulary of {pattern.name} comes from splintr: {error}") from error
    regexes = [syntax.translate(stage.regex, stage.dialect, "onig") for stage in pattern.stages]
    return byte_level.document_of(ranks, special_tokens, regexes)


def _switch_off_extras(document: Document) -> list[str]:
    """Only some libraries honour these, and truncation would spare them most of the text."""
    holders = {"truncation": document, "padding": document, "dropout": document["model"]}
    notes = [f"the file's {key} is switched off" for key, holder in holders.items() if holder.get(key)]
    for key, holder in holders.items():
        if holder.get(key):
            holder[key] = None
    return notes
