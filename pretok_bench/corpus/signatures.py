"""What a file is, where its first bytes show that it is not the text that it was taken for."""

import codecs
import re
from typing import NamedTuple

from pretok_bench.errors import InputError

HEAD_BYTES = 8000
"""Git looks this far for a NUL byte before it calls a file text."""


class Signature(NamedTuple):
    kind: str
    magic: bytes
    remedy: str

    def message(self, label: str) -> str:
        return f"{label} is {self.kind}; {self.remedy}"


_UNPACK = "unpack it, and pass the folder"
_EXTRACT = "extract its text first"
LFS_POINTER = Signature(
    "a Git LFS pointer",
    rb"version https://git-lfs\.github\.com/spec/v1\r?\n",
    "fetch the data with `git lfs pull`",
)
PARQUET = Signature("a Parquet file", rb"PAR1\x15[\0-\x06]", "pass it as a file named .parquet")
ARROW = Signature(
    "an Arrow file", rb"ARROW1\0\0|\xff{4}...\0[\x0c-\x14]\0\0\0", "pass it as a file named .arrow"
)
_SIGNATURES = (
    LFS_POINTER,
    PARQUET,
    ARROW,
    Signature("a zip archive", rb"PK\x03\x04|PK\x05\x06", f"{_UNPACK}; of an Office file, {_EXTRACT}"),
    Signature("a tar archive", rb".{257}ustar(?:\x0000|  \0)", _UNPACK),
    Signature("a 7z archive", rb"7z\xbc\xaf'\x1c", _UNPACK),
    Signature("a RAR archive", rb"Rar!\x1a\x07", _UNPACK),
    Signature("an LZ4 file", rb'\x04"M\x18', "pipe `lz4 -dc` to --input -"),
    Signature("a PDF", rb"%PDF-\d\.\d\s", _EXTRACT),
    Signature("an Office file", rb"\xd0\xcf\x11\xe0", _EXTRACT),
    Signature("an SQLite database", rb"SQLite format 3\0", _EXTRACT),
    Signature("an image", rb"\x89PNG\r\n|\xff\xd8\xff[\xdb-\xef]", "it holds no text"),
)


def signature_of(head: bytes) -> Signature | None:
    return next((each for each in _SIGNATURES if re.match(each.magic, head, re.DOTALL)), None)


def wide_encoding(head: bytes) -> str | None:
    """The name of the encoding, if a file that starts like this is text but not in a byte-wide encoding."""
    if head.startswith((codecs.BOM_UTF32_LE, codecs.BOM_UTF32_BE)):
        return "UTF-32"
    # Latin text in UTF-16 with no mark is valid UTF-8, and would be timed as if nothing were wrong.
    is_unmarked = re.match(rb"(?:[\t\n\r -~]\0){6}|(?:\0[\t\n\r -~]){6}", head)
    return "UTF-16" if is_unmarked or head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) else None


def is_binary(head: bytes) -> bool:
    return b"\0" in head[:HEAD_BYTES] and not wide_encoding(head)


def refuse_other_format(head: bytes, label: str, expected: Signature | None = None) -> None:
    """Replacing bytes would turn all of such a file into noise, so --errors does not apply."""
    if (found := signature_of(head)) and found != expected:
        raise InputError(found.message(label))
    if not expected and (encoding := wide_encoding(head)):
        raise InputError(f"{label} is {encoding} from byte offset 0, not UTF-8; save it as UTF-8")
