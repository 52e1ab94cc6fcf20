"""JavaScript as in node 20. A bare regex has the flag `u`; a `/regex/flags` literal has its own."""

import operator
import re
from itertools import count
from typing import ClassVar

from pretok_bench.syntax import shorthands, utf16
from pretok_bench.syntax.dialects import javascript_sets
from pretok_bench.syntax.grammar import Grammar
from pretok_bench.syntax.parsed import (
    Backreference,
    Group,
    GroupKind,
    Parsed,
    Quantified,
    Sequence,
    children,
    may_prefer_empty,
    refusal,
    walk,
)
from pretok_bench.syntax.parser import ClassItem, Parser, as_set, negated_if
from pretok_bench.unicode import sets
from pretok_bench.unicode.charset import ANY, CharSet

LITERAL = re.compile(r"/((?:[^\\/\[\n]|\\.|\[(?:[^\\\]\n]|\\.)*+\])++)/([dgimsuvy]*)")

_LINE_ENDS = "\n\r\u2028\u2029"
_CONTROL_ESCAPES = {"f": "\f", "n": "\n", "r": "\r", "t": "\t", "v": "\v", "b": "\b"}
_SYNTAX_CHARACTERS = "^$\\.*+?()[]{}|/"
_SET_PUNCTUATORS = "&-!#%,:;<=>@`~"
_SET_OPERATORS = {"&&": operator.and_, "--": operator.sub}


class JavaScriptParser(Parser):
    """A literal with neither `u` nor `v` gets a flag of our own, `L` for legacy."""

    NAME = "javascript"
    SHORTHANDS: ClassVar = {letter: shorthands.COMMON[letter] for letter in "bB"}
    SHORTHAND_FLAGS = frozenset("iL")
    NAMED_GROUP = r"\?<((?:[^\W\d]|\$)[\w$]*)>"
    NAMED_REFERENCE = r"\\k<([\w$]+)>"
    EXOTIC: ClassVar = {}

    @property
    def is_unicode(self) -> bool:
        return "L" not in self.flags

    def parse(self) -> Parsed:
        if literal := LITERAL.fullmatch(self.regex):
            self._open_literal(literal)
        root = super().parse()
        if self.is_unicode:
            # V8's search steps by code units, though no class matches half of a pair.
            inside = utf16.inside_pair(root, lambda leaf: False)
            if inside.passes and inside.is_guarded:
                self.cautions.append(utf16.EMPTY_MATCH_CAUTION)
            return root
        utf16.refuse_halves(root, is_last=True)
        inside = utf16.inside_pair(root, utf16.holds_pairs)
        utf16.refuse_half_matches(root, inside)
        if inside.passes:
            self.cautions.append(utf16.EMPTY_MATCH_CAUTION)
        return root

    def _open_literal(self, literal: re.Match[str]) -> None:
        flags, self.at = set(literal[2]), literal.end()
        if len(flags) < len(literal[2]) or {"u", "v"} <= flags:
            raise self.malformed("contradictory flags", literal.start(2))
        if "y" in flags or {"i", "v"} <= flags:
            raise self.unsupported("flag y, or i together with v", literal.start(2))
        self.flags = frozenset(flags if flags & {"u", "v"} else flags | {"L"})
        self.regex, self.at = self.regex[: literal.end(1)], 1

    def ignorable(self) -> str:
        return "(?!)"

    def line_anchor(self, symbol: str) -> str:
        if "m" in self.flags:
            return f"(?<![^{_LINE_ENDS}])" if symbol == "^" else f"(?![^{_LINE_ENDS}])"
        return shorthands.TEXT_START if symbol == "^" else shorthands.TEXT_END

    def braces(self) -> re.Match[str] | None:
        return self.take_match(r"\{([0-9]+)(,?)([0-9]*)\}")

    def reference_digits(self) -> str:
        return "[1-9][0-9]*"

    def reference(self, name: str, start: int) -> Parsed:
        if not self.is_unicode and not self.group_count:
            raise self.unsupported("escape", start)
        return super().reference(name, start)

    def sequence(self) -> Parsed:
        r"""`(?=(x))\1` is how an atomic group is written."""
        found = super().sequence()
        if not isinstance(found, Sequence):
            return found
        items: list[Parsed] = []
        for item in found.items:
            match items[-1:], item:
                case [
                    Group(Group(body, GroupKind.CAPTURE) as capture, GroupKind.AHEAD) as ahead
                ], Backreference(number) if body is self.closed_groups[number]:
                    items[-1] = Group(capture, GroupKind.ATOMIC, text=ahead.text, position=ahead.position)
                case _:
                    items.append(item)
        return items[0] if len(items) == 1 else self.located(Sequence(tuple(items)), found.position)

    def atom(self) -> Parsed | None:
        start = self.at
        if self.take("(?>"):
            raise self.malformed("unknown group", start)
        if self.take("."):
            self.properties = []
            return self.one_of(ANY if "s" in self.flags else ~CharSet.of(_LINE_ENDS), start)
        if self.is_unicode and not self.sees(r"\{[0-9]") and self.take_match(r"[{}\]]"):
            raise self.malformed("bracket that needs a backslash under the flag u", start)
        if self.is_unicode and self.sees(r"\{(?![0-9]+,?[0-9]*\})"):
            raise self.malformed("incomplete count", start)
        if self.take(r"\G"):
            self.at = start + 1
            return self.one_of(self.escape(start, in_class=False), start)
        return super().atom()

    def flag_group(self, start: int) -> Parsed | None:
        if self.take(":"):
            return self.group_body(start)
        if self.take_match("[ims]*(?:-[ims]*)?:"):
            raise self.malformed("flags in a group, which node 20 lacks", start)
        raise self.malformed("unknown group", start)

    def quantify(self, atom: Parsed, start: int) -> Parsed:
        if not (counts := self.counts()):
            return atom
        assertions = ("(?<=", "(?<!", "(?=", "(?!")[: 4 if self.is_unicode else 2]
        if self.regex.startswith(("^", "$", r"\b", r"\B", *assertions), start):
            raise self.malformed("nothing to repeat", start)
        return self.repeat(atom, counts, start, self.take("?"), possessive=False)

    def fold(self, members: CharSet) -> CharSet:
        if "i" not in self.flags or self.is_unicode:
            return super().fold(members)
        beyond_ascii = sets.union("Cased") - sets.ASCII
        if members & beyond_ascii and not beyond_ascii <= members:
            raise self.unsupported("letter beyond ASCII that ignores case without the flag u", self.at - 1)
        return sets.fold_ascii_case(members)

    def one_of(self, item: ClassItem, start: int) -> Parsed:
        if isinstance(item, str):
            self._refuse_pair(item, start)
        return super().one_of(item, start)

    def _refuse_pair(self, character: str, start: int) -> None:
        if not self.is_unicode and ord(character) in utf16.PAIRED:
            raise self.unsupported("character beyond U+FFFF without the flag u", start)

    def escape(self, start: int, in_class: bool) -> ClassItem:
        if self.is_unicode and (found := self.take_match(r"([pP])\{(?:(\w+)=)?(\w+)\}")):
            return self.fold(negated_if(found[1] == "P", self._property(found[2] or "", found[3], start)))
        if found := self.take_match("u([0-9A-Fa-f]{4})"):
            return self.utf16_character(found[1], start)
        if found := self.take_match("x([0-9A-Fa-f]{2})|(0)(?![0-9])"):
            return self.code_point(found[1] or found[2], 16, start)
        if self.is_unicode and (found := self.take_match(r"u\{([0-9A-Fa-f]+)\}")):
            return self.code_point(found[1], 16, start)
        if found := self.take_match("c([A-Za-z])"):
            return chr(ord(found[1]) & 0x1F)
        letter = self.take_character("incomplete escape", start)
        if letter in "dDsSwW":
            return negated_if(letter.isupper(), self.fold(javascript_sets.class_escape(letter.lower())))
        if letter in _CONTROL_ESCAPES:
            return _CONTROL_ESCAPES[letter]
        if self.is_unicode:
            in_set = _SET_PUNCTUATORS if "v" in self.flags else "-"
            if letter == "q" and in_class and "v" in self.flags:
                raise self.unsupported("strings in a class", start)
            if letter not in _SYNTAX_CHARACTERS + in_set * in_class:
                raise self.malformed("bad escape", start)
        elif letter in "ck0123456789":
            raise self.unsupported("escape", start)
        elif letter in "pP":
            self.cautions.append(rf"without the flag u, \{letter} is the letter {letter} and no property")
        return letter

    def _property(self, key: str, name: str, start: int) -> CharSet:
        self.properties.append(name)
        if (members := javascript_sets.named(key, name)) is not None:
            return members
        if name in javascript_sets.BINARY_PROPERTIES.split() or ("v" in self.flags and "Emoji" in name):
            raise self.unsupported("property", start)
        raise self.malformed("unknown property", start)

    def bracket(self, start: int) -> CharSet:
        negated = self.take("^")
        members = self._set_expression(start) if "v" in self.flags else self._ranges(start)
        return negated_if(negated, self.fold(members))

    def _ranges(self, start: int) -> CharSet:
        items: list[CharSet] = []
        while not self.take("]"):
            first = self.at
            ends = [self.class_character(start)]
            if self.take_match(r"-(?!\])"):
                ends.append(self.class_character(start))
            characters = [end for end in ends if isinstance(end, str)]
            for character in characters:
                self._refuse_pair(character, first)
            if len(ends) == 2 and (self.is_unicode or len(characters) == 2):
                items.append(self.char_range(ends[0], ends[1], first))
                if not self.is_unicode and characters[0] < "\ud800" < characters[1]:
                    items.append(utf16.PAIRED)
            else:
                items += map(as_set, [*ends, *"-" * (len(ends) - 1)])
        return CharSet.union(items)

    def _set_expression(self, start: int) -> CharSet:
        """A union, or operands joined by one kind of operator."""
        items: list[CharSet] = []
        while not self.take("]"):
            first = self.at
            item = self._operand(start)
            if not items and (found := self.sees("&&|--")):
                members = as_set(item)
                while self.take_match(f"{found[0]}(?!&)" if found[0] == "&&" else found[0]):
                    members = _SET_OPERATORS[found[0]](members, as_set(self._operand(start)))
                if not self.take("]"):
                    raise self.malformed("bad set operation", start)
                return members
            items.append(
                self.char_range(item, self._operand(start), first) if self.take("-") else as_set(item)
            )
        return CharSet.union(items)

    def _operand(self, start: int) -> ClassItem:
        if self.take("["):
            return self.nested(self.bracket)
        if found := self.take_match(r"[(){}/|\]-]|([&!#$%*+,.:;<=>?@^`~])\1"):
            raise self.malformed("character that needs a backslash under the flag v", found.start())
        return self.class_character(start)


def _refuse_quirks(root: Parsed) -> None:
    for node in walk(root):
        # An optional round that comes out empty fails, even under `?`.
        if isinstance(node, Quantified) and node.least != node.most and may_prefer_empty(node.body):
            raise refusal("repeat of something that can be empty", node)
    numbers = count(1)

    def groups_set_after(node: Parsed, before: frozenset[int]) -> frozenset[int]:
        """A reference to a group that is not set matches the empty string here, and fails elsewhere."""
        match node:
            case Backreference(number) if number not in before:
                raise refusal("backreference to a group that may not have matched", node)
            case Group(body, GroupKind.CAPTURE):
                return frozenset({next(numbers)}) | groups_set_after(body, before)
            case Sequence() | Group(_, GroupKind.ATOMIC):
                for child in children(node):
                    before = groups_set_after(child, before)
            case _:
                for child in children(node):
                    groups_set_after(child, before)
        return before

    groups_set_after(root, frozenset())


def _spell_code_point(code: int) -> str:
    return rf"\u{code:04X}" if code <= 0xFFFF else rf"\u{{{code:X}}}"


def _finish(regex: str) -> str:
    """Fit for a literal, and kept from between the halves of a character."""
    regex = re.sub(r"(/)|\\.", lambda found: r"\/" if found[1] else found[0], regex) or "(?:)"
    return regex if JavaScriptParser.reads_plainly(regex) else rf"(?=[\s\S]|$)(?:{regex})"


GRAMMAR = Grammar(
    reader=JavaScriptParser,
    refuse_own_quirks=_refuse_quirks,
    spell_code_point=_spell_code_point,
    class_specials="\\[]^-",
    finish=_finish,
    has_inline_flags=False,
    has_atomic_groups=False,
    literal_flags="gu",
)
