"""The `regex` package on text, in version 0 unless the pattern says `(?V1)`."""

import operator
import re
import unicodedata
from collections.abc import Callable
from functools import reduce
from typing import ClassVar

from pretok_bench.syntax import parser, shorthands
from pretok_bench.syntax.dialects.python_case import fold_case, refuse_folded_first_set
from pretok_bench.syntax.grammar import Grammar
from pretok_bench.syntax.parsed import (
    OneOf,
    Parsed,
)
from pretok_bench.syntax.parser import ClassItem, Parser, as_set, negated_if
from pretok_bench.unicode import properties, sets
from pretok_bench.unicode.charset import CharSet
from pretok_bench.unicode.properties import Kind

_CONTROL_ESCAPES = parser.CONTROL_ESCAPES | {"v": "\v", "b": "\b"}
_CLASS_ESCAPES = {"d": ("Nd",), "s": ("White_Space",), "w": sets.WORD, "h": ("Blank",)}
_DIGITS = CharSet.of("0123456789")
_POSIX_BRACKETS: dict[str, Callable[[], CharSet]] = {
    "alnum": lambda: sets.union("Alphabetic") | _DIGITS,
    "digit": lambda: _DIGITS,
    "punct": lambda: sets.union("P", "S") - sets.union("Alphabetic"),
    "xdigit": lambda: sets.union("ASCII_Hex_Digit"),
}
_POSIX_PROPERTIES = {
    "alnum": ("Alnum",),
    "ascii": ("ASCII",),
    "blank": ("Blank",),
    "cntrl": ("Cc",),
    "digit": ("Nd",),
    "graph": ("Graph",),
    "punct": ("P",),
    "word": sets.WORD,
}
# From the loosest to the tightest.
_OPERATORS = (("||", operator.or_), ("~~", operator.xor), ("&&", operator.and_), ("--", operator.sub))
_PROPERTY_NAME = r"(\^?)(?:([A-Za-z0-9 &_.-]*)[:=](?= *[A-Za-z0-9]))?([A-Za-z0-9 &_./-]*)"


class PythonRegexParser(Parser):
    NAME = "python-regex"
    SHORTHANDS = shorthands.COMMON | {
        "Z": shorthands.TEXT_END,
        "m": shorthands.WORD_START,
        "M": shorthands.WORD_END,
    }
    SHORTHAND_FLAGS = frozenset("a")
    NAMED_GROUP = r"\?P?<([^\W\d]\w*)>"
    NAMED_REFERENCE = r"\\g<(\w+)>|\(\?P=(\w+)\)"
    EXOTIC: ClassVar = {
        r"\\K": "match reset",
        r"\\X": "grapheme cluster",
        r"\\L": "named list",
        r"\(\?(?:[R&]|[+-]?[0-9]|P[>&])": "subroutine call",
        r"\(\?\(": "conditional",
        r"\(\?\|": "branch reset",
        r"\(\*[A-Z]": "backtracking verb",
        r"\(\?[aimsxufV01-]*[bepLrw]": "flag",
        r"\{[0-9\s<=+,]*+[deis]": "fuzzy matching",
    }

    def ignorable(self) -> str:
        return super().ignorable() + (r"|\s" if "x" in self.flags else "")

    def line_anchor(self, symbol: str) -> str:
        if "m" in self.flags:
            return shorthands.LINE_START if symbol == "^" else shorthands.LINE_END
        return shorthands.TEXT_START if symbol == "^" else shorthands.BEFORE_FINAL_NEWLINE

    def reference_digits(self) -> str:
        return "(?![0-7]{3})[1-9][0-9]?"

    def braces(self) -> re.Match[str] | None:
        start = self.at
        if "x" not in self.flags:
            return self.take_match(r"\{(?!\})([0-9]*)(,?)([0-9]*)\}")
        found = self.take_match(r"\{\s*+(?!\})([0-9]*+)\s*+(?=[,}])(,?)\s*+([0-9]*)\s*\}")
        if not found and self.take_match(r"\{[0-9,\s]*+(?:#|(?<=[0-9,\s])\})"):
            raise self.unsupported("count that is broken up by spaces or a comment", start)
        return found

    def flag_group(self, start: int) -> Parsed | None:
        if not (found := self.take_match("((?:[aimsxuf]|V[01])*)(?:-([imsxf]+))?([:)])")):
            raise self.malformed("unknown group or flag", start)
        on, off = found[1], found[2] or ""
        if set(on) & set(off) or {"a", "u"} <= set(on) or {"0", "1"} <= set(on):
            raise self.malformed("contradictory flags", start)
        # These reach back, or apply to some constructs only, unless they lead the pattern.
        leading = found[3] == ")" and re.fullmatch(r"(?:\(\?[imsxuV01]*\))*", self.regex[:start])
        if not leading and (set(on) & set("aV") or ("u" in on and "a" in self.flags)):
            raise self.unsupported("version or encoding flag that does not lead the pattern", start)
        scoped = self.apply_flags(on + "f" if "1" in on else on, off, found[3], start)
        if scoped is None:
            self.skip_ignorable()
            if start and self.counts():
                raise self.unsupported("flags between an item and its quantifier", start)
        return scoped

    def quantify(self, atom: Parsed, start: int) -> Parsed:
        self.skip_ignorable()
        if not (counts := self.counts()):
            if isinstance(atom, OneOf) and atom.folded and atom.properties:
                self._refuse_unstable_property(atom, start)
            return atom
        if "x" in self.flags:
            self.take_match(r"(?:\s|#[^\n]*)++")
        lazy = self.take("?")
        # The engine drops a count of exactly one, and its `+` with it.
        possessive = not lazy and self.take("+") and counts != (1, 1)
        return self.repeat(atom, counts, start, lazy, possessive)

    def _refuse_unstable_property(self, atom: OneOf, start: int) -> None:
        """A property alone is not folded, unless the optimiser merges it with another alternative."""
        if sets.fold_case(atom.members) != atom.members:
            raise self.unsupported("property that ignores case and is not repeated", start)

    def fold(self, members: CharSet) -> CharSet:
        if "i" not in self.flags:
            return members
        if "a" in self.flags:
            return sets.fold_ascii_case(members)
        return fold_case(members)

    def escaped_atom(self, start: int) -> Parsed:
        if "a" in self.flags and self.take("R"):
            raise self.unsupported("line break in ASCII mode", start)
        return super().escaped_atom(start)

    def escape(self, start: int, in_class: bool) -> ClassItem:
        if found := self.take_match(rf"([pP])(?:\{{{_PROPERTY_NAME}\}}|([CLMNPSZ]))"):
            members = self._property(found[3] or "", found[4] or found[5] or "", start)
            members = self.fold(members) if in_class else self._lone_property(members, start)
            return negated_if((found[1] == "P") != bool(found[2]), members)
        if found := self.take_match("x([0-9A-Fa-f]{2})|u([0-9A-Fa-f]{4})|U([0-9A-Fa-f]{8})"):
            return self.code_point(found[found.lastindex or 0], 16, start)
        if found := self.take_match("[0-7]{1,3}"):
            return chr(int(found[0], 8))
        if found := self.take_match(r"N\{([A-Za-z0-9 -]*)\}"):
            try:
                return chr(ord(unicodedata.lookup(found[1])))
            except (KeyError, TypeError):
                raise self.malformed("unknown character name", start) from None
        letter = self.take_character("incomplete escape", start)
        if letter in "dDsSwWh":
            return negated_if(letter.isupper(), self._encoded(sets.union(*_CLASS_ESCAPES[letter.lower()])))
        if letter in "pPN" or (letter == "g" and not in_class):
            raise self.unsupported("incomplete escape", start)
        if letter.isascii() and letter.isalnum() and letter not in _CONTROL_ESCAPES:
            raise self.malformed("bad escape", start)
        return _CONTROL_ESCAPES.get(letter, letter)

    def _encoded(self, members: CharSet) -> CharSet:
        return members & sets.ASCII if "a" in self.flags else members

    def _property(self, key: str, name: str, start: int) -> CharSet:
        if "a" in self.flags:
            raise self.unsupported("property in ASCII mode", start)
        self.properties.append(name)
        if not key and (names := _POSIX_PROPERTIES.get(sets.loose(name))):
            return sets.union(*names)
        kinds = (Kind.CATEGORY, Kind.SCRIPT, Kind.BLOCK, Kind.BINARY)
        found = properties.look_up(key, name, kinds)
        if not found and not key and (prefix := name[:2].lower()) in ("is", "in"):
            found = properties.look_up(
                "", name[2:], (Kind.BINARY, Kind.SCRIPT) if prefix == "is" else (Kind.BLOCK,)
            )
        if found:
            return found.members
        if properties.is_known(f"{key}={name}" if key else name):
            raise self.unsupported("property", start)
        raise self.malformed("unknown property", start)

    def _lone_property(self, members: CharSet, start: int) -> CharSet:
        """Outside a class of several items, ignoring case changes only the properties of case."""
        if "i" in self.flags and any(
            members == sets.named(name) for name in ("lu", "ll", "lt", "upper", "lower")
        ):
            raise self.unsupported("property of case that ignores case", start)
        return members

    def bracket(self, start: int) -> CharSet:
        if "i" in self.flags:
            if found := self.take_match(r"(\^?)\\(?=[pP](?:\{[^}]*\}|[A-Z])\])"):
                members = as_set(self.escape(self.at - 1, in_class=False))
                self.at += 1
                return negated_if(found[1], members)
            if self.take_match(r"\^?\[:\^?[a-z]+:\]\]"):
                raise self.unsupported("POSIX bracket that ignores case", start)
        members = self._inner_bracket(start)
        full_folding = self.flags >= self.FULL_FOLDING_FLAGS and self.regex[start + 1] != "^"
        if full_folding and self.at - start == len("[s]"):
            raise self.unsupported("class of one letter that ignores case", start)
        if full_folding and any(ord(character) in members for character in sets.long_folds()):
            raise self.unsupported("class that ignores case and holds a letter that folds to several", start)
        return members

    def _inner_bracket(self, start: int) -> CharSet:
        negated = self.take("^")
        members = self._operation(start, 0) if "1" in self.flags else self._union(start)
        self.at += 1
        return negated_if(negated, members)

    def _operation(self, start: int, level: int) -> CharSet:
        if level == len(_OPERATORS):
            return self._union(start)
        symbol, combine = _OPERATORS[level]
        operands = [self._operation(start, level + 1)]
        while self.take(symbol):
            operands.append(self._operation(start, level + 1))
        return reduce(combine, operands)

    def _union(self, start: int) -> CharSet:
        end, dash = (r"\]|\|\||~~|&&|--", r"-(?![\]-])") if "1" in self.flags else (r"\]", r"-(?!\])")
        plain: list[CharSet] = []
        folded: list[CharSet] = []
        while not (plain or folded) or not self.sees(end):
            first = self.at
            items = [self._item(start)]
            if isinstance(items[0], str) and self.take_match(dash):
                high = self._item(start)
                if isinstance(high, str):
                    plain.append(self.char_range(items.pop(), high, first))
                else:
                    items += ["-", high]
            for item in items:
                (plain if isinstance(item, str) else folded).append(as_set(item))
        return CharSet.union([self.fold(CharSet.union(plain)), *folded])

    def _item(self, class_start: int) -> ClassItem:
        start = self.at
        if found := self.take_match(rf"\[:{_PROPERTY_NAME}:\]"):
            own = None if found[2] or "a" in self.flags else _POSIX_BRACKETS.get(sets.loose(found[3]))
            members = own() if own else self._property(found[2] or "", found[3], start)
            return negated_if(found[1], self.fold(members))
        if "1" in self.flags and self.take("["):
            return self.nested(self._inner_bracket)
        return self.class_character(class_start)


def _spell_code_point(code: int) -> str:
    return rf"\u{code:04X}" if code <= 0xFFFF else rf"\U{code:08X}"


GRAMMAR = Grammar(
    reader=PythonRegexParser, refuse_faults=refuse_folded_first_set, spell_code_point=_spell_code_point
)
