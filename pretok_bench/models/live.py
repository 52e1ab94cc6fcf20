"""The model that a tokenizer object really runs, which need not be that of its file."""

import sys
from base64 import b64encode
from dataclasses import replace
from typing import Any

from pretok_bench.errors import ModelError
from pretok_bench.models.chain import Behavior, Model, SpecialToken, Stage
from pretok_bench.models.formats import special_tokens
from pretok_bench.models.formats.tokenizer_json import parse_json_model
from pretok_bench.syntax.dialect import Dialect


def live_model(tokenizer: Any) -> Model:
    """Takes a tokenizers.Tokenizer, a fast tokenizer of transformers, or a tiktoken.Encoding."""
    if _is_instance(tokenizer, "tiktoken", "Encoding"):
        return _of_tiktoken(tokenizer)
    if _is_instance(tokenizer, "tokenizers", "CompiledTokenizer"):
        raise TypeError("a CompiledTokenizer does not show its split: pass the Tokenizer that you compiled")
    backend = getattr(tokenizer, "backend_tokenizer", tokenizer)
    if not _is_instance(backend, "tokenizers", "Tokenizer"):
        raise TypeError(
            "a model must be a name or a path, a tokenizers.Tokenizer, a fast tokenizer of transformers or "
            f"a tiktoken.Encoding, not {type(tokenizer).__name__}"
        )
    name = str(getattr(tokenizer, "name_or_path", "") or type(tokenizer).__name__)
    try:
        text = backend.to_str()
    except Exception as error:  # The library raises no narrower type for a component written in Python.
        raise ModelError(f"{name}: tokenizers cannot describe it: {error}") from error
    model, has_vocabulary = parse_json_model(text, name)
    return replace(model, vocabulary_data=text.encode()) if has_vocabulary else model


def _is_instance(value: object, library: str, class_name: str) -> bool:
    # Whoever holds such an object has imported its library, and others should not wait for that.
    return isinstance(value, getattr(sys.modules.get(library), class_name, ()))


def _of_tiktoken(encoding: Any) -> Model:
    """These attributes look private, but they are how tiktoken's own README extends an encoding."""
    ranks = encoding._mergeable_ranks.items()
    return Model(
        encoding.name,
        (Stage(encoding._pat_str, Dialect.FANCY_REGEX, Behavior.REMOVED, invert=True),),
        encoding.name,
        special_tokens=special_tokens.distinct(map(SpecialToken, encoding._special_tokens)),
        vocabulary_data=b"".join(b"%s %d\n" % (b64encode(token), rank) for token, rank in ranks),
        normalizer=(),
    )
