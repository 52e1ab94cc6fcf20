"""The suite with its right splits, as JSON Lines. Other projects' tests read this format."""

import json
from typing import TextIO

from pretok_bench.display import escape_line_breaks
from pretok_bench.verify.compare import pieces
from pretok_bench.workers.batch import Batch, Splits


def write_cases(part: str, batch: Batch, expected: Splits, file: TextIO) -> None:
    for index in range(len(batch)):
        text = batch[index]
        case = {"part": part, "text": text.decode(), "pieces": pieces(text, expected[index])}
        file.write(escape_line_breaks(json.dumps(case, ensure_ascii=False, separators=(",", ":"))) + "\n")
