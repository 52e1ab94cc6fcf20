"""The comment that says where a file came from.

It is printable ASCII, and none of its lines starts or ends with users' text. So that text cannot end a line
comment, join the next line to it, or be taken for a directive.
"""

import os
import re
import shlex
import textwrap
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from pretok_bench import unicode
from pretok_bench.emit.files import GENERATED, UNSEALED
from pretok_bench.models import llama_cpp
from pretok_bench.models.chain import Model, Stages, without_prefix
from pretok_bench.models.formats import normalizers

_UNICODE_LICENSE = Path(unicode.__file__).with_name("LICENSE.txt")
_WIDTH = 92
_SHORT_ESCAPES = {"\n": r"\n", "\r": r"\r", "\t": r"\t"}
_UNPRINTABLE = re.compile(r"[^ -~]")


def lines(models: Sequence[Model], arguments: Sequence[str], escapes: Mapping[str, str]) -> list[str]:
    """`escapes` has what else is special in the language's comments."""
    if len(models) == 1:
        subject = f"the model {_quoted(models[0].name, escapes)} does"
        details = [*_stages(models[0].stages, escapes), *_remarks(models, escapes)]
    else:
        subject = f"each of {len(models)} models does"
        details = [*_origins(models), *_chains(models, escapes)]
    command = " ".join(_shell_word(argument, escapes) for argument in arguments)
    return [
        GENERATED,
        "SPDX-License-Identifier: MIT-0 AND Unicode-3.0",
        "",
        f"Splits text as {subject}, by Unicode {unicode.VERSION}.",
        "Normalizers and special tokens are the caller's job.",
        *details,
        "",
        f"To make it again: pretok-bench emit {command} --out .",
        UNSEALED,
        "",
        "You may use, change and ship the code freely. Its tables derive from the Unicode Character",
        "Database, so keep this notice in the file or in your documentation.",
        "",
        *_unicode_notice(),
    ]


def _origins(models: Sequence[Model]) -> Iterator[str]:
    """In a file of many, names are plain enough to need no escapes."""
    listed = [model for model in models if llama_cpp.is_listed_split(model)]
    own = [model for model in models if model not in listed]
    for group, split in [
        (own, "the model's own split"),
        (listed, "llama.cpp's regexes, which may differ from the model's own split"),
    ]:
        if group:
            yield from _paragraph(f"These names follow {split}", group)


def _chains(models: Sequence[Model], escapes: Mapping[str, str]) -> Iterator[str]:
    for stages in dict.fromkeys(model.stages for model in models):
        group = [model for model in models if model.stages == stages]
        yield from _paragraph("For", group)
        yield from _stages(stages, escapes)
        yield from _remarks([_without_origin_note(model) for model in group], escapes)


def _without_origin_note(model: Model) -> Model:
    """The list of origins already says that the name falls back on llama.cpp's regexes."""
    return replace(
        model, notes=tuple(note for note in model.notes if llama_cpp.PREFIX + model.name not in note)
    )


def _paragraph(start: str, models: Sequence[Model]) -> list[str]:
    names = ", ".join(f"`{model.name}`" for model in models)
    return ["", *textwrap.wrap(f"{start}: {names}", _WIDTH, break_on_hyphens=False, break_long_words=False)]


def _stages(stages: Stages, escapes: Mapping[str, str]) -> list[str]:
    return [
        f"Stage {number} ({stage.describe()}): {_quoted(stage.regex, escapes)}"
        for number, stage in enumerate(without_prefix(stages), 1)
    ] or ["It has no regex: a text is one piece."]


def _remarks(models: Sequence[Model], escapes: Mapping[str, str]) -> Iterator[str]:
    """For models that share their stages. A remark that is not on all of them names those that it is on."""
    remarks = {model.name: list(_own_remarks(model, escapes)) for model in models}
    for remark in dict.fromkeys(remark for own in remarks.values() for remark in own):
        names = [f"`{name}`" for name, own in remarks.items() if remark in own]
        yield remark if len(names) == len(models) else f"Only {', '.join(names)}: {remark}"


def _own_remarks(model: Model, escapes: Mapping[str, str]) -> Iterator[str]:
    if model.normalizer:
        steps = _quoted(normalizers.describe(model.normalizer), escapes)
        yield f"Normalizer: {steps}. It has to run first, and this code does not run it."
    if model.prefix:
        places = (f"before stage {number}" for number, stage in enumerate(model.stages, 1) if stage.prefix)
        yield f"Prefix, {next(places, 'after the split')}: {_quoted(model.prefix.describe(), escapes)}."
        yield "Pass the text without it. The cuts allow for it, but no piece holds it: add it to encode."
    for note in model.notes:
        yield f"Note: {_quoted(note, escapes)}"


def _unicode_notice() -> list[str]:
    text = _UNICODE_LICENSE.read_text(encoding="utf-8").replace("\N{COPYRIGHT SIGN}", "(c)")
    return text[text.index("UNICODE LICENSE") :].splitlines()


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
