"""A named stream of texts: one row of a report."""

import hashlib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from pretok_bench.corpus.files import TextFile
from pretok_bench.corpus.shapes import LONGEST_CHARACTER_BYTES, Shape, bounded, character_start
from pretok_bench.errors import InputError

STREAMED_TEXT_BYTES = 4 << 20
DEFAULT_SAMPLE_BYTES = 1 << 20


@dataclass(frozen=True)
class Sample:
    """The start of a source, held in memory."""

    texts: tuple[bytes, ...]
    is_complete: bool
    """False when the source goes on past the sample."""

    @property
    def size_bytes(self) -> int:
        return sum(map(len, self.texts))

    @property
    def sha256(self) -> str:
        """Identifies the texts and where each ends, whatever kind of file they came from."""
        digest = hashlib.sha256()
        for text in self.texts:
            digest.update(len(text).to_bytes(8, "little"))
            digest.update(text)
        return digest.hexdigest()

    def shaped(self, shape: Shape) -> list[bytes]:
        return list(shape.apply(self.texts))


@dataclass(frozen=True)
class Source:
    """Can be read any number of times. Reading raises InputError where it meets a fault."""

    name: str
    group: str
    files: tuple[TextFile, ...]

    @property
    def unread_fields(self) -> list[str]:
        """Those of its first file of records that is read as one text for want of --field."""
        return next((list(file.unread_fields) for file in self.files if file.unread_fields), [])

    def documents(self) -> Iterator[Iterable[bytes]]:
        """Each plain file or record, empty ones too, as blocks to be read before the next document."""
        for file in self.files:
            yield from file.documents()

    def texts(self, limit_bytes: int = STREAMED_TEXT_BYTES) -> Iterator[bytes]:
        """Streams every document. One longer than the limit is cut, at a line end if it has any."""
        is_empty = True
        for blocks in self.documents():
            for text in bounded(blocks, limit_bytes, at_line_ends=True):
                is_empty = False
                yield text
        if is_empty:
            raise self.empty_error()

    def sample(self, limit_bytes: int = DEFAULT_SAMPLE_BYTES) -> Sample:
        """The first `limit_bytes`, less a character that would be cut."""
        room = max(limit_bytes, LONGEST_CHARACTER_BYTES)
        texts = []
        for blocks in self.documents():
            text = bytearray()
            for block in blocks:
                text += block
                if len(text) > room:
                    texts.append(bytes(text[: character_start(text, room)]))
                    return Sample(tuple(filter(None, texts)), is_complete=False)
            if text:
                texts.append(bytes(text))
                room -= len(text)
        if not texts:
            raise self.empty_error()
        return Sample(tuple(texts), is_complete=True)

    def empty_error(self) -> InputError:
        label = self.files[0].label if len(self.files) == 1 else self.name
        return InputError(f"{label} is empty: it holds no text")
