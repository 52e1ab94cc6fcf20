"""The grammar that all engines share. A subclass per engine fills in where they part."""

import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from functools import lru_cache
from typing import ClassVar, TypeVar

from pretok_bench.errors import PatternError, UnsupportedError
from pretok_bench.syntax.cursor import Cursor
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

_SIMPLE_COUNTS = {"?": (0, 1), "*": (0, None), "+": (1, None)}

_Read = TypeVar("_Read")
Counts = tuple[int, int | None]
ClassItem = str | CharSet
"""One character, which can end a range, or a set, which cannot."""


class Parser(Cursor, ABC):
    """Reads one regex. Raises PatternError if it is malformed, UnsupportedError if we cannot model it."""

    DOT_ALL_FLAG: ClassVar[str] = "s"
    FULL_FOLDING_FLAGS: ClassVar[frozenset[str]] = frozenset("if")
    """The flags under which one letter can match several."""
    SHORTHANDS: ClassVar[Mapping[str, str]]
    SHORTHAND_FLAGS: ClassVar[frozenset[str]] = frozenset()
    """The flags that change what the definitions of shorthands mean."""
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
        super().__init__(regex)
        self.max_nesting = max_nesting
        self.flags = flags
        self.depth = 0
        self.group_count = 0
        self.closed_groups: dict[int, Parsed] = {}
        self.group_names: dict[str, int] = {}
        self.numbered_reference: Part | None = None
        self.properties: list[str] = []
        self.cautions: list[str] = []
        """What users should be told about a regex that is read all the same."""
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

    @classmethod
    def reads_plainly(cls, regex: str) -> bool:
        """Without an error or a caution."""
        reader = cls(regex)
        try:
            reader.parse()
        except (PatternError, UnsupportedError):
            return False
        return not reader.cautions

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

    def skip_ignorable(self) -> None:
        self.take_match(f"(?:{self.ignorable()})++")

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
        self.properties = []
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
        leaf = OneOf(members, "i" in self.flags, fully_folded, tuple(self.properties))
        return self.located(leaf, start)

    def counted_class(self, members: CharSet, start: int) -> Parsed:
        members = self.classes.setdefault(members, members)
        if len(self.classes) > MAX_CLASSES:
            raise PatternError(f"more different classes than the limit of {MAX_CLASSES}: {self.since(start)}")
        return self.one_of(members, start)

    def shorthand(self, definition: str, start: int) -> Parsed:
        body = _read_definition(type(self), definition, self.flags & self.SHORTHAND_FLAGS)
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

    def utf16_character(self, digits: str, start: int) -> str:
        r"""The character of `\uHHHH`, which may be the first escape of a surrogate pair."""
        code = int(digits, 16)
        if 0xD800 <= code < 0xDC00 and (low := self.take_match(r"\\u([Dd][C-Fc-f][0-9A-Fa-f]{2})")):
            return bytes.fromhex(digits + low[1]).decode("utf-16-be")
        if 0xD800 <= code < 0xE000:
            raise self.unsupported("half of a surrogate pair", start)
        return self.code_point(digits, 16, start)

    def char_range(self, low: ClassItem, high: ClassItem, start: int) -> CharSet:
        if not (isinstance(low, str) and isinstance(high, str) and low <= high):
            raise self.malformed("bad range", start)
        return CharSet.from_ranges([(ord(low), ord(high) + 1)])

    def class_character(self, class_start: int) -> ClassItem:
        character = self.take_character("unclosed class", class_start)
        return self.escape(self.at - 1, in_class=True) if character == "\\" else character

    def nested(self, read: Callable[[int], _Read]) -> _Read:
        """Reads the class whose `[` was just taken, within another."""
        self.descend(self.at - 1)
        members = read(self.at - 1)
        self.depth -= 1
        return members


def as_set(item: ClassItem) -> CharSet:
    return CharSet.of(item) if isinstance(item, str) else item


def without_quotations(regex: str) -> str:
    r"""With each `\Q...\E` written as escapes."""

    def escaped(found: re.Match[str]) -> str:
        if found[1] is None:
            return found[0]
        return "".join(rf"\x{{{ord(c):X}}}" if c.isascii() else c for c in found[1])

    return re.sub(r"\\Q(.*?)(?:\\E|\Z)|\\.", escaped, regex, flags=re.DOTALL)


def line_space(vertical: bool) -> CharSet:
    r"""`\v` or `\h`, as Java and PCRE2 have them."""
    breaks = CharSet.of("\n\v\f\r\x85\u2028\u2029")
    return breaks if vertical else (sets.union("White_Space") - breaks) | CharSet.of("\u180e")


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
