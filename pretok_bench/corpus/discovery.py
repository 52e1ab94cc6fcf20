"""Paths to named, grouped sources."""

import os
import sys
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from difflib import get_close_matches
from fnmatch import fnmatchcase
from importlib import resources
from pathlib import Path, PurePath

from pretok_bench.corpus.files import TextFile
from pretok_bench.corpus.folders import text_files
from pretok_bench.corpus.opening import COMPRESSION_SUFFIXES, Pipe
from pretok_bench.corpus.probing import ReadOptions, probe
from pretok_bench.corpus.source import Source
from pretok_bench.corpus.walking import FolderWalker, Skipped
from pretok_bench.errors import InputError

MAX_ROWS = 50

_FIXTURE_GROUPS = {"languages": "language", "modalities": "modality"}
_FILE_GROUP = "input"
_NAMES_LISTED = 3


@dataclass(frozen=True)
class Inputs:
    sources: list[Source]
    skipped: list[Skipped]
    """The files in folders that are not read."""
    field: str | None = None

    def notes(self) -> list[str]:
        """What users should be told before they trust a figure."""
        by_reason: dict[str, list[str]] = defaultdict(list)
        for each in self.skipped:
            labels = by_reason[each.reason]
            labels.append(PurePath(each.label).name if labels else each.label)
        skipped = [f"as {reason}: {_first_of(labels)}" for reason, labels in by_reason.items()]
        notes = [f"skipped {'; '.join(skipped)}"] if skipped else []
        files = [file for source in self.sources for file in source.files]
        plain = [PurePath(file.label).name for file in files if not file.has_records]
        if self.field is not None and plain:
            notes.append(f"--field does not apply to plain text, which is read whole: {_first_of(plain)}")
        if unread := {source.name: found for source in self.sources if (found := source.unread_fields)}:
            listed = ", ".join(map(repr, next(iter(unread.values()))))
            notes.append(
                f"records are read as one text, markup and all, in {_first_of([*unread])}; "
                f"to read one field of each, pass --field (there are {listed})"
            )
        return notes


def _first_of(names: Sequence[str]) -> str:
    listed = ", ".join(names[:_NAMES_LISTED])
    return f"{listed} and {len(names) - _NAMES_LISTED:,} more" if len(names) > _NAMES_LISTED else listed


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
    paths: Sequence[str | os.PathLike[str]],
    *,
    field: str | None = None,
    errors: str = "strict",
    as_text: bool = False,
    is_total: bool = False,
) -> Inputs:
    """Sources with distinct names for files, folders and "-", which is standard input. See `ReadOptions`."""
    options = ReadOptions(field, errors, as_text, is_total)
    walker = FolderWalker()
    rows: list[_Row] = []
    for label in dict.fromkeys(os.fspath(path) for path in paths):
        try:
            if os.path.isdir(label) and label != "-":
                rows += _folder_rows(Path(label), text_files(Path(label), walker, options))
            elif label == "-" or walker.is_new(label):
                rows.append(_file_row(label, options))
        except OSError as error:
            raise InputError(f"cannot read {error.filename or label}: {error.strerror}") from error
    return Inputs(_named_apart(rows), walker.skipped, field)


def _file_row(label: str, options: ReadOptions) -> _Row:
    path = Path(label)
    origin: Path | Pipe = path
    if label == "-":
        if sys.stdin is None:
            raise InputError("standard input is closed")
        label, path, origin = "standard input", Path("stdin"), Pipe(sys.stdin.buffer)
    elif not path.is_file():
        origin = Pipe(path.open("rb"))
    elif not path.stat().st_size:
        raise InputError(f"{label} is empty")
    file = probe(label, origin, options).resolved(options)
    return _Row(Source(_stem(path), _FILE_GROUP, (file,)), path)


def _folder_rows(folder: Path, files: dict[Path, list[TextFile]]) -> list[_Row]:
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
    return PurePath(path.stem).stem if path.suffix.lower() in COMPRESSION_SUFFIXES else path.stem


def _named_apart(rows: Sequence[_Row]) -> list[Source]:
    """Rows that share a name take the shortest end of their paths that tells them apart."""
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
