"""The tokens of a text under two tokenizers, and the lines whose ids differ."""

import math
from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import tee

import numpy as np

from pretok_bench.splitter.encoding import TextEncoder
from pretok_bench.splitter.ids import IdsWithLines, changed_lines, count_lines

Encoders = tuple[TextEncoder, TextEncoder]


@dataclass
class TokenTally:
    tokens_a: int = 0
    tokens_b: int = 0
    lines: int = 0
    changed_lines: int = 0
    starts_changed: bool = False
    """Whether it starts with the rest of a line, and that part changes. A task may end inside a line."""
    ends_changed: bool = False
    """Whether it ends with the start of a line, and that part changes."""

    def add(self, later: "TokenTally") -> None:
        self.changed_lines += later.changed_lines - (self.ends_changed and later.starts_changed)
        self.starts_changed |= later.starts_changed and not self.lines
        self.ends_changed = later.ends_changed or (self.ends_changed and not later.lines)
        self.tokens_a += later.tokens_a
        self.tokens_b += later.tokens_b
        self.lines += later.lines

    def add_text(self, encoders: Encoders, text: bytes) -> list[int]:
        """Returns the numbers of the lines that change."""
        lines = count_lines(text)
        self.lines += lines
        if lines > 1:
            return [number for numbers in self._compare(encoders, [text]) for number in numbers]
        a, b = (encoder.ids(text) for encoder in encoders)
        self.add(TokenTally(len(a), len(b), changed_lines=int(a != b)))
        return [] if a == b else [0]

    def passing(
        self, encoders: Encoders, blocks: Iterable[bytes], is_continued: bool, goes_on: bool
    ) -> Iterator[bytes]:
        """Gives the blocks back as it counts them. They may be a later or an earlier part of a text."""
        unread: deque[bytes] = deque()
        part, last_changed = TokenTally(), -1

        def recorded() -> Iterator[bytes]:
            last = b""
            for block in filter(None, blocks):
                part.lines += block.count(b"\n")
                unread.append(block)
                yield block
                last = block[-1:]
            part.lines += not goes_on and last not in (b"", b"\n")

        for numbers in part._compare(encoders, recorded()):
            part.starts_changed |= is_continued and numbers[:1] == [0]
            last_changed = max(numbers, default=last_changed)
            while unread:
                yield unread.popleft()
        part.ends_changed = goes_on and last_changed == part.lines
        self.add(part)

    def _compare(self, encoders: Encoders, blocks: Iterable[bytes]) -> Iterator[list[int]]:
        """Lets the sides take turns. After each, it gives the changed lines that both have now passed."""
        sides = [_Progress(each, copy) for each, copy in zip(encoders, tee(blocks), strict=True)]
        done: float = 0
        while done < math.inf:
            min(sides, key=lambda side: (side.line, side.size_bytes)).advance()
            numbers = []
            if (line := min(side.line for side in sides)) > done:
                a, b = (side.take(int(done), line) for side in sides)
                numbers = (changed_lines(a, b) + int(done)).tolist()
                self.add(TokenTally(a.shape[1], b.shape[1], changed_lines=len(numbers)))
                done = line
            yield numbers


class _Progress:
    """One tokenizer's ids of a streamed text, from where the comparison has reached."""

    def __init__(self, encoder: TextEncoder, blocks: Iterable[bytes]) -> None:
        self.line: float = 0
        """The lines before this one have all their ids."""
        self.size_bytes = 0
        self._encoder, self._stretches = encoder, encoder.stretches(blocks)
        self._held: list[IdsWithLines] = [np.zeros((2, 0), np.int64)]

    def advance(self) -> None:
        if (stretch := next(self._stretches, None)) is None:
            self.line = math.inf
            return
        found = self._encoder.pieces.with_lines(stretch.text, stretch.spans, stretch.id_rows)
        found[1] += int(self.line)
        self._held.append(found)
        self.line += stretch.text.count(b"\n")
        self.size_bytes += len(stretch.text)

    def take(self, start: int, stop: float) -> IdsWithLines:
        """Those before the line `stop`, with their lines counted from `start`."""
        held = np.concatenate(self._held, axis=1)
        taken, self._held = held[:, held[1] < stop], [held[:, held[1] >= stop]]
        taken[1] -= start
        return taken
