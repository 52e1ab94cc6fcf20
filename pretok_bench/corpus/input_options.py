"""The inputs that a command was given, and opening them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from pretok_bench import outputs
from pretok_bench.corpus.discovery import fixtures, open_inputs, select
from pretok_bench.corpus.source import Source
from pretok_bench.errors import InputError


@dataclass(frozen=True)
class InputOptions:
    paths: Sequence[str] = ()
    """With none, the fixtures are the inputs."""
    field: str | None = None
    as_text: bool = False
    errors: str = "strict"
    fixture_globs: Sequence[str] = ()

    def open(self, note: Callable[[str], object], is_total: bool = False) -> list[Source]:
        """Calls `note` for what it leaves out. No output of this command can then replace an input."""
        sources = self._open_paths(note, is_total) if self.paths else fixtures()
        origins = (file.origin for source in sources for file in source.files)
        outputs.protect((origin for origin in origins if isinstance(origin, Path)), "an input")
        return select(sources, self.fixture_globs)

    def _open_paths(self, note: Callable[[str], object], is_total: bool) -> list[Source]:
        if self.as_text and self.field is not None:
            raise InputError("give --field or --as-text, not both")
        inputs = open_inputs(
            self.paths, field=self.field, errors=self.errors, as_text=self.as_text, is_total=is_total
        )
        has_records = any(file.has_records for source in inputs.sources for file in source.files)
        if self.field is not None and not has_records:
            raise InputError(
                "--field needs records: a pipe, or an --input named "
                ".jsonl, .json, .csv, .tsv, .parquet or .arrow"
            )
        for message in inputs.notes():
            note(message)
        outputs.protect((each.label for each in inputs.skipped), "part of an input folder")
        outputs.protect(["/dev/stdin" if path == "-" else path for path in self.paths], "an input")
        return inputs.sources
