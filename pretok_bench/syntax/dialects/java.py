"""`java.util.regex` as in JDK 17, with inline flags only. What later JDKs read otherwise is refused."""

import re
import unicodedata
from dataclasses import replace
from typing import ClassVar

from pretok_bench.errors import PatternError, UnsupportedError
from pretok_bench.syntax import parser, shorthands, utf16
from pretok_bench.syntax.dialects import java_sets
from pretok_bench.syntax.grammar import Grammar
from pretok_bench.syntax.parsed import (
    Choice,
    Group,
    GroupKind,
    OneOf,
    Parsed,
    Quantified,
    Shorthand,
    can_be_empty,
    refusal,
    uncaptured,
    walk,
    width,
    with_children,
    written_parts,
)
from pretok_bench.syntax.parser import ClassItem, Parser, negated_if
from pretok_bench.syntax.quirks import refuse_search_anchor_if_empty
from pretok_bench.unicode import sets
from pretok_bench.unicode.charset import CharSet

_CONTROL_ESCAPES = parser.CONTROL_ESCAPES | {"e": "\x1b"}
_CLASS_ESCAPES = {"d": ("Nd",), "s": ("White_Space",), "w": sets.WORD}
_LINE_ENDS = "\n\r\x85\u2028\u2029"
_NOT_WITHIN_CRLF = r"(?!(?<=\r)\n)"
# To most classes a surrogate is as the unassigned U+D7FF before it. These may tell the two apart.
_KNOWS_SURROGATES = re.compile(r"(?i)\\p\{[^}]*(?:C[sn]|assigned|defined|graph|print|unknown|zzzz|jamo|surr)")
_RANGE_BEFORE_SURROGATES = re.compile("(?i)d7f|[\ud7f0-\ud7ff]")
# It matches nothing, and makes each lookbehind before it step by characters.
_WHOLE_CHARACTERS = "😀{0}"
_PREAMBLE = "(?U)"


class JavaParser(Parser):
    NAME = "java"
    SHORTHAND_FLAGS = frozenset("U")
    SHORTHANDS = shorthands.COMMON | {"R": "\\r\\n|[\\n-\\r\x85\u2028\u2029]"}
    NAMED_GROUP = r"\?<([A-Za-z][A-Za-z0-9]*)>"
    NAMED_REFERENCE = r"\\k<([A-Za-z][A-Za-z0-9]*)>"
    EXOTIC: ClassVar = {r"\\X|\\b\{g\}": "grapheme cluster", r"\(\?[idmsuxU]*c": "canonical equivalence"}

    _is_whole_regex = False
    """False for the definition of a shorthand, which the engine runs on whole characters."""

    def parse(self) -> Parsed:
        self.regex, self._is_whole_regex = parser.without_quotations(self.regex), True
        root = super().parse()
        leaves = [part for part in written_parts(root) if isinstance(part, OneOf)]
        # A search steps by characters if the regex has a class that goes beyond U+FFFF; but not a new one.
        steps_whole = any(leaf.text[0] in "[\\" and len(leaf.members & utf16.PAIRED) > 1 for leaf in leaves)
        if can_be_empty(root) or not steps_whole:
            inside = utf16.inside_pair(root, lambda leaf: _takes_half(leaf) is not False)
            utf16.refuse_half_matches(root, inside)
            if inside.passes:
                self.cautions.append(utf16.EMPTY_MATCH_CAUTION)
        return root

    def ignorable(self) -> str:
        line_ends = "\n" if "d" in self.flags else _LINE_ENDS
        return f"[ \t-\r]|#[^{line_ends}\0]*" if "x" in self.flags else "(?!)"

    def line_anchor(self, symbol: str) -> str:
        if "m" not in self.flags:
            return shorthands.TEXT_START if symbol == "^" else self._final_line_end()
        if "d" in self.flags:
            return r"(?<![^\n])(?=[\s\S])" if symbol == "^" else shorthands.LINE_END
        edge = rf"(?<![^{_LINE_ENDS}])(?=[\s\S])" if symbol == "^" else f"(?![^{_LINE_ENDS}])"
        return edge + _NOT_WITHIN_CRLF

    def _final_line_end(self) -> str:
        if "d" in self.flags:
            return shorthands.BEFORE_FINAL_NEWLINE
        return rf"(?=(?:\r\n|[{_LINE_ENDS}])?(?![\s\S])){_NOT_WITHIN_CRLF}"

    def braces(self) -> re.Match[str] | None:
        start = self.at
        if found := self.take_match(r"\{([0-9]+)(,?)([0-9]*)\}"):
            return found
        if "x" in self.flags and self.take_match(r"\{[0-9]"):
            raise self.unsupported("count that is broken up by spaces or a comment", start)
        raise self.malformed("bad count", start)

    def reference_digits(self) -> str:
        """It takes as many digits as name a group."""
        digits = found[0] if (found := self.sees("[1-9][0-9]{0,4}")) else "(?!)"
        while found and len(digits) > 1 and int(digits) > self.group_count:
            digits = digits[:-1]
        return digits

    def atom(self) -> Parsed | None:
        start = self.at
        if self.take_match(r"\{[0-9]+,?[0-9]*\}"):
            raise self.unsupported("count that repeats nothing", start)
        if "s" not in self.flags and self.take("."):
            self.properties = []
            return self.one_of(~CharSet.of("\n" if "d" in self.flags else _LINE_ENDS), start)
        return super().atom()

    def escaped_atom(self, start: int) -> Parsed:
        if self.take("Z"):
            return self.shorthand(self._final_line_end(), start)
        if "U" not in self.flags and self.take_match("[bB]"):
            raise self.unsupported("word boundary without (?U), which JDK 19 changed", start)
        return super().escaped_atom(start)

    def group(self, start: int) -> Parsed | None:
        self.skip_ignorable()
        group = super().group(start)
        if not (self._is_whole_regex and self.regex.startswith(("(?<=", "(?<!"), start)):
            return group
        assert isinstance(group, Group)
        if any(isinstance(part, Quantified) and part.least != part.most for part in written_parts(group)):
            raise self.unsupported("lookbehind of varying length", start)
        # It steps back by code units, unless a character beyond U+FFFF is written somewhere from here on.
        return group if max(self.regex[start:]) > "\uffff" else with_children(group, _seen_by_halves)

    def flag_group(self, start: int) -> Parsed | None:
        if not (found := self.take_match("([idmsuxU]*)(?:-([idmsucxU]*))?([:)])")):
            raise self.malformed("unknown group or flag", start)
        on, off = (flags.replace("U", "Uu") for flags in (found[1], found[2] or ""))
        return self.apply_flags(on, off, found[3], start)

    def quantify(self, atom: Parsed, start: int) -> Parsed:
        self.skip_ignorable()
        if not (counts := self.counts()):
            return atom
        self.skip_ignorable()
        lazy = self.take("?")
        possessive = not lazy and self.take("+")
        if possessive and counts[0] > 1 and not isinstance(atom, OneOf):
            # No round is tried again for the sake of the next.
            atom = Group(atom, GroupKind.ATOMIC, text=atom.text, position=atom.position)
        return self.repeat(atom, counts, start, lazy, possessive)

    def fold(self, members: CharSet) -> CharSet:
        """Of one character."""
        if not self.flags >= {"i", "u"}:
            return sets.fold_ascii_case(members) if "i" in self.flags else members
        letter = chr(members.ranges[0][0])
        if letter == "ß":
            raise self.unsupported("ß that ignores case, and matches ẞ only within a word", self.at - 1)
        return java_sets.fold_letter(letter)

    def escape(self, start: int, in_class: bool) -> ClassItem:
        if found := self.take_match(r"([pP])(?:\{([^}]*)\}|([A-Z]))"):
            return negated_if(found[1] == "P", self._property(found[2] or found[3] or "", start))
        if found := self.take_match("u([0-9A-Fa-f]{4})"):
            return self.utf16_character(found[1], start)
        if found := self.take_match(r"x\{([0-9A-Fa-f]+)\}|x([0-9A-Fa-f]{2})"):
            return self.code_point(found[1] or found[2], 16, start)
        if found := self.take_match("0([0-3][0-7]{2}|[0-7]{1,2})"):
            return chr(int(found[1], 8))
        if found := self.take_match("c([!-~])"):
            return chr(ord(found[1]) ^ 0x40)
        if found := self.take_match(r"N\{([A-Za-z0-9 -]*)\}"):
            try:
                return chr(ord(unicodedata.lookup(found[1])))
            except (KeyError, TypeError):
                raise self.unsupported("character name", start) from None
        letter = self.take_character("incomplete escape", start)
        if letter in "dDsSwW":
            members = sets.union(*_CLASS_ESCAPES[letter.lower()])
            return negated_if(letter.isupper(), members if "U" in self.flags else members & sets.ASCII)
        if letter == "v" and in_class and "-" in (self.peek(), self.regex[start - 1]):
            raise self.unsupported(r"\v beside a hyphen", start)
        if letter in "hHvV":
            return negated_if(letter.isupper(), parser.line_space(vertical=letter in "vV"))
        if letter.isascii() and letter.isalnum() and letter not in _CONTROL_ESCAPES:
            raise self.malformed("bad escape", start)
        return _CONTROL_ESCAPES.get(letter, letter)

    def _property(self, written: str, start: int) -> CharSet:
        if (members := java_sets.named(written, "U" in self.flags, "i" in self.flags)) is not None:
            self.properties.append(written.rpartition("=")[2].removeprefix("Is"))
            return members
        if re.match("java|In|(?i:blk|block)=|(?i:Is(?:Emoji|Extended_))", written):
            raise self.unsupported("property", start)
        raise self.malformed("unknown property", start)

    def bracket(self, start: int) -> CharSet:
        negated = self.take("^")
        members = self._union(start, opening=True)
        while self.take("&&"):
            members &= self._union(start, opening=False)
        self.at += 1
        if "x" in self.flags and re.search(r"[ \t-\r#]", re.sub(r"(?s)\\.", "", self.since(start).text)):
            raise self.unsupported("space or comment in a class under (?x)", start)
        return negated_if(negated, members)

    def _union(self, start: int, opening: bool) -> CharSet:
        items: list[CharSet] = []
        while (opening and not items and self.peek() == "]") or not self.sees(r"\]|&&"):
            first = self.at
            if self.take("["):
                items.append(self.nested(self.bracket))
                continue
            if not opening and self.take("&"):
                raise self.unsupported("ampersand after an intersection", first)
            item = self.class_character(start)
            if isinstance(item, str) and self.take_match(r"-(?![\[\]])"):
                items.append(self._fold_range(self.char_range(item, self.class_character(start), first)))
            else:
                items.append(self.fold(CharSet.of(item)) if isinstance(item, str) else item)
        if not items:
            raise self.unsupported("intersection that lacks an operand", start)
        return CharSet.union(items)

    def _fold_range(self, members: CharSet) -> CharSet:
        if "i" not in self.flags:
            return members
        return java_sets.fold_range(members) if "u" in self.flags else sets.fold_ascii_case(members)


class JavaTargetParser(JavaParser):
    """We take a block's name however it is spelt, and Java does not. So none is handed to it."""

    def _property(self, written: str, start: int) -> CharSet:
        if re.match("In|(?i:blk|block)=", written):
            raise self.unsupported("block", start)
        return super()._property(written, start)


def _takes_half(leaf: OneOf) -> bool | None:
    """None if we cannot tell."""
    if _KNOWS_SURROGATES.search(leaf.text):
        return None
    if _RANGE_BEFORE_SURROGATES.search(leaf.text):
        return None if 0xE000 in leaf.members or re.search(r"\^|\\P", leaf.text) else False
    return 0xD7FF in leaf.members


def _seen_by_halves(body: Parsed) -> Parsed:
    """The body of a lookbehind that sees only the second half of a character beyond U+FFFF."""
    if isinstance(body, Choice) or uncaptured(body) is not body:
        return with_children(body, _seen_by_halves)
    if isinstance(body, OneOf) and (takes_half := _takes_half(body)) is not None:
        members = body.members | utf16.PAIRED if takes_half else body.members - utf16.PAIRED
        return replace(body, members=members)
    for part in written_parts(body):
        if isinstance(part, OneOf) and (_takes_half(part) is not False or part.members & utf16.PAIRED):
            raise refusal("class in a lookbehind that may match one UTF-16 half of a character", part)
    return body


def _refuse_quirks(root: Parsed) -> None:
    refuse_search_anchor_if_empty(root)
    for node in walk(root):
        if isinstance(node, Quantified):
            for part in written_parts(node):
                if isinstance(part, Shorthand) and width(part)[0]:
                    raise refusal("line break in a repeat, which may not give back a LF", part)


def _stacks_rounds_of(body: Parsed) -> bool:
    """The JDK loops only over a body that has one length and no choice. For any other it recurses."""
    least, most = width(body)
    return least != most or any(isinstance(part, Choice) for part in written_parts(body))


def _finish(regex: str) -> str:
    """Adds what it takes to keep the engine from between the halves of a character."""
    if not JavaParser.reads_plainly(regex + _WHOLE_CHARACTERS):
        regex = f"{_PREAMBLE}{utf16.NOT_AT_HALF}(?:{regex.removeprefix(_PREAMBLE)})"
    if "(?<" in regex and _lookbehinds(regex) != _lookbehinds(regex + _WHOLE_CHARACTERS):
        return regex + _WHOLE_CHARACTERS
    return regex


def _lookbehinds(regex: str) -> list[Parsed] | None:
    try:
        root = JavaParser(regex).parse()
    except (PatternError, UnsupportedError):
        return None
    return [part for part in written_parts(root) if isinstance(part, Group) and part.kind.looks_behind]


GRAMMAR = Grammar(
    reader=JavaParser,
    target_reader=JavaTargetParser,
    refuse_own_quirks=_refuse_quirks,
    stacks_rounds_of=_stacks_rounds_of,
    class_specials="\\[]^-&",
    preamble=_PREAMBLE,
    finish=_finish,
)
