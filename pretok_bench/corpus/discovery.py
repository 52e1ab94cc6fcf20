"""Paths to named, grouped sources."""

import os
import stat
import sys
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from difflib import get_close_matches
from fnmatch import fnmatchcase
from importlib import resources
from pathlib import Path, PurePath
from typing import NoReturn

from pretok_bench.corpus.files import Pipe, TextFile, without_gzip_suffix
from pretok_bench.corpus.source import Source
from pretok_bench.errors import InputError

MAX_ROWS = 50

_FIXTURE_GROUPS = {"languages": "language", "modalities": "modality"}
_FILE_GROUP = "input"


@dataclass(frozen=True)
class Inputs:
    sources: list[Source]
    skipped: list[str]
    """The binary and empty files that were met in folders."""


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
    skipped: list[str] = []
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


def _folder_rows(template: TextFile, skipped: list[str]) -> list[_Row]:
    folder = Path(template.label)
    files: dict[PurePath, TextFile] = {}
    for path in _walk(folder):
        file = replace(template, label=str(path), origin=path)
        if file.looks_like_text():
            files[path.relative_to(folder)] = file
        else:
            skipped.append(file.label)
    if not files:
        raise InputError(f"{folder} is empty: it holds no text file")

    group = folder.resolve().name or _FILE_GROUP
    if len(files) <= MAX_ROWS:
        return [_Row(Source(_stem(path), group, (file,)), folder / path) for path, file in files.items()]

    entries: dict[str, list[TextFile]] = defaultdict(list)
    for inner, file in files.items():
        entries[inner.parts[0]].append(file)
    loose = [name for name in entries if PurePath(name) in files]
    if len(entries) > MAX_ROWS and len(loose) > 1:
        entries["."] = [entries.pop(name)[0] for name in loose]
    if len(entries) > MAX_ROWS:
        entries = {".": list(files.values())}

    def row_name(entry: str) -> str:
        return group if entry == "." else _stem(PurePath(entry)) if entry in loose else entry

    return [
        _Row(Source(row_name(entry), group, tuple(members)), folder / entry)
        for entry, members in entries.items()
    ]


def _walk(folder: Path) -> Iterator[Path]:
    """Regular files in a fixed order, without hidden entries and without following links to folders."""

    def fail(error: OSError) -> NoReturn:
        raise error

    for parent, folders, names in os.walk(folder, onerror=fail):
        folders[:] = sorted(name for name in folders if not name.startswith(".") and name != "__pycache__")
        paths = (Path(parent, name) for name in sorted(names) if not name.startswith("."))
        yield from filter(Path.is_file, paths)


def _stem(path: PurePath) -> str:
    return without_gzip_suffix(path).stem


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
