"""The texts of a run, and the ways in which an engine is fed them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import product

from pretok_bench.corpus import Sample, Shape, Source
from pretok_bench.errors import InputError
from pretok_bench.results import FixtureInfo
from pretok_bench.workers.batch import Batch

_MAX_SAMPLE_BYTES = 1 << 30
_POOLED = "pooled"


@dataclass(frozen=True, eq=False)
class Workload:
    fixture: str
    shape: Shape
    threads: int
    batch: Batch
    is_pooled: bool = False
    """Its texts are those of other workloads, so no pass over it is a first one."""

    @property
    def copies(self) -> int:
        """A splitter's threads each split a copy. An encoder shares one batch among threads of its own."""
        return 1 if self.batch.at_once else self.threads


def sample_each(sources: Sequence[Source], limit_bytes: int) -> dict[Source, Sample]:
    samples = {source: source.sample(limit_bytes) for source in sources}
    for source, sample in samples.items():
        if sample.size_bytes > _MAX_SAMPLE_BYTES:
            raise InputError(f"{source.name} is too large to time: give a --sample of at most 1GiB")
    return samples


def fixture_info(source: Source, sample: Sample) -> FixtureInfo:
    return FixtureInfo(
        group=source.group,
        hash=sample.sha256,
        bytes=sample.size_bytes,
        sampled=not sample.is_complete,
        unread_fields=source.unread_fields,
    )


def workloads(
    samples: Mapping[Source, Sample], shapes: Sequence[Shape], threads: Sequence[int]
) -> list[Workload]:
    found = []
    for shape, (source, sample) in product(shapes, samples.items()):
        batch = Batch.of(sample.shaped(shape))
        found += [Workload(source.name, shape, count, batch) for count in threads]
    return found


class PooledTexts:
    """An equal share of every input. One small fixture is too little for an encoder's batch function."""

    def __init__(self, sources: Sequence[Source], limit_bytes: int) -> None:
        shares = [source.sample(limit_bytes // len(sources)) for source in sources]
        texts = tuple(text for share in shares for text in share.texts)
        self._sample = sample = Sample(texts, all(share.is_complete for share in shares))
        self.info = FixtureInfo(
            group=_POOLED,
            hash=sample.sha256,
            bytes=sample.size_bytes,
            sampled=not sample.is_complete,
            pooled=True,
        )
        self.name = _POOLED
        while any(source.name == self.name for source in sources):
            self.name += "*"

    def workloads(self, threads: int, adds_tokens: bool) -> list[Workload]:
        """In every way that a caller might feed a library. Only a batch call can use several threads."""
        with_special_tokens = (False, True) if adds_tokens else (False,)
        in_one_call = (False, True) if threads == 1 else (True,)
        found = []
        for special_tokens, shape, at_once in product(
            with_special_tokens, (Shape.LINES, Shape.BLOCKS_4K), in_one_call
        ):
            batch = replace(
                Batch.of(self._sample.shaped(shape)), at_once=at_once, special_tokens=special_tokens
            )
            found.append(Workload(self.name, shape, threads, batch, is_pooled=True))
        return found
