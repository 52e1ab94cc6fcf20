"""The files that a user's engine is made of, as far as its spec shows them. Nothing is imported or run."""

import glob
import os
import shlex
import shutil
import sys
from collections.abc import Iterator
from importlib.machinery import all_suffixes

from pretok_bench.engines.spec import MODEL_PLACEHOLDER, USER_KINDS, EngineSpec


def files_of(spec: EngineSpec) -> list[str]:
    """Where the spec has {model}, those of every model."""
    patterns = (
        glob.escape(os.path.expanduser(name)).replace(MODEL_PLACEHOLDER, "*")
        for name in (_names(spec) if spec.kind in USER_KINDS else ())
    )
    return [path for pattern in patterns for path in glob.glob(pattern) if os.path.isfile(path)]


def _names(spec: EngineSpec) -> Iterator[str]:
    if spec.kind == "cmd":
        for word in _words(spec.target):
            yield from (word, word.partition("=")[2], shutil.which(word) or "")
        return
    name = spec.target.rpartition(":")[0]
    yield from (spec.target, name)
    if spec.kind != "lib":
        for folder in ("", *sys.path):
            stem = os.path.join(folder, *name.split("."))
            yield from (stem + end + suffix for end in ("", "/__init__") for suffix in all_suffixes())


def _words(command: str) -> Iterator[str]:
    """Also the words within words, for a command such as sh -c 'python split.py'."""
    try:
        words = shlex.split(command)
    except ValueError:
        return
    for word in words:
        yield word
        if word != command:
            yield from _words(word)
