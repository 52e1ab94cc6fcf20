"""How often each piece occurs, in memory that grows only with the distinct pieces."""

import os
from collections import Counter
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

from pretok_bench.native import _kernel
from pretok_bench.splitter.batches import arrow_batches, is_arrow
from pretok_bench.splitter.pipeline import PackedStretch
from pretok_bench.splitter.texts import REFUSALS, Text, array_of, refusal_among

if TYPE_CHECKING:
    from numpy.typing import NDArray

    from pretok_bench.splitter import Splitter

# The spans of this much text stay in the CPU's cache until they are counted.
_BLOCK_BYTES = 1 << 18


class PieceCounter:
    def __init__(self, splitter: "Splitter") -> None:
        self._kernel = splitter._kernel
        # A secret seed keeps a text from being made to collide. No result depends on it.
        self._counts = _kernel.Counts(int.from_bytes(os.urandom(8)))

    def add(self, texts: Iterable[Text]) -> None:
        """Takes whole texts, or an Arrow array of them."""
        if is_arrow(texts):
            self._add_arrow(texts)
            return
        for index, text in enumerate(texts):
            self.add_text(text, index)

    def add_text(self, text: Text, index: int) -> None:
        """An error names the text by its `index`."""
        try:
            data = text.encode() if isinstance(text, str) else text
            self._counts.add(data, self._kernel.spans(data, 1))
        except REFUSALS:
            raise refusal_among([text], index) from None

    def add_stretches(self, stretches: Iterable[PackedStretch]) -> None:
        for stretch, pairs in stretches:
            self._counts.add(stretch, pairs)

    def counter(self, as_str: bool = True) -> Counter[Any]:
        """In the order first seen."""
        # With a key that is no str a dict keeps the hashes beside the keys, and so fills faster.
        counter: Counter[Any] = Counter([None])
        self._counts.write(counter, as_str)
        del counter[None]
        return counter

    def arrays(self) -> "tuple[bytearray, NDArray[Any], NDArray[Any]]":
        """The pieces end to end and their bounds, as an Arrow large_string has them, then their counts."""
        data, bounds, counts = self._counts.columns()
        return data, array_of(bounds, "int64"), array_of(counts, "int64")

    def _add_arrow(self, texts: Any) -> None:
        for data, bounds, spans, first_rows in arrow_batches(self._kernel, texts, 0, _BLOCK_BYTES):
            self._counts.add_packed(data, bounds.data, spans.data, first_rows.data)


def count_pieces(splitter: "Splitter", texts: Iterable[Text]) -> Counter[Any]:
    """The pieces have the type that `split` gives them."""
    of_strings, of_bytes = PieceCounter(splitter), PieceCounter(splitter)
    if is_arrow(texts):
        of_strings.add(texts)
        return of_strings.counter(as_str="binary" not in str(getattr(texts, "type", "")))
    for index, text in enumerate(texts):
        (of_strings if isinstance(text, str) else of_bytes).add_text(text, index)
    counter = of_strings.counter()
    of_bytes._counts.write(counter, False)
    return counter
