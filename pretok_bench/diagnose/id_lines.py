"""How many lines of real text get other ids under a wrong split."""

import io
from collections import defaultdict
from collections.abc import Iterable

from pretok_bench.checking.spans import Evidence
from pretok_bench.results.verification import LineCount
from pretok_bench.splitter.ids import PieceEncoder, changed_lines, count_lines
from pretok_bench.workers.batch import Batch

_KEPT_PER_BATCH = 100
_MAX_KEPT = 4_000
_MAX_KEPT_BYTES = 4_000


class ChangedLines:
    def __init__(self) -> None:
        self.counts: dict[str, LineCount] = defaultdict(LineCount)
        """By input."""
        self.texts: list[str] = []
        """Some of the lines that change."""

    def add_batch(self, name: str, batch: Batch) -> None:
        self.counts[name].lines += sum(count_lines(batch[index]) for index in range(len(batch)))

    def add_wrong_texts(self, name: str, evidence: Evidence, encoder: PieceEncoder) -> None:
        room = min(len(self.texts) + _KEPT_PER_BATCH, _MAX_KEPT)
        for index in evidence.wrong:
            text = evidence.batch[index]
            sides = evidence.expected[index], evidence.actual[index]
            numbers = changed_lines(
                *(encoder.with_lines(text, spans, encoder.id_rows(text, spans)) for spans in sides)
            )
            self.counts[name].changed += len(numbers)
            self.texts += lines_at(text, numbers[: room - len(self.texts)].tolist())


def lines_at(text: bytes, numbers: Iterable[int]) -> list[str]:
    """Each with the next, as a cut at a line's end depends on that."""
    lines = io.BytesIO(text).readlines()
    return [b"".join(lines[at : at + 2])[:_MAX_KEPT_BYTES].decode(errors="ignore") for at in numbers]
