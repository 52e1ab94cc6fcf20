"""Saving and loading result files of every kind."""

import json
import os
from typing import TypeVar, overload

from pydantic import ValidationError

from pretok_bench import outputs
from pretok_bench.errors import InputError
from pretok_bench.results.record import Saved
from pretok_bench.results.run import Run
from pretok_bench.results.stress import Stress
from pretok_bench.results.verification import Verification

FORMAT = 1
MAX_FILE_BYTES = 64 << 20
KINDS: dict[str, type[Saved]] = {"split": Run, "encode": Run, "verify": Verification, "stress": Stress}

S = TypeVar("S", bound=Saved)


def save(saved: Saved, path: str | os.PathLike[str]) -> None:
    """Replace the file in one step, so that a reader or a crash finds the old file or the new one."""
    with outputs.replacing(path) as draft:
        draft.write_bytes(json.dumps(saved.model_dump(), separators=(",", ":")).encode() + b"\n")


@overload
def load(path: str | os.PathLike[str]) -> Run: ...
@overload
def load(path: str | os.PathLike[str], expected: type[S]) -> S: ...
def load(path: str | os.PathLike[str], expected: type[Saved] = Run) -> Saved:
    """Read a result file, which may come from a stranger's pull request. Expect `Saved` to take any kind."""
    outputs.protect([path], "a result file")
    try:
        with open(path, "rb") as file:
            content = file.read(MAX_FILE_BYTES + 1)
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from error
    if len(content) > MAX_FILE_BYTES:
        raise InputError(f"{path} is larger than the {MAX_FILE_BYTES >> 20} MiB that a result file may be")
    try:
        data = json.loads(content)
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path} is truncated or is not JSON: {error}") from error

    version = data.get("format") if isinstance(data, dict) else None
    if type(version) is not int or version < 1:
        raise InputError(f'{path} is not a pretok-bench result file: "format" is missing or not an integer')
    if version > FORMAT:
        raise InputError(f"{path} has the newer format {version}, not {FORMAT}: upgrade pretok-bench")
    kind = "split" if data.get("kind") is None else data["kind"]
    if not isinstance(kind, str) or kind not in KINDS:
        raise InputError(f"{path} holds results of the unknown kind {kind!r:.80}: upgrade pretok-bench")
    if not issubclass(KINDS[kind], expected):
        raise InputError(f"{path} holds {kind} results, which this command cannot use")
    try:
        return KINDS[kind].model_validate(data)
    except ValidationError as error:
        first = error.errors()[0]
        place = ".".join(str(part) for part in first["loc"]) or "results"
        cause = first["msg"].removeprefix("Value error, ")
        raise InputError(f"{path} is not a valid result file: {place!r:.80}: {cause:.200}") from error
