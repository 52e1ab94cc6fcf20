"""Reads the normalizer and the pre-tokenizer of a Hugging Face tokenizer.json."""

import json
from dataclasses import replace
from pathlib import Path
from typing import Any

from pretok_bench.errors import ModelError
from pretok_bench.models.chain import Model, SpecialToken
from pretok_bench.models.formats import normalizers, special_tokens, tekken
from pretok_bench.models.formats.pre_tokenizers import Chain
from pretok_bench.models.formats.reading import naming, read_text

FILE_NAME = "tokenizer.json"
MAX_FILE_BYTES = 256 << 20


def read_json_model(path: Path, label: str) -> Model:
    """Takes a whole tokenizer.json, just its pre_tokenizer object, or a tekken.json."""
    model, has_vocabulary = parse_json_model(read_text(path, MAX_FILE_BYTES), label)
    return replace(model, vocabulary=path.absolute()) if has_vocabulary else model


def parse_json_model(text: str, label: str) -> tuple[Model, bool]:
    """With whether the text holds a vocabulary."""
    with naming(label):
        try:
            document = _parse(text)
            return _model(document, label), _holds_vocabulary(document)
        except RecursionError as error:
            raise ModelError("it is nested too deeply") from error


def _holds_vocabulary(document: Any) -> bool:
    match document:
        case {"model": {"vocab": entries}} | {"vocab": entries}:
            return bool(entries)
    return False


def _parse(text: str) -> Any:
    try:
        return json.loads(text)
    except ValueError as error:
        hint = "" if text.lstrip().startswith("{") else "; a pattern file's name must end in .toml"
        raise ModelError(f"not valid JSON ({error}){hint}") from error


def _model(document: Any, label: str) -> Model:
    chain = Chain()
    tokens: tuple[SpecialToken, ...] = ()
    normalizer = None
    match document:
        case {"pre_tokenizer": _} | {"normalizer": _} | {"model": dict()}:
            normalizer = normalizers.steps_of(document.get("normalizer"))
            chain.add_piece_normalizer(document.get("piece_normalizer"))
            chain.add(document.get("pre_tokenizer"))
            try:
                tokens = special_tokens.from_added_tokens(document.get("added_tokens") or [])
            except ModelError as error:
                # The split needs none of them.
                chain.note(f"'added_tokens' is left out: {error}")
        case {"config": {"pattern": _}} | {"config": _, "vocab": list()}:
            return tekken.tekken_model(document, label)
        case {"type": _} | None:
            chain.add(document)
        case _:
            raise ModelError(
                f"it has no 'pre_tokenizer', so it is not a {FILE_NAME} and holds no regex; "
                f"pass the model's {FILE_NAME}, {tekken.FILE_NAME} or GGUF file"
            )
    return replace(chain.model(label, label, normalizer), special_tokens=tokens)
