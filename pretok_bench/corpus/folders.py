"""Which files of a folder are its texts."""

import os
import re
from pathlib import Path

from pretok_bench.corpus import signatures
from pretok_bench.corpus.files import TextFile
from pretok_bench.corpus.formats import COLUMNAR, RECORD_SUFFIXES, FileFormat, suffix_of
from pretok_bench.corpus.opening import named_compression
from pretok_bench.corpus.probing import Probe, ReadOptions, probe
from pretok_bench.corpus.walking import METADATA, FolderWalker, Skipped
from pretok_bench.errors import InputError

_CARD = re.compile(
    r"(readme|licen[cs]e|requirements)([._-].*)?"
    r"|(copying|notice|citation|changelog|authors|data(set)?_?card|datasheet|(md5|sha\d+|check)sums?)(\.\w+)?",
    re.IGNORECASE,
)
_METADATA_TABLE = re.compile(
    r"(.*[._-])?(meta(data)?|info|index|manifest|stat(istic)?s|config|schema|croissant)\.\w+", re.IGNORECASE
)
_SCRIPT_SUFFIXES = {".py", ".ipynb", ".sh", ".yaml", ".yml", ".toml", ".lock", ".log", ".md5", ".sha256"}
_DOCUMENT_SUFFIXES = {".md", ".rst", ".html", ".bib", ".cff"}
_PROJECT_FILES = ("package.json", "pyproject.toml", "setup.py", "Cargo.toml", "go.mod", "pom.xml")
_TEXT_SUFFIXES = {*RECORD_SUFFIXES, ".txt"}
_UNREAD_SHARD_SUFFIXES = {".zip", ".tar", ".tgz", ".7z", ".rar", ".lz4", ".br", ".avro", ".orc", ".tfrecord"}
_DOWNLOAD_SUFFIXES = {".incomplete", ".part", ".crdownload"}
_SHARD_SUFFIXES = {*RECORD_SUFFIXES, *_UNREAD_SHARD_SUFFIXES, *_DOWNLOAD_SUFFIXES}


def text_files(folder: Path, walker: FolderWalker, options: ReadOptions) -> dict[Path, list[TextFile]]:
    """By their paths inside the folder. The shards of a saved dataset share the path of their folder."""
    if not walker.is_new(str(folder)):
        return {}
    rows = dict(walker.files(folder))
    readable, skipped = _sorted_out(folder, [_probed(path, options) for path in rows], options)
    if not readable:
        example = f" ({skipped[0].label} was skipped as {skipped[0].reason})" if skipped else ""
        raise InputError(f"{folder} is empty: it holds no text file{example}")
    walker.skipped += skipped

    # Of a file and a link to it, the file gives the name.
    links_last = sorted(readable, key=lambda file: os.path.islink(file.label))
    distinct = {file.label for file in links_last if walker.is_new(file.label)}
    files: dict[Path, list[TextFile]] = {}
    for file in readable:
        if file.label in distinct:
            files.setdefault(rows[Path(file.label)].relative_to(folder), []).append(file)
    return files


def _sorted_out(
    folder: Path, found: list[Probe | Skipped], options: ReadOptions
) -> tuple[list[TextFile], list[Skipped]]:
    """Raises InputError if a shard would be lost from a total, or if no shard is left."""
    probes = [each for each in found if isinstance(each, Probe)]
    unreadable = [each for each in found if isinstance(each, Skipped)]
    is_dataset = _is_dataset(folder, probes, unreadable, options)
    shard_names = {_unnumbered(each.file) for each in probes if each.file.has_records and not each.misfit}
    chosen = [_chosen(each, is_dataset, shard_names, options) for each in probes]
    readable = [each for each in chosen if isinstance(each, TextFile)]
    left_out = [each for each in chosen if isinstance(each, Skipped)]

    # Only its name can tell whether a file that cannot be read is data.
    data_suffixes = {"", *_TEXT_SUFFIXES, *(suffix_of(file.label) for file in readable)}
    if is_dataset:
        data_suffixes |= _SHARD_SUFFIXES
    lost = [each for each in unreadable if each.error and suffix_of(each.label) in data_suffixes]
    lost += [each for each in left_out if each.error]
    has_data = shard_names if options.field is not None else readable
    if lost and (options.is_total or not has_data):
        raise InputError(lost[0].error)
    return readable, unreadable + left_out


def _is_dataset(folder: Path, probes: list[Probe], unreadable: list[Skipped], options: ReadOptions) -> bool:
    """As against source code, or plain texts."""
    has_field = options.field is not None
    if not has_field and any((folder / name).exists() for name in _PROJECT_FILES):
        return False
    texts = [each.file for each in probes if not each.file.has_records and not _is_card(each.file.label)]
    # JSON objects that have no other text beside them are no settings, but a record to a file.
    shards = [each.file for each in probes if each.file.has_records and not (each.is_settings and texts)]
    lost_shards = [each for each in unreadable if each.error and suffix_of(each.label) in _SHARD_SUFFIXES]
    if not shards and not lost_shards:
        return False
    code = [file for file in texts if suffix_of(file.label) not in _TEXT_SUFFIXES]
    return has_field or _size_of(shards) >= _size_of(code)


def _chosen(
    found: Probe, is_dataset: bool, shard_names: set[str], options: ReadOptions
) -> TextFile | Skipped:
    """`shard_names` are those of the files of records that have the field, without their digits."""
    file, label = found.file, found.file.label
    if not file.has_records:
        is_card = (is_dataset or shard_names) and _is_card(label)
        is_about_the_data = is_dataset and suffix_of(label) in _SCRIPT_SUFFIXES | _DOCUMENT_SUFFIXES
        return Skipped(label, METADATA) if is_card or is_about_the_data else file
    if not found.misfit:
        return file
    is_metadata = found.is_settings or _is_card(label) or _METADATA_TABLE.fullmatch(Path(label).name)
    if is_dataset and is_metadata and shard_names and _unnumbered(file) not in shard_names:
        return Skipped(label, METADATA)
    if not is_dataset and found.is_json_object:
        return found.as_text()
    if options.field is None and not options.is_total:
        return found.resolved(options)
    is_shard = is_dataset or file.format in (FileFormat.JSON_LINES, FileFormat.PARQUET)
    error = found.refusal(options) if is_shard else ""
    return Skipped(label, f"records without the field {file.field!r}", error)


def _probed(path: Path, options: ReadOptions) -> Probe | Skipped:
    found = _probed_file(path, options)
    # A card that cannot be read is no loss.
    return Skipped(found.label, found.reason) if isinstance(found, Skipped) and _is_card(path) else found


def _probed_file(path: Path, options: ReadOptions) -> Probe | Skipped:
    label, suffix = str(path), suffix_of(path.name)
    if path.is_symlink() and not path.exists():
        return Skipped(label, "a dangling link", f"{label} is a link to {path.readlink()}, which is missing")
    if suffix in _DOWNLOAD_SUFFIXES:
        return Skipped(label, "an unfinished download", f"{label} is an unfinished download")
    if not path.stat().st_size and (named_compression(label) or RECORD_SUFFIXES.get(suffix) in COLUMNAR):
        return Skipped(label, "cut short", f"{label} is cut short: it has no bytes")
    found = probe(label, path, options)
    signature = signatures.signature_of(found.head)
    if signature and signature not in (signatures.PARQUET, signatures.ARROW):
        # An image with no suffix would pass for a shard by its name.
        may_be_shard = suffix or signature is signatures.LFS_POINTER
        return Skipped(label, signature.kind, signature.message(label) if may_be_shard else "")
    if suffix in _UNREAD_SHARD_SUFFIXES:
        return Skipped(
            label, "a format that cannot be read", f"{label} is in a format that cannot be read; convert it"
        )
    is_binary = signatures.is_binary(found.head) and not found.file.has_records and suffix != ".txt"
    return Skipped(label, "binary or empty") if is_binary or found.is_empty else found


def _is_card(path: str | Path) -> bool:
    name = Path(path).name
    return bool(_CARD.fullmatch(name)) and suffix_of(name) not in _SHARD_SUFFIXES


def _unnumbered(file: TextFile) -> str:
    return re.sub(r"\d+", "", Path(file.label).name)


def _size_of(files: list[TextFile]) -> int:
    return sum(os.path.getsize(file.label) for file in files)
