"""Records travel in batches: Arrow arrays of valid UTF-8 with no nulls, which are one buffer with offsets."""

from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
import pyarrow as pa

from pretok_bench.errors import InputError
from pretok_bench.native import _kernel
from pretok_bench.splitter.batches import buffers_of

BATCH_BYTES = 1 << 20
"""With less, setting up Arrow's readers for each batch shows in the time."""

_BATCH_TEXTS = 20_000


def strings_of(data: Any, offsets: Any) -> Any:
    """An Arrow array over the same memory. `offsets` are int64, and one more than the strings."""
    bounds = pa.py_buffer(offsets)
    return pa.Array.from_buffers(pa.large_binary(), bounds.size // 8 - 1, [None, bounds, pa.py_buffer(data)])


def pack(texts: list[bytes]) -> Any:
    # `pa.array` would import pandas where it is installed, which takes a second.
    return strings_of(b"".join(texts), np.cumsum([0, *map(len, texts)], dtype=np.int64))


def batched(texts: Iterable[bytes]) -> Iterator[Any]:
    """The texts before a fault come before its error, since a sample may need no more."""
    pending: list[bytes] = []
    size = 0
    try:
        for text in texts:
            pending.append(text)
            size += len(text)
            if size >= BATCH_BYTES or len(pending) >= _BATCH_TEXTS:
                yield pack(pending)
                pending, size = [], 0
    except InputError:
        if pending:
            yield pack(pending)
        raise
    if pending:
        yield pack(pending)


def is_utf8(texts: Any) -> bool:
    """Beyond ASCII, Arrow's own check takes longer than splitting the text."""
    data, bounds = buffers_of(texts)
    first_bytes = np.frombuffer(data, np.uint8)[bounds[bounds < bounds[-1]]]
    starts_inside_a_character = (first_bytes & 0xC0 == 0x80).any()
    return not starts_inside_a_character and _kernel.is_utf8(data[bounds[0] : bounds[-1]])


def line_count(block: bytes) -> int:
    # Ten times as fast as `bytes.count`.
    line_feeds = np.count_nonzero(np.frombuffer(block, np.uint8) == ord("\n"))
    return int(line_feeds) + (not block.endswith(b"\n"))
