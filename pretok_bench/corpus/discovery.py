"""Paths to named, grouped sources."""

import os
import stat
import sys
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from difflib import get_close_matches
from fnmatch import fnmatchcase
from importlib import resources
from pathlib import Path, PurePath

from pretok_bench.corpus.files import TextFile
from pretok_bench.corpus.folders import Skipped, text_files
from pretok_bench.corpus.opening import Pipe, without_compression_suffix
from pretok_bench.corpus.source import Source
from pretok_bench.errors import InputError

MAX_ROWS = 50

_FIXTURE_GROUPS = {"languages": "language", "modalities": "modality"}
_FILE_GROUP = "input"


@dataclass(frozen=True)
class Inputs:
    sources: list[Source]
    skipped: list[Skipped]
    """The files in folders that hold no text."""

    def notes(self) -> list[str]:
        """What users should be told before they trust a figure."""
        by_reason: dict[str, list[str]] = defaultdict(list)
        for each in self.skipped:
            by_reason[each.reason].append(each.label)
        notes = [f"skipped as {reason}: {_first_of(labels)}" for reason, labels in by_reason.items()]
        if unread := {source.name: found for source in self.sources if (found := source.unread_fields)}:
            listed = ", ".join(map(repr, next(iter(unread.values()))))
            notes.append(
                f"records are read as one text, markup and all, in {_first_of([*unread])}; "
                f"to read one field of each, pass --field (there are {listed})"
            )
        return notes


def _first_of(names: Sequence[str]) -> str:
    return names[0] + f" and {len(names) - 1:,} more" * (len(names) > 1)


@dataclass(frozen=True)
class _Row:
    source: Source
    path: PurePath
    """Tells the row from another of the same name."""


def fixtures() -> list[Source]:
    """The bundled texts."""
    root = Path(str(resources.files("pretok_bench.fixtures")))
    return [
        Source(path.stem, group, (TextFile(str(path), path),))
        for folder, group in _FIXTURE_GROUPS.items()
        for path in sorted((root / folder).glob("*.txt"))
    ]


def select(sources: Sequence[Source], globs: Sequence[str]) -> list[Source]:
    """The sources whose name or group matches a glob; all of them if there is no glob."""

    def matches(source: Source, glob: str) -> bool:
        return source.name == glob or fnmatchcase(source.name, glob) or fnmatchcase(source.group, glob)

    for glob in globs:
        if not any(matches(source, glob) for source in sources):
            names = [source.name for source in sources]
            near = [name for name in names if name.lower().startswith(glob.lower())]
            near += get_close_matches(glob, names)
            hint = f"did you mean {near[0]!r}?" if near else f"there are {', '.join(names)}"
            raise InputError(f"no fixture matches {glob!r}; {hint}")
    return [source for source in sources if not globs or any(matches(source, glob) for glob in globs)]


def open_inputs(
    paths: Sequence[str | os.PathLike[str]], *, field: str | None = None, errors: str = "strict"
) -> Inputs:
    """Sources with distinct names for files, folders and "-", which is standard input."""
    rows: list[_Row] = []
    skipped: list[Skipped] = []
    for label in dict.fromkeys(os.fspath(path) for path in paths):
        file = TextFile(label, Path(label), field, errors)
        try:
            if label == "-":
                rows.append(_standard_input_row(file))
            elif stat.S_ISDIR(mode := os.stat(label).st_mode):
                rows += _folder_rows(file, skipped)
            elif os.path.getsize(label) == 0 and stat.S_ISREG(mode):
                raise InputError(f"{label} is empty")
            else:
                if not stat.S_ISREG(mode):
                    file = replace(file, origin=Pipe(open(label, "rb")))  # noqa: SIM115 - read on demand
                rows.append(_Row(Source(_stem(PurePath(label)), _FILE_GROUP, (file,)), PurePath(label)))
        except OSError as error:
            raise InputError(f"cannot read {error.filename or label}: {error.strerror}") from error
    return Inputs(_named_apart(rows), skipped)


def _standard_input_row(template: TextFile) -> _Row:
    if sys.stdin is None:
        raise InputError("standard input is closed")
    file = replace(template, label="standard input", origin=Pipe(sys.stdin.buffer))
    return _Row(Source("stdin", _FILE_GROUP, (file,)), PurePath("stdin"))


def _folder_rows(template: TextFile, skipped: list[Skipped]) -> list[_Row]:
    folder = Path(template.label)
    files = text_files(template, skipped)
    group = folder.resolve().name or _FILE_GROUP
    if len(files) <= MAX_ROWS:
        return [
            _Row(Source(_stem(path) or group, group, tuple(members)), folder / path)
            for path, members in files.items()
        ]

    entries: dict[str, list[TextFile]] = defaultdict(list)
    for inner, members in files.items():
        entries[inner.parts[0] if inner.parts else "."] += members
    loose = [name for name in entries if Path(name) in files]
    if len(entries) > MAX_ROWS and len(loose) > 1:
        entries["."] = [file for name in loose for file in entries.pop(name)]
    if len(entries) > MAX_ROWS:
        entries = {".": [file for members in files.values() for file in members]}

    def row_name(entry: str) -> str:
        return group if entry == "." else _stem(PurePath(entry)) if entry in loose else entry

    return [
        _Row(Source(row_name(entry), group, tuple(members)), folder / entry)
        for entry, members in entries.items()
    ]


def _stem(path: PurePath) -> str:
    return without_compression_suffix(path).stem


def _named_apart(rows: Sequence[_Row]) -> list[Source]:
    """Rows that share a name take the shortest end of their paths that tells them apart."""
    rows = list({os.path.abspath(row.path): row for row in rows}.values())
    names = [row.source.name for row in rows]
    paths = [PurePath(os.path.abspath(row.path)).parts for row in rows]
    for depth in range(1, max(map(len, paths), default=0) + 1):
        counts = Counter(names)
        names = [
            name if counts[name] == 1 else PurePath(*parts[-depth:]).as_posix()
            for name, parts in zip(names, paths, strict=True)
        ]
    # A file name need not be valid UTF-8, but a report must be.
    return [
        replace(row.source, name=_encodable(name), group=_encodable(row.source.group))
        for row, name in zip(rows, names, strict=True)
    ]


def _encodable(name: str) -> str:
    return os.fsencode(name).decode(errors="backslashreplace")
