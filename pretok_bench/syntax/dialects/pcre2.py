"""PCRE2 10.47 with UTF and UCP. It is only ever a target, so what this leaves out is simply rewritten."""

import re
from collections.abc import Callable
from typing import ClassVar

from pretok_bench.syntax import parser
from pretok_bench.syntax.grammar import Grammar
from pretok_bench.syntax.parsed import Parsed, SearchAnchor, Shorthand
from pretok_bench.syntax.parser import ClassItem, Parser, as_set, negated_if
from pretok_bench.unicode import properties, sets
from pretok_bench.unicode.charset import CharSet
from pretok_bench.unicode.properties import Kind

_CONTROL_ESCAPES = parser.CONTROL_ESCAPES | {"e": "\x1b", "b": "\b"}
_CLASS_ESCAPES: dict[str, Callable[[], CharSet]] = {
    "d": lambda: sets.union("Nd"),
    "s": lambda: sets.union("White_Space") | CharSet.of("\u180e"),
    "w": lambda: sets.union("L", "N", "Mn", "Pc"),
}
# PCRE2 leaves out the properties that only serve to derive others, and a few more.
_MISSING_PROPERTY = re.compile("o(?:ther|alpha|di|grext|id[cs]|lower|math|upper).*|hyphen|assigned")


class Pcre2Parser(Parser):
    NAME = "PCRE2"
    SHORTHANDS = parser.COMMON_SHORTHANDS | {"Z": parser.BEFORE_FINAL_NEWLINE}
    NAMED_GROUP = r"\?P?<([A-Za-z_][A-Za-z0-9_]{0,31})>"
    NAMED_REFERENCE = r"\\k<([A-Za-z_]\w*)>|\(\?P=([A-Za-z_]\w*)\)"
    EXOTIC: ClassVar = {r"\{[ \t,0-9]*[ \t,]": "braces whose reading depends on the version"}

    def ignorable(self) -> str:
        return r"\(\?#[^)]*\)"

    def braces(self) -> re.Match[str] | None:
        return self.take_match(r"\{([0-9]+)(,?)([0-9]*)\}")

    def line_anchor(self, symbol: str) -> str:
        if "m" in self.flags:
            return parser.LINE_START_BEFORE_TEXT if symbol == "^" else parser.LINE_END
        return parser.TEXT_START if symbol == "^" else parser.BEFORE_FINAL_NEWLINE

    def flag_group(self, start: int) -> Parsed | None:
        if not (found := self.take_match("([ims]*)(?:-([ims]+))?([:)])")):
            raise self.unsupported("group or flag", start)
        return self.apply_flags(found[1], found[2] or "", found[3], start)

    def quantify(self, atom: Parsed, start: int) -> Parsed:
        self.skip_ignorable()
        if not (counts := self.counts()):
            return atom
        if isinstance(atom, Shorthand | SearchAnchor) and self.regex[start] != "(" and atom.text != r"\R":
            raise self.malformed("nothing to repeat", start)
        self.skip_ignorable()
        lazy = self.take("?")
        return self.repeat(atom, counts, start, lazy, possessive=not lazy and self.take("+"))

    def escape(self, start: int, in_class: bool) -> ClassItem:
        if found := self.take_match(r"([pP])(?:\{(\^?)(?:(\w+)[:=])?([\w -]+)\}|([CLMNPSZ]))"):
            members = self._property(found[3] or "", found[4] or found[5], start)
            return negated_if((found[1] == "P") != bool(found[2]), members)
        if found := self.take_match(r"x\{([0-9A-Fa-f]{1,6})\}|x([0-9A-Fa-f]{2})"):
            return self.code_point(found[1] or found[2], 16, start)
        letter = self.take_character("incomplete escape", start)
        if letter in "dDsSwW":
            return negated_if(letter.isupper(), _CLASS_ESCAPES[letter.lower()]())
        if letter.isascii() and letter.isalnum() and letter not in _CONTROL_ESCAPES:
            raise self.unsupported("escape", start)
        return _CONTROL_ESCAPES.get(letter, letter)

    def _property(self, key: str, name: str, start: int) -> CharSet:
        found = properties.look_up(key, name, (Kind.CATEGORY, Kind.BINARY, Kind.SCRIPT_EXTENSIONS))
        if not found or found.kind is Kind.BLOCK or _MISSING_PROPERTY.fullmatch(found.name):
            raise self.unsupported("property", start)
        if found.kind is Kind.CATEGORY and (
            key or len(found.name) > 2 or ("i" in self.flags and found.name in ("lu", "ll", "lt"))
        ):
            raise self.unsupported("category", start)
        self.exact &= found.exact
        return found.members

    def bracket(self, start: int) -> CharSet:
        if self.sees("[:.=]"):
            raise self.unsupported("class that may be a POSIX bracket", start)
        negated = self.take("^")
        plain: list[CharSet] = []
        named: list[CharSet] = []
        while not (plain or named) or not self.take("]"):
            first = self.at
            item = self._item(start)
            if self.take_match(r"-(?!\])"):
                plain.append(self.char_range(item, self._item(start), first))
            else:
                (plain if isinstance(item, str) else named).append(as_set(item))
        return negated_if(negated, CharSet.union([self.fold(CharSet.union(plain)), *named]))

    def _item(self, class_start: int) -> ClassItem:
        if self.take_match(r"\[[:.=]"):
            raise self.unsupported("POSIX bracket", self.at - 2)
        return self.class_character(class_start)


GRAMMAR = Grammar(reader=Pcre2Parser, ends_loop_at_empty_round=True)
