"""The suite with its right splits, as JSON Lines. Other projects' tests read this format."""

import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from pretok_bench import outputs
from pretok_bench.checking.spans import pieces
from pretok_bench.display import escape_line_breaks
from pretok_bench.workers.batch import Batch, Splits

Export = Callable[[str, Batch, Splits], None]
"""Takes the name of a part, some of its texts, and their right splits."""


@contextmanager
def exporting(path: Path) -> Iterator[Export]:
    """A run that is cut short leaves the old file, and no part of a suite that would pass for the whole."""
    with (
        outputs.replacing(path, may_stream=True) as draft,
        draft.open("w", encoding="utf-8", newline="\n") as file,
    ):

        def export(part: str, batch: Batch, expected: Splits) -> None:
            for index in range(len(batch)):
                case = {
                    "part": part,
                    "text": batch[index].decode(),
                    "pieces": pieces(batch[index], expected[index]),
                }
                line = json.dumps(case, ensure_ascii=False, separators=(",", ":"))
                file.write(escape_line_breaks(line) + "\n")

        yield export
