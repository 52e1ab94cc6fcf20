"""Builds fuzz_loader.c with clang, under ASan and UBSan, and runs it. Arguments go to libFuzzer.

python tests/fuzz/fuzz_loader.py -max_total_time=600
"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parent.parent))

from kernel_builds import INCLUDE, KERNEL_SOURCES, QUICK_BUILD, SANITIZERS

from pretok_bench.models import load_model
from pretok_bench.tables import compiled_tables

COARSE = "regex:'(?:ab|cd|ef|gh|ij|kl|mn|op)| ?[a-z]+"
# With few ranges of characters, mutations mostly fall on the scanners. The last is too large for vectors.
SEEDS = ["gemma", "t5", "bloom", "bert", "regex:[0-9]{1,3}|'[st]| ?[a-z]+| +(?! )", COARSE, "regex:1{1,140}"]


def fuzz(folder, arguments):
    corpus = folder / "corpus"
    corpus.mkdir()
    for index, spec in enumerate(SEEDS):
        (corpus / str(index)).write_bytes(compiled_tables(load_model(spec).stages))
    # Only the loader guides the search, as tracing the kernel would slow it many times over.
    loader = [path for path in KERNEL_SOURCES if path.name in ("tables.c", "forms.c")]
    others = [Path(__file__).with_suffix(".c"), *(path for path in KERNEL_SOURCES if path not in loader)]
    clang = ["clang", *QUICK_BUILD, *SANITIZERS, "-g", "-w", INCLUDE]
    tracing = ["-fsanitize=fuzzer", "-fno-sanitize-coverage=trace-cmp"]
    subprocess.run([*clang, "-c", *others], cwd=folder, check=True)
    subprocess.run([*clang, *tracing, *loader, *folder.glob("*.o"), "-o", folder / "fuzzer"], check=True)
    # Given files, libFuzzer replays them.
    inputs = [] if any(map(os.path.isfile, arguments)) else [corpus]
    return subprocess.run([folder / "fuzzer", *arguments, *inputs]).returncode


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        sys.exit(fuzz(Path(scratch), sys.argv[1:]))
