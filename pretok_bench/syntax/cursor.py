"""A place in a regex's text, and the errors that point at it."""

import re
from dataclasses import replace
from typing import ClassVar

from pretok_bench.errors import PatternError, UnsupportedError
from pretok_bench.syntax.parsed import Parsed, Part, refusal


class Cursor:
    NAME: ClassVar[str]
    """Of the dialect, for messages."""

    def __init__(self, regex: str) -> None:
        self.regex = regex
        self.at = 0

    def peek(self) -> str:
        return self.regex[self.at : self.at + 1]

    def sees(self, pattern: str) -> re.Match[str] | None:
        return re.compile(pattern, re.DOTALL).match(self.regex, self.at)

    def take(self, text: str) -> bool:
        found = self.regex.startswith(text, self.at)
        self.at += found * len(text)
        return found

    def take_match(self, pattern: str) -> re.Match[str] | None:
        if found := self.sees(pattern):
            self.at = found.end()
        return found

    def take_character(self, missing: str, start: int) -> str:
        if not (character := self.peek()):
            raise self.malformed(missing, start)
        self.at += 1
        return character

    def since(self, start: int) -> Part:
        return Part(text=self.regex[start : max(self.at, start + 1)], position=start)

    def located(self, node: Parsed, start: int) -> Parsed:
        return replace(node, text=self.regex[start : self.at], position=start)

    def malformed(self, problem: str, start: int) -> PatternError:
        return PatternError(f"{problem}: {self.since(start)} of the {self.NAME} pattern")

    def unsupported(self, construct: str, start: int) -> UnsupportedError:
        return refusal(construct, self.since(start))
