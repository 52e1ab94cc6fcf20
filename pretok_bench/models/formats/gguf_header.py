"""The key-value pairs at the start of a GGUF file. The tensors behind them are never read.

The `gguf` package makes numpy views of every string, which takes many seconds for one vocabulary.
"""

import mmap
import struct
from collections.abc import Collection
from pathlib import Path
from typing import Any

from pretok_bench import outputs
from pretok_bench.errors import ModelError

MAGIC = b"GGUF"
MAX_BYTES = 128 << 20
MAX_ITEMS = 2_000_000
"""Strings in all, or the items of one array. Gemma 4 has 777,000."""
MAX_PAIRS = 10_000
"""Arrays within arrays count too."""

Metadata = dict[str, Any]
"""A string is bytes, an array of numbers a tuple, and any other array a list."""

_VERSIONS = (2, 3)
_NUMBERS = {0: "B", 1: "b", 2: "H", 3: "h", 4: "I", 5: "i", 6: "f", 7: "?", 10: "Q", 11: "q", 12: "d"}
_STRING, _ARRAY = 8, 9
_MAX_DEPTH = 8
_LENGTH = struct.Struct("<Q")


def read_metadata(path: Path, keys: Collection[str]) -> Metadata:
    """The values of those keys that the file has. The other pairs are only stepped over."""
    outputs.protect([path], "a model file")
    try:
        with path.open("rb") as file:
            if (magic := file.read(len(MAGIC))) != MAGIC:
                raise ModelError("it is not a GGUF file" if magic else "it is empty")
            size = min(file.seek(0, 2), MAX_BYTES)
            with mmap.mmap(file.fileno(), size, access=mmap.ACCESS_READ) as data:
                return _HeaderReader(data).pairs(keys)
    except OSError as error:
        raise ModelError(f"cannot read it: {error.strerror}") from error


class _HeaderReader:
    def __init__(self, data: mmap.mmap) -> None:
        self._data = data
        self._at = len(MAGIC)
        self._strings = self._arrays = 0

    def pairs(self, keys: Collection[str]) -> Metadata:
        (version,) = self._numbers("I")
        if version not in _VERSIONS:
            what = (
                "big-endian" if version in (known << 24 for known in _VERSIONS) else f"of version {version}"
            )
            raise ModelError(f"it is {what}, and only little-endian GGUF of versions 2 and 3 is read")
        _tensors, count = self._numbers("Q", 2)
        found = {}
        for _ in range(_within(count, MAX_PAIRS, "pairs")):
            key = self._value(_STRING, keep=True).decode(errors="replace")
            value = self._value(*self._numbers("I"), keep=key in keys)
            if key in keys:
                found[key] = value
        return found

    def _value(self, kind: int, *, keep: bool, depth: int = 0) -> Any:
        if kind != _ARRAY:
            values = self._values(kind, 1, keep)
            return values[0] if keep else None
        (kind,), (count,) = self._numbers("I"), self._numbers("Q")
        if kind != _ARRAY:
            return self._values(kind, count, keep)
        self._arrays = _within(self._arrays + count, MAX_PAIRS, "nested arrays")
        for _ in range(count):
            self._value(_ARRAY, keep=False, depth=_within(depth + 1, _MAX_DEPTH, "levels of arrays"))
        return None

    def _values(self, kind: int, count: int, keep: bool) -> Any:
        if kind == _STRING:
            return self._many_strings(count, keep)
        if kind not in _NUMBERS:
            raise ModelError(f"its header is damaged: a value has the unknown type {kind}")
        if keep:
            return self._numbers(_NUMBERS[kind], _within(count, MAX_ITEMS, "items"))
        return self._take(count * struct.calcsize(f"<{_NUMBERS[kind]}"))

    def _many_strings(self, count: int, keep: bool) -> list[bytes]:
        self._strings = _within(self._strings + count, MAX_ITEMS, "strings")
        data, at, length_at, kept = self._data, self._at, _LENGTH.unpack_from, []
        # All of the time goes here, so the bounds are left to struct.
        try:
            if keep:
                for _ in range(count):
                    start = at + 8
                    at = start + length_at(data, at)[0]
                    kept.append(data[start:at])
            else:
                for _ in range(count):
                    at += 8 + length_at(data, at)[0]
        except (struct.error, OverflowError):
            at = len(data) + 1
        self._take(at - self._at)
        return kept

    def _numbers(self, code: str, count: int = 1) -> tuple[Any, ...]:
        layout = struct.Struct(f"<{count}{code}")
        return layout.unpack_from(self._data, self._take(layout.size))

    def _take(self, size: int) -> int:
        """Where those bytes start."""
        start, self._at = self._at, self._at + size
        if self._at <= len(self._data):
            return start
        if len(self._data) == MAX_BYTES:
            raise ModelError(f"its header is damaged, or longer than the limit of {MAX_BYTES >> 20} MiB")
        raise ModelError("its header is truncated or damaged; did the download finish?")


def _within(count: int, limit: int, what: str) -> int:
    if count > limit:
        raise ModelError(f"its header is damaged: it claims {count:,} {what}, and the limit is {limit:,}")
    return count
