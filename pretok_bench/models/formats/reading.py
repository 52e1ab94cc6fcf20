"""What the readers of model files share."""

import codecs
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from difflib import get_close_matches
from pathlib import Path
from typing import Any, TypeVar

from pretok_bench import outputs
from pretok_bench.errors import ModelError, PatternError

_Value = TypeVar("_Value")

_TYPE_NAMES = {str: "a string", bool: "true or false", int: "a whole number", list: "a list"}


def read_text(path: Path, limit_bytes: int) -> str:
    outputs.protect([path], "a model file")
    try:
        if path.stat().st_size > limit_bytes:
            raise ModelError(f"{path} is larger than the limit of {limit_bytes >> 20} MiB")
        text = path.read_bytes().decode().removeprefix("\ufeff")
    except OSError as error:
        raise ModelError(f"cannot read {path}: {error.strerror}") from error
    except UnicodeDecodeError as error:
        is_utf16 = error.object.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
        cause = "it is UTF-16" if is_utf16 else "it may be Latin-1"
        raise ModelError(
            f"{path}: invalid UTF-8 at byte offset {error.start}; {cause}, so save it as UTF-8"
        ) from error
    if not text or text.isspace():
        raise ModelError(f"{path} is empty")
    if "\0" in text[:2]:
        raise ModelError(f"{path} looks like UTF-16; save it as UTF-8")
    return text


def head(path: Path) -> bytes:
    """The first bytes of a regular file. A pipe is left unread."""
    with suppress(OSError):
        if path.is_file():
            with path.open("rb") as file:
                return file.read(512)
    return b""


@contextmanager
def naming(subject: object) -> Iterator[None]:
    """Says which file or model an error is about."""
    try:
        yield
    except (ModelError, PatternError) as error:
        error.args = (f"{subject}: {error}",)
        raise


def typed(table: Mapping[str, Any], key: str, kind: type[_Value], default: _Value | None = None) -> _Value:
    """With no default, the key is required."""
    if key not in table and default is None:
        raise ModelError(f"{key!r} is missing")
    value = table.get(key, default)
    if not isinstance(value, kind):
        raise ModelError(f"{key!r} must be {_TYPE_NAMES.get(kind, 'an object')}")
    return value


def suggestion(word: str, known: Iterable[str]) -> str | None:
    nearest = get_close_matches(word.lower(), list(known), n=1)
    return f"did you mean {nearest[0]!r}?" if nearest else None


def refuse_unknown_keys(
    keys: Iterable[str], known: Sequence[str], place: str = "", hints: Mapping[str, str] | None = None
) -> None:
    for key in keys:
        if key not in known:
            hint = (hints or {}).get(key) or suggestion(key, known) or f"the keys are {', '.join(known)}"
            raise ModelError(f"unknown key {key!r}{place}; {hint}")
