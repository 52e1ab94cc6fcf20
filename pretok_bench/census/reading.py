"""A shard's texts in the two forms that a splitter takes fastest."""

from collections.abc import Callable, Iterable
from typing import Any

import numpy as np

from pretok_bench.corpus.opening import Progress
from pretok_bench.corpus.shards import Shard

_LARGE_BLOCK_BYTES = 16 << 20


def feed(
    shard: Shard,
    add_texts: Callable[[Any], object],
    add_blocks: Callable[[Iterable[bytes]], object],
    on_read: Progress | None,
) -> None:
    """Records go to `add_texts` as Arrow arrays. A plain file goes to `add_blocks`, as one text."""
    # Once it has freed a large block, glibc keeps the pages of small ones, whose faults would slow us.
    np.empty(_LARGE_BLOCK_BYTES, np.uint8)
    if shard.file.has_records:
        for texts in shard.batches(on_read):
            add_texts(texts)
    else:
        for blocks in shard.documents(on_read):
            add_blocks(blocks)
