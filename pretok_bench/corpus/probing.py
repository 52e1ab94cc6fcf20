"""How a file is to be read, from its name and its first record."""

import json
import re
from dataclasses import dataclass, replace
from pathlib import Path

from pretok_bench.corpus import fields, signatures, utf8
from pretok_bench.corpus.fields import FieldError
from pretok_bench.corpus.files import TextFile
from pretok_bench.corpus.formats import COLUMNAR, RECORD_SUFFIXES, FileFormat, suffix_of
from pretok_bench.corpus.opening import Pipe
from pretok_bench.errors import InputError

_JSON_RECORDS = re.compile(rb'\[?\s*\{\s*"')


@dataclass(frozen=True)
class ReadOptions:
    field: str | None = None
    errors: str = "strict"
    as_text: bool = False
    is_total: bool = False
    """Whether the result is a total, which must not leave out a shard or take in the markup of records."""


@dataclass(frozen=True)
class Probe:
    file: TextFile
    head: bytes
    misfit: FieldError | None = None
    """Why its first record gives no text, if so."""
    is_empty: bool = False

    @property
    def is_json_object(self) -> bool:
        return self.file.format is FileFormat.JSON and not _start_of(self.head).startswith(b"[")

    @property
    def is_settings(self) -> bool:
        """A JSON object that has neither the field nor a list of records."""
        if not (self.is_json_object and isinstance(self.misfit, fields.MissingFieldError)):
            return False
        return not any("[]." in path for path in self.misfit.paths)

    def as_text(self) -> TextFile:
        return replace(self.file, format=FileFormat.TEXT)

    def refusal(self, options: ReadOptions) -> str:
        if options.field is not None or self.file.format in COLUMNAR:
            return str(self.misfit)
        return f"{self.misfit}; to read the file as one text, pass --as-text"

    def resolved(self, options: ReadOptions) -> TextFile:
        """The file as it is read. With no --field, JSON and CSV are also kinds of text that may be timed."""
        is_only_ever_records = RECORD_SUFFIXES.get(suffix_of(self.file.label)) is FileFormat.JSON_LINES
        if not self.misfit or options.field is not None or self.file.format in COLUMNAR:
            return self.file
        # A list of strings may be a column of texts, which a total must not take in with its markup.
        has_list = any(fields.EACH in path for path in self.misfit.paths)
        if self.is_settings and not (has_list and options.is_total):
            return self.as_text()
        if options.is_total or is_only_ever_records:
            raise InputError(self.refusal(options))
        return replace(self.as_text(), unread_fields=tuple(self.misfit.paths))


def probe(label: str, origin: Path | Pipe, options: ReadOptions) -> Probe:
    file = TextFile(label, origin, field=options.field or fields.DEFAULT_FIELD, errors=options.errors)
    head = file.head()
    file = replace(file, format=_format_of(file, head, options))
    if not file.has_records:
        return Probe(file, head, is_empty=not head.removeprefix(utf8.MARK))
    has_field = False
    try:
        for batch in file.batches():
            has_field = True
            if any(text.as_py() for text in batch):
                return Probe(file, head)
    except InputError as error:
        # Any other fault is raised again when the file is read, if it ever is.
        return Probe(file, head, error if isinstance(error, FieldError) and not has_field else None)
    return Probe(file, head, is_empty=True)


def _format_of(file: TextFile, head: bytes, options: ReadOptions) -> FileFormat:
    signature, suffix = signatures.signature_of(head), suffix_of(file.label)
    if signature is signatures.PARQUET:
        return FileFormat.PARQUET
    if signature is signatures.ARROW:
        return FileFormat.ARROW
    named = RECORD_SUFFIXES.get(suffix, FileFormat.TEXT)
    if options.as_text and named not in COLUMNAR:
        return FileFormat.TEXT
    is_pipe = isinstance(file.origin, Pipe)
    # .jl is JSON Lines or Julia, and `split` writes names such as part.jsonl.aa.
    may_be_json = is_pipe or suffix in ("", ".jl") or ".json" in Path(file.label).name.lower()
    if named is FileFormat.TEXT and may_be_json:
        must_be_records = is_pipe and options.field is not None
        if must_be_records or _JSON_RECORDS.match(_start_of(head)):
            named = FileFormat.JSON
    return FileFormat.JSON_LINES if named is FileFormat.JSON and _is_json_lines(file) else named


def _is_json_lines(file: TextFile) -> bool:
    """Whether the first line is a whole object, and more follows."""
    with file.open() as stream:
        lines = filter(_start_of, iter(lambda: stream.readline(fields.MAX_RECORD_BYTES), b""))
        first, second = next(lines, b""), next(lines, b"")
    try:
        return bool(second) and isinstance(json.loads(_start_of(first).decode(errors="replace")), dict)
    except (ValueError, RecursionError):
        return False


def _start_of(head: bytes) -> bytes:
    return head.removeprefix(utf8.MARK).lstrip()
