"""What NFC adds to `count`: CPU time as a multiple of that with --raw, in a process that is already warm.

python benchmarks/normalizing.py FILE...
"""

import io
import json
import sys
import tempfile
import time
from contextlib import redirect_stderr, redirect_stdout, suppress
from pathlib import Path
from statistics import median

from pretok_bench import cli
from pretok_bench.models import load_model

INPUT_BYTES = 40_000_000
ROUNDS = 5


def cpu_seconds(*arguments: object) -> float:
    began = time.process_time()
    with redirect_stdout(io.StringIO()), redirect_stderr(io.StringIO()), suppress(SystemExit):
        cli.main([*map(str, arguments)])
    return time.process_time() - began


def main(paths: list[Path], folder: Path) -> None:
    split = {"type": "Split", "pattern": {"Regex": load_model("qwen2").stages[0].regex}}
    model, text, counts = folder / "tokenizer.json", folder / "text.txt", folder / "counts.parquet"
    model.write_text(json.dumps({"normalizer": {"type": "NFC"}, "pre_tokenizer": split}))
    for path in paths:
        sample = path.read_bytes()
        size = text.write_bytes(sample * (INPUT_BYTES // len(sample) + 1))
        command = "count", "--model", model, "--input", text, "--out", counts
        rounds = [(cpu_seconds(*command, "--raw"), cpu_seconds(*command)) for _ in range(ROUNDS)]
        raw, whole = (median(times) / size * 1e9 for times in zip(*rounds, strict=True))
        print(f"{path.name}: --raw {raw:.2f} ns/byte, NFC {whole:.2f} ns/byte, {whole / raw:.2f} times")
        counts.unlink()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main([*map(Path, sys.argv[1:])], Path(scratch))
