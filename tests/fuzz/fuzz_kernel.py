"""Builds fuzz_kernel.c with clang, under ASan and UBSan, and runs it. Arguments go to libFuzzer.

python tests/fuzz/fuzz_kernel.py -max_total_time=600
"""

import os
import platform
import random
import subprocess
import sys
import tempfile
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parent.parent))

from kernel_builds import EMULATED_AVX512, INCLUDE, KERNEL_SOURCES, LIBRARY, QUICK_BUILD, SANITIZERS
from kernel_oracle import MODELS, stages_of
from script_texts import in_turns
from split_oracles import random_texts

from pretok_bench.native._kernel import ISAS
from pretok_bench.tables import compiled_tables

PLAN_BYTES = 8


def fuzz(folder, arguments):
    for index, model in enumerate(MODELS):
        (folder / f"{index}.tables").write_bytes(compiled_tables(stages_of(model)))
    corpus, rng = folder / "corpus", random.Random(0)
    corpus.mkdir()
    seeds = [text.encode() for text in random_texts(100, most_fragments=200)]
    seeds += [in_turns(250, 2, seed) for seed in range(300)]
    for index, text in enumerate(seeds):
        (corpus / str(index)).write_bytes(rng.randbytes(PLAN_BYTES) + text)

    # Tracing each comparison would slow the inner loops many times over, and no magic value is to be found.
    flags = [*QUICK_BUILD, *SANITIZERS, "-g", "-fsanitize=fuzzer", "-fno-sanitize-coverage=trace-cmp"]
    command, fuzzer = ["clang", *flags, "-w", "-DCHUNK_TILES=1", INCLUDE], folder / "fuzzer"
    avx512 = LIBRARY / "src" / "isa" / "avx512.c"
    emulation = () if "avx512" in ISAS or platform.machine() != "x86_64" else EMULATED_AVX512
    subprocess.run([*command, *emulation, "-c", avx512, "-o", folder / "avx512.o"], check=True)
    sources = [path for path in KERNEL_SOURCES if path != avx512]
    subprocess.run(
        [*command, *sources, folder / "avx512.o", Path(__file__).with_suffix(".c"), "-o", fuzzer], check=True
    )
    # Given files, libFuzzer replays them.
    inputs = [] if any(map(os.path.isfile, arguments)) else [corpus]
    environment = os.environ | {"TABLES_FOLDER": str(folder)}
    return subprocess.run([fuzzer, "-max_len=1024", *arguments, *inputs], env=environment).returncode


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        sys.exit(fuzz(Path(scratch), sys.argv[1:]))
