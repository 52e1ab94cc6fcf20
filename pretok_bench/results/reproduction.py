"""What it takes to reproduce a change of ids with the tokenizers library alone.

The code itself is never saved: a file from a stranger's pull request must not dictate what a comment runs.
"""

# ruff: noqa: RUF012 (pydantic copies a mutable default for each instance)

from pretok_bench.results.record import Count, Record


class StageInfo(Record):
    regex: str
    dialect: str
    behavior: str = "isolated"
    invert: bool = False
    prefix: str | None = None
    """In words, what goes before each text that the stage is given."""


class TokenizerFile(Record):
    """A tokenizer.json."""

    location: str
    is_on_hub: bool = False


class VocabularyExcerpt(Record):
    """The part of a BPE that one text can meet, for a file that tokenizers cannot read."""

    vocab: dict[str, Count]
    merges: list[list[str]]
    ignore_merges: bool = False
    byte_fallback: bool = False


class Recipe(Record):
    """How one side gets its ids. With neither a file nor stages, its pieces are encoded one by one."""

    file: TokenizerFile | None = None
    stages: list[StageInfo] = []


class Reproduction(Record):
    tokenizers_version: str
    vocabulary: TokenizerFile | VocabularyExcerpt
    space: str | None = None
    """How the tokens spell a space. None if they spell bytes."""
    expected: Recipe
    actual: Recipe
