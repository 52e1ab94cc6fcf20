"""What `fsm` gains on short lines from its own batch function, against one call a line as the rivals get.

python benchmarks/unbatched.py CORPUS_FOLDER
"""

import sys
from array import array
from dataclasses import replace
from itertools import accumulate
from pathlib import Path
from statistics import geometric_mean, median

from pretok_bench.engines.fsm import FSM_ENGINES
from pretok_bench.engines.runners import NativeRunner
from pretok_bench.models import load_model

ROUNDS = 15


def slowdown(model: str, text: bytes) -> float:
    batched = FSM_ENGINES["fsm"].compile(load_model(model))
    bounds = array("q", accumulate(map(len, text.splitlines(keepends=True)), initial=0))
    runners = [
        NativeRunner(splitter, splitter.new_context(), text, bounds)
        for splitter in (replace(batched, batch=0), batched)
    ]
    rounds = ([runner.time(1) for runner in runners] for _ in range(ROUNDS))
    return median((one.end_ns - one.start_ns) / (other.end_ns - other.start_ns) for one, other in rounds)


if __name__ == "__main__":
    texts = [path.read_bytes() for path in Path(sys.argv[1]).iterdir()]
    for name in ("gpt2", "cl100k", "o200k", "deepseek"):
        ratio = geometric_mean(slowdown(name, text) for text in texts)
        print(f"{name}: one call a line takes {ratio:.2f}× the time of the batch function")
