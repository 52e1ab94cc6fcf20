"""Saving and loading result files of every kind."""

import json
from typing import Any, TypeVar, overload

from pydantic import ValidationError

from pretok_bench import outputs
from pretok_bench.errors import InputError
from pretok_bench.results.diff import SavedDiff
from pretok_bench.results.record import Saved
from pretok_bench.results.run import EngineInfo, Run
from pretok_bench.results.stress import Stress
from pretok_bench.results.verification import Verification

FORMAT = 1
MAX_FILE_BYTES = 64 << 20
KINDS: dict[str, type[Saved]] = {
    "split": Run,
    "encode": Run,
    "verify": Verification,
    "stress": Stress,
    "diff": SavedDiff,
}

# The first release did not record what kind of engine each is. These are the names that it used.
_OLD_KERNELS = {
    "fsm": "simd",
    "fsm-avx512": "simd",
    "fsm-avx2": "simd",
    "fsm-neon": "simd",
    "fsm-scalar": "scalar",
}
_OLD_REGEX_LIBRARIES = ("onig", "pcre2", "regex", "fancy")

S = TypeVar("S", bound=Saved)


def save(saved: Saved, path: outputs.StrPath) -> None:
    """Replace the file in one step, so that a reader or a crash finds the old file or the new one."""
    with outputs.replacing(path) as draft:
        draft.write_bytes(json.dumps(saved.model_dump(by_alias=True), separators=(",", ":")).encode() + b"\n")


@overload
def load(path: outputs.StrPath) -> Run: ...
@overload
def load(path: outputs.StrPath, expected: type[S]) -> S: ...
def load(path: outputs.StrPath, expected: type[Saved] = Run) -> Saved:
    """Read a result file, which may come from a stranger's pull request. Expect `Saved` to take any kind."""
    data = _read_json(path)
    version = data.get("format") if isinstance(data, dict) else None
    if type(version) is not int or version < 1:
        raise InputError(f'{path} is not a pretok-bench result file: "format" is missing or not an integer')
    if version > FORMAT:
        raise InputError(f"{path} has the newer format {version}; upgrade pretok-bench to read it")
    kind = "split" if data.get("kind") is None else data["kind"]
    if not isinstance(kind, str) or kind not in KINDS:
        raise InputError(f"{path} holds results of the unknown kind {kind!r:.80}; upgrade pretok-bench")
    if not issubclass(KINDS[kind], expected):
        raise InputError(f"{path} holds {kind} results, which this command cannot use")
    try:
        saved = KINDS[kind].model_validate(data)
    except ValidationError as error:
        first = error.errors()[0]
        place = ".".join(str(part) for part in first["loc"]) or "results"
        cause = first["msg"].removeprefix("Value error, ")
        raise InputError(f"{path} is not a valid result file: {place!r:.80}: {cause:.200}") from error
    if isinstance(saved, Run):
        _migrate(saved)
    return saved


def _read_json(path: outputs.StrPath) -> Any:
    outputs.protect([path], "a result file")
    try:
        with open(path, "rb") as file:
            content = file.read(MAX_FILE_BYTES + 1)
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from error
    if len(content) > MAX_FILE_BYTES:
        raise InputError(f"{path} is larger than {MAX_FILE_BYTES >> 20} MiB, the limit for a result file")
    try:
        return json.loads(content)
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path} is truncated or is not JSON: {error}") from error


def _migrate(run: Run) -> None:
    """Fills in what older files lack, so that no other code needs to know a file's age."""
    for name in run.engine_names():
        info = run.engines.setdefault(name, EngineInfo())
        if name in _OLD_KERNELS and "kernel" not in info.model_fields_set:
            info.kernel = _OLD_KERNELS[name]
        if name in _OLD_REGEX_LIBRARIES and "regex_library" not in info.model_fields_set:
            info.regex_library = True
