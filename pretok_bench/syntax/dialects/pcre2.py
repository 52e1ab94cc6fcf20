"""PCRE2 10.47 with UTF and UCP, and LF for a newline."""

import re
from collections.abc import Callable
from typing import ClassVar

from pretok_bench.syntax import parser, shorthands
from pretok_bench.syntax.dialects import pcre2_possessing
from pretok_bench.syntax.grammar import Grammar
from pretok_bench.syntax.parsed import (
    Group,
    OneOf,
    Parsed,
    SearchAnchor,
    Shorthand,
    width,
)
from pretok_bench.syntax.parser import ClassItem, Parser, as_set, negated_if
from pretok_bench.unicode import properties, sets
from pretok_bench.unicode.charset import CharSet
from pretok_bench.unicode.properties import Kind

_CONTROL_ESCAPES = parser.CONTROL_ESCAPES | {"e": "\x1b", "b": "\b"}
_CLASS_ESCAPES = {"d": "digit", "s": "space", "w": "word"}
_POSIX_BRACKETS: dict[str, Callable[[], CharSet]] = {
    "alnum": lambda: sets.union("L", "N"),
    "alpha": lambda: sets.union("L"),
    "ascii": lambda: sets.ASCII,
    "blank": lambda: parser.line_space(vertical=False),
    "cntrl": lambda: sets.union("Cc"),
    "digit": lambda: sets.union("Nd"),
    "graph": lambda: (
        sets.union("L", "M", "N", "P", "S", "Cf") - CharSet.of("\u061c\u180e\u2066\u2067\u2068\u2069")
    ),
    "lower": lambda: sets.union("Ll"),
    "print": lambda: (
        sets.union("L", "M", "N", "P", "S", "Cf", "Zs") - CharSet.of("\u061c\u2066\u2067\u2068\u2069")
    ),
    "punct": lambda: sets.union("P") | (sets.union("S") & sets.ASCII),
    "space": lambda: sets.union("White_Space") | CharSet.of("\u180e"),
    "upper": lambda: sets.union("Lu"),
    "word": lambda: sets.union("L", "N", "Mn", "Pc"),
    "xdigit": lambda: sets.union("Hex_Digit"),
}
_OWN_PROPERTIES = {"xan": "alnum", "xsp": "space", "xps": "space", "xwd": "word"}
# PCRE2 leaves out the properties that only serve to derive others, and a few more.
_MISSING_PROPERTY = re.compile("o(?:ther|alpha|di|grext|id[cs]|lower|math|upper).*|hyphen|assigned")
_BLANKS = r"[ \t]*+"


class Pcre2Parser(Parser):
    NAME = "PCRE2"
    SHORTHANDS = shorthands.COMMON | {"Z": shorthands.BEFORE_FINAL_NEWLINE}
    NAMED_GROUP = r"\?(?:P?<([^\W\d]\w{0,31})>|'([^\W\d]\w{0,31})')"
    NAMED_REFERENCE = (
        r"\\k<([^\W\d]\w*)>|\\k'([^\W\d]\w*)'|\\k\{([^\W\d]\w*)\}|\\g\{(\w+)\}|\(\?P=([^\W\d]\w*)\)"
    )
    EXOTIC: ClassVar = {
        r"\\K": "match reset",
        r"\\X": "grapheme cluster",
        r"\\[CE]|\\[gk](?![<'{]\w+[>'}])|\\g[<']": "escape",
        r"\(\?(?:[R&]|[+-]?[0-9]|P>)": "subroutine call",
        r"\(\?\(": "conditional",
        r"\(\?\|": "branch reset",
        r"\(\?\[": "extended class",
        r"\(\?C": "callout",
        r"\(\*[A-Za-z:]|\(\?<?\*": "verb",
        r"\(\?[imsxU-]*(?:[\^Jnar]|xx)": "flag",
    }

    def parse(self) -> Parsed:
        if r"\Q" in self.regex and (comment := re.search(r"\(\?#|\(\?[a-zA-Z]*x", self.regex)):
            raise self.unsupported("quotation in a regex with comments", comment.start())
        self.regex = parser.without_quotations(self.regex)
        self.take_match(r"(?:\(\*(?:UTF|UCP|LF|NO_AUTO_POSSESS)\))+")
        possesses = pcre2_possessing.OFF not in self.regex[: self.at]
        root = super().parse()
        if possesses:
            pcre2_possessing.refuse_wrong_possessives(root)
        return root

    def ignorable(self) -> str:
        comment = r"\(\?#[^)]*\)"
        return comment + "|[ \t-\r\x85\u200e\u200f\u2028\u2029]|#[^\n]*" if "x" in self.flags else comment

    def braces(self) -> re.Match[str] | None:
        return self.take_match(
            rf"\{{{_BLANKS}(?=,?{_BLANKS}[0-9])([0-9]*+){_BLANKS}(?=[,}}])(,?){_BLANKS}([0-9]*){_BLANKS}\}}"
        )

    def line_anchor(self, symbol: str) -> str:
        if "m" in self.flags:
            return shorthands.LINE_START_BEFORE_TEXT if symbol == "^" else shorthands.LINE_END
        return shorthands.TEXT_START if symbol == "^" else shorthands.BEFORE_FINAL_NEWLINE

    def group(self, start: int) -> Parsed | None:
        group = super().group(start)
        if isinstance(group, Group) and group.kind.looks_behind and width(group.body)[1] is None:
            raise self.malformed("lookbehind of unlimited length", start)
        return group

    def flag_group(self, start: int) -> Parsed | None:
        if not (found := self.take_match("([imsxU]*)(?:-([imsxU]*))?([:)])")):
            raise self.malformed("unknown group or flag", start)
        return self.apply_flags(found[1], found[2] or "", found[3], start)

    def quantify(self, atom: Parsed, start: int) -> Parsed:
        self.skip_ignorable()
        if not (counts := self.counts()):
            return atom
        if isinstance(atom, Shorthand | SearchAnchor) and self.regex[start] != "(" and atom.text != r"\R":
            raise self.malformed("nothing to repeat", start)
        self.skip_ignorable()
        if self.take("+"):
            return self.repeat(atom, counts, start, lazy=False, possessive=True)
        return self.repeat(atom, counts, start, self.take("?") != ("U" in self.flags), possessive=False)

    def escape(self, start: int, in_class: bool) -> ClassItem:
        if found := self.take_match(r"([pP])(?:\{(\^?)(?:([\w -]+)[:=])?([\w &-]+)\}|([A-Za-z]))"):
            members = self._property(found[3] or "", found[4] or found[5], start)
            return negated_if((found[1] == "P") != bool(found[2]), members)
        if found := self.take_match(r"(?:x\{|N\{U\+)([0-9A-Fa-f]+)\}|x([0-9A-Fa-f]{1,2})"):
            return self.code_point(found[1] or found[2], 16, start)
        if found := self.take_match(r"o\{([0-7]+)\}|(0[0-7]{0,2})"):
            return self.code_point(found[1] or found[2], 8, start)
        if found := self.take_match("c([ -~])"):
            return chr(ord(found[1].upper()) ^ 0x40)
        letter = self.take_character("incomplete escape", start)
        if letter in "dDsSwW":
            return negated_if(letter.isupper(), _POSIX_BRACKETS[_CLASS_ESCAPES[letter.lower()]]())
        if letter in "hHvV":
            return negated_if(letter.isupper(), parser.line_space(vertical=letter in "vV"))
        if letter == "N" and not in_class and not self.sees(r"\{(?![0-9]+,?[0-9]*\})"):
            return parser.NOT_NEWLINE
        if letter in "123456789Egk" or (letter in "xoN" and self.peek() == "{"):
            raise self.unsupported("escape", start)
        if letter.isascii() and letter.isalnum() and letter not in _CONTROL_ESCAPES:
            raise self.malformed("bad escape", start)
        return _CONTROL_ESCAPES.get(letter, letter)

    def _property(self, key: str, name: str, start: int) -> CharSet:
        if not key and (bracket := _OWN_PROPERTIES.get(sets.loose(name))):
            return _POSIX_BRACKETS[bracket]()
        name = "LC" if sets.loose(name) == "l&" else name
        found = properties.look_up(key, name, (Kind.CATEGORY, Kind.BINARY, Kind.SCRIPT_EXTENSIONS))
        if not found and properties.is_known(f"{key}={name}" if key else name):
            raise self.unsupported("property", start)
        if (
            not found
            or found.kind is Kind.BLOCK
            or (found.kind is Kind.CATEGORY and (key or len(found.name) > 2))
        ):
            raise self.malformed("unknown property", start)
        if _MISSING_PROPERTY.fullmatch(found.name):
            raise self.unsupported("property", start)
        self.properties.append(name)
        if found.kind is Kind.SCRIPT_EXTENSIONS:
            return found.members | sets.union(name)
        return sets.union("LC") if "i" in self.flags and found.name in ("lu", "ll", "lt") else found.members

    def bracket(self, start: int) -> CharSet:
        if self.sees(r"([:.=])(?:(?!\]).)*?\1\]"):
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
        start = self.at
        if found := self.take_match(parser.POSIX_BRACKET):
            if "i" in self.flags and found[2] in ("lower", "upper"):
                raise self.unsupported("POSIX bracket of case that ignores case", start)
            return negated_if(found[1], _POSIX_BRACKETS[found[2]]())
        if self.take_match(r"\[([:.=])(?:\\.|[^\]])*?\1\]"):
            raise self.unsupported("POSIX bracket", start)
        return self.class_character(class_start)


class Pcre2TargetParser(Pcre2Parser):
    """A rewrite leaves out what older releases, which are in wide use, read otherwise."""

    EXOTIC: ClassVar = Pcre2Parser.EXOTIC | {
        r"\{[ \t,0-9]*[ \t,]": "braces whose reading depends on the version"
    }

    def braces(self) -> re.Match[str] | None:
        return self.take_match(r"\{([0-9]+)(,?)([0-9]*)\}")

    def _property(self, key: str, name: str, start: int) -> CharSet:
        if "i" in self.flags and sets.category(name) in ("Lu", "Ll", "Lt"):
            raise self.unsupported("category of case that ignores case", start)
        return super()._property(key, name, start)


def _finish(regex: str) -> str:
    return regex if Pcre2Parser.reads_plainly(regex) else pcre2_possessing.OFF + regex


GRAMMAR = Grammar(
    reader=Pcre2Parser,
    target_reader=Pcre2TargetParser,
    finish=_finish,
    ends_loop_at_empty_round=True,
    stacks_rounds_of=lambda body: not isinstance(body, OneOf),
    usage="compile it with PCRE2_UTF and PCRE2_UCP",
)
