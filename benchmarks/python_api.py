"""What the Python API costs on top of the kernel.

python benchmarks/python_api.py CORPUS_FOLDER
"""

import ctypes
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import geometric_mean, median

import numpy as np
import regex
from tabulate import tabulate

import pretok_bench
from pretok_bench.engines.protocol import NativeSplitter
from pretok_bench.engines.registry import known_engines
from pretok_bench.engines.spec import load_engine
from pretok_bench.models import load_model

MODELS = ("gpt2", "cl100k", "o200k", "deepseek")
MB = 1_000_000

LOAD = """
import sys, time
began = time.perf_counter()
import pretok_bench
pretok_bench.load(sys.argv[1])
print(time.perf_counter() - began)
"""
MEMORY_BEYOND_OUTPUT = """
import re, sys, numpy, pretok_bench
def resident(field):
    return 1024 * int(re.search(field + r":\\s*(\\d+)", open("/proc/self/status").read())[1])
splitter, text = pretok_bench.load(sys.argv[1]), open(sys.argv[2], "rb").read()
before = resident("VmRSS")
spans = splitter.spans(text)
print(resident("VmHWM") - before - spans.nbytes)
"""

Task = Callable[[], object]


def seconds(task: Task) -> float:
    began = time.perf_counter()
    result = task()
    elapsed = time.perf_counter() - began
    del result
    return elapsed


def time_ratio(one: Task, other: Task, rounds: int = 15) -> float:
    """The two alternate, so that a change in the machine's speed meets both."""
    one(), other()
    return median(seconds(one) / seconds(other) for _ in range(rounds))


def stretched(text: bytes, size: int) -> bytes:
    return (text * (size // len(text) + 1))[:size].decode(errors="ignore").encode()


def bare_kernel(model: str, text: bytes) -> Task:
    """The kernel as `bench` times it: no UTF-8 check, and a reused buffer."""
    native = load_engine(known_engines()["fsm"]).compile(load_model(model))
    assert isinstance(native, NativeSplitter)
    context, buffer = native.new_context(), np.empty((len(text), 2), np.uint32)
    pointer, size = ctypes.c_void_p, ctypes.c_size_t
    split = ctypes.CFUNCTYPE(ctypes.c_int64, pointer, ctypes.c_char_p, size, pointer, size)(native.split)
    return lambda: split(context.address, text, len(text), buffer.ctypes.data, len(buffer))


def best_findall(model: str) -> Callable[[str], list[str]] | None:
    """None for a chain. Left to itself, `regex` would release the GIL for every match."""
    stage, *later_stages = load_model(model).stages
    return None if later_stages else partial(regex.compile(stage.regex).findall, concurrent=False)


def in_fresh_process(script: str, *arguments: str, cache: str) -> float:
    environment = os.environ | {"PRETOK_BENCH_CACHE": cache}
    return float(subprocess.check_output([sys.executable, "-c", script, *arguments], env=environment))


def mean_and_worst(ratios: list[float], worst: Callable[[list[float]], float]) -> str:
    return f"{geometric_mean(ratios):.2f}× (worst {worst(ratios):.2f}×)"


def measure(model: str, texts: list[bytes], large_file: Path) -> dict[str, str]:
    splitter, large = pretok_bench.load(model), large_file.read_bytes()
    with tempfile.TemporaryDirectory() as cache:
        cold = in_fresh_process(LOAD, model, cache=cache)
        warm = median(in_fresh_process(LOAD, model, cache=cache) for _ in range(5))
        memory = in_fresh_process(MEMORY_BEYOND_OUTPUT, model, str(large_file), cache=cache)

    against_kernel = [
        time_ratio(partial(splitter.spans, text), bare_kernel(model, text))
        for text in (stretched(text, MB) for text in texts)
    ]
    growth = (
        time_ratio(partial(splitter.spans, large), partial(splitter.spans, stretched(large, 10 * MB))) / 10
    )
    spans_of_64 = partial(splitter.spans, stretched(large, 64 * MB))
    scaling = time_ratio(spans_of_64, partial(spans_of_64, threads=2))
    figures = {
        "import and `load`, cold": f"{cold:.2f} s",
        "import and `load`, warm": f"{warm:.2f} s",
        "`spans` time over the kernel's, 1 MB": mean_and_worst(against_kernel, max),
        "`spans` ns/byte, 100 MB over 10 MB": f"{growth:.2f}×",
        "`spans` memory beyond its output, 100 MB": f"{memory / MB:.1f} MB",
        "`spans` speed-up from two threads, 64 MB": f"{scaling:.2f}×",
    }
    if findall := best_findall(model):
        gains = [
            time_ratio(partial(findall, text), partial(splitter.split, text), rounds=5)
            for text in map(bytes.decode, texts)
        ]
        figures["`split` speed-up on `regex.findall`"] = mean_and_worst(gains, min)
    return figures


def main(folder: Path) -> None:
    texts = [path.read_bytes() for path in sorted(folder.iterdir())]
    with tempfile.TemporaryDirectory() as scratch:
        large_file = Path(scratch, "large.txt")
        large_file.write_bytes(stretched(b"".join(texts), 100 * MB))
        columns = [measure(model, texts, large_file) for model in MODELS]
    rows = [[label, *(column.get(label, "") for column in columns)] for label in columns[0]]
    print(tabulate(rows, headers=["", *MODELS], tablefmt="github"))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
