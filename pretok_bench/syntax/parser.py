"""The grammar that all engines share. A subclass per engine fills in where they part."""

import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import lru_cache
from typing import ClassVar

from pretok_bench.errors import PatternError, UnsupportedError
from pretok_bench.syntax.parsed import (
    Backreference,
    Choice,
    Group,
    GroupKind,
    OneOf,
    Parsed,
    Part,
    Quantified,
    SearchAnchor,
    Sequence,
    Shorthand,
    refusal,
    width,
)
from pretok_bench.unicode import sets
from pretok_bench.unicode.charset import ANY, CODE_POINT_LIMIT, CharSet

MAX_NESTING = 32
MAX_COUNT = 65_535
MAX_CLASSES = 256

NOT_NEWLINE = ~CharSet.of("\n")
CONTROL_ESCAPES = {"a": "\a", "f": "\f", "n": "\n", "r": "\r", "t": "\t"}

POSIX_BRACKET = (
    r"\[:(\^?)(alnum|alpha|ascii|blank|cntrl|digit|graph|lower|print|punct|space|upper|xdigit|word):\]"
)

# Definitions of shorthands, in a syntax that every engine reads alike.
TEXT_START = r"(?<![\s\S])"
TEXT_END = r"(?![\s\S])"
BEFORE_FINAL_NEWLINE = r"(?=\n?(?![\s\S]))"
LINE_START = r"(?<![^\n])"
LINE_START_BEFORE_TEXT = r"(?<![\s\S])|(?<=\n)(?=[\s\S])"
LINE_END = r"(?![^\n])"
WORD_START = r"(?<!\w)(?=\w)"
WORD_END = r"(?<=\w)(?!\w)"
COMMON_SHORTHANDS = {
    "A": TEXT_START,
    "z": TEXT_END,
    "b": f"{WORD_END}|{WORD_START}",
    "B": r"(?<=\w)(?=\w)|(?<!\w)(?!\w)",
    "R": "(?>\\r\\n|[\\n-\\r\x85\u2028\u2029])",
}

_SIMPLE_COUNTS = {"?": (0, 1), "*": (0, None), "+": (1, None)}

Counts = tuple[int, int | None]
ClassItem = str | CharSet
"""One character, which can end a range, or a set, which cannot."""


class Parser(ABC):
    """Reads one regex. Raises PatternError if it is malformed, UnsupportedError if we cannot model it."""

    NAME: ClassVar[str]
    DOT_ALL_FLAG: ClassVar[str] = "s"
    FULL_FOLDING_FLAGS: ClassVar[frozenset[str]] = frozenset("if")
    """The flags under which one letter can match several."""
    SHORTHANDS: ClassVar[Mapping[str, str]]
    NAMED_GROUP: ClassVar[str]
    """A regex for what follows `(` in a named group; its last group is the name."""
    NAMED_REFERENCE: ClassVar[str]
    EXOTIC: ClassVar[Mapping[str, str]]
    """Valid constructs that only the engine itself can run: a regex for how each starts, and its name."""
    NAMES_EXCLUDE_NUMBERS: ClassVar[bool] = False
    """Whether one named group makes references by number an error."""

    def __init__(
        self, regex: str, flags: frozenset[str] = frozenset(), max_nesting: int = MAX_NESTING
    ) -> None:
        self.max_nesting = max_nesting
        self.regex = regex
        self.at = 0
        self.flags = flags
        self.depth = 0
        self.group_count = 0
        self.closed_groups: dict[int, Parsed] = {}
        self.group_names: dict[str, int] = {}
        self.numbered_reference: Part | None = None
        self.properties: list[str] = []
        self.exact = True
        self.classes: dict[CharSet, CharSet] = {}

    def parse(self) -> Parsed:
        if surrogate := re.search("[\ud800-\udfff]", self.regex):
            self.at = surrogate.end()
            raise self.malformed("lone surrogate", surrogate.start())
        root = self.choice()
        if self.take(")"):
            raise self.malformed("unmatched parenthesis", self.at - 1)
        if self.NAMES_EXCLUDE_NUMBERS and self.group_names and self.numbered_reference:
            raise PatternError(f"numbered backreference beside a named group: {self.numbered_reference}")
        return root

    # What each engine decides.

    @abstractmethod
    def quantify(self, atom: Parsed, start: int) -> Parsed:
        """The atom with the quantifiers that follow it, if any."""

    @abstractmethod
    def flag_group(self, start: int) -> Parsed | None:
        """What follows a `(?` that opens no other kind of group. None if it only sets flags."""

    @abstractmethod
    def line_anchor(self, symbol: str) -> str:
        """The definition of `^` or `$`."""

    @abstractmethod
    def escape(self, start: int, in_class: bool) -> ClassItem:
        """What follows a backslash, when it stands for characters."""

    @abstractmethod
    def bracket(self, start: int) -> CharSet:
        """What follows `[`."""

    def fold(self, members: CharSet) -> CharSet:
        return sets.fold_case(members) if "i" in self.flags else members

    def ignorable(self) -> str:
        """A regex for a comment or, in extended mode, white space."""
        comment = r"\(\?#(?:[^\\)]|\\.)*+\)"
        return comment + r"|[ \t\r\n]|#[^\n]*" if "x" in self.flags else comment

    def braces(self) -> re.Match[str] | None:
        """Takes `{least,most}`; the groups are the least, the comma and the most."""
        return self.take_match(r"\{(?=,?[0-9])([0-9]*)(,?)([0-9]*)\}")

    # Reading.

    def peek(self, ahead: int = 0) -> str:
        return self.regex[self.at + ahead : self.at + ahead + 1]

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

    def skip_ignorable(self) -> None:
        self.take_match(f"(?:{self.ignorable()})++")

    def since(self, start: int) -> Part:
        return Part(text=self.regex[start : max(self.at, start + 1)], position=start)

    def located(self, node: Parsed, start: int) -> Parsed:
        return replace(node, text=self.regex[start : self.at], position=start)

    def malformed(self, problem: str, start: int) -> PatternError:
        return PatternError(f"{problem}: {self.since(start)} of the {self.NAME} pattern")

    def unsupported(self, construct: str, start: int) -> UnsupportedError:
        return refusal(construct, self.since(start))

    def descend(self, start: int) -> None:
        self.depth += 1
        if self.depth > self.max_nesting:
            raise PatternError(f"nesting deeper than the limit of {self.max_nesting}: {self.since(start)}")

    # Structure.

    def choice(self) -> Parsed:
        start = self.at
        branches = [self.sequence()]
        while self.take("|"):
            branches.append(self.sequence())
        return branches[0] if len(branches) == 1 else self.located(Choice(tuple(branches)), start)

    def sequence(self) -> Parsed:
        first = self.at
        items: list[Parsed] = []
        while True:
            self.skip_ignorable()
            start = self.at
            if self.peek() in ("", "|", ")"):
                return items[0] if len(items) == 1 else self.located(Sequence(tuple(items)), first)
            if (atom := self.atom()) is not None:
                piece = self.quantify(atom, start)
                items.extend(piece.items if isinstance(piece, Sequence) else [piece])

    def atom(self) -> Parsed | None:
        start = self.at
        self.properties, self.exact = [], True
        if self.peek() in "\\({":
            for opening, construct in self.EXOTIC.items():
                if self.take_match(opening):
                    raise self.unsupported(construct, start)
            if reference := self.take_match(self.NAMED_REFERENCE):
                return self.reference(reference[reference.lastindex or 0], start)
        if self.counts():
            raise self.malformed("nothing to repeat", start)
        match symbol := self.take_character("unexpected end", start):
            case "(":
                return self.group(start)
            case "[":
                return self.counted_class(self.bracket(start), start)
            case ".":
                return self.one_of(ANY if self.DOT_ALL_FLAG in self.flags else NOT_NEWLINE, start)
            case "^" | "$":
                return self.shorthand(self.line_anchor(symbol), start)
            case "\\":
                return self.escaped_atom(start)
            case _:
                return self.one_of(symbol, start)

    def escaped_atom(self, start: int) -> Parsed:
        if self.take("G"):
            return self.located(SearchAnchor(), start)
        if definition := self.SHORTHANDS.get(self.peek()):
            self.at += 1
            return self.shorthand(definition, start)
        if number := self.take_match(self.reference_digits()):
            return self.reference(number[0], start)
        return self.one_of(self.escape(start, in_class=False), start)

    def reference_digits(self) -> str:
        """A regex for the digits after a backslash that make a backreference."""
        return "[1-9](?![0-9])"

    def one_of(self, item: ClassItem, start: int) -> Parsed:
        members = self.fold(CharSet.of(item)) if isinstance(item, str) else item
        fully_folded = item if isinstance(item, str) and self.flags >= self.FULL_FOLDING_FLAGS else ""
        leaf = OneOf(members, self.exact, "i" in self.flags, fully_folded, tuple(self.properties))
        return self.located(leaf, start)

    def counted_class(self, members: CharSet, start: int) -> Parsed:
        members = self.classes.setdefault(members, members)
        if len(self.classes) > MAX_CLASSES:
            raise PatternError(f"more different classes than the limit of {MAX_CLASSES}: {self.since(start)}")
        return self.one_of(members, start)

    def shorthand(self, definition: str, start: int) -> Parsed:
        body = _read_definition(type(self), definition, self.flags - {"i", "x", "U"})
        return self.located(Shorthand(body), start)

    def reference(self, name: str, start: int) -> Parsed:
        if re.fullmatch("[0-9]{1,5}", name):
            number = int(name)
            self.numbered_reference = self.since(start)
        else:
            number = self.group_names.get(name, 0)
        if number not in self.closed_groups:
            if len(self.closed_groups) == self.group_count and "(" not in self.regex[self.at :]:
                raise self.malformed("backreference to no group", start)
            raise self.unsupported("backreference to a group that has not ended", start)
        if "i" in self.flags:
            raise self.unsupported("backreference that ignores case", start)
        return self.located(Backreference(number, width(self.closed_groups[number])), start)

    def group(self, start: int) -> Parsed | None:
        for kind in GroupKind:
            if kind is not GroupKind.CAPTURE and self.take(kind.value[1:]):
                return self.located(Group(self.group_body(start), kind), start)
        if named := self.take_match(self.NAMED_GROUP):
            name = named[named.lastindex or 0]
            if name in self.group_names:
                raise self.unsupported("group name that is used twice", start)
            self.group_names[name] = self.group_count + 1
        elif self.take("?"):
            return self.flag_group(start)
        self.group_count = number = self.group_count + 1
        self.closed_groups[number] = body = self.group_body(start)
        return self.located(Group(body, GroupKind.CAPTURE), start)

    def group_body(self, start: int, flags: frozenset[str] | None = None) -> Parsed:
        """Reads up to the closing parenthesis, under these flags if any."""
        outer = self.flags
        self.flags = outer if flags is None else flags
        self.descend(start)
        body = self.choice()
        if not self.take(")"):
            raise self.malformed("unclosed group", start)
        self.depth -= 1
        self.flags = outer
        return body

    def apply_flags(self, on: str, off: str, end: str, start: int) -> Parsed | None:
        """Finishes `(?on-off:` or `(?on-off)`."""
        flags = self.flags.union(on).difference(off)
        if end == ":":
            return self.group_body(start, flags)
        self.flags = flags
        return None

    # Quantifiers.

    def counts(self) -> Counts | None:
        start = self.at
        if simple := _SIMPLE_COUNTS.get(self.peek()):
            self.at += 1
            return simple
        if self.peek() != "{" or not (found := self.braces()):
            return None
        least, comma, most = found.groups()
        if any(len(digits) > 9 or int(digits or 0) > MAX_COUNT for digits in (least, most)):
            raise PatternError(f"repeat count above the limit of {MAX_COUNT:,}: {self.since(start)}")
        if not comma:
            return int(least), int(least)
        return int(least or 0), int(most) if most else None

    def repeat(self, body: Parsed, counts: Counts, start: int, lazy: bool, possessive: bool) -> Parsed:
        least, most = counts
        if most is not None and least > most:
            raise self.malformed("repeat counts out of order", start)
        node = self.located(Quantified(body, least, most, lazy and least != most), start)
        return self.located(Group(node, GroupKind.ATOMIC), start) if possessive else node

    # Characters and classes.

    def code_point(self, digits: str, base: int, start: int) -> str:
        code = int(digits, base)
        if code >= CODE_POINT_LIMIT or code not in ANY:
            raise self.malformed("not a Unicode scalar value", start)
        return chr(code)

    def char_range(self, low: ClassItem, high: ClassItem, start: int) -> CharSet:
        if not (isinstance(low, str) and isinstance(high, str) and low <= high):
            raise self.malformed("bad range", start)
        return CharSet.from_ranges([(ord(low), ord(high) + 1)])

    def class_character(self, class_start: int) -> ClassItem:
        character = self.take_character("unclosed class", class_start)
        return self.escape(self.at - 1, in_class=True) if character == "\\" else character

    def nested(self, read: Callable[[int], CharSet]) -> CharSet:
        """Reads the class whose `[` was just taken, within another."""
        self.descend(self.at - 1)
        members = read(self.at - 1)
        self.depth -= 1
        return members


def as_set(item: ClassItem) -> CharSet:
    return CharSet.of(item) if isinstance(item, str) else item


def posix_property(bracket: str) -> str:
    r"""`[[:punct:]]` takes in symbols, which `\p{Punct}` does not."""
    return "posixpunct" if bracket == "punct" else bracket


def negated_if(negated: object, members: CharSet) -> CharSet:
    return _complement(members) if negated else members


@lru_cache(maxsize=256)
def _complement(members: CharSet) -> CharSet:
    return ~members


@lru_cache(maxsize=256)
def _read_definition(parser: type[Parser], definition: str, flags: frozenset[str]) -> Parsed:
    return parser(definition, flags).choice()
