"""The texts that libraries encode, and the ways in which they are handed over."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from pretok_bench.corpus import Sample, Shape, Source

POOLED = "pooled"


@dataclass(frozen=True, eq=False)
class Workload:
    fixture: str
    shape: Shape
    texts: list[bytes]
    batch: bool = False
    special_tokens: bool = False
    pooled: bool = False
    """Its texts are those of other workloads, so no pass over it is a first one."""

    @cached_property
    def size_bytes(self) -> int:
        return sum(map(len, self.texts))


def pool(sources: Sequence[Source], limit_bytes: int) -> tuple[Source, Sample]:
    """An equal share of every input, under a name of its own. One small fixture is too little for a batch."""
    shares = [source.sample(limit_bytes // len(sources)) for source in sources]
    texts = tuple(text for share in shares for text in share.texts)
    name = POOLED
    while any(source.name == name for source in sources):
        name += "*"
    return Source(name, POOLED, files=()), Sample(texts, all(share.is_complete for share in shares))


def workloads(samples: Mapping[Source, Sample], shape: Shape, adds_tokens: bool) -> list[Workload]:
    """Each input in the shape that was asked for, and the pool in every way that a caller might feed it."""
    found = []
    for source, sample in samples.items():
        if source.files:
            found.append(Workload(source.name, shape, sample.shaped(shape)))
            continue
        found += [
            Workload(source.name, size, sample.shaped(size), batch, special_tokens, pooled=True)
            for special_tokens in (False, True)[: 1 + adds_tokens]
            for size in (Shape.LINES, Shape.BLOCKS_4K)
            for batch in (False, True)
        ]
    return found
