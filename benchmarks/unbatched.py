"""What `fsm` gains on short lines from its own batch function, against one call a line as the rivals get.

python benchmarks/unbatched.py CORPUS_FOLDER
"""

import sys
from array import array
from dataclasses import replace
from itertools import accumulate
from pathlib import Path
from statistics import geometric_mean

from catalogue import time_ratio

from pretok_bench.engines.fsm import FSM_ENGINES
from pretok_bench.models import load_model


def slowdown(model: str, text: bytes) -> float:
    batched = FSM_ENGINES["fsm"].compile(load_model(model))
    bounds = array("q", accumulate(map(len, text.splitlines(keepends=True)), initial=0))
    return time_ratio(replace(batched, batch=0), batched, text, bounds)


if __name__ == "__main__":
    texts = [path.read_bytes() for path in Path(sys.argv[1]).iterdir()]
    for name in ("gpt2", "cl100k", "o200k", "deepseek"):
        ratio = geometric_mean(slowdown(name, text) for text in texts)
        print(f"{name}: one call a line takes {ratio:.2f}× the time of the batch function")
