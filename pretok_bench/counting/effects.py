"""What a change of pattern does to each input."""

from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import numpy as np

from pretok_bench.corpus import Source
from pretok_bench.corpus.arrays import pack
from pretok_bench.corpus.opening import Progress
from pretok_bench.corpus.shards import Shard, Task
from pretok_bench.counting.changes import LongSpans, SplitChange, Stretches, cells_of, change_of
from pretok_bench.counting.frequencies import Frequencies
from pretok_bench.counting.rewritten import independent_parts, rewritten_changes
from pretok_bench.counting.spreading import TaskSize, feed, normalized_records, records_of, spread
from pretok_bench.counting.tokens import Encoders, TokenTally
from pretok_bench.splitter import Splitter
from pretok_bench.splitter.batches import buffers_of
from pretok_bench.splitter.cuts import cut_finder
from pretok_bench.splitter.pipeline import require_known_prefix
from pretok_bench.workers.jobs import Jobs

# Whatever the number of jobs, since what is forgotten of rare changes depends on where tasks end.
TASK_SIZE = TaskSize(16 << 20, 16 << 20)
KEPT_CHANGES = 20_000


@dataclass
class Effect:
    size_bytes: int = 0
    pieces_a: int = 0
    pieces_b: int = 0
    changed_bytes: int = 0
    gained_bytes: int = 0
    """What a normalizer that both models share adds to the size. `changed_bytes` are then of its text."""
    counts_are_exact: bool = True
    """False once rare changes have been forgotten. The counts are then lower bounds."""
    tokens: TokenTally = field(default_factory=TokenTally)
    """All zero without a vocabulary."""
    _changes: list[Frequencies] = field(default_factory=list)
    _rows: int = 0

    def add(self, other: "Effect") -> None:
        self.size_bytes += other.size_bytes
        self.pieces_a += other.pieces_a
        self.pieces_b += other.pieces_b
        self.changed_bytes += other.changed_bytes
        self.gained_bytes += other.gained_bytes
        self.counts_are_exact &= other.counts_are_exact
        self.tokens.add(other.tokens)
        for part in other._changes:
            self.add_changes(part)

    def add_changes(self, changes: Frequencies) -> None:
        if len(changes):
            self._changes.append(changes)
            self._rows += len(changes)
        if self._rows > 3 * KEPT_CHANGES:
            self.shrink()

    def shrink(self) -> None:
        """Nearly every change in a script without spaces is new, so they cannot all be kept."""
        merged = Frequencies.merged(self._changes)
        if len(merged) > KEPT_CHANGES:
            merged, self.counts_are_exact = merged.commonest(KEPT_CHANGES), False
        self._changes, self._rows = [merged], len(merged)

    def commonest(self, limit: int) -> list[SplitChange]:
        top = Frequencies.merged(self._changes).commonest(limit)
        return [*map(change_of, top.keys.to_pylist(), top.counts.tolist())]


def effects_on(
    sources: Sequence[Source], a: Splitter, b: Splitter, jobs: Jobs, encoders: Encoders | None = None
) -> dict[str, Effect]:
    for splitter in (a, b):
        require_known_prefix(splitter.model)
    effects = [Effect() for _ in sources]
    latest = 0

    def add(found: dict[int, Effect]) -> None:
        nonlocal latest
        for row, effect in found.items():
            if row != latest:
                effects[latest].shrink()
                latest = row
            effects[row].add(effect)

    finders = [cut_finder(each.model, each.tokens) for each in (a, b, *(encoders or ()))]
    spread(partial(_compare, a, b, encoders), sources, finders, TASK_SIZE, jobs, add)
    if not any(effect.size_bytes for effect in effects):
        raise sources[0].empty_error()
    return {source.name: effect for source, effect in zip(sources, effects, strict=True)}


def _compare(
    a: Splitter, b: Splitter, encoders: Encoders | None, task: Task, on_read: Progress | None
) -> dict[int, Effect]:
    effects: dict[int, Effect] = defaultdict(Effect)
    for shard in task:
        _add_shard(effects[shard.row], a, b, encoders, shard, on_read)
    for effect in effects.values():
        effect.shrink()
    return effects


def _add_shard(
    effect: Effect,
    a: Splitter,
    b: Splitter,
    encoders: Encoders | None,
    shard: Shard,
    on_read: Progress | None,
) -> None:
    normalize_alike = a.normalizer.steps == b.normalizer.steps

    def add_texts(texts: Any) -> None:
        if encoders:
            for text in records_of(texts):
                effect.tokens.add_text(encoders, text)
        if normalize_alike:
            _add_texts(effect, a, b, texts)
        else:
            _add_rewritten(effect, a, b, records_of(texts))

    def add_blocks(blocks: Iterable[bytes]) -> None:
        if encoders:
            blocks = effect.tokens.passing(encoders, blocks, shard.start > 0, shard.stop < shard.file_bytes)
        if normalize_alike:
            _add_blocks(effect, a, b, blocks)
        else:
            finders = [cut_finder(each.model, each.tokens) for each in (a, b)]
            for part in independent_parts(finders, blocks):
                _add_rewritten(effect, a, b, [part])

    feed(shard, add_texts, add_blocks, on_read)


def _add_rewritten(effect: Effect, a: Splitter, b: Splitter, texts: list[bytes]) -> None:
    """What neither normalizer changes is lined up byte by byte, which is faster and finer."""
    kept, keys = [], Counter[bytes]()
    for text in texts:
        if a.normalizer.surely_keeps(text) and b.normalizer.surely_keeps(text):
            kept.append(text)
        else:
            found = rewritten_changes(a, b, text)
            effect.add(Effect(len(text), found.pieces_a, found.pieces_b, found.changed_bytes))
            keys.update(found.keys)
    effect.add_changes(Frequencies(pack([*keys]), np.array([*keys.values()], np.int64)))
    if kept:
        _add_texts(effect, a, b, pack(kept))


def _add_texts(effect: Effect, a: Splitter, b: Splitter, given: Any) -> None:
    size_bytes = int(np.ptp(buffers_of(given)[1]))
    texts = normalized_records(a, given)
    data, bounds = buffers_of(texts)
    data, bounds = data[bounds[0] : bounds[-1]], bounds - bounds[0]

    def spans_of(splitter: Splitter) -> LongSpans:
        spans, first_rows = splitter.spans_batch(texts)
        starts: LongSpans = bounds[:-1].repeat(np.diff(first_rows, append=len(spans)))
        return spans + starts[:, None]

    spans_a, spans_b = spans_of(a), spans_of(b)
    stretches = Stretches()
    if not np.array_equal(spans_a, spans_b):
        effect.add_changes(stretches.add(cells_of(data, spans_a, spans_b), is_end=True))
    gained_bytes = int(bounds[-1]) - size_bytes
    effect.add(Effect(size_bytes, len(spans_a), len(spans_b), stretches.changed_bytes, gained_bytes))


class _Side:
    """One model's pieces of a streamed text, from where the lining up has reached."""

    def __init__(self, splitter: Splitter) -> None:
        self.stream = splitter.stream()
        self.pieces = 0
        self.known = 0
        """The marks before this offset are final."""
        self._spans: list[LongSpans] = [np.zeros((0, 2), np.int64)]

    def add(self, spans: LongSpans) -> None:
        if len(spans):
            self._spans.append(spans)
            self.pieces += len(spans)
            self.known = int(spans[-1, 1])

    def take(self, start: int, stop: int) -> LongSpans:
        """Those that begin before `stop`, counted from `start`. One that goes on past it stays too."""
        spans = np.concatenate(self._spans)
        # `searchsorted` would first copy the column.
        self._spans = [spans[bisect_right(spans[:, 1], stop) :].copy()]
        spans = spans[: bisect_left(spans[:, 0], stop)]
        spans -= start
        return spans


def _add_blocks(effect: Effect, a: Splitter, b: Splitter, blocks: Iterable[bytes]) -> None:
    sides, stretches = (_Side(a), _Side(b)), Stretches()
    pending, done, size_bytes = bytearray(), 0, 0

    def measured(block: bytes) -> bytes:
        nonlocal size_bytes
        size_bytes += len(block)
        return block

    def line_up(stop: int, is_end: bool) -> None:
        nonlocal done
        spans_a, spans_b = (side.take(done, stop) for side in sides)
        cells = cells_of(pending[: stop - done], spans_a, spans_b)
        effect.add_changes(stretches.add(cells, is_end))
        del pending[: stop - done]
        done = stop

    for block in a.normalizer.parts(map(measured, blocks)):
        pending += block
        for side in sides:
            side.add(side.stream.feed_spans(block))
        if (known := min(side.known for side in sides)) > done:
            line_up(known, is_end=False)
    for side in sides:
        side.add(side.stream.finish_spans())
    line_up(done + len(pending), is_end=True)
    effect.add(
        Effect(size_bytes, sides[0].pieces, sides[1].pieces, stretches.changed_bytes, done - size_bytes)
    )
