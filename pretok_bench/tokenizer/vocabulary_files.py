"""The four kinds of file that hold a vocabulary, each read into the terms of tokenizer.json."""

import base64
import codecs
import json
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from pretok_bench.errors import ModelError
from pretok_bench.models.chain import SpecialToken
from pretok_bench.models.formats import gguf, gguf_header, no_regex, special_tokens, tekken
from pretok_bench.models.formats.reading import head, naming, read_text, typed
from pretok_bench.models.formats.tokenizer_json import MAX_FILE_BYTES
from pretok_bench.tokenizer import byte_level
from pretok_bench.tokenizer.byte_level import Document

_FORMATS = "give a tokenizer.json, a GGUF file, a tekken.json or a .tiktoken file"
_LINE_OF_RANKS = re.compile(rb"\s*[A-Za-z0-9+/]+=*[ \t]+\d+[ \t]*[\r\n]")
_GGUF_KEYS = [f"tokenizer.ggml.{key}" for key in ("model", "pre", "tokens", "token_type", "merges")]
_GGUF_NORMAL, _GGUF_UNUSED, _GGUF_BYTE = 1, 5, 6
# A GGUF file does not say so. llama.cpp knows it by the name of the pre-tokenizer.
_IGNORING_MERGES = (
    *("llama3", "llama-v3", "llama-bpe", "falcon3", "falcon-h1", "midm-2.0", "jina-v5-nano", "lfm2"),
    *("minicpm5", "youtu", "glm4", "glm5", "tekken", "pixtral", "tekken-num3", "inkling2"),
    *("granite-embed-multi-97m", "nemotron-3.5-embed"),
)


@dataclass(frozen=True)
class VocabularyFile:
    kind: str
    """One of tokenizer.json, GGUF, tekken.json and .tiktoken."""
    model: Document
    """As in tokenizer.json, but a BPE without "merges" merges by rank."""
    space: str | None
    """How its tokens spell a space. None if they spell bytes, as ByteLevel does."""
    added_ids: dict[str, int] = field(default_factory=dict)
    cut_out: tuple[SpecialToken, ...] = ()
    """The added tokens that its own library looks for in a text."""
    has_options: bool = False
    """It asks for padding, truncation or dropout, which we leave out."""


def ids_by_token(model: Document) -> dict[str, int]:
    """Unigram lists its tokens with their scores."""
    entries = model["vocab"]
    return entries if isinstance(entries, dict) else {token: id_ for id_, (token, _) in enumerate(entries)}


def holds_ranks(path: Path) -> bool:
    """Llama 3 and Kimi name such a file *.model."""
    start = head(path).removeprefix(codecs.BOM_UTF8)
    return path.suffix.lower() == ".tiktoken" or bool(_LINE_OF_RANKS.match(start))


def read_vocabulary(path: Path, label: str) -> VocabularyFile:
    if head(path).startswith(gguf_header.MAGIC):
        with naming(label):
            return _from_gguf(path)
    if holds_ranks(path):
        return _from_tiktoken(read_text(path, MAX_FILE_BYTES), label)
    try:
        text = read_text(path, MAX_FILE_BYTES)
        with naming(label):
            return _from_json(text)
    except ModelError:
        if reason := no_regex.explain(path, None):
            raise ModelError(f"{label} is {reason.partition(', which')[0]}; {_FORMATS}") from None
        raise


def parse_vocabulary(text: str, label: str) -> VocabularyFile:
    """From what a live object would save."""
    return _from_json(text) if text.startswith("{") else _from_tiktoken(text, label)


def _from_json(text: str) -> VocabularyFile:
    try:
        document = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise ModelError(f"not valid JSON ({error}); {_FORMATS}") from error
    try:
        match document:
            case {"model": {"vocab": dict() | list() as entries}} if entries:
                return _from_tokenizer_json(document)
            case {"config": dict(), "vocab": [_, *_]}:
                return _from_tekken(document)
    except ModelError:
        raise
    except (KeyError, TypeError, ValueError) as error:
        raise ModelError(f"its tokens are malformed ({error!r:.80})") from error
    raise ModelError(f"it holds no vocabulary; {_FORMATS}")


def _from_tokenizer_json(document: Document) -> VocabularyFile:
    # Dropout would make the ids random.
    model = {key: value for key, value in document["model"].items() if key != "dropout"}
    if model.get("type") == "BPE":
        typed(model, "merges", list)
    ids = ids_by_token(model)
    _require_ids(ids)
    cut_out = special_tokens.from_added_tokens(document.get("added_tokens") or [])
    # tokenizers takes no notice of the ids that the file gives its added tokens, and leaves no gap.
    added_ids, free = {}, len(ids)
    for token in cut_out:
        added_ids[token.content] = ids.get(token.content, free)
        free = max(free, added_ids[token.content] + 1)
    # Format 2.0 has ByteLevel as a flag of the model.
    space = None if model.pop("byte_level", False) else _space_in(document)
    has_options = any([document.get("padding"), document.get("truncation"), document["model"].get("dropout")])
    return VocabularyFile("tokenizer.json", model, space, added_ids, cut_out, has_options)


def _space_in(document: Document) -> str | None:
    space = " "
    for component in ("normalizer", "piece_normalizer", "pre_tokenizer"):
        for step in byte_level.steps(document.get(component)):
            match step:
                case {"type": "ByteLevel"}:
                    return None
                case {"type": "Metaspace", "replacement": str(sign)}:
                    space = sign
                case {"type": "Replace", "pattern": {"String": " "}, "content": str(sign)} if sign:
                    space = sign
    return space


def _from_tekken(document: Document) -> VocabularyFile:
    """Its special tokens take the first ids. mistral-common never looks for them in a text."""
    special = tekken.tekken_model(document, "").special_tokens
    first = typed(document["config"], "default_num_special_tokens", int)
    entries = document["vocab"][: typed(document["config"], "default_vocab_size", int) - first]
    ranks = {base64.b64decode(entry["token_bytes"]): first + entry["rank"] for entry in entries}
    return _of_ranks("tekken.json", ranks, {token.content: id_ for id_, token in enumerate(special)})


def _from_tiktoken(text: str, label: str) -> VocabularyFile:
    ranks = {}
    for number, line in enumerate(text.splitlines(), 1):
        try:
            if line.strip():
                token, rank = line.split()
                # Whisper's file writes its empty token as "=".
                ranks[base64.b64decode(token, validate=token != "=")] = int(rank)
        except ValueError:
            raise ModelError(f"{label}, line {number}: expected a token in base64 and its rank") from None
    with naming(label):
        return _of_ranks(".tiktoken", ranks, {})


def _of_ranks(kind: str, ranks: Mapping[bytes, int], added_ids: dict[str, int]) -> VocabularyFile:
    ids = {byte_level.spelled(token): rank for token, rank in ranks.items() if token}
    _require_ids(ids)
    if missing := [byte for byte in range(256) if bytes([byte]) not in ranks]:
        raise ModelError(f"it has no token for the byte 0x{missing[0]:02X}, so it cannot encode every text")
    return VocabularyFile(kind, {"type": "BPE", "vocab": ids, "ignore_merges": True}, None, added_ids)


def _from_gguf(path: Path) -> VocabularyFile:
    metadata = gguf_header.read_metadata(path, _GGUF_KEYS)
    kind, pre, tokens, types, merges = map(metadata.get, _GGUF_KEYS)
    if kind not in (b"gpt2", b"gemma4"):
        # It names the kind, such as SentencePiece, or says that this is a later shard.
        gguf.read_gguf(path, "we cannot run its vocabulary")
    if not (isinstance(tokens, list) and isinstance(merges, list) and isinstance(types, tuple | None)):
        raise ModelError("it lacks the tokens or the merges of a BPE")
    ids, added_ids = {}, {}
    for id_, (token, type_) in enumerate(zip(tokens, types or [_GGUF_NORMAL] * len(tokens), strict=False)):
        # The converter fills the vocabulary up with tokens that the model never had.
        if type_ != _GGUF_UNUSED and token != b"[PAD%d]" % id_:
            ids[text := token.decode(errors="replace")] = id_
            if type_ not in (_GGUF_NORMAL, _GGUF_BYTE):
                added_ids[text] = id_
    has_byte_tokens = _GGUF_BYTE in (types or ())
    model = {
        "type": "BPE",
        "vocab": ids,
        "merges": [merge.decode(errors="replace").split(" ") for merge in merges],
        "byte_fallback": has_byte_tokens,
        "ignore_merges": pre in [name.encode() for name in _IGNORING_MERGES],
    }
    cut_out = special_tokens.distinct(map(SpecialToken, added_ids))
    return VocabularyFile("GGUF", model, "▁" if has_byte_tokens else None, added_ids, cut_out)


def _require_ids(ids: Mapping[Any, Any]) -> None:
    for token, id_ in ids.items():
        if not isinstance(token, str):
            raise ModelError(f"the token {token!r:.40} is not a string")
        if type(id_) is not int or not 0 <= id_ < 1 << 32:
            raise ModelError(f"the id of {token!r:.40} is {id_!r:.40}, not an unsigned 32-bit integer")
