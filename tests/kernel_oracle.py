"""Oniguruma's split of a batch, and the kernel's on each instruction set, in one form."""

import ctypes
from functools import lru_cache

import numpy as np

from pretok_bench import models
from pretok_bench.engines.onig import Oniguruma
from pretok_bench.models import Behavior, Model, Stage
from pretok_bench.native import _kernel
from pretok_bench.syntax import Dialect
from pretok_bench.tables import compiled_tables

TILE = 16384
CHUNK = 16 * TILE
SPLIT_FUNCTION = ctypes.CFUNCTYPE(
    ctypes.c_int64, ctypes.c_void_p, ctypes.c_char_p, ctypes.c_size_t, ctypes.c_void_p, ctypes.c_size_t
)


class OracleGaveUpError(Exception):
    """Oniguruma hit one of its limits on backtracking."""


def stage(regex, behavior=Behavior.ISOLATED, invert=False):
    return Stage(regex, Dialect.ONIGURUMA, Behavior(behavior), invert)


CUSTOM_MODELS = {
    "drops most": (stage(r"\p{N}{1,3}|(?<!\s)\s++(?=中)|é", "removed", invert=True),),
    "counts from both ends": (stage(r"(?:  )+(?!\S)|\p{N}{3}(?=(?:\p{N}{3})*+(?!\p{N}))|aa|中{3}"),),
    "partly in vectors": (stage(r"\p{N}{1,70}|\p{L}+|\s{40}(?!\S)|\s+(?!\S)"),),
    "too large for SIMD": (stage(r"[\s\S]{1,70}"),),
}
MODELS = ["gpt2", "cl100k", "o200k", "deepseek", "bert", *CUSTOM_MODELS]


def stages_of(model):
    return CUSTOM_MODELS.get(model) or models.load_model(model).stages


def oniguruma(stages):
    """A function from UTF-8 to its spans."""
    splitter = Oniguruma().compile(Model("oracle", tuple(stages)))
    context, split = splitter.new_context(), SPLIT_FUNCTION(splitter.split)

    def spans(text):
        pairs = np.empty((len(text), 2), np.uint32)
        count = split(context.address, text, len(text), pairs.ctypes.data, len(pairs))
        if count < 0:
            raise OracleGaveUpError(splitter.errors[count])
        return pairs[:count].copy()

    return spans


@lru_cache(maxsize=32)
def kernel(stages, isa):
    return _kernel.Kernel(compiled_tables(stages), isa)


def kernel_spans(stages, isa, text, threads=1):
    return np.frombuffer(kernel(stages, isa).spans(text, threads), np.uint32).reshape(-1, 2)


def kernel_batch(stages, isa, texts):
    pairs, first_rows = kernel(stages, isa).spans_batch(tuple(texts))
    return by_text(np.frombuffer(pairs, np.uint32).reshape(-1, 2), np.frombuffer(first_rows, np.int64))


def in_chunks(text, sizes):
    at = 0
    while at < len(text):
        yield text[at : (at := at + next(sizes))]


def in_unit(text, spans, unit):
    """Byte offsets in a UTF-8 text as "char" or "utf16" offsets, by Python's own codecs."""
    code_points = np.frombuffer(text.decode().encode("utf-32-le"), np.uint32)
    starts = np.append(0, np.cumsum(1 + np.searchsorted([0x80, 0x800, 0x10000], code_points, "right")))
    ends = np.append(0, np.cumsum(1 + (code_points > 0xFFFF) * (unit == "utf16")))
    return ends[starts.searchsorted(spans)].astype(np.uint32)


def by_text(spans, first_rows):
    assert not first_rows[:1].any()
    return np.split(spans, first_rows[1:]) if len(first_rows) else []


def assert_same_spans(texts, actual, expected, label=""):
    """Shows the first spans that differ and the text around them, however long it is."""
    for index, (text, found, right) in enumerate(zip(texts, actual, expected, strict=True)):
        if found.tobytes() == right.tobytes():
            continue
        shared = min(len(found), len(right))
        row = np.append((found[:shared] != right[:shared]).any(axis=1), True).argmax()
        at = int(right[row, 0]) if row < len(right) else len(text)
        raise AssertionError(
            f"{label}: text {index} ({len(text)} bytes), row {row}: {found[row : row + 3].tolist()}, "
            f"not {right[row : row + 3].tolist()}, near {text[max(at - 24, 0) : at + 24]!r}"
        )
