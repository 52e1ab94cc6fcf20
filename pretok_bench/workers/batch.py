"""What goes to an engine, and what comes back."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

Spans = NDArray[np.uint32]
"""Shape (n, 2): each piece's start and end, in bytes from the start of its own text."""


@dataclass(frozen=True, eq=False)
class Batch:
    """Texts of valid UTF-8 laid end to end: text i is `data[bounds[i]:bounds[i + 1]]`."""

    data: bytes
    bounds: NDArray[np.int64]
    at_once: bool = False
    """An encoder gets them in one call of its batch function, and not in a call for each."""
    special_tokens: bool = False
    """An encoder adds those of its post-processor."""

    @classmethod
    def of(cls, texts: Sequence[bytes]) -> Self:
        return cls(b"".join(texts), np.cumsum([0, *map(len, texts)], dtype=np.int64))

    @classmethod
    def encoded(cls, texts: Iterable[str]) -> Self:
        return cls.of([text.encode() for text in texts])

    def __len__(self) -> int:
        return len(self.bounds) - 1

    def __getitem__(self, index: int) -> bytes:
        return self.data[self.bounds[index] : self.bounds[index + 1]]


@dataclass(frozen=True, eq=False)
class Splits:
    """The pieces of a batch: those of text i are `spans[rows[i]:rows[i + 1]]`."""

    spans: Spans
    rows: NDArray[np.int64]
    inferred: bool = False
    """The engine gave strings, and each was taken to lie at its first place after the one before."""

    @classmethod
    def from_bytes(cls, spans: bytes, rows: bytes, inferred: bool) -> Self:
        return cls(np.frombuffer(spans, np.uint32).reshape(-1, 2), np.frombuffer(rows, np.int64), inferred)

    def __len__(self) -> int:
        return len(self.rows) - 1

    def __getitem__(self, index: int) -> Spans:
        return self.spans[self.rows[index] : self.rows[index + 1]]

    def why_nonsense(self, batch: Batch) -> str | None:
        """Why these can be no split of the batch at all, or None if they can.

        A cut inside a character passes: it is a wrong split, best shown beside the right one.
        """
        counts = np.diff(self.rows)
        if self.rows[0] != 0 or (counts < 0).any():
            return "the texts' first rows are out of order"
        starts, ends = self.spans.T
        overlaps = np.zeros(len(starts) + 1, dtype=bool)
        overlaps[1:-1] = starts[1:] < ends[:-1]
        overlaps[self.rows] = False
        sizes = np.repeat(np.diff(batch.bounds).astype(np.uint32), counts)
        for faulty, fault in (
            (ends > sizes, "out of range: it ends past the text"),
            (starts > ends, "out of order: it ends before it starts"),
            (starts == ends, "empty"),
            (overlaps[:-1], "out of order: it starts before the end of the one before"),
        ):
            if faulty.any():
                row = faulty.argmax()
                return f"span ({starts[row]}, {ends[row]}) of a {sizes[row]}-byte text is {fault}"
        return None


class Ids(Splits):
    """What an encoder gives. In place of each span stands one token's id, so the shape is (n, 1)."""

    @classmethod
    def from_bytes(cls, spans: bytes, rows: bytes, inferred: bool) -> Self:
        return cls(np.frombuffer(spans, np.uint32).reshape(-1, 1), np.frombuffer(rows, np.int64))

    def why_nonsense(self, batch: Batch) -> str | None:
        return None


Split = Callable[[Batch], Splits]
