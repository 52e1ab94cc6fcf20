"""A model's pre-tokenizer as a chain of stages."""

from dataclasses import dataclass, field
from enum import StrEnum
from pathlib import Path

from pretok_bench.syntax.dialect import Dialect


class Behavior(StrEnum):
    """What becomes of the delimiters, as in the Split of HF tokenizers."""

    ISOLATED = "isolated"
    REMOVED = "removed"
    MERGED_WITH_PREVIOUS = "merged_with_previous"
    MERGED_WITH_NEXT = "merged_with_next"
    CONTIGUOUS = "contiguous"

    def cuts_between(self, left_is_delimiter: bool, right_is_delimiter: bool) -> bool:
        """Whether two neighbouring segments go to different pieces."""
        match self:
            case Behavior.MERGED_WITH_PREVIOUS:
                return left_is_delimiter or not right_is_delimiter
            case Behavior.MERGED_WITH_NEXT:
                return right_is_delimiter or not left_is_delimiter
            case Behavior.CONTIGUOUS:
                return left_is_delimiter != right_is_delimiter
            case _:
                return True


@dataclass(frozen=True)
class Stage:
    """One split, applied to each piece of the stage before as if that piece were the whole text.

    The regex divides a text into segments: its matches, empty ones too, and the non-empty gaps between
    them. The matches are the delimiters; with `invert`, the gaps are. Empty pieces are dropped.
    Keeping only the matches, as `findall` does, is REMOVED with `invert`.
    """

    regex: str
    dialect: Dialect
    behavior: Behavior = Behavior.ISOLATED
    invert: bool = False

    def __post_init__(self) -> None:
        # Plug-ins may give the dialect's name.
        object.__setattr__(self, "dialect", Dialect(self.dialect))

    def describe(self) -> str:
        """All but the regex."""
        kind = f"{self.dialect}, {self.behavior}"
        return f"{kind}, inverted" if self.invert else kind


Stages = tuple[Stage, ...]


@dataclass(frozen=True)
class SpecialToken:
    """A text that is cut out before the stages run, as HF tokenizers does with an added token."""

    content: str
    lstrip: bool = False
    """Takes the white space before it."""
    rstrip: bool = False
    """Takes the white space after it."""
    single_word: bool = False
    """Counts only where no word character touches it."""
    normalized: bool = False
    """Is looked for in a second pass, between the tokens that are not."""


@dataclass(frozen=True)
class Model:
    """With no stages, a non-empty text is one piece."""

    name: str
    stages: tuple[Stage, ...]
    source: str = ""
    notes: tuple[str, ...] = ()
    """What users should be told: a normalizer that was left out, a pattern that looks mistaken."""
    special_tokens: tuple[SpecialToken, ...] = ()
    """Cut out only for those who ask."""
    vocabulary: Path | None = field(default=None, compare=False)
    """The tokenizer.json, tekken.json or GGUF file that it was read from, if that holds a vocabulary."""
