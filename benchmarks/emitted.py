"""Emitted splitters against what their languages have already.

python benchmarks/emitted.py FOLDER_OF_TEXTS... [--lang c|simd|rust|go|js|java] [--model M] [--before PROGRAM]

With --before, the rival is the code that another build of pretok-bench emits.

The two take turns on each file. Its times are means over the rounds, as a median would leave out garbage
collection. `bench` gives these figures with their spread, but spends many minutes on warming up JITs.
"""

import argparse
import ctypes
import re
import shlex
import subprocess
import tempfile
import time
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path

import numpy as np

from pretok_bench import emit, models
from pretok_bench.emit.files import write_files
from pretok_bench.engines.protocol import NativeSplitter
from pretok_bench.engines.registry import select_engines
from pretok_bench.engines.spec import EngineSpec, load_engine
from pretok_bench.workers.batch import Batch
from pretok_bench.workers.worker import Worker

MODELS = ("gpt2", "cl100k", "o200k", "deepseek")
ROUNDS = 6
EXAMPLES = Path(__file__).resolve().parents[1] / "examples"
DRIVERS = {
    "v8": f"v8=cmd:node {shlex.quote(str(EXAMPLES / 'regex_driver.mjs'))} {{model}}",
    "jdk": f"jdk=cmd:java {shlex.quote(str(EXAMPLES / 'RegexDriver.java'))} {{model}}",
}
RIVALS = {"c": "pcre2", "simd": "fsm", "rust": "fancy", "go": "c", "js": "v8", "java": "jdk"}
SPLIT_FUNCTION = ctypes.CFUNCTYPE(
    ctypes.c_int64, ctypes.c_void_p, ctypes.c_char_p, ctypes.c_size_t, ctypes.c_void_p, ctypes.c_size_t
)
# Takes a text. Gives the count of its pieces, and a function that times one split of it in nanoseconds.
Timer = Callable[[str], tuple[int, Callable[[], int]]]


def spec_of(engine: str, model: models.Model, scratch: Path, program: str | None = None) -> str:
    """Builds an emitted splitter with the command that `emit` advises."""
    if engine not in RIVALS:
        return DRIVERS.get(engine, engine)
    name = f"before-{engine}" if program else f"emitted-{engine}"
    folder, language = scratch / name, "c" if engine == "simd" else engine
    request = emit.Request(language, "mine", ("--model", model.name), simd=engine == "simd", driver=True)
    if program:
        subprocess.run(
            [program, "emit", *request.arguments, "--out", folder], check=True, capture_output=True
        )
    else:
        write_files(folder, emit.generate([model], request))
    commands = emit.commands(request)
    subprocess.run(commands.get("build", ":"), shell=True, cwd=folder, check=True)
    spec = re.sub("^cmd:", f"cmd:env -C {folder} ", re.sub("^lib:", f"lib:{folder}/", commands["engine"]))
    return f"{name}={spec}"


def timer(spec: EngineSpec, model: models.Model, stack: ExitStack) -> Timer:
    """Native code is timed in CPU time. A command times itself by the clock, and needs an idle machine."""
    if spec.kind == "cmd":
        worker = stack.enter_context(Worker(spec, model, timeout=120))

        def load_in_worker(text: str) -> tuple[int, Callable[[], int]]:
            return len(worker.split(Batch.encoded([text])).spans), worker.time

        return load_in_worker
    splitter = load_engine(spec).compile(model)
    assert isinstance(splitter, NativeSplitter)
    context, split = splitter.new_context(), SPLIT_FUNCTION(splitter.split)

    def load(text: str) -> tuple[int, Callable[[], int]]:
        data = text.encode()
        spans = np.zeros((len(data), 2), np.uint32)

        def timed() -> int:
            start = time.thread_time_ns()
            split(context.address, data, len(data), spans.ctypes.data, len(spans))
            return time.thread_time_ns() - start

        return split(context.address, data, len(data), spans.ctypes.data, len(spans)), timed

    stack.callback(lambda: splitter)  # Its code must stay loaded.
    return load


def race(language: str, before: str | None, model: models.Model, texts: list[str]) -> np.ndarray:
    """For each text: the ns/byte of both, and how many times as fast the first is."""
    rows = []
    with tempfile.TemporaryDirectory() as scratch, ExitStack() as stack:
        other = spec_of(language if before else RIVALS[language], model, Path(scratch), before)
        specs = select_engines([spec_of(language, model, Path(scratch)), other])
        timers = [timer(spec, model, stack) for spec in specs]
        for text in texts:
            (our_pieces, ours), (their_pieces, rival) = (load(text) for load in timers)
            assert our_pieces == their_pieces, "the splits differ; the rival may have an older Unicode"
            rounds = np.array([[ours(), rival()] for _ in range(1 + ROUNDS)])[1:]
            ns_per_byte = rounds.mean(axis=0) / len(text.encode())
            rows.append([*ns_per_byte, ns_per_byte[1] / ns_per_byte[0]])
    return np.array(rows)


def main() -> None:
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("folders", nargs="+", type=Path)
    parser.add_argument("--lang", action="append", choices=RIVALS)
    parser.add_argument("--model", action="append")
    parser.add_argument("--before")
    options = parser.parse_args()
    paths = [path for folder in options.folders for path in sorted(folder.glob("*.txt"))]
    texts = [path.read_bytes().decode() for path in paths]
    print("| emitted | rival | model | ns/byte | the rival's | times as fast | on the worst file | which |")
    print("|---|---|---|--:|--:|--:|--:|---|")
    for language in options.lang or RIVALS:
        rival = "before" if options.before else RIVALS[language]
        for name in options.model or MODELS:
            rows = race(language, options.before, models.load_model(name), texts)
            figures = [f"{figure:.2f}" for figure in (*np.exp(np.log(rows).mean(axis=0)), rows[:, 2].min())]
            worst = paths[rows[:, 2].argmin()].stem
            print(f"| {' | '.join([language, rival, name, *figures, worst])} |", flush=True)


if __name__ == "__main__":
    main()
