"""A tokenizer's file, or a folder that holds one, to its model."""

import os
from pathlib import Path

from pretok_bench.errors import ModelError
from pretok_bench.models.chain import Model
from pretok_bench.models.formats import gguf, gguf_header, no_regex, tekken, tokenizer_json
from pretok_bench.models.formats.reading import head

USUAL_NAMES = (tokenizer_json.FILE_NAME, tekken.FILE_NAME)
"""In the order in which they are looked for."""


def read_tokenizer(path: Path, label: str) -> Model:
    # By its content: Ollama keeps such files under their hashes.
    if head(path).startswith(gguf_header.MAGIC):
        return gguf.read_gguf(path, label)
    try:
        is_named_gguf = path.suffix.lower() == gguf.SUFFIX
        return (gguf.read_gguf if is_named_gguf else tokenizer_json.read_json_model)(path, label)
    except ModelError:
        better = None if path.name in USUAL_NAMES else _usual_file(path.parent)
        if reason := no_regex.explain(path, better):
            raise ModelError(f"{label} is {reason}") from None
        raise


def holds_model(path: Path) -> bool:
    """An output folder or a program can have a model's name too."""
    if os.path.isdir(path):
        return bool(_usual_file(path) or any(path.glob(f"*{gguf.SUFFIX}")))
    try:
        return os.path.isfile(path) and bool(
            head(path).startswith(gguf_header.MAGIC) or tokenizer_json.read_json_model(path, path.name)
        )
    except ModelError:
        return False


def tokenizer_in(folder: Path, label: str) -> Path:
    try:
        if path := _usual_file(folder) or gguf.choose_in(folder):
            return path
        # The tokenizer's own files sort after the weights and the settings, and say the most.
        others = sorted(folder.iterdir(), reverse=True)[:100]
    except OSError as error:
        raise ModelError(f"cannot read {label}: {error.strerror}") from error
    reasons = (
        f"; its {path.name} is {reason}" for path in others if (reason := no_regex.explain(path, None))
    )
    raise ModelError(f"the folder {label} holds no {', '.join(USUAL_NAMES)} or GGUF file{next(reasons, '')}")


def name_of(path: Path) -> str:
    """Most such files have the same name, and it is their folder that tells which model they are."""
    folder = Path(os.path.abspath(path)).parent.name
    return folder if path.name in USUAL_NAMES and folder else path.stem


def _usual_file(folder: Path) -> Path | None:
    return next((folder / name for name in USUAL_NAMES if os.path.exists(folder / name)), None)
