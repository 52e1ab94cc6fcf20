"""Bytes to valid UTF-8, or to a message that says where and why they are not."""

import codecs
import io
import os
import re
import sys
from collections.abc import Iterator

from pretok_bench.corpus.signatures import is_binary
from pretok_bench.errors import InputError

MARK = codecs.BOM_UTF8

_BLOCK_BYTES = 1 << 18
_REMEDY = "or pass --errors replace"


def invalid(error: UnicodeDecodeError, label: str, offset: int) -> InputError:
    """`offset` is where the bytes that were being decoded start in the file."""
    found = (
        f"{label}: invalid UTF-8 at byte offset {offset + error.start} (0x{error.object[error.start]:02X})"
    )
    if is_binary(bytes(error.object)):
        return InputError(f"{found}; it has NUL bytes too, so it is binary data, not text")
    if error.reason == "unexpected end of data":
        return InputError(f"{found}: it ends inside a character, or is Latin-1; mend it {_REMEDY}")
    return InputError(f"{found}; if it is Latin-1 or another encoding, save it as UTF-8, {_REMEDY}")


def blocks(
    stream: io.BufferedIOBase, label: str, errors: str, start: int = 0, stop: int = sys.maxsize
) -> Iterator[bytes]:
    """A stream that stands at `start`, without the file's byte-order mark, in blocks of whole characters."""
    block = stream.read(min(_BLOCK_BYTES, stop - start))
    offset = start or (len(MARK) if block.startswith(MARK) else 0)
    pending = block[offset - start :]
    while pending:
        block = stream.read(min(_BLOCK_BYTES, stop - offset - len(pending)))
        try:
            text, used = codecs.utf_8_decode(pending, errors, not block)
        except UnicodeDecodeError as error:
            raise invalid(error, label, offset) from error
        yield pending[:used] if errors == "strict" else text.encode()
        offset += used
        pending = pending[used:] + block


def checked(text: bytes, label: str, errors: str) -> bytes:
    try:
        return text.decode(errors=errors).encode()
    except UnicodeDecodeError as error:
        raise invalid(error, label, 0) from error


def encode(text: str, label: str, errors: str) -> bytes:
    """A string may hold lone surrogates, which UTF-8 cannot."""
    try:
        return text.encode()
    except UnicodeEncodeError as error:
        if errors == "strict":
            raise InputError(
                f"{label}: lone surrogate U+{ord(text[error.start]):04X} at character {error.start}; "
                f"remove it {_REMEDY}"
            ) from error
        return re.sub("[\ud800-\udfff]", "\ufffd", text).encode()


def of_argument(text: str, label: str, errors: str) -> bytes:
    """Python hands over the invalid bytes of an argument as surrogates. This brings the bytes back."""
    try:
        return checked(os.fsencode(text), label, errors)
    except UnicodeEncodeError:
        return encode(text, label, errors)
