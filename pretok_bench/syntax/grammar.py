"""What each file in dialects/ gives, as its GRAMMAR: how to read, what to refuse, and how to write."""

from collections.abc import Callable
from dataclasses import dataclass

from pretok_bench.syntax.parsed import Parsed
from pretok_bench.syntax.parser import Parser


def braced_hex(code: int) -> str:
    return rf"\x{{{code:X}}}"


@dataclass(frozen=True, kw_only=True)
class Grammar:
    reader: type[Parser]
    target_reader: type[Parser] | None = None
    """For the build of the engine that we run, if it reads otherwise than the dialect's own."""
    for_target_build: Callable[[str], str] = str
    """Makes that build read alike a regex that we cannot read."""

    refuse_own_quirks: Callable[[Parsed], None] = lambda root: None
    """Raises UnsupportedError for the shapes on which this engine alone departs from plain backtracking."""
    refuse_faults: Callable[[Parsed], None] = lambda root: None
    """The same for bugs that make no regex ambiguous: in choosing a dialect they do not count."""
    ends_loop_at_empty_round: bool = False
    """Whether an empty round is the last of an unbounded repeat without captures, as in `tree.Repeat`."""
    stacks_rounds_of: Callable[[Parsed], bool] = lambda body: False
    """Whether each round of a repeat of this body takes room on a stack that a long text can overflow."""

    spell_code_point: Callable[[int], str] = braced_hex
    class_specials: str = "\\[]^-&~|:.="
    """The characters to escape within a class."""
    preamble: str = ""
    """The inline flags under which a rewrite is written."""
    finish: Callable[[str], str] = str
    """The last step of a rewrite."""
    has_inline_flags: bool = True
    has_atomic_groups: bool = True
    has_possessive_counts: bool = True
    """Whether `x{1,3}+` is possessive."""

    literal_flags: str = ""
    """The flags to run a regex with, if users write it as `/regex/flags`."""
    usage: str = ""
    """What users must know to run a regex as we read it."""
