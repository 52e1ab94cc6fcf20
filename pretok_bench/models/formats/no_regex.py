"""Files that lie beside a model and hold no regex. Only a file that has failed to load is held to these."""

import codecs
import re
from pathlib import Path

from pretok_bench.models.formats.reading import head

_IN_THE_CODE = (
    "name the model, such as cl100k_base, o200k_base or llama-3, or give its pattern as regex:R or with "
    "--regex; for token ids, pass this file as --vocab"
)
_BY_NAME = "pass the model's tokenizer.json or Hugging Face id, or a name from `pretok-bench list`"

_SETTINGS = r"((tokenizer_|generation_)?config|special_tokens_map|added_tokens|params)\.json"
# What it is, its name, its first bytes, and what to pass instead.
_KINDS: tuple[tuple[str, str | None, bytes | None, str], ...] = (
    ("a list of tiktoken ranks", r".*\.tiktoken", rb"[A-Za-z0-9+/]+=* \d+\r?\n", _IN_THE_CODE),
    ("a SentencePiece model", None, rb"\n[\x01-\x7f]\n[\x01-\x7f].{1,127}\x15", _BY_NAME),
    ("a list of BPE merges", r"merges\.txt|.*\.bpe", rb"#version: ", _BY_NAME),
    ("a vocabulary", r"vocab\.(json|txt)|encoder\.json", rb'\{(\s*"([^"\\]|\\.)+": ?\d+,){8}', _BY_NAME),
    ("a file of settings", _SETTINGS, None, _BY_NAME),
    ("a file of weights", r".*\.(safetensors|bin|pt|pth|onnx)", None, _BY_NAME),
)


def explain(path: Path, better: Path | None) -> str | None:
    """Why the file is of no use, and what to pass: `better`, if there is such a file."""
    first = head(path).removeprefix(codecs.BOM_UTF8)
    if first.startswith(b"version https://git-lfs"):
        return "a Git LFS pointer; fetch the file with `git lfs pull`"
    for what, name, start, advice in _KINDS:
        if (start and re.match(start, first, re.DOTALL)) or (name and re.fullmatch(name, path.name.lower())):
            return f"{what}, which holds no regex; {f'pass {better}' if better else advice}"
    return None
