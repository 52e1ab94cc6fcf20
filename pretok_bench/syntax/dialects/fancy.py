"""fancy-regex 0.19 as tiktoken uses it. It hands classes on to the `regex` crate."""

import operator
import re
from typing import ClassVar

from pretok_bench.syntax import parser, shorthands
from pretok_bench.syntax.grammar import Grammar
from pretok_bench.syntax.parsed import (
    Group,
    OneOf,
    Parsed,
    Quantified,
    SearchAnchor,
    Sequence,
    can_be_empty,
    refusal,
    walk,
    width,
)
from pretok_bench.syntax.parser import ClassItem, Parser, as_set, negated_if
from pretok_bench.syntax.quirks import refuse_search_anchor_if_empty
from pretok_bench.unicode import properties, sets
from pretok_bench.unicode.charset import ANY, CharSet
from pretok_bench.unicode.properties import Kind

_CONTROL_ESCAPES = parser.CONTROL_ESCAPES | {"v": "\v", "e": "\x1b", "b": "\b"}
_CLASS_ESCAPES = {"d": ("Nd",), "s": ("White_Space",), "w": sets.WORD, "h": ("ASCII_Hex_Digit",)}
_OPERATORS = {"&&": operator.and_, "--": operator.sub, "~~": operator.xor}
_MISSING_PROPERTIES = ("surrogate", "unknown", "zzzz")
_BOUNDARIES = {
    "start": shorthands.WORD_START,
    "end": shorthands.WORD_END,
    "start-half": r"(?<!\w)",
    "end-half": r"(?!\w)",
}


class FancyParser(Parser):
    NAME = "fancy-regex"
    SHORTHANDS = shorthands.COMMON | {
        "Z": r"(?=\n*(?![\s\S]))",
        "<": shorthands.WORD_START,
        ">": shorthands.WORD_END,
    }
    NAMED_GROUP = r"\?(?:P?<([^>]+)>|'([^']+)')"
    NAMED_REFERENCE = r"\\k<(\w+)>|\\k'(\w+)'|\(\?P=(\w+)\)"
    NAMES_EXCLUDE_NUMBERS = True
    EXOTIC: ClassVar = {
        r"\\K": "match reset",
        r"\\g|\(\?P>": "subroutine call",
        r"\\k(?!<\w+>|'\w+')[<']": "relative backreference",
        r"\(\?\((?!\?#)": "conditional",
        r"\(\?~": "absent operator",
        r"\(\*[A-Z]": "backtracking verb",
        r"\(\?[imsxUu-]*R": "CRLF mode",
    }

    def line_anchor(self, symbol: str) -> str:
        if "m" in self.flags:
            return shorthands.LINE_START if symbol == "^" else shorthands.LINE_END
        return shorthands.TEXT_START if symbol == "^" else shorthands.TEXT_END

    def reference_digits(self) -> str:
        return "[0-9]+"

    def braces(self) -> re.Match[str] | None:
        gap = f"(?:{self.ignorable()})*+"
        return self.take_match(rf"\{{{gap}(?=[0-9,])([0-9]*+){gap}(?=[,}}])(,?){gap}([0-9]*){gap}\}}")

    def atom(self) -> Parsed | None:
        start = self.at
        if self.take("{"):
            return self.one_of("{", start)
        if self.take_match(rf"\\[bB](?:{self.ignorable()})*+\{{(?![0-9,])"):
            if self.regex[start + 1] == "b" and (found := self.take_match(r"((?:start|end)(?:-half)?)\}")):
                return self.shorthand(_BOUNDARIES[found[1]], start)
            raise self.malformed("unknown word boundary", start)
        return super().atom()

    def group(self, start: int) -> Parsed | None:
        self.skip_ignorable()
        return super().group(start)

    def group_body(self, start: int, flags: frozenset[str] | None = None) -> Parsed:
        if flags is not None:
            return super().group_body(start, flags)
        # Only (?:...) and (?flags:...) restore the flags that their body sets.
        self.descend(start)
        body = self.choice()
        if not self.take(")"):
            raise self.malformed("unclosed group", start)
        self.depth -= 1
        return body

    def flag_group(self, start: int) -> Parsed | None:
        if not (found := self.take_match(r"(?!\)|-[:)])([imsxUu]*)(?:-([imsxU]*))?([:)])")):
            raise self.malformed("unknown group or flag", start)
        scoped = self.apply_flags(found[1], found[2] or "", found[3], start)
        if scoped is None:
            self.quantify(Sequence(()), start)
        return scoped

    def quantify(self, atom: Parsed, start: int) -> Parsed:
        self.skip_ignorable()
        if not (counts := self.counts()):
            return atom
        looks_around = isinstance(atom, Group) and atom.kind.looks_around
        if looks_around or atom in (SearchAnchor(), Sequence(())):
            raise self.malformed("nothing to repeat", start)
        if counts[1] is not None and counts[0] > counts[1]:
            raise self.unsupported("repeat counts out of order", start)
        self.skip_ignorable()
        lazy = self.take("?") != ("U" in self.flags)
        return self.repeat(atom, counts, start, lazy, possessive=self.take("+"))

    def escape(self, start: int, in_class: bool) -> ClassItem:
        if found := self.take_match(r"([pP])(?:\{(\^?)([^}]*)\}|([^{]))"):
            members = self.fold(self._property(found[3] or found[4] or "", start))
            return negated_if((found[1] == "P") != bool(found[2]), members)
        if found := self.take_match(
            r"[xuU]\{([0-9A-Fa-f]{1,8})\}|x([0-9A-Fa-f]{2})|u([0-9A-Fa-f]{4})|U([0-9A-Fa-f]{8})"
        ):
            return self.code_point(found[found.lastindex or 0], 16, start)
        letter = self.take_character("incomplete escape", start)
        if letter in "dDsSwWhH":
            return negated_if(letter.isupper(), sets.union(*_CLASS_ESCAPES[letter.lower()]))
        if letter in "NO" and not in_class:
            return ANY if letter == "O" else parser.NOT_NEWLINE
        if letter in _CONTROL_ESCAPES:
            return _CONTROL_ESCAPES[letter]
        if letter.isascii() and letter.isalnum() and not (in_class and letter in "kAzBKGR"):
            raise self.malformed("bad escape", start)
        return letter

    def _property(self, written: str, start: int) -> CharSet:
        if written.lower() == "word":
            return sets.union(*sets.WORD)
        key, _, name = written.replace(":", "=").rpartition("=")
        found = properties.look_up(key, name, (Kind.CATEGORY, Kind.SCRIPT, Kind.BINARY))
        if found and found.kind is not Kind.BLOCK and found.name not in _MISSING_PROPERTIES:
            self.properties.append(name)
            return found.members
        if properties.is_known(written.replace("!=", "=")):
            raise self.unsupported("property", start)
        raise self.malformed("unknown property", start)

    def bracket(self, start: int) -> CharSet:
        negated = self.take("^")
        leading = self.take_match(r"-+|\]")
        members = self._union(start, leading[0] if leading else "")
        while found := self.take_match("&&|--|~~"):
            members = _OPERATORS[found[0]](members, self._union(start, ""))
        self.at += 1
        return negated_if(negated, members)

    def _union(self, start: int, leading: str) -> CharSet:
        items = [CharSet.of(leading)]
        while not self.sees(r"\]|&&|--|~~"):
            first = self.at
            if found := self.take_match(parser.POSIX_BRACKET):
                items.append(
                    negated_if(found[1], self.fold(sets.union(parser.posix_property(found[2])) & sets.ASCII))
                )
            elif self.take("["):
                items.append(self.nested(self.bracket))
            else:
                item = self.class_character(start)
                # By now \h has become a nested class, which starts no range.
                if self.regex[first : self.at].lower() != r"\h" and self.take_match(r"-(?![\]-])"):
                    if self.take_match(r"\[|\\[hH]"):
                        raise self.unsupported("range that ends in a class", first)
                    item = self.char_range(item, self.class_character(start), first)
                items.append(as_set(item))
        return self.fold(CharSet.union(items))


def _refuse_quirks(root: Parsed) -> None:
    for node in walk(root):
        if _is_optimised_wrongly(node):
            raise refusal("repeats that fancy-regex merges into something else", node)
    refuse_search_anchor_if_empty(root)


def _is_optimised_wrongly(node: Parsed) -> bool:
    """It turns `x+y?x+` into `x+(?:yx+)?`, and `(?:x+(?:yx*)?)+` into `x+(?:yx*)*`."""
    match node:
        case Sequence(items):
            return any(map(_is_merged_wrongly, items, items[1:], items[2:]))
        case Quantified(body, least, None, False) if least <= 1:
            inner = _innermost(body)
            if isinstance(inner, Sequence) and len(inner.items) > 1:
                last = inner.items[-1]
                if isinstance(last, Quantified) and isinstance(last.body, Sequence) and last.most == 1:
                    return any(_are_like_runs(inner.items[0], end) for end in (last, *last.body.items[-1:]))
                return len(inner.items) > 2 and _are_like_runs(inner.items[0], last)
    return False


def _is_merged_wrongly(left: Parsed, middle: Parsed, right: Parsed) -> bool:
    if not (_are_like_runs(left, right) and isinstance(middle, Quantified) and can_be_empty(middle)):
        return False
    match left, middle, right:
        case Quantified(OneOf(run), first), Quantified(OneOf(gap), lazy=False), Quantified(OneOf(), second):
            return bool(first and second) or bool(run & gap)
    return True


def _are_like_runs(left: Parsed, right: Parsed) -> bool:
    runs = all(
        isinstance(side, Quantified) and not side.lazy and width(side)[1] is None for side in (left, right)
    )
    return runs and _innermost(left) == _innermost(right)


def _innermost(node: Parsed) -> Parsed:
    while isinstance(node, Quantified):
        node = node.body
    return node


GRAMMAR = Grammar(reader=FancyParser, refuse_own_quirks=_refuse_quirks)
