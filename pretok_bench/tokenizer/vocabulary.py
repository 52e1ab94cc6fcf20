"""A vocabulary: the bytes of its tokens, and the ids of a piece."""

import json
import os
import re
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from itertools import chain
from pathlib import Path
from typing import Any

from pretok_bench import models
from pretok_bench.errors import ModelError, PretokError, describe, needing
from pretok_bench.loading import split_alike
from pretok_bench.models.chain import Model
from pretok_bench.models.files import holds_model
from pretok_bench.tokenizer import byte_level
from pretok_bench.tokenizer.normalizer import Normalizer
from pretok_bench.tokenizer.vocabulary_files import (
    VocabularyFile,
    holds_ranks,
    ids_by_token,
    parse_vocabulary,
    read_vocabulary,
)

NO_VOCABULARY = "with --vocab, this would also look for texts whose token ids change"

_CACHED_PIECES = 1 << 18
_MAX_CACHED_BYTES = 256
_BYTE_TOKEN = re.compile(r"<0x([0-9A-F]{2})>")


class _PieceCache(dict[bytes, Sequence[int]]):
    """Unlike `lru_cache`, it leaves out long pieces: where a model never cuts, each is a whole text."""

    def __init__(self, encode: Callable[[bytes], Sequence[int]]) -> None:
        self._encode = encode

    def __missing__(self, piece: bytes) -> Sequence[int]:
        ids = self._encode(piece)
        if len(self) == _CACHED_PIECES:
            self.clear()
        if len(piece) <= _MAX_CACHED_BYTES:
            self[piece] = ids
        return ids


class Vocabulary:
    """Only `encode` and `ids` need the tokenizers library."""

    def __init__(self, name: str, file: VocabularyFile, path: Path | None = None) -> None:
        self.name, self.file, self.path = name, file, path

    def __reduce__(self) -> tuple[Any, ...]:
        return Vocabulary, (self.name, self.file, self.path)

    @cached_property
    def tokens(self) -> dict[int, bytes]:
        """The text that each ordinary token stands for, by id. Added tokens are in `file.added_ids`."""
        bytes_of = byte_level.unspelled if self.file.space is None else self._bytes_of
        prefix = self.file.model.get("continuing_subword_prefix") or ""
        suffix = self.file.model.get("end_of_word_suffix") or ""
        return {
            id_: data
            for token, id_ in sorted(ids_by_token(self.file.model).items(), key=lambda entry: entry[1])
            if token not in self.file.added_ids
            and (data := bytes_of(token.removeprefix(prefix).removesuffix(suffix) or token))
        }

    def ids(self, pieces: Iterable[bytes]) -> list[int]:
        """Of a text that was cut into these pieces."""
        return [*chain.from_iterable(map(self.encode, pieces))]

    @cached_property
    def encode(self) -> Callable[[bytes], Sequence[int]]:
        """From one piece to its ids. The first use builds the library's tokenizer, or says why it cannot."""
        with needing("running a vocabulary", "tokenizers"):
            from tokenizers import Tokenizer  # It is optional.
        model = self.file.model
        if model.get("type") == "BPE" and "merges" not in model:
            model = model | {"merges": byte_level.merges_of(model["vocab"])}
        document = {"version": "1.0", "added_tokens": (), "pre_tokenizer": None, "model": model}
        try:
            tokenizer = Tokenizer.from_str(json.dumps(document))
            if hasattr(tokenizer, "compile"):  # From 1.0 on.
                tokenizer = tokenizer.compile()
        except Exception as error:  # The library raises nothing narrower.
            raise self._refusal(error) from error

        def encode(piece: bytes) -> Sequence[int]:
            try:
                return tuple(tokenizer.encode(self.spelled(piece)).ids)
            except Exception as error:
                raise self._refusal(error) from error

        return _PieceCache(encode).__getitem__

    def spelled(self, piece: bytes) -> str:
        """As the tokens are written. A faulty splitter's piece may hold part of a character."""
        if self.file.space is None:
            return byte_level.spelled(piece)
        return piece.decode(errors="replace").replace(" ", self.file.space)

    def _bytes_of(self, token: str) -> bytes:
        if self.file.model.get("byte_fallback") and (found := _BYTE_TOKEN.fullmatch(token)):
            return bytes.fromhex(found[1])
        return token.replace(self.file.space or " ", " ").encode(errors="replace")

    def _refusal(self, error: Exception) -> ModelError:
        return ModelError(f"tokenizers cannot run the vocabulary of {self.name}: {describe(error)}")


def load_vocabulary(spec: str | os.PathLike[str], name: str | None = None) -> Vocabulary:
    """From a tokenizer.json, GGUF, tekken.json or .tiktoken file, a folder, or a Hugging Face id."""
    name = name or os.fspath(spec)
    path = _ranks_in(Path(spec).expanduser()) or models.tokenizer_file(spec, split_alike)
    if not path:
        raise ModelError(
            f"{name} is a split pattern with no vocabulary; give a tokenizer.json, a GGUF file, a "
            "tekken.json, a .tiktoken file, a folder or a Hugging Face id"
        )
    return Vocabulary(name, read_vocabulary(path, name), path)


def has_vocabulary(model: Model) -> bool:
    return bool(model.vocabulary or model.vocabulary_data)


def require_vocabulary(spec: str | None, owners: Sequence[Model], encodes: bool = True) -> Vocabulary | None:
    """The one that was asked for, or else the first model's own, or None. One that cannot be run raises."""
    owner = next(filter(has_vocabulary, owners), None)
    if spec is not None:
        vocabulary = load_vocabulary(spec)
    elif owner and owner.vocabulary:
        vocabulary = load_vocabulary(owner.vocabulary, owner.name)
    elif owner and owner.vocabulary_data:
        vocabulary = Vocabulary(owner.name, parse_vocabulary(owner.vocabulary_data.decode(), owner.name))
    else:
        return None
    if encodes:
        vocabulary.encode(b"a")
        for model in owners:
            _require_encodable(model)
    return vocabulary


def choose_vocabulary(
    spec: str | None, owners: Sequence[Model], note: Callable[[str], object], encodes: bool = True
) -> Vocabulary | None:
    """As `require_vocabulary`, but a model's own vocabulary that cannot be run is left out with a note."""
    try:
        return require_vocabulary(spec, owners, encodes)
    except PretokError as error:
        if spec is not None:
            raise
        note(f"token ids are left out: {error}")
        return None


def _require_encodable(model: Model) -> None:
    if model.prefix and model.prefix.first_only and Normalizer(model.normalizer).may_move_start():
        raise ModelError(
            f"cannot reproduce the ids of {model.name}: with the scheme `first`, tokenizers leaves the "
            "prefix out when the normalizer removes the start of a text"
        )


def _ranks_in(folder: Path) -> Path | None:
    """For a folder that has nothing better."""
    if not os.path.isdir(folder) or holds_model(folder):
        return None
    return next(filter(holds_ranks, sorted([*folder.glob("*.tiktoken"), *folder.glob("*.model")])), None)
