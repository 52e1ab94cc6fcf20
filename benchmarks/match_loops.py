"""Our Oniguruma and PCRE2 loops against bare C loops on the same libraries, given the same regex.

Needs a C compiler and `pip install pcre2==0.7.1`.

    python benchmarks/match_loops.py [FILE_OR_FOLDER ...]
"""

import ctypes
import os
import subprocess
import sys
import tempfile
from array import array
from importlib import metadata
from pathlib import Path
from statistics import geometric_mean, median

import _onigurumacffi
from tabulate import tabulate

from pretok_bench import corpus
from pretok_bench.engines import Context, NativeSplitter
from pretok_bench.engines.onig import Oniguruma
from pretok_bench.engines.pcre2 import Pcre2
from pretok_bench.measure.sampling import Pace, Timer, take_samples
from pretok_bench.models import load_model
from pretok_bench.workers.native_runner import NativeRunner

MODELS = ("gpt2", "cl100k", "o200k")
SAMPLE_BYTES = 64_000


def build_bare_loops(folder: str) -> ctypes.CDLL:
    files = {file.name: Path(file.locate()).resolve() for file in metadata.files("pcre2") or ()}
    library = f"{folder}/bare_loops.so"
    inputs = [Path(__file__).with_name("bare_loops.c"), files["libpcre2-8.a"], f"-I{files['pcre2.h'].parent}"]
    subprocess.run(
        [os.environ.get("CC", "cc"), "-O3", "-shared", "-fPIC", *inputs, "-o", library], check=True
    )
    ctypes.CDLL(_onigurumacffi.__file__, ctypes.RTLD_GLOBAL)
    return ctypes.CDLL(library)


def timer(runner: NativeRunner) -> Timer:
    def time(loops: int, warm_ups: int) -> int:
        runner.time(warm_ups)
        interval = runner.time(loops)
        return interval.end_ns - interval.start_ns

    return time


def ns_per_byte(loops: list[tuple[NativeSplitter, Context]], text: bytes) -> list[float]:
    runners = [
        NativeRunner(splitter, context, text, array("q", [0, len(text)])) for splitter, context in loops
    ]
    if len({runner.run() for runner in runners}) != 1:
        sys.exit("the loops split a text differently")
    samples = take_samples(dict(enumerate(map(timer, runners))), Pace(min_rounds=12))
    return [median(pass_ns) / len(text) for pass_ns in samples.pass_ns.values()]


def main() -> None:
    sources = corpus.open_inputs(sys.argv[1:]).sources if sys.argv[1:] else corpus.fixtures()
    texts = [b"".join(source.sample(SAMPLE_BYTES).texts) for source in sources]
    with tempfile.TemporaryDirectory() as folder:
        bare = build_bare_loops(folder)
    rows = []
    for name, engine in (("onig", Oniguruma()), ("pcre2", Pcre2())):
        theirs = NativeSplitter(split=ctypes.cast(bare[f"{name}_loop"], ctypes.c_void_p).value or 0)
        for model in map(load_model, MODELS):
            ours = engine.compile(model)
            (regex,) = ours.rewrites or (model.stages[0].regex,)
            if bare[f"{name}_prepare"](regex.encode()):
                sys.exit(f"{name} cannot compile {model.name}")
            loops = [(ours, ours.new_context()), (theirs, Context(0)), (theirs, Context(1))]
            columns = zip(*(ns_per_byte(loops, text) for text in texts), strict=True)
            mine, searching, anchored = map(geometric_mean, columns)
            rows.append([name, model.name, mine, searching, anchored, mine / min(searching, anchored)])
    headers = ["library", "model", "ours, ns/byte", "bare search", "bare anchored", "ours / the faster"]
    print(tabulate(rows, headers, tablefmt="github", floatfmt=".2f"))


if __name__ == "__main__":
    main()
