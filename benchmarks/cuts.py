"""The two examples of docs/cuts.md against encoding the whole text, and `safe_cuts` against `spans`.

python benchmarks/cuts.py FOLDER TOKENIZER...

FOLDER holds .txt files. A TOKENIZER is a tokenizer.json or a Hugging Face id.
"""

import re
import sys
import time
from collections.abc import Callable
from itertools import accumulate
from pathlib import Path
from statistics import median
from typing import Any

from tokenizers import Tokenizer

import pretok_bench

PAGE = Path(__file__).parents[1] / "docs" / "cuts.md"
LARGE_BYTES = 10_000_000
PROMPT_CHARACTERS_PER_FILE = 12_500
TURNS, TURN_CHARACTERS = 40, 500
ROUNDS = 5


def seconds(*calls: Callable[[], object]) -> list[float]:
    """The median of each. They take turns, after a round that warms them."""

    def timed(call: Callable[[], object]) -> float:
        began = time.perf_counter()
        call()
        return time.perf_counter() - began

    rounds = [[*map(timed, calls)] for _ in range(1 + ROUNDS)]
    return [*map(median, zip(*rounds[1:], strict=True))]


def measure(name: str, texts: list[str], examples: dict[str, Any]) -> None:
    tokenizer = Tokenizer.from_file(name) if Path(name).is_file() else Tokenizer.from_pretrained(name)
    splitter = pretok_bench.load(tokenizer)
    if hasattr(tokenizer, "compile"):
        tokenizer = tokenizer.compile()
    examples.update(tokenizer=tokenizer, splitter=splitter)
    encode, encode_long = examples["encode"], examples["encode_long"]

    sample = "".join(texts).encode()
    large = (sample * (LARGE_BYTES // len(sample) + 1))[:LARGE_BYTES].decode(errors="ignore")
    data = large.encode()
    prompt = "".join(text[:PROMPT_CHARACTERS_PER_FILE] for text in texts)
    step = len(prompt) // TURNS
    turns = [prompt[number * step :][:TURN_CHARACTERS] + "\n" for number in range(TURNS)]

    def chat_by_tails() -> list[list[int]]:
        return [*map(examples["Chat"]().add, turns)]

    def chat_whole() -> list[list[int]]:
        return [*map(encode, accumulate(turns))]

    assert encode_long(prompt) == encode(prompt)
    assert chat_by_tails() == chat_whole()
    print(name)
    for label, calls in {
        "spans, safe_cuts of a str": (lambda: splitter.spans(large), lambda: splitter.safe_cuts(large)),
        "spans, safe_cuts of bytes": (lambda: splitter.spans(data), lambda: splitter.safe_cuts(data)),
        "long prompt, whole and in parts": (lambda: encode(prompt), lambda: encode_long(prompt)),
        "chat, whole and by tails": (chat_whole, chat_by_tails),
    }.items():
        slow, fast = seconds(*calls)
        print(f"  {label}: {slow * 1e3:.2f} ms, {fast * 1e3:.2f} ms, {slow / fast:.1f} times")
    print(f"  stable_prefix: {seconds(lambda: splitter.stable_prefix(large))[0] * 1e6:.0f} µs")


def main(folder: str, *names: str) -> None:
    examples: dict[str, Any] = {}
    exec("".join(re.findall(r"^```python\n(.*?)^```", PAGE.read_text("utf-8"), re.M | re.S)), examples)
    texts = [path.read_bytes().decode() for path in sorted(Path(folder).glob("*.txt"))]
    for name in names:
        measure(name, texts, examples)


if __name__ == "__main__":
    main(*sys.argv[1:])
