"""The public splitter."""

import os
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any, overload

from pretok_bench import automata, models, tables
from pretok_bench.errors import InputError
from pretok_bench.models.chain import Model
from pretok_bench.native import _kernel

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

Text = str | bytes | bytearray | memoryview

_MAX_TEXT_BYTES = 2**32 - 1


class Splitter:
    """A compiled model. Get one from `load` or `compile`.

    It can be pickled and shared between threads, and it releases the GIL while it scans. A text is a `str` or
    UTF-8 bytes, under 4 GiB. Invalid UTF-8, a lone surrogate or a longer text raises InputError.
    """

    def __init__(self, model: Model) -> None:
        self._model = model
        self._kernel = _kernel.Kernel(tables.compiled_tables(model.stages), _kernel.ISAS[0])

    @property
    def name(self) -> str:
        """The model's name."""
        return self._model.name

    @property
    def notes(self) -> tuple[str, ...]:
        """What was left out of the model, such as a normalizer, and what looks mistaken in it."""
        return self._model.notes

    @property
    def isa(self) -> str:
        """The path that runs: "avx512", "avx2", "neon", or "scalar", which also serves very large tables."""
        return self._kernel.isa

    @overload
    def split(self, text: str) -> list[str]: ...
    @overload
    def split(self, text: bytes | bytearray | memoryview) -> list[bytes]: ...
    def split(self, text: Text) -> list[str] | list[bytes]:
        """The pieces, as `str` for a `str` and as `bytes` otherwise."""
        try:
            return self._kernel.split(text)
        except (UnicodeError, OverflowError):
            raise InputError(_fault(text) or "the text changed while it was split") from None

    def spans(self, text: Text, *, threads: int = 1) -> "NDArray[np.uint32]":
        """Each piece's start and end in bytes of UTF-8, with shape (pieces, 2).

        More `threads` split a large text faster, with the same result.
        """
        if threads < 1:
            raise InputError(f"threads must be 1 or more, not {threads}")
        try:
            return _array(self._kernel.spans(text, threads), "uint32").reshape(-1, 2)
        except (UnicodeError, OverflowError):
            raise InputError(_fault(text) or "the text changed while it was split") from None

    def spans_batch(self, texts: Iterable[Text]) -> "tuple[NDArray[np.uint32], NDArray[np.int64]]":
        """The spans of all texts in one array, and the row at which each text's begin.

        Each text is split on its own, and its offsets count from its own start.
        """
        if isinstance(texts, Text):
            raise TypeError("spans_batch takes many texts; use spans for one")
        batch = tuple(texts)
        try:
            pairs, first_rows = self._kernel.spans_batch(batch)
        except (UnicodeError, OverflowError):
            faults = (f"text {index}: {fault}" for index, text in enumerate(batch) if (fault := _fault(text)))
            raise InputError(next(faults, "a text changed while it was split")) from None
        return _array(pairs, "uint32").reshape(-1, 2), _array(first_rows, "int64")

    def __reduce__(self) -> tuple[type["Splitter"], tuple[Model]]:
        # The model outlives any table format, and the cache makes compiling it again cheap.
        return type(self), (self._model,)

    def __repr__(self) -> str:
        return f"<Splitter {self.name!r} on {self.isa}>"


def load(model: str | os.PathLike[str]) -> Splitter:
    """The splitter of a catalogue name, a tokenizer.json or its folder, a pattern file or a hub id."""
    return Splitter(models.load_model(model))


def compile(regex: str | Sequence[str], dialect: str | None = None) -> Splitter:
    """The splitter that isolates a regex's matches, keeping the text between them too. A list is a chain.

    `dialect` is "oniguruma", "fancy-regex" or "python-regex", and is needed only where they disagree.
    """
    return Splitter(models.from_regexes(regex, dialect))


def difference(a: Splitter, b: Splitter) -> str | None:
    """A shortest text that the two split differently, or None if they split every text alike."""
    return automata.shortest_difference(
        automata.marked_dfa(a._model.stages), automata.marked_dfa(b._model.stages)
    )


def _array(buffer: bytearray, dtype: str) -> "NDArray[Any]":
    # Imported here because it takes longer than all the rest of `load`, and `split` has no need of it.
    import numpy

    return numpy.frombuffer(buffer, dtype)


def _fault(text: Text) -> str | None:
    """Why the kernel refuses the text, if it does."""
    try:
        size = len(text.encode()) if isinstance(text, str) else memoryview(text).nbytes
        if size > _MAX_TEXT_BYTES:
            return f"the text has {size:,} bytes, and the limit is {_MAX_TEXT_BYTES:,}"
        if not isinstance(text, str):
            str(text, "utf-8")
    except UnicodeEncodeError as error:
        return f"lone surrogate U+{ord(error.object[error.start]):04X} at character {error.start}"
    except UnicodeDecodeError as error:
        return f"invalid UTF-8 at byte {error.start} ({error.reason})"
    return None
