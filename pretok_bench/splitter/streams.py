"""A text that arrives in chunks."""

from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Any, overload

from pretok_bench.errors import InputError
from pretok_bench.native import _kernel
from pretok_bench.splitter.texts import Text, pairs_of, refusal

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray


class Stream:
    """Gives each piece as soon as no later text can change it. Get one from `Splitter.stream`.

    A refused chunk changes nothing. After `finish`, the next chunk begins a new text.
    """

    def __init__(self, kernel: _kernel.Kernel) -> None:
        self._stream = kernel.new_stream()
        self._is_str: bool | None = None

    @overload
    def feed(self, chunk: str) -> list[str]: ...
    @overload
    def feed(self, chunk: bytes | bytearray | memoryview) -> list[bytes]: ...
    def feed(self, chunk: Text) -> list[str] | list[bytes]:
        """The pieces that are now final, of the type that `split` gives. Bytes may end inside a character."""
        self._feed(chunk)
        return self._stream.pieces(isinstance(chunk, str))

    def finish(self) -> list[Any]:
        """The rest of the pieces."""
        is_str = bool(self._is_str)
        self._finish()
        return self._stream.pieces(is_str)

    def feed_spans(self, chunk: Text) -> "NDArray[np.int64]":
        """As `feed`, but gives each piece's start and end in bytes from the start of the text."""
        self._feed(chunk)
        return pairs_of(self._stream.spans(), "int64")

    def finish_spans(self) -> "NDArray[np.int64]":
        self._finish()
        return pairs_of(self._stream.spans(), "int64")

    def _stretches(self, chunks: Iterable[Text]) -> Iterator[tuple[bytes, bytearray]]:
        """One whole text, as stretches that follow each other, each with the uint32 pairs of its pieces."""
        for chunk in chunks:
            self._feed(chunk)
            yield self._stream.stretch()
        self._finish()
        yield self._stream.stretch()

    def _feed(self, chunk: Text) -> None:
        is_str = isinstance(chunk, str)
        if self._is_str not in (None, is_str):
            began = "str" if self._is_str else "bytes"
            raise TypeError(f"this text began as {began}, so it cannot go on as {type(chunk).__name__}")
        try:
            self._stream.feed(chunk)
        except UnicodeError:
            offset, unfinished = self._stream.place()
            raise refusal(chunk if isinstance(chunk, str) else unfinished + bytes(chunk), offset) from None
        except OverflowError:
            raise InputError(
                "a chunk and the text that is not yet final must together be under 4 GiB"
            ) from None
        self._is_str = is_str

    def _finish(self) -> None:
        try:
            self._stream.finish()
        except UnicodeError:
            offset, unfinished = self._stream.place()
            raise refusal(unfinished, offset) from None
        self._is_str = None
