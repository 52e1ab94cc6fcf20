"""The public splitter."""

import operator
import sys
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, overload

from pretok_bench.errors import InputError, UnsupportedError
from pretok_bench.loading import from_regexes, load_model
from pretok_bench.models.chain import Model, SpecialToken
from pretok_bench.splitter.batches import batch_spans
from pretok_bench.splitter.pipeline import Pipeline, as_normalized
from pretok_bench.splitter.streams import Stream
from pretok_bench.splitter.tally import count_pieces
from pretok_bench.splitter.texts import REFUSALS, Text, Unit, pairs_of, refusal, require_many, unit_number
from pretok_bench.splitter.tokens import NO_TOKENS, given_tokens, new_kernel
from pretok_bench.tokenizer.normalizer import Normalizer

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

    from pretok_bench.splitter.cuts import CutFinder


class Splitter:
    """A compiled model. Get one from `load` or `compile`.

    The methods that split heed the model's prefix, and take text that is already normalized.
    It can be pickled and shared between threads, and it releases the GIL while it scans. A text is a `str` or
    UTF-8 bytes, under 4 GiB. Invalid UTF-8, a lone surrogate or a longer text raises InputError.
    """

    def __init__(self, model: Model, special_tokens: Sequence[SpecialToken] = ()) -> None:
        # These three are for the rest of the package, and are not in the documented API.
        self.model = model
        self.tokens = tuple(special_tokens)
        self.normalizer = Normalizer(model.normalizer)
        self._kernel = new_kernel(model.stages, as_normalized(special_tokens, self.normalizer))

    @property
    def name(self) -> str:
        """The model's name."""
        return self.model.name

    @property
    def notes(self) -> tuple[str, ...]:
        """What to know of the model, such as that it has a normalizer, and what looks mistaken in it."""
        return self.model.notes

    @property
    def isa(self) -> str:
        """The path that runs: "avx512", "avx2", "neon", or "scalar", which also serves very large tables."""
        return self._kernel.isa

    @overload
    def normalize(self, text: str) -> str: ...
    @overload
    def normalize(self, text: bytes | bytearray | memoryview) -> bytes: ...
    def normalize(self, text: Text) -> str | bytes:
        """The text as the split step gets it, without the prefix. The tokenizers library does the work."""
        try:
            data = text.encode() if isinstance(text, str) else str(text, "utf-8").encode()
        except UnicodeError:
            raise refusal(text) from None
        if self.normalizer:
            data = b"".join(Pipeline(self.model, self.tokens).normalized([data]))
        return data.decode() if isinstance(text, str) else data

    @overload
    def split(self, text: str) -> list[str]: ...
    @overload
    def split(self, text: bytes | bytearray | memoryview) -> list[bytes]: ...
    def split(self, text: Text) -> list[str] | list[bytes]:
        """The pieces, as `str` for a `str` and as `bytes` otherwise."""
        try:
            return self._kernel.split(text)
        except REFUSALS:
            raise refusal(text) from None

    def spans(self, text: Text, *, threads: int = 1, unit: Unit = "byte") -> "NDArray[np.uint32]":
        """Each piece's start and end, with shape (pieces, 2), in bytes of UTF-8, "char" or "utf16".

        More `threads` split a large text faster, with the same result.
        """
        if operator.index(threads) < 1:
            raise InputError(f"threads must be 1 or more, not {threads}")
        try:
            return pairs_of(self._kernel.spans(text, min(threads, sys.maxsize), unit_number(unit)))
        except REFUSALS:
            raise refusal(text) from None

    def spans_batch(
        self, texts: Iterable[Text], *, unit: Unit = "byte"
    ) -> "tuple[NDArray[np.uint32], NDArray[np.int64]]":
        """The spans of all texts in one array, and the row at which each text's begin.

        Each text is split on its own, and its offsets count from its own start. Arrow arrays are not copied.
        """
        require_many(texts, "spans_batch")
        return batch_spans(self._kernel, texts, unit_number(unit))

    def count(self, texts: Iterable[Text]) -> Counter[Any]:
        """How often each piece occurs in the texts, which are read one by one, or are an Arrow array."""
        require_many(texts, "count")
        return count_pieces(self, texts)

    def stream(self) -> Stream:
        """Splits a text of any length chunk by chunk, with the result of splitting it whole."""
        return Stream(self._kernel)

    def safe_cuts(self, text: Text, every: int = 65536) -> list[int]:
        """Indices into the text, at least `every` apart, at which the whole tokenizer may encode it in parts.

        The text is not yet normalized. The cuts heed the model's added tokens, whatever `special_tokens` was.
        """
        if operator.index(every) < 1:
            raise InputError(f"every must be 1 or more, not {every}")
        return self._cut_finder.spaced(text, operator.index(every))

    def stable_prefix(self, text: Text) -> int:
        """The last of the safe cuts, which stays safe whatever is appended; 0 if there is none."""
        return self._cut_finder.last(text)

    @cached_property
    def _cut_finder(self) -> "CutFinder":
        from pretok_bench.splitter.cuts import CutFinder  # Start-up cost: it needs the compiler and numpy.

        return CutFinder(self.model, (*self.model.special_tokens, *self.tokens))

    def __reduce__(self) -> tuple[type["Splitter"], tuple[Model, tuple[SpecialToken, ...]]]:
        # The model outlives any table format, and the cache makes compiling it again cheap.
        return type(self), (self.model, self.tokens)

    def __repr__(self) -> str:
        return f"<Splitter {self.name!r} on {self.isa}>"


def splitter_for(
    model: Model, special_tokens: bool = False, note: Callable[[str], object] = print
) -> Splitter:
    """For a command that cannot do without our own splitter."""
    if special_tokens and not model.special_tokens:
        note(f"{model.name}: {NO_TOKENS}")
    try:
        return Splitter(model, model.special_tokens if special_tokens else ())
    except UnsupportedError as error:
        raise UnsupportedError(
            f"{model.name} cannot be compiled to an automaton, which this command needs: {error}; "
            "a regex engine can still run it, as in `split --engine pcre2` or `bench`"
        ) from error


def load(model: object, *, special_tokens: bool | Iterable[str] | None = False) -> Splitter:
    """The splitter of a catalogue name, a model's file or folder, a pattern file or a hub id.

    It also takes a tokenizers.Tokenizer, a fast tokenizer of transformers and a tiktoken.Encoding.
    `special_tokens` are cut out first, each as one piece: the model's own if True, or those of a list.
    """
    loaded = load_model(model)
    if not isinstance(special_tokens, bool | None):
        return Splitter(loaded, given_tokens(special_tokens))
    if special_tokens and not loaded.special_tokens:
        loaded = replace(loaded, notes=(*loaded.notes, NO_TOKENS))
    return Splitter(loaded, loaded.special_tokens if special_tokens else ())


def compile(
    regex: str | Sequence[str], dialect: str | None = None, *, special_tokens: Iterable[str] | None = None
) -> Splitter:
    """The splitter that isolates a regex's matches, keeping the text between them too. A list is a chain.

    `dialect` is needed only where "oniguruma", "fancy-regex" and "python-regex" disagree, or for another one.
    """
    if not isinstance(dialect, str | None):
        raise TypeError(f"a dialect must be a str, not {type(dialect).__name__}")
    tokens = () if special_tokens is None else given_tokens(special_tokens)
    return Splitter(from_regexes(regex, dialect), tokens)


def difference(a: Splitter, b: Splitter, *, raw: bool = False) -> str | None:
    """A short text of which the two make different pieces, or None if they are proved equal.

    Prefixes are compared. So are normalizers, if both are whole tokenizers and `raw` is not set.
    Raises UnsupportedError where that cannot be decided.
    """
    for splitter in (a, b):
        if not isinstance(splitter, Splitter):
            raise TypeError(
                f"difference takes two splitters from load or compile, not {type(splitter).__name__}"
            )
    # Start-up cost: `load` does without the compiler and numpy.
    from pretok_bench.tokenizer.comparison import ModelPair

    pair = ModelPair(a.model, b.model, raw)
    found = pair.witness()
    # The automata know nothing of special tokens. Their verdict holds if those are equal and play no part.
    is_hidden = False
    if a.tokens and found and found.part == "split":
        text = pair.normalizer.of_str(found.text)
        is_hidden = a.spans(text).tolist() == b.spans(text).tolist()
    if is_hidden or set(a.tokens) != set(b.tokens):
        raise UnsupportedError("special tokens are in the way of a proof; compare the splitters without them")
    return found.text if found else None
