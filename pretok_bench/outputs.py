"""The one way to write a user's file: whole or not at all, and never over an input of the same command.

Readers say what they read with `protect`, and writers what they will write with `claim`, in either order.
"""

import os
import shutil
import uuid
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path

from pretok_bench.errors import InputError

StrPath = str | os.PathLike[str]


@dataclass
class _FilesInUse:
    inputs: dict[str, str] = field(default_factory=dict)
    """What each is to the command, such as "a model file"."""
    outputs: set[str] = field(default_factory=set)


_files: _FilesInUse | None = None


@contextmanager
def one_command() -> Iterator[None]:
    """Outside this block nothing is remembered, so a program that only loads models keeps no list."""
    global _files
    outer, _files = _files, _FilesInUse()
    try:
        yield
    finally:
        _files = outer


def protect(paths: Iterable[StrPath], role: str) -> None:
    if _files is not None:
        inputs = {os.fspath(path): role for path in paths}
        for output in _files.outputs:
            _refuse_overlap(output, inputs)
        _files.inputs |= inputs


def claim(path: StrPath, *, may_stream: bool = False) -> None:
    """Refuses, before any work, a file that cannot or must not be written.

    With `may_stream`, a pipe or a device such as /dev/stdout will do.
    """
    if _is_special(path):
        if may_stream and not os.path.isdir(path):
            return
        raise InputError(f"cannot write {path}: it is not a regular file")
    target = Path(os.path.realpath(path))
    if not target.parent.is_dir():
        raise InputError(f"cannot write {path}: there is no folder {target.parent}")
    if not os.access(target.parent, os.W_OK):
        raise InputError(f"cannot write {path}: the folder is read-only")
    if _files is not None:
        if any(Path(os.path.realpath(other)) == target for other in _files.outputs):
            raise InputError(f"cannot write two outputs to {path}; give each its own name")
        _refuse_overlap(os.fspath(path), _files.inputs)
        _files.outputs.add(os.fspath(path))


@contextmanager
def replacing(path: StrPath, *, may_stream: bool = False) -> Iterator[Path]:
    """Gives a draft to write, which takes the file's place if the block ends well. Claims it if need be."""
    if _files is None or os.fspath(path) not in _files.outputs:
        claim(path, may_stream=may_stream)
    if may_stream and _is_special(path):
        yield Path(path)
        return
    target = Path(os.path.realpath(path))
    draft = target.with_name(f".{uuid.uuid4().hex}.tmp")
    try:
        yield draft
        with draft.open("rb") as file:
            os.fsync(file.fileno())
        with suppress(FileNotFoundError):
            shutil.copymode(target, draft)
        draft.replace(target)
    except BrokenPipeError:
        raise
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror or error}") from error
    finally:
        with suppress(OSError):
            draft.unlink()


def _is_special(path: StrPath) -> bool:
    return os.path.exists(path) and not os.path.isfile(path)


def _refuse_overlap(output: str, inputs: dict[str, str]) -> None:
    if not os.path.exists(output):
        return
    for path, role in inputs.items():
        # By identity, which sees through links of both kinds and through names that differ in case.
        with suppress(OSError):
            if os.path.samefile(output, path):
                alias = "" if os.path.abspath(path) == os.path.abspath(output) else f" ({path})"
                raise InputError(f"will not replace {output}: this command reads it, as {role}{alias}")
