"""What streams, other units and special tokens cost beside the plain call, and what `count` gains.

python benchmarks/pipelines.py CORPUS_FOLDER
"""

import sys
from collections import Counter
from collections.abc import Callable, Iterable
from functools import partial
from itertools import chain
from pathlib import Path

import pyarrow as pa
from python_api import MODELS, best_findall, mean_and_worst, time_ratio
from tabulate import tabulate

import pretok_bench

CHUNK_BYTES = 64_000
# Those of Llama 3 have this form, and begin alike. The mixed ones begin in five ways.
ALIKE_TOKENS = [f"<|reserved_special_token_{number}|>" for number in range(256)]
MIXED_TOKENS = [
    form.format(number)
    for number in range(52)
    for form in ("<|{}|>", "[CONTROL_{}]", "</t{}>", "▁<{}>", "###{}")
][:256]
TOKEN_EVERY_CHARACTERS = 1000


def streamed(feed: Callable[[bytes], object], finish: Callable[[], object], chunks: Iterable[bytes]) -> None:
    for chunk in chunks:
        feed(chunk)
    finish()


def dropped(call: Callable[[], object]) -> None:
    """A stream's results are freed on the clock, so the plain call's are too."""
    call()


def with_tokens(text: bytes) -> bytes:
    whole = text.decode()
    starts = range(0, len(whole), TOKEN_EVERY_CHARACTERS)
    return "".join(whole[at : at + TOKEN_EVERY_CHARACTERS] + ALIKE_TOKENS[at % 251] for at in starts).encode()


def costs(model: str, text: bytes) -> dict[str, float]:
    """Times over that of `split` for pieces, and of `spans` for the rest."""
    splitter = pretok_bench.load(model)
    alike, mixed = (pretok_bench.load(model, special_tokens=each) for each in (ALIKE_TOKENS, MIXED_TOKENS))
    stream, marked = splitter.stream(), with_tokens(text)
    chunks = [text[at : at + CHUNK_BYTES] for at in range(0, len(text), CHUNK_BYTES)]
    spans, split = partial(splitter.spans, text), partial(splitter.split, text)
    pairs = {
        "a stream of pieces, 64 kB a chunk": (
            partial(streamed, stream.feed, stream.finish, chunks),
            partial(dropped, split),
        ),
        "a stream of spans": (
            partial(streamed, stream.feed_spans, stream.finish_spans, chunks),
            partial(dropped, spans),
        ),
        "offsets in characters": (partial(spans, unit="char"), spans),
        "offsets in UTF-16": (partial(spans, unit="utf16"), spans),
        "256 special tokens that begin alike": (partial(alike.spans, text), spans),
        "256 that begin in five ways": (partial(mixed.spans, text), spans),
        "256, one every 1,000 characters": (partial(alike.spans, marked), partial(splitter.spans, marked)),
    }
    return {label: time_ratio(*pair) for label, pair in pairs.items()}


def measure(model: str, texts: list[bytes]) -> dict[str, str]:
    by_text = [costs(model, text) for text in texts]
    figures = {label: mean_and_worst([each[label] for each in by_text], max) for label in by_text[0]}
    splitter, strings = pretok_bench.load(model), [text.decode() for text in texts]
    lines = [line for text in strings for line in text.splitlines()]
    gain = time_ratio(partial(splitter.spans_batch, lines), partial(splitter.spans_batch, pa.array(lines)))
    figures["speed-up of an Arrow array of lines on a list"] = f"{gain:.1f}×"

    for label, run in [("spaces", b" "), ("capitals", b"A")]:
        stream = splitter.stream()
        long, short = (
            partial(streamed, stream.feed, stream.finish, [run] * size) for size in (100_000, 10_000)
        )
        figures[f"time per byte of 100 kB of {label} over 10 kB, fed byte by byte"] = (
            f"{time_ratio(long, short, 3) / 10:.2f}×"
        )

    if findall := best_findall(model):
        gain = time_ratio(
            lambda: Counter(chain.from_iterable(map(findall, strings))), partial(splitter.count, strings), 3
        )
        figures["speed-up of `count` on `Counter(regex.findall(…))`"] = f"{gain:.1f}×"
    return figures


def main(folder: Path) -> None:
    texts = [path.read_bytes() for path in sorted(folder.iterdir())]
    columns = [measure(model, texts) for model in MODELS]
    rows = [[label, *(column.get(label, "") for column in columns)] for label in columns[0]]
    print(tabulate(rows, headers=["", *MODELS], tablefmt="github"))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
