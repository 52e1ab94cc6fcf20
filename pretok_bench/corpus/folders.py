"""Which files of a folder are its texts."""

import json
import os
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NoReturn

from pretok_bench import outputs
from pretok_bench.corpus import signatures, utf8
from pretok_bench.corpus.fields import FieldError
from pretok_bench.corpus.files import ALWAYS_RECORDS, RECORDS_WITH_FIELD, Form, TextFile
from pretok_bench.errors import InputError

# What `datasets` writes beside its shards.
_METADATA = {"dataset_info.json", "dataset_infos.json", "dataset_dict.json"}
_SHARD_LIST = "state.json"


@dataclass(frozen=True)
class Skipped:
    label: str
    reason: str
    """Follows "skipped as"."""
    error: str = ""
    """Why it could not be read, if it may have been meant as data."""


def text_files(template: TextFile, skipped: list[Skipped]) -> dict[Path, list[TextFile]]:
    """By their paths inside the folder. The shards of a saved data set share the path of their folder."""
    folder = Path(template.label)
    files: dict[Path, list[TextFile]] = {}
    left_out = []
    for whole, path in _walk(folder):
        file = replace(template, label=str(path), origin=path)
        if found := _why_skipped(file):
            left_out.append(found)
        else:
            files.setdefault(whole.relative_to(folder), []).append(file)
    # A data set whose shards cannot be read must not pass for its README.
    if not any(file.has_records for file, *_ in files.values()):
        for each in sorted(left_out, key=lambda each: each.reason != signatures.LFS_POINTER.kind):
            is_pointer = each.reason == signatures.LFS_POINTER.kind
            if each.error and (is_pointer or template.field is not None or not files):
                raise InputError(each.error)
    if not files:
        example = f" ({left_out[0].label} was skipped as {left_out[0].reason})" if left_out else ""
        raise InputError(f"{folder} is empty: it holds no text file{example}")
    skipped += left_out
    return files


def _why_skipped(file: TextFile) -> Skipped | None:
    head = file.head()
    if file.form not in (Form.PARQUET, Form.ARROW) or signatures.signature_of(head) == signatures.LFS_POINTER:
        if found := signatures.signature_of(head):
            is_shard = file.suffix in {*ALWAYS_RECORDS, *RECORDS_WITH_FIELD} - {""}
            return Skipped(file.label, found.kind, f"{file.label} is {found.kind}; {found.remedy}" * is_shard)
        if not head.removeprefix(utf8.MARK) or (
            signatures.is_binary(head) and file.suffix not in ALWAYS_RECORDS
        ):
            return Skipped(file.label, "binary or empty")
    if not file.has_records:
        return None
    documents, has_read = file.documents(), False
    try:
        for blocks in documents:
            has_read = True
            if any(blocks):
                return None
    except FieldError as error:
        # Data sets come with settings and indexes in JSON, CSV and Arrow. The other forms are always shards.
        if has_read or ALWAYS_RECORDS.get(file.suffix, Form.ARROW) is not Form.ARROW:
            return None
        return Skipped(file.label, f"no records with the field {file.field or 'text'!r}", str(error))
    except InputError:
        # The fault is raised when the file is read, if it ever is.
        return None
    return Skipped(file.label, "binary or empty")


def _walk(folder: Path) -> Iterator[tuple[Path, Path]]:
    """Each regular file after the whole that it is part of. No hidden entries, no links to folders."""

    def fail(error: OSError) -> NoReturn:
        raise error

    for parent, folders, names in os.walk(folder, onerror=fail):
        folders[:] = sorted(name for name in folders if not name.startswith(".") and name != "__pycache__")
        metadata = {*names} & {*_METADATA, _SHARD_LIST}
        outputs.protect((Path(parent, name) for name in metadata), "part of an input folder")
        if shards := _saved_shards(Path(parent), names):
            yield from ((Path(parent), shard) for shard in shards)
        else:
            paths = (Path(parent, name) for name in sorted({*names} - _METADATA) if not name.startswith("."))
            yield from ((path, path) for path in paths if path.is_file())


def _saved_shards(folder: Path, names: list[str]) -> list[Path]:
    """Those of `save_to_disk`. `map` and `filter` leave other Arrow files there, with the same texts."""
    if _SHARD_LIST in names and not _METADATA.isdisjoint(names):
        with suppress(ValueError, LookupError, TypeError):
            state = json.loads((folder / _SHARD_LIST).read_bytes())
            return [folder / Path(entry["filename"]).name for entry in state["_data_files"]]
    return []
