"""How each tokenizer library is loaded and called: `str` in, `list[int]` out, added tokens recognised."""

from __future__ import annotations

import base64
import importlib.metadata
import importlib.util
import os
import re
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any, NamedTuple, TypedDict

from ...errors import UnsupportedError


class Files(TypedDict):
    """One vocabulary, in the two forms that libraries read."""

    tokenizer_json: str
    adds_tokens: bool
    """Whether the post-processor puts special tokens around a text."""
    ranks: str
    """A .tiktoken file."""
    added_tokens: dict[str, int]
    patterns: dict[str, str]
    """The split regex to go with the ranks, by the engine that is to run it."""
    why_no_ranks: str
    beyond_ranks: dict[str, str]
    """The added tokens that a library which loads ranks cannot express, each with the reason."""


class Calls(NamedTuple):
    single: Callable[[str], list[int]]
    batch: Callable[[list[str]], list[list[int]]] | None
    named: str
    """Which of the library's calls these are, for the report."""
    prepare: Callable[[list[str]], object] | None = None
    """Is shown the texts beforehand, off the clock."""


CallsBySpecialTokens = dict[bool, Calls]
"""By whether the post-processor's special tokens are added."""


class Adapter(NamedTuple):
    module: str
    distribution: str
    load: Callable[[Any, Files, int], CallsBySpecialTokens]
    """Given the imported module and the number of threads."""
    ranks_engine: str = ""
    """For a library that loads ranks and a regex, not a tokenizer.json: the engine that runs the regex."""
    tokenizers_version: Callable[[str], str] | None = None
    """For a library that splits with the code of HF tokenizers: the version of that, given its own."""

    def why_unavailable(self) -> str | None:
        is_installed = importlib.util.find_spec(self.module)
        return None if is_installed else f"not installed (pip install {self.distribution})"

    def version(self) -> str:
        try:
            return importlib.metadata.version(self.distribution)
        except importlib.metadata.PackageNotFoundError:
            return str(getattr(importlib.import_module(self.module), "__version__", ""))


def set_environment(threads: int) -> None:
    """Call it before a library is imported."""
    os.environ["RAYON_NUM_THREADS"] = os.environ["FASTOKENS_BPE_THREADS"] = str(threads)
    os.environ["TOKENIZERS_PARALLELISM"] = str(threads > 1).lower()
    # These remember whole inputs, so a warm pass would encode nothing.
    for variable in ("FASTOKENS_INPUT_CACHE", "FASTOKENS_SEGMENT_CACHE"):
        os.environ.pop(variable, None)


def _from_ranks(library: Any, files: Files, engine: str) -> Any:
    """An Encoding of tiktoken, or of TokenDagger, which copies its interface."""
    if engine not in files["patterns"]:
        raise UnsupportedError(files["why_no_ranks"])
    rows = map(bytes.split, Path(files["ranks"]).read_bytes().splitlines())
    return library.Encoding(
        "pretok-bench",
        pat_str=files["patterns"][engine],
        mergeable_ranks={base64.b64decode(token): int(rank) for token, rank in rows},
        special_tokens=files["added_tokens"],
    )


def token_finder(tokens: Iterable[str]) -> re.Pattern[str]:
    return re.compile("|".join(map(re.escape, sorted(tokens, key=len, reverse=True))) or "(?!)")


def _tiktoken(library: Any, files: Files, threads: int) -> CallsBySpecialTokens:
    encoding, find = _from_ranks(library, files, "fancy"), token_finder(files["added_tokens"]).findall

    # `encode` converts the whole set of allowed tokens on each call, which outlasts encoding a line.
    def single(text: str) -> Any:
        if found := find(text):
            return encoding.encode(text, allowed_special=set(found), disallowed_special=())
        return encoding.encode_ordinary(text)

    def batch(texts: list[str]) -> Any:
        if found := {token for text in texts for token in find(text)}:
            return encoding.encode_batch(
                texts, num_threads=threads, allowed_special=found, disallowed_special=()
            )
        return encoding.encode_ordinary_batch(texts, num_threads=threads)

    named = "encode_ordinary and its batch form, after a search for added tokens; encode where one is found"
    return {False: Calls(single, batch, named)}


def _tokendagger(library: Any, files: Files, threads: int) -> CallsBySpecialTokens:
    encoding, find = _from_ranks(library, files, "pcre2"), token_finder(files["added_tokens"]).findall
    allowed: dict[str, set[str]] = {}
    allowed_in_batch: set[str] = set()

    # Version 0.1.1 loses text when it is allowed several tokens, even ones that do not occur.
    def prepare(texts: list[str]) -> None:
        allowed.clear()
        allowed.update((text, set(found)) for text in texts if (found := find(text)))
        allowed_in_batch.clear()
        allowed_in_batch.update(*allowed.values())

    calls = Calls(
        lambda text: encoding.encode(text, allowed_special=allowed.get(text, ())),
        lambda texts: encoding.encode_batch(texts, num_threads=threads, allowed_special=allowed_in_batch),
        "encode and encode_batch, told off the clock which added tokens occur",
        prepare,
    )
    return {False: calls}


def _with_encodings(single: Callable[..., Any], batch: Callable[..., Any]) -> CallsBySpecialTokens:
    """For the libraries that return objects with `ids`."""

    def calls(special: bool) -> Calls:
        return Calls(
            lambda text: single(text, add_special_tokens=special).ids,
            lambda texts: [encoding.ids for encoding in batch(texts, add_special_tokens=special)],
            "encode and encode_batch",
        )

    return {False: calls(False), True: calls(True)}


def _tokenizers(library: Any, files: Files, threads: int) -> CallsBySpecialTokens:
    tokenizer = library.Tokenizer.from_file(files["tokenizer_json"])
    if hasattr(tokenizer, "compile"):
        library.set_max_threads(threads)
        compiled = tokenizer.compile()
        return _with_encodings(compiled.encode, compiled.encode_batch)
    if not (fast := getattr(tokenizer, "encode_batch_fast", None)):
        return _with_encodings(tokenizer.encode, tokenizer.encode_batch)

    # The fast form leaves out the offsets, which no other library computes. There is none for one text.
    def calls(special: bool) -> Calls:
        return Calls(
            lambda text: fast([text], add_special_tokens=special)[0].ids,
            lambda texts: [encoding.ids for encoding in fast(texts, add_special_tokens=special)],
            "encode_batch_fast, for single texts too",
        )

    return {False: calls(False), True: calls(True)}


def _fastokens(library: Any, files: Files, threads: int) -> CallsBySpecialTokens:
    tokenizer = library.Tokenizer.from_file(files["tokenizer_json"])
    return _with_encodings(tokenizer.encode, tokenizer.encode_batch)


def _splintr(library: Any, files: Files, threads: int) -> CallsBySpecialTokens:
    tokenizer = library.from_json(files["tokenizer_json"])
    named = "encode_raw, or encode to add special tokens, and encode_batch"
    # Its batch call always runs the post-processor.
    return {
        False: Calls(tokenizer.encode_raw, None if files["adds_tokens"] else tokenizer.encode_batch, named),
        True: Calls(tokenizer.encode, tokenizer.encode_batch, named),
    }


def _gigatoken(library: Any, files: Files, threads: int) -> CallsBySpecialTokens:
    tokenizer = library.Tokenizer.from_json(Path(files["tokenizer_json"]).read_bytes())
    encode = tokenizer.backend.encode
    calls = Calls(
        lambda text: encode(text).tolist(),
        lambda texts: tokenizer.encode_batch_list(texts, parallel=threads > 1),
        "backend.encode with tolist, and encode_batch_list",
    )
    return {False: calls}


def _sarf(library: Any, files: Files, threads: int) -> CallsBySpecialTokens:
    tokenizer = library.SARFTokenizer(files["tokenizer_json"])

    def calls(special: bool) -> Calls:
        return Calls(
            lambda text: tokenizer.encode(text, add_special_tokens=special),
            lambda texts: tokenizer.encode_batch(texts, add_special_tokens=special),
            "encode and encode_batch",
        )

    return {False: calls(False), True: calls(True)}


ADAPTERS = {
    "tokenizers": Adapter("tokenizers", "tokenizers", _tokenizers, tokenizers_version=lambda own: own),
    "tiktoken": Adapter("tiktoken", "tiktoken", _tiktoken, "fancy"),
    "splintr": Adapter("splintr", "splintr-rs", _splintr),
    "tokendagger": Adapter("tokendagger", "tokendagger", _tokendagger, "pcre2"),
    "gigatoken": Adapter("gigatoken", "gigatoken", _gigatoken),
    "fastokens": Adapter("fastokens", "fastokens", _fastokens),
    "sarf": Adapter("deeplatent", "deeplatent-nlp", _sarf, tokenizers_version=lambda _: "0.x"),
}


def splintr_ranks(library: Any, name: str) -> tuple[dict[bytes, int], dict[str, int]]:
    """The ranks and special tokens of a vocabulary that splintr bundles, less the tokens of its own."""
    tokenizer, size = library.Tokenizer.from_pretrained(name), library.base_vocab_size(name)
    special = {token: number for token, number in tokenizer.special_tokens().items() if number < size}
    ranks = {}
    for number in sorted({*range(size)} - {*special.values()}):
        try:
            ranks[tokenizer.decode_token_bytes(number)] = number
        except ValueError:  # The id is not in use.
            continue
    ranks.pop(b"", None)
    return ranks, special
