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

    refuse_own_quirks: Callable[[Parsed], None] = lambda root: None
    """Raises UnsupportedError for the shapes on which this engine alone departs from plain backtracking."""
    ends_loop_at_empty_round: bool = False
    """Whether an empty round is the last of an unbounded repeat without captures, as in `tree.Repeat`."""

    spell_code_point: Callable[[int], str] = braced_hex
    has_possessive_counts: bool = True
    """Whether `x{1,3}+` is possessive."""
