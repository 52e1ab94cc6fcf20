"""A model's pre-tokenizer as a chain of stages."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from enum import StrEnum
from pathlib import Path

from pretok_bench.display import code_points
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
class Prefix:
    """What a tokenizer puts before a text that is not empty. It moves cuts, but is in no piece or span."""

    text: str
    unless: str = ""
    """A text that begins with one of these characters gets none."""
    first_only: bool = False
    """Only what begins the whole text gets it: no later piece, and nothing after a special token."""
    from_normalizer: bool = False
    """It is a Prepend, so it is already there when `normalized` special tokens are looked for."""

    def before(self, text: str, is_first: bool = True) -> str:
        """What this text gets."""
        return self.text if text and text[0] not in self.unless and (is_first or not self.first_only) else ""

    def describe(self) -> str:
        """In ASCII, which any comment or terminal can hold."""
        place = "the start of the whole text" if self.first_only else "each text"
        exceptions = " or ".join(map(code_points, self.unless))
        return f"{code_points(self.text)} before {place}" + (
            exceptions and f" unless it begins with {exceptions}"
        )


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
    prefix: Prefix | None = None
    """Goes before each text that this stage is given, and stays there for the later stages."""

    def __post_init__(self) -> None:
        # Plug-ins may give the dialect's name.
        object.__setattr__(self, "dialect", Dialect(self.dialect))

    def describe(self) -> str:
        """All but the regex."""
        kind = f"{self.dialect}, {self.behavior}"
        if self.invert:
            kind += ", inverted"
        return f"{kind}, with the prefix {self.prefix.describe()}" if self.prefix else kind


Stages = tuple[Stage, ...]


def without_prefix(stages: Sequence[Stage]) -> Stages:
    return tuple(replace(stage, prefix=None) for stage in stages)


def after_token(stages: Sequence[Stage]) -> Stages:
    """The stages for a text that follows a special token."""
    is_first_only = any(stage.prefix and stage.prefix.first_only for stage in stages)
    return without_prefix(stages) if is_first_only else tuple(stages)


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
    """What users should be told: that a normalizer runs first, or a pattern that looks mistaken."""
    special_tokens: tuple[SpecialToken, ...] = ()
    """Cut out only for those who ask."""
    vocabulary: Path | None = field(default=None, compare=False)
    """The tokenizer.json, tekken.json or GGUF file that it was read from, if that holds a vocabulary."""
    vocabulary_data: bytes | None = field(default=None, compare=False, repr=False)
    """In place of `vocabulary`, for a live object: the tokenizer.json or .tiktoken file that it would save.

    It begins with "{" if it is a tokenizer.json.
    """
    normalizer: tuple[str, ...] | None = None
    """Its steps, each in the JSON of a tokenizer.json. None if the source says nothing of a normalizer."""
    piece_prefix: Prefix | None = None
    """A prefix that comes after the last stage, and so moves no cut. A model has at most one prefix."""
    space_replacement: str = ""
    """What Metaspace writes for a space. Our pieces keep the space."""

    @property
    def prefix(self) -> Prefix | None:
        return next((stage.prefix for stage in self.stages if stage.prefix), self.piece_prefix)

    @property
    def prefix_place(self) -> int:
        """How many stages run before the prefix is added: all of them, if no stage has one."""
        return next((place for place, stage in enumerate(self.stages) if stage.prefix), len(self.stages))
