"""Pieces and their counts as Parquet, JSON Lines or CSV."""

import csv
import json
import re
from collections.abc import Callable, Iterator
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from pretok_bench.counting.frequencies import Frequencies
from pretok_bench.display import escape_line_breaks
from pretok_bench.errors import InputError

FORMAT = 1

_BATCH_ROWS = 1 << 14
# A piece that starts with apostrophes before such a sign gets one more, so that the guard can be undone.
_FORMULA = re.compile(r"'*\s*[=+\-@]")
_json_string = json.JSONEncoder(ensure_ascii=False).encode

WriteCounts = Callable[[Frequencies, Path], None]


def writer_for(path: Path) -> WriteCounts:
    writers = {".parquet": _parquet, ".jsonl": _json_lines, ".csv": _csv}
    if path.suffix.lower() not in writers:
        raise InputError(f"cannot tell the format of {path}: end its name with .parquet, .jsonl or .csv")
    return writers[path.suffix.lower()]


def _parquet(pieces: Frequencies, path: Path) -> None:
    about = {"pretok-bench": json.dumps({"format": FORMAT, "kind": "count"})}
    schema = pa.schema([("piece", pa.large_string()), ("count", pa.int64())], about)
    with path.open("wb") as file:
        pq.write_table(
            pieces.table().rename_columns(schema.names).cast(schema), file, use_dictionary=["count"]
        )


def _json_lines(pieces: Frequencies, path: Path) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        for rows in _batches(pieces):
            lines = "".join(
                f'{{"piece": {_json_string(piece)}, "count": {count}}}\n' for piece, count in rows
            )
            file.write(escape_line_breaks(lines))


def _csv(pieces: Frequencies, path: Path) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        file.write("piece,count,piece_json\n")
        writer = csv.writer(file, quoting=csv.QUOTE_NONNUMERIC, lineterminator="\n")
        for rows in _batches(pieces):
            writer.writerows((_guarded(piece), count, _exact(piece)) for piece, count in rows)


def _guarded(piece: str) -> str:
    return "'" + piece if _FORMULA.match(piece) else piece


def _exact(piece: str) -> str:
    """In its quotes, a JSON string is no formula to a spreadsheet, and no number or NA to pandas."""
    return escape_line_breaks(_json_string(piece))


def _batches(pieces: Frequencies) -> Iterator[Iterator[tuple[str, int]]]:
    for start in range(0, len(pieces), _BATCH_ROWS):
        rows = slice(start, start + _BATCH_ROWS)
        yield zip(map(bytes.decode, pieces.keys[rows].to_pylist()), pieces.counts[rows].tolist(), strict=True)
