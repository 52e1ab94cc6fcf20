"""Many texts in one call of the kernel."""

import sys
from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import TYPE_CHECKING, Any, NamedTuple

from pretok_bench.errors import InputError
from pretok_bench.native import _kernel
from pretok_bench.splitter.texts import REFUSALS, Text, array_of, pairs_of, refusal_among

if TYPE_CHECKING:
    from numpy.typing import NDArray


class ArrowBatch(NamedTuple):
    data: memoryview
    bounds: "NDArray[Any]"
    """Of the texts in `data`."""
    spans: "NDArray[Any]"
    first_rows: "NDArray[Any]"


def is_arrow(texts: object) -> bool:
    # Whoever holds an Arrow array has imported pyarrow, and others should not wait for that.
    arrow = sys.modules.get("pyarrow")
    return arrow is not None and isinstance(texts, arrow.Array | arrow.ChunkedArray)


def batch_spans(
    kernel: _kernel.Kernel, texts: Iterable[Text], unit: int
) -> "tuple[NDArray[Any], NDArray[Any]]":
    if is_arrow(texts) and (batches := list(arrow_batches(kernel, texts, unit))):
        return _joined(batches)
    batch = tuple(texts)
    try:
        pairs, first_rows = kernel.spans_batch(batch, unit)
    except REFUSALS:
        raise refusal_among(batch) from None
    return pairs_of(pairs), array_of(first_rows, "int64")


def arrow_batches(
    kernel: _kernel.Kernel, texts: Any, unit: int, most_bytes: int | None = None
) -> Iterator[ArrowBatch]:
    """A batch for each chunk, or for each part of one that has `most_bytes` or a single text."""
    done = 0
    for chunk in _plain_chunks(texts):
        data, rest = buffers_of(chunk)
        while len(rest) > 1:
            count = (
                len(rest) - 1 if most_bytes is None else max(rest.searchsorted(rest[0] + most_bytes) - 1, 1)
            )
            bounds, rest = rest[: count + 1], rest[count:]
            try:
                pairs, first_rows = kernel.spans_packed(data, bounds.data, unit)
            except REFUSALS:
                raise refusal_among((data[start:end] for start, end in pairwise(bounds)), done) from None
            except IndexError as error:
                raise InputError(f"the Arrow array is damaged: {error}") from None
            done += count
            yield ArrowBatch(data, bounds, pairs_of(pairs), array_of(first_rows, "int64"))


def _joined(batches: list[ArrowBatch]) -> "tuple[NDArray[Any], NDArray[Any]]":
    import numpy as np

    if len(batches) == 1:
        return batches[0].spans, batches[0].first_rows
    rows_before = np.cumsum([0, *(len(batch.spans) for batch in batches)])
    first_rows = [batch.first_rows + before for batch, before in zip(batches, rows_before, strict=False)]
    return np.concatenate([batch.spans for batch in batches]), np.concatenate(first_rows)


def _plain_chunks(texts: Any) -> Iterator[Any]:
    chunks = getattr(texts, "chunks", [texts])
    return filter(len, map(plain_array, chunks))


def plain_array(texts: Any) -> Any:
    """An array whose texts lie end to end, with "" for a null. One that is so already is not copied."""
    # Only callers that hold an Arrow array should wait for this import.
    import pyarrow as pa

    is_categorical = pa.types.is_dictionary(texts.type)
    kind = texts.type.value_type if is_categorical else texts.type
    packed_kinds = {"string_view": pa.large_string(), "binary_view": pa.large_binary(), "null": pa.string()}
    packed_kind = packed_kinds.get(str(kind), kind)
    if packed_kind not in (pa.string(), pa.large_string(), pa.binary(), pa.large_binary()):
        raise TypeError(f"an Arrow array of texts must hold strings or bytes, not {texts.type}")
    if is_categorical:
        texts = texts.dictionary.cast(packed_kind).take(texts.indices)
    elif texts.type != packed_kind:
        texts = texts.cast(packed_kind)
    if not texts.null_count:
        return texts
    # A scalar made from "" would import pandas where it is installed, which takes a second.
    empty = pa.Array.from_buffers(packed_kind, 1, [None, pa.py_buffer(bytes(16)), pa.py_buffer(b"")])
    return texts.fill_null(empty[0])


def buffers_of(chunk: Any) -> "tuple[memoryview, NDArray[Any]]":
    """The bytes under a `plain_array`, and the int64 bounds of its texts in them."""
    _, offsets, data = chunk.buffers()
    bounds = array_of(offsets, "int64" if str(chunk.type).startswith("large") else "int32")
    return memoryview(data or b""), bounds[chunk.offset : chunk.offset + len(chunk) + 1].astype("int64")
