"""The CPU time that a vocabulary adds to `diff`, loading included, and how fast `diff --input` counts tokens.

python benchmarks/id_search.py VOCAB TEXT_FILE
"""

import resource
import subprocess
import sys
from pathlib import Path

PAIRS = [
    ("o200k", "cl100k"),
    ("o200k", "gpt2"),
    ("o200k", "deepseek"),
    ("o200k", "kimi-k2"),
    ("gpt2", "afmoe"),
]


def seconds(*arguments: str) -> float:
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    done = subprocess.run(
        [sys.executable, "-m", "pretok_bench", "diff", *arguments], stdout=subprocess.DEVNULL
    )
    if done.returncode > 1:
        sys.exit(done.returncode)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def main(vocab: str, text_file: str) -> None:
    added = {}
    for pair in PAIRS:
        seconds(*pair)  # It fills the cache of tables.
        added[pair] = seconds(*pair, "--vocab", vocab) - seconds(*pair)
        print(f"{' '.join(pair)}: {added[pair]:.1f} s more")
    counting = seconds(*PAIRS[0], "--vocab", vocab, "--input", text_file) - seconds(
        *PAIRS[0], "--vocab", vocab
    )
    print(f"--input: {Path(text_file).stat().st_size / counting / 1e6:.1f} MB/s")


if __name__ == "__main__":
    main(*sys.argv[1:])
