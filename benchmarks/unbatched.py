"""`fsm` on lines with one call for each, as the rivals get. It needs the peers.

python benchmarks/unbatched.py CORPUS_FOLDER
"""

import sys
from array import array
from dataclasses import replace
from itertools import accumulate
from pathlib import Path
from statistics import geometric_mean

from catalogue import time_ratio
from pretok_bench_peers.bitcannon import Bitcannon

from pretok_bench.corpus import Shape
from pretok_bench.engines.registry import known_engines
from pretok_bench.engines.spec import load_engine
from pretok_bench.models import load_model


def line_bounds(text: bytes) -> "array[int]":
    return array("q", accumulate(map(len, Shape.LINES.apply([text])), initial=0))


def main(texts: list[bytes]) -> None:
    for name in ("gpt2", "cl100k", "o200k", "deepseek"):
        batched, rival = (
            engine.compile(load_model(name)) for engine in (load_engine(known_engines()["fsm"]), Bitcannon())
        )
        singly = replace(batched, batch=0)
        slowdowns = [time_ratio(singly, batched, text, line_bounds(text)) for text in texts]
        leads = [time_ratio(rival, singly, text, line_bounds(text)) for text in texts]
        print(
            f"{name}: {geometric_mean(slowdowns):.2f}× the time of the batch function, and "
            f"{geometric_mean(leads):.2f}× the speed of bitcannon (least {min(leads):.2f}×)"
        )


if __name__ == "__main__":
    main([path.read_bytes() for path in Path(sys.argv[1]).iterdir()])
