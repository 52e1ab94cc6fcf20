"""The pieces of one text as `split` prints them, part by part, so that the text may have any length."""

import json
import re
from array import array
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache, partial
from itertools import chain
from tempfile import SpooledTemporaryFile
from typing import IO, Any

import numpy as np
from numpy.typing import NDArray

from pretok_bench.display import PIECE_SEPARATOR, printable, visible
from pretok_bench.splitter.encoding import Stretch
from pretok_bench.splitter.texts import Unit, array_of
from pretok_bench.splitting import HELD_BYTES, NamedSplitter, Splitting
from pretok_bench.tokenizer.vocabulary import Vocabulary

# Pieces become Python objects this many at a time.
_BATCH_PIECES = 1 << 14
_PIECE_WIDTH, _TOKENS_WIDTH = 14, 22
_STRAY_BYTE = re.compile(r"\\u\{DC([0-9A-F]{2})\}")


def label(splitter: NamedSplitter, among: Sequence[NamedSplitter]) -> str:
    """What stands before its pieces, as wide as that of the others."""
    if len(among) == 1:
        return ""
    own, *others = (printable(" ".join(each.names.values())) for each in (splitter, *among))
    return own.ljust(max(map(len, others)) + 2)


def as_text(stretches: Iterable[Stretch], label: str) -> Iterator[str]:
    """A new line of output starts after each piece that ends a line."""
    yield label + PIECE_SEPARATOR
    next_line = "\n" + " " * len(label) + PIECE_SEPARATOR
    ends_line = False
    for text, spans, *_ in stretches:
        for batch in _batches(spans):
            shown = []
            for piece in _pieces(text, batch):
                shown += [next_line if ends_line else "", visible(piece), PIECE_SEPARATOR]
                ends_line = piece.endswith("\n")
            yield "".join(shown)
    yield "\n"


def with_tokens(stretches: Iterable[Stretch], label: str, vocabulary: Vocabulary) -> Iterator[str]:
    """A line for each piece, with its tokens and their ids, and then an empty line."""
    added = {id_: token.encode() for token, id_ in vocabulary.file.added_ids.items()}

    @cache
    def shown(id_: int) -> str:
        token = vocabulary.tokens.get(id_) or added.get(id_, b"")
        # A token may hold part of a character.
        return _STRAY_BYTE.sub(r"\\x\1", visible(token.decode(errors="surrogateescape")))

    for text, spans, id_rows, *_ in stretches:
        for piece, ids in zip([*_pieces(text, spans), ""], id_rows, strict=True):
            if piece or ids:
                tokens = PIECE_SEPARATOR.join(["", *map(shown, ids), ""])
                columns = f"{visible(piece):{_PIECE_WIDTH}}  {tokens:{_TOKENS_WIDTH}}"
                yield f"{label}{columns}  {' '.join(map(str, ids))}\n"
    yield "\n"


def as_json(stretches: Splitting, unit: Unit, names: Mapping[str, str]) -> Iterator[str]:
    """One line. The spans and the normalized text come after all the pieces, so they may wait on disk."""
    yield json.dumps({**names, "pieces": []}).removesuffix("]}")
    offset, comma, ids = 0, "", array("I")
    with SpooledTemporaryFile(HELD_BYTES, "w+") as waiting, SpooledTemporaryFile(HELD_BYTES, "w+") as whole:
        for text, spans, id_rows, *_ in stretches:
            ids.extend(chain.from_iterable(id_rows))
            if stretches.splitter.normalizes:
                whole.write(json.dumps(text.decode())[1:-1])
            converted, length = _in_unit(text, spans, unit)
            for batch, in_unit in zip(_batches(spans), _batches(converted), strict=True):
                yield comma + json.dumps(_pieces(text, batch))[1:-1]
                waiting.write(comma + json.dumps((in_unit.astype("int64") + offset).tolist())[1:-1])
                comma = ", "
            offset += length
        yield '], "spans": ['
        yield from _contents(waiting)
        yield "]"
        if stretches.splitter.vocabulary:
            yield ', "ids": ['
            for first in range(0, len(ids), _BATCH_PIECES):
                yield (", " if first else "") + ", ".join(map(str, ids[first : first + _BATCH_PIECES]))
            yield "]"
        if stretches.was_normalized:
            yield ', "normalized": "'
            yield from _contents(whole)
            yield '"'
    yield "}\n"


def _contents(file: IO[str]) -> Iterator[str]:
    file.seek(0)
    return iter(partial(file.read, HELD_BYTES), "")


def _batches(spans: NDArray[Any]) -> Iterator[NDArray[Any]]:
    return (spans[first : first + _BATCH_PIECES] for first in range(0, len(spans), _BATCH_PIECES))


def _pieces(text: bytes, spans: NDArray[Any]) -> list[str]:
    # Another engine may cut inside a character.
    return [text[start:end].decode(errors="backslashreplace") for start, end in spans.tolist()]


def _in_unit(text: bytes, spans: NDArray[Any], unit: Unit) -> tuple[NDArray[Any], int]:
    """The spans of any engine, and the text's length."""
    if unit == "byte" or text.isascii():
        return spans, len(text)
    data = array_of(text, "uint8")
    # A character counts at its first byte. In UTF-16, one of four bytes counts twice.
    units = (data & 0xC0 != 0x80).view(np.uint8)
    if unit == "utf16":
        units += data >= 0xF0
    before = np.insert(units.cumsum(dtype=np.uint32), 0, 0)
    return before[spans], int(before[-1])
