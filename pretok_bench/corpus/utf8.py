"""Bytes to valid UTF-8, or to a message that says where and why they are not."""

import codecs
import io
import re
from collections.abc import Iterator

from pretok_bench.errors import InputError

MARK = codecs.BOM_UTF8

_BLOCK_BYTES = 1 << 18
_COMPRESSIONS = {
    "Zstandard": rb"\(\xb5/\xfd",
    "xz": rb"\xfd7zXZ\0",
    "bzip2": rb"BZh\d1AY&SY",
    "zip": rb"PK\x03\x04",
}
_REMEDY = "or pass --errors replace"


def wide_encoding(head: bytes) -> str | None:
    """The name of the encoding, if a file that starts like this is text but not in a byte-wide encoding."""
    if head.startswith((codecs.BOM_UTF32_LE, codecs.BOM_UTF32_BE)):
        return "UTF-32"
    # Latin text in UTF-16 with no mark is valid UTF-8, and would be timed as if nothing were wrong.
    is_unmarked = re.match(rb"(?:[\t\n\r -~]\0){6}|(?:\0[\t\n\r -~]){6}", head)
    return "UTF-16" if is_unmarked or head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) else None


def refuse_other_format(head: bytes, label: str) -> None:
    """Replacing bytes would turn all of such a file into noise, so --errors does not apply."""
    if encoding := wide_encoding(head):
        raise InputError(f"{label} is {encoding} from byte offset 0, not UTF-8; save it as UTF-8")
    for name, magic in _COMPRESSIONS.items():
        if re.match(magic, head):
            raise InputError(f"{label} is compressed with {name}; unpack it, or pipe it to --input -")


def invalid(error: UnicodeDecodeError, label: str, offset: int) -> InputError:
    """`offset` is where the bytes that were being decoded start in the file."""
    found = (
        f"{label}: invalid UTF-8 at byte offset {offset + error.start} (0x{error.object[error.start]:02X})"
    )
    if error.reason == "unexpected end of data":
        return InputError(f"{found}: it ends inside a character, or is Latin-1; mend it {_REMEDY}")
    return InputError(f"{found}; if it is Latin-1 or another encoding, save it as UTF-8, {_REMEDY}")


def blocks(stream: io.BufferedIOBase, label: str, errors: str) -> Iterator[bytes]:
    """The stream without its byte-order mark, in blocks of whole characters."""
    block = stream.read(_BLOCK_BYTES)
    refuse_other_format(block, label)
    offset = len(MARK) if block.startswith(MARK) else 0
    pending = block[offset:]
    while pending:
        block = stream.read(_BLOCK_BYTES)
        try:
            text, used = codecs.utf_8_decode(pending, errors, not block)
        except UnicodeDecodeError as error:
            raise invalid(error, label, offset) from error
        yield pending[:used] if errors == "strict" else text.encode()
        offset += used
        pending = pending[used:] + block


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
