"""The comment that says where a file came from.

It is printable ASCII, and none of its lines starts or ends with users' text. So that text cannot end a line
comment, join the next line to it, or be taken for a directive.
"""

import os
import re
import shlex
from collections.abc import Mapping, Sequence

from pretok_bench import unicode
from pretok_bench.emit.files import GENERATED, UNSEALED
from pretok_bench.models.chain import Model

_SHORT_ESCAPES = {"\n": r"\n", "\r": r"\r", "\t": r"\t"}
_UNPRINTABLE = re.compile(r"[^ -~]")


def lines(model: Model, arguments: Sequence[str], escapes: Mapping[str, str]) -> list[str]:
    """`escapes` has what else is special in the language's comments."""
    stages = [
        f"Stage {number} ({stage.describe()}): {_quoted(stage.regex, escapes)}"
        for number, stage in enumerate(model.stages, 1)
    ]
    command = " ".join(_shell_word(argument, escapes) for argument in arguments)
    return [
        GENERATED,
        "",
        f"Splits text as the model {_quoted(model.name, escapes)} does, by Unicode {unicode.VERSION}.",
        *(stages or ["It has no regex: a text is one piece."]),
        "Normalizers and special tokens are the caller's job.",
        *(f"Note: {_quoted(note, escapes)}" for note in model.notes),
        "",
        f"To make it again: pretok-bench emit {command} --out .",
        "You may use, change and ship this file freely, under any licence and without credit.",
        UNSEALED,
    ]


def _quoted(text: str, escapes: Mapping[str, str]) -> str:
    """Escapes as regexes write them, so that a regex keeps its meaning."""

    def spelt(found: re.Match[str]) -> str:
        if character := found["unprintable"]:
            return _SHORT_ESCAPES.get(character) or rf"\x{{{ord(character):X}}}"
        return escapes.get(found[0], found[0])

    # An escaped backslash starts no escape.
    special = [*map(re.escape, ["\\\\", *escapes]), rf"\\?(?P<unprintable>{_UNPRINTABLE.pattern})"]
    return f"`{re.sub('|'.join(special), spelt, text)}`"


def _shell_word(word: str, escapes: Mapping[str, str]) -> str:
    if not _UNPRINTABLE.search(word) and not any(special in word for special in escapes):
        return shlex.quote(word)
    avoided = {"'", "\\", *(special[0] for special in escapes)}
    is_plain = {byte for byte in range(ord(" "), ord("~") + 1) if chr(byte) not in avoided}
    spelt = "".join(chr(byte) if byte in is_plain else rf"\{byte:03o}" for byte in os.fsencode(word))
    return f"$'{spelt}'"
