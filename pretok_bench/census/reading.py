"""A shard's texts in the two forms that a splitter takes fastest."""

from collections.abc import Callable, Iterable

import numpy as np

from pretok_bench.corpus.opening import Progress
from pretok_bench.corpus.shards import Shard

_BATCH_BYTES = 1 << 18
_BATCH_TEXTS = 20_000
_LARGE_BLOCK_BYTES = 16 << 20


def feed(
    shard: Shard,
    add_texts: Callable[[list[bytes]], object],
    add_blocks: Callable[[Iterable[bytes]], object],
    on_read: Progress | None,
) -> None:
    """Records go to `add_texts` in batches. A plain file goes to `add_blocks`, as one text."""
    # Once it has freed a large block, glibc keeps the pages of small ones, whose faults would slow us.
    np.empty(_LARGE_BLOCK_BYTES, np.uint8)
    if not shard.file.has_records:
        for blocks in shard.documents(on_read):
            add_blocks(blocks)
        return
    texts: list[bytes] = []
    size = 0
    for (text,) in shard.documents(on_read):
        texts.append(text)
        size += len(text)
        if size >= _BATCH_BYTES or len(texts) >= _BATCH_TEXTS:
            add_texts(texts)
            texts, size = [], 0
    if texts:
        add_texts(texts)
