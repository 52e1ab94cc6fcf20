"""The time that `fsm` takes for each catalogue pattern, over its time for o200k.

python benchmarks/catalogue.py CORPUS_FOLDER
"""

import sys
from array import array
from pathlib import Path
from statistics import geometric_mean, median

from pretok_bench import UnsupportedError
from pretok_bench.engines.protocol import NativeSplitter
from pretok_bench.engines.registry import known_engines
from pretok_bench.engines.spec import load_engine
from pretok_bench.models import catalogue
from pretok_bench.workers.native_runner import NativeRunner

ROUNDS = 9


def time_ratio(one: NativeSplitter, other: NativeSplitter, text: bytes, bounds: "array[int]") -> float:
    runners = [NativeRunner(splitter, splitter.new_context(), text, bounds) for splitter in (one, other)]
    rounds = ([runner.time(1) for runner in runners] for _ in range(ROUNDS))
    return median(
        (first.end_ns - first.start_ns) / (second.end_ns - second.start_ns) for first, second in rounds
    )


def main(texts: list[bytes]) -> None:
    o200k = load_engine(known_engines()["fsm"]).compile(catalogue()["o200k"])
    for name, model in catalogue().items():
        try:
            splitter = load_engine(known_engines()["fsm"]).compile(model)
        except UnsupportedError as refusal:
            print(f"{name}: {refusal}")
            continue
        ratios = [time_ratio(splitter, o200k, text, array("q", [0, len(text)])) for text in texts]
        print(f"{name}: {geometric_mean(ratios):.2f}× (worst file {max(ratios):.2f}×)", *splitter.notes)


if __name__ == "__main__":
    main([path.read_bytes() for path in Path(sys.argv[1]).iterdir()])
