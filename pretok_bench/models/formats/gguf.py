"""Reads the split of a GGUF file. It holds no regex, only a name for which llama.cpp has some."""

import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from pretok_bench.errors import ModelError
from pretok_bench.models import llama_cpp
from pretok_bench.models.chain import Model, SpecialToken
from pretok_bench.models.formats import special_tokens
from pretok_bench.models.formats.gguf_header import Metadata, read_metadata
from pretok_bench.models.formats.reading import naming

SUFFIX = ".gguf"

_KIND, _PRE, _TOKENS, _TYPES = (f"tokenizer.ggml.{key}" for key in ("model", "pre", "tokens", "token_type"))
_KINDS_WITH_REGEXES = ("gpt2", "gemma4", "hybriddna", "whitespace")
_OTHER_KINDS = {"llama": ("SentencePiece", "llama-2"), "t5": ("Unigram", "t5"), "bert": ("WordPiece", "bert")}
# Unknown, control and user-defined: those that llama.cpp cuts out first.
_SPECIAL_TYPES = frozenset({2, 3, 4})
_LATER_SHARD = re.compile(r"-(?!00001)\d{5}-of-\d{5}\.gguf$")
_FALLBACK = "default"
_FALLBACK_NOTE = (
    f"it names no pre-tokenizer in {_PRE}, so llama.cpp falls back on llama.cpp:{_FALLBACK}, as we do. That "
    "is seldom the model's own split, and a known cause of bad output: convert the model again"
)


def read_gguf(path: Path, label: str) -> Model:
    with naming(label):
        metadata = read_metadata(path, (_KIND, _PRE, _TOKENS, _TYPES))
        if _KIND not in metadata:
            cause = "pass the first shard" if _LATER_SHARD.search(path.name) else "pass the main model's file"
            raise ModelError(f"it holds no tokenizer; {cause}")
        kind, pre = _name(metadata, _KIND), _name(metadata, _PRE)
        if kind not in _KINDS_WITH_REGEXES:
            what, entry = _OTHER_KINDS.get(kind, (repr(kind[:40]), ""))
            raise ModelError(
                f"its tokenizer is {what}, which has no regex, whatever {_PRE} says; pass the model's "
                "tokenizer.json" + (f", or the catalogue's {entry}" if entry else "")
            )
        pre = "gemma4" if kind == "gemma4" else pre or _FALLBACK
        model = llama_cpp.model_split(pre)
    if pre == _FALLBACK:
        model = replace(model, notes=(_FALLBACK_NOTE,))
    source = f"{label}, whose pre-tokenizer is {pre}: {model.source}"
    tokens = special_tokens.distinct(_special(metadata))
    vocabulary = path.absolute() if metadata.get(_TOKENS) else None
    return replace(model, name=label, source=source, special_tokens=tokens, vocabulary=vocabulary)


def choose_in(folder: Path) -> Path | None:
    """Such a folder often has several sizes of one model, its later shards, and a projector for images."""
    paths = [
        path
        for path in sorted(folder.iterdir())
        if path.suffix.lower() == SUFFIX
        and not path.name.startswith(".")
        and not _LATER_SHARD.search(path.name)
    ]
    if len(paths) < 2:
        return next(iter(paths), None)
    by_split: dict[tuple[str, str], Path] = {}
    for path in paths:
        with naming(path):
            if _KIND in (metadata := read_metadata(path, (_KIND, _PRE))):
                by_split.setdefault((_name(metadata, _KIND), _name(metadata, _PRE)), path)
    first, *others = by_split.values() or paths[:1]
    if others:
        raise ModelError(f"{first} and {others[0].name} name different pre-tokenizers; pass one of the files")
    return first


def _name(metadata: Metadata, key: str) -> str:
    if not isinstance(value := metadata.get(key, b""), bytes):
        raise ModelError(f"its {key} is not a string")
    return value.decode(errors="replace")


def _special(metadata: Metadata) -> Iterator[SpecialToken]:
    tokens, types = metadata.get(_TOKENS), metadata.get(_TYPES)
    if isinstance(tokens, list) and isinstance(types, tuple):
        for number, (token, kind) in enumerate(zip(tokens, types, strict=False)):
            # The converter fills the vocabulary up with tokens that the model never had.
            if kind in _SPECIAL_TYPES and token != b"[PAD%d]" % number:
                yield SpecialToken(token.decode(errors="replace"))
