"""Finding each file of a folder once, through links and through the caches of Hugging Face."""

import json
import os
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from pretok_bench.errors import InputError

METADATA = "a dataset's card or metadata"

# What `datasets`, Spark and Dask write beside shards. The last two are Parquet files that repeat the footers.
_BOOKKEEPING = re.compile(r"dataset_(infos?|dict)\.json|_SUCCESS|_metadata|_common_metadata")
# What `map`, `filter` and `shuffle` leave in a `datasets` cache, also when they are interrupted.
_DERIVED_ROWS = re.compile(r"cache-.*\.arrow|tmp\w{8}")


@dataclass(frozen=True)
class Skipped:
    label: str
    reason: str
    """Follows "skipped as"."""
    error: str = ""
    """Why it cannot be read, for the case that it is a shard."""


class FolderWalker:
    """Serves all the inputs of a run, so that a file that two of them hold is found once."""

    def __init__(self) -> None:
        self.skipped: list[Skipped] = []
        self._seen: set[str] = set()

    def is_new(self, label: str) -> bool:
        real_path = os.path.realpath(label)
        if Path(real_path).parent.name == "blobs":
            # The Hugging Face Hub keeps one blob for two shards with equal contents.
            real_path += f"/{Path(label).name}"
        if real_path in self._seen:
            self.skipped.append(Skipped(label, "a second path to the same file or folder"))
            return False
        self._seen.add(real_path)
        return True

    def files(self, folder: Path) -> Iterator[tuple[Path, Path]]:
        """Each file, and the path of the row that it belongs to."""
        paths = [path for path in sorted(folder.iterdir()) if not path.name.startswith(".")]
        names = {path.name for path in paths}
        saved_shards = _saved_shards(folder) if "dataset_info.json" in names else []
        yield from ((shard, folder) for shard in saved_shards)
        subfolders = []
        for path in paths:
            if path.name == "downloads" and any(folder.glob("*/*/*/*/dataset_info.json")):
                self.skipped.append(Skipped(str(path), "the files from which `datasets` built its cache"))
            elif path.is_dir():
                subfolders.append(path)
            elif _BOOKKEEPING.fullmatch(path.name):
                self.skipped.append(Skipped(str(path), METADATA))
            elif "dataset_info.json" in names and _DERIVED_ROWS.fullmatch(path.name):
                self.skipped.append(Skipped(str(path), "rows that `map` or `filter` derived from the shards"))
            elif saved_shards and path not in saved_shards:
                self.skipped.append(Skipped(str(path), METADATA))
            elif not saved_shards and (path.is_file() or not path.exists()):
                yield path, path
        if {"blobs", "snapshots"} <= names:
            subfolders = [_only_snapshot(folder)]
        for subfolder in sorted(subfolders, key=Path.is_symlink):
            is_loop = folder.resolve().is_relative_to(subfolder.resolve())
            if not is_loop and subfolder.name != "__pycache__" and self.is_new(str(subfolder)):
                yield from self.files(subfolder)


def _saved_shards(folder: Path) -> list[Path]:
    """Those that `save_to_disk` lists, if it wrote this folder."""
    with suppress(FileNotFoundError, ValueError, LookupError, TypeError):
        state = json.loads((folder / "state.json").read_bytes())
        return [folder / Path(entry["filename"]).name for entry in state["_data_files"]]
    return []


def _only_snapshot(repository: Path) -> Path:
    """In the cache of the Hugging Face Hub, a snapshot's links give the blobs their names."""
    snapshots = [path for path in (repository / "snapshots").iterdir() if path.is_dir()]
    if len(snapshots) != 1:
        raise InputError(f"{repository} holds {len(snapshots)} revisions; pass one folder of its snapshots/")
    return snapshots[0]
