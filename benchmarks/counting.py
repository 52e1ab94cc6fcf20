"""Time and peak memory of `count` and `diff --input` as a corpus grows, and in each of its forms. Linux only.

python benchmarks/counting.py scaling --megabytes 200 2000 --jobs 1 2 --corpus DIR
python benchmarks/counting.py forms --megabytes 20 200
python benchmarks/counting.py records --corpus DIR

`records` has a line of text in each record, and gives each time as a multiple of the plain file's.
"""

import argparse
import bz2
import csv
import gzip
import io
import itertools
import json
import lzma
import os
import resource
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
from verify_memory import resident_bytes

from pretok_bench import corpus

RECORD_BYTES = 4096
PACKERS = {
    ".gz": gzip.compress,
    ".zst": lambda data: pa.compress(data, "zstd", asbytes=True),
    ".xz": lzma.compress,
    ".bz2": bz2.compress,
}
RECORD_FORMS = [".txt", ".jsonl", ".ndjson", ".parquet", ".arrow", ".csv"]
FORMS = [
    ".txt",
    ".jsonl",
    ".ndjson",
    *(f".jsonl{packer}" for packer in PACKERS),
    ".json",
    ".csv",
    ".parquet",
    ".arrow",
]


def write(path: Path, texts: list[str], copies: int) -> None:
    """Each packed copy is a member of its own, so it is packed only once."""
    if path.suffix in (".parquet", ".arrow"):
        table = pa.table({"text": texts})
        with (pq.ParquetWriter if path.suffix == ".parquet" else pa.ipc.new_stream)(
            path, table.schema
        ) as file:
            for _ in range(copies):
                file.write_table(table)
        return
    # .ndjson stands for JSON Lines with \u escapes, which `json.dumps` writes by default.
    records = [json.dumps({"text": text}, ensure_ascii=path.suffix == ".ndjson") for text in texts]
    rows = io.StringIO()
    csv.writer(rows).writerows([text] for text in texts)
    head, body, tail = {
        ".txt": ("", "".join(texts), ""),
        ".json": ("[", ",".join(records) + ",", '{"text": ""}]'),
        ".csv": ("text\n", rows.getvalue(), ""),
    }.get(path.suffix, ("", "\n".join(records) + "\n", ""))
    with path.open("wb") as file:
        file.writelines(
            [head.encode(), *[PACKERS.get(path.suffix, bytes)(body.encode())] * copies, tail.encode()]
        )


def cpu_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def measure(command: str, path: Path, jobs: int) -> tuple[float, float, float]:
    """Seconds on the clock and of the CPU, and the peak megabytes of all processes together."""
    models = (
        ["--model", "o200k", "--out", path.with_name("counts.parquet")]
        if command == "count"
        else ["cl100k", "o200k"]
    )
    field = [] if path.suffix == ".txt" else ["--field", "text"]
    argv = [
        sys.executable,
        "-m",
        "pretok_bench",
        command,
        *models,
        "--input",
        path,
        *field,
        "--jobs",
        str(jobs),
    ]
    start, cpu_start, peak = time.monotonic(), cpu_seconds(), 0
    with subprocess.Popen(argv, stdout=subprocess.DEVNULL) as process:
        while process.poll() is None:
            peak = max(peak, resident_bytes(str(process.pid)))
            # With several jobs there may be no core to spare for looking often.
            with suppress(subprocess.TimeoutExpired):
                process.wait(0.25 if jobs > 1 else 0.02)
    if process.returncode != (command == "diff"):
        sys.exit(f"{command} ended with status {process.returncode}")
    return time.monotonic() - start, cpu_seconds() - cpu_start, peak / 1e6


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("what", choices=["scaling", "forms", "records"])
    parser.add_argument("--megabytes", type=int, nargs="+", default=[200, 2000])
    parser.add_argument("--jobs", type=int, nargs="+", default=[1])
    parser.add_argument("--commands", nargs="+", choices=["count", "diff"])
    parser.add_argument("--forms", nargs="+", choices=FORMS)
    parser.add_argument("--runs", type=int, default=1, help="Of several runs, the fastest is shown.")
    parser.add_argument("--corpus", help="The text to repeat. The default is the bundled fixtures.")
    options = parser.parse_args()
    is_scaling = options.what == "scaling"
    sources = corpus.open_inputs([options.corpus]).sources if options.corpus else corpus.fixtures()
    texts = [text.decode() for source in sources for text in source.texts(RECORD_BYTES)]
    if options.what == "records":
        texts = [line for text in texts for line in text.splitlines(keepends=True)]
    size = sum(len(text.encode()) for text in texts)
    forms = options.forms or {"scaling": FORMS[:1], "forms": FORMS, "records": RECORD_FORMS}[options.what]
    commands = options.commands or (["count", "diff"] if is_scaling else ["count"])

    print(f"{size / len(texts):.0f} bytes in a record\n")
    print("| command | form | MB | jobs | s | × first form | CPU s | × first form | peak MB |")
    print("|---|---|--:|--:|--:|--:|--:|--:|--:|")
    for megabytes in options.megabytes:
        with tempfile.TemporaryDirectory() as folder:
            paths = [Path(folder, f"corpus{form}") for form in forms]
            for path in paths:
                write(path, texts, round(megabytes * 1e6 / size) or 1)
            os.sync()
            for command, jobs in itertools.product(commands, options.jobs):
                # The forms take turns, so that a change in the machine's load meets them all.
                runs = [[measure(command, path, jobs) for path in paths] for _ in range(options.runs)]
                fastest = [min(results) for results in zip(*runs, strict=True)]
                first_seconds, first_cpu, _ = fastest[0]
                for form, (seconds, cpu, peak) in zip(forms, fastest, strict=True):
                    print(
                        f"| {command} | {form} | {megabytes:,} | {jobs} "
                        f"| {seconds:.1f} | {seconds / first_seconds:.2f} "
                        f"| {cpu:.1f} | {cpu / first_cpu:.2f} | {peak:.0f} |",
                        flush=True,
                    )


if __name__ == "__main__":
    main()
