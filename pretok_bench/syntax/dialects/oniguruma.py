"""Oniguruma 6.9.10 in its default syntax, as HF tokenizers 0.23 builds it."""

import re
from functools import cached_property
from typing import ClassVar, NamedTuple

from pretok_bench.syntax import parser, shorthands
from pretok_bench.syntax.grammar import Grammar
from pretok_bench.syntax.parsed import (
    Choice,
    Group,
    GroupKind,
    Parsed,
    SearchAnchor,
    Shorthand,
    width,
    written_parts,
)
from pretok_bench.syntax.parser import ClassItem, Parser, as_set, negated_if
from pretok_bench.unicode import sets
from pretok_bench.unicode.charset import ANY, CharSet

_CONTROL_ESCAPES = parser.CONTROL_ESCAPES | {"v": "\v", "e": "\x1b", "b": "\b"}
_CLASS_ESCAPES = {"d": "digit", "s": "space", "w": "word", "h": "xdigit"}
_BYTE = r"\\(?:x([0-9A-Fa-f]{1,2})|([0-7]{1,3}))"
# The properties that each flag narrows to ASCII. Their aliases, such as Nd for digit, stay as they are.
_ASCII_FLAGS = {
    "W": {"word"},
    "D": {"digit"},
    "S": {"space"},
    "P": {
        "alnum",
        "alpha",
        "blank",
        "cntrl",
        "digit",
        "graph",
        "lower",
        "posixpunct",
        "print",
        "space",
        "upper",
        "word",
    },
}
# Outside a class, Oniguruma looks Latin-1 up in a table of its own, where these are word characters.
_LATIN_1_NUMBERS = CharSet.of("²³¹¼½¾")


class _Class(NamedTuple):
    members: CharSet
    has_lead_bytes: bool
    """Negating a nested class flips all 256 bits of its table of single bytes, not only those of ASCII."""


class OnigurumaParser(Parser):
    NAME = "oniguruma"
    DOT_ALL_FLAG = "m"
    FULL_FOLDING_FLAGS = frozenset("i")
    SHORTHANDS = shorthands.COMMON | {"Z": shorthands.BEFORE_FINAL_NEWLINE}
    SHORTHAND_FLAGS = frozenset(_ASCII_FLAGS)
    NAMED_GROUP = r"\?(?:<([^\W\d]\w*)>|'([^\W\d]\w*)')"
    NAMED_REFERENCE = r"\\k(?:<(\w+)>|'(\w+)')"
    NAMES_EXCLUDE_NUMBERS = True
    EXOTIC: ClassVar = {
        r"\\K": "match reset",
        r"\\[XyY]": "grapheme cluster",
        r"\\g[<']": "subroutine call",
        r"\\k(?!<\w+>|'\w+')[<']": "relative backreference",
        r"\(\?\(": "conditional",
        r"\(\?~": "absent operator",
        r"\(\?\{|\(\*[A-Za-z]": "callout",
        r"\(\?[imxWDSP-]*[yILC]": "option",
    }

    @cached_property
    def _flag_groups(self) -> dict[int, Parsed]:
        """The bodies of the groups that set flags, by identity."""
        return {}

    def ignorable(self) -> str:
        return super().ignorable() + (r"|\f" if "x" in self.flags else "")

    def line_anchor(self, symbol: str) -> str:
        return shorthands.LINE_START_BEFORE_TEXT if symbol == "^" else shorthands.LINE_END

    def reference_digits(self) -> str:
        digits = self.sees("[1-9][0-9]{0,4}(?![0-9])")
        return digits[0] if digits and int(digits[0]) <= max(9, self.group_count) else "(?!)"

    def group(self, start: int) -> Parsed | None:
        group = super().group(start)
        if isinstance(group, Group) and group.kind.looks_behind:
            banned = GroupKind.NOT_BEHIND if group.kind is GroupKind.BEHIND else GroupKind.CAPTURE
            for part in written_parts(group.body):
                if (
                    isinstance(part, Group) and part.kind in (GroupKind.AHEAD, GroupKind.NOT_AHEAD, banned)
                ) or (isinstance(part, Shorthand) and part.text in (r"\z", r"\Z", r"\R")):
                    raise self.malformed(f"{part} cannot stand in this lookbehind", start)
        return group

    def flag_group(self, start: int) -> Parsed | None:
        if not (found := self.take_match(r"(?!\))([imxWDSP]*)((?:-[imxWDSP]*)*)([:)])")):
            raise self.malformed("unknown group or flag", start)
        if (body := self.apply_flags(found[1], found[2], found[3], start)) is None:
            # Flags alone open a group that runs to the end of the enclosing one: a(?i)b|c is a(?i:b|c).
            self.descend(start)
            body = self.choice()
            self.depth -= 1
        if found[0] != ":":
            self._flag_groups[id(body)] = body
        return body

    def _is_bare_assertion(self, node: Parsed) -> bool:
        """Such a node cannot be repeated. A group that sets flags hides what is in it."""
        if id(node) in self._flag_groups:
            return False
        match node:
            case Choice(branches):
                return any(map(self._is_bare_assertion, branches))
            case Group(_, kind):
                return kind.looks_around
            case _:
                return isinstance(node, Shorthand | SearchAnchor) and width(node) == (0, 0)

    def quantify(self, atom: Parsed, start: int) -> Parsed:
        depth, original = self.depth, atom
        while True:
            self.skip_ignorable()
            first = self.at
            if not (counts := self.counts()):
                self.depth = depth
                return atom
            if self._is_bare_assertion(atom):
                raise self.malformed("nothing to repeat", start)
            least, most = counts
            written = self.regex[first : self.at]
            if most is not None and least > most:
                counts, lazy, possessive = (most, least), False, True
            else:
                # After {n} a `?`, and after any braces a `+`, is one more quantifier.
                lazy = ("," in written or len(written) == 1) and self.take("?")
                possessive = not lazy and len(written) == 1 and self.take("+")
            if atom is not original:
                self.descend(first)
            atom = self.repeat(atom, counts, start, lazy, possessive)

    def escape(self, start: int, in_class: bool) -> ClassItem:
        if found := self.take_match(r"([pP])\{(\^?)([^}]*)\}"):
            return negated_if((found[1] == "P") != bool(found[2]), self._property(found[3], start, in_class))
        if found := self.take_match(r"x\{([0-9A-Fa-f]{1,8})\}|u([0-9A-Fa-f]{4})"):
            return self.code_point(found[1] or found[2], 16, start)
        if found := self.take_match(r"o\{([0-7]{1,11})\}"):
            return self.code_point(found[1], 8, start)
        if found := self.take_match("c([A-Za-z])"):
            return chr(ord(found[1]) & 0x1F)
        if self.sees("x[0-9A-Fa-f]|[0-7]"):
            return self._encoded_character(start)
        if self.take_match(r"[pP]\{|u"):
            raise self.malformed("incomplete escape", start)
        if self.take_match(r"[xcCM]|o\{"):
            raise self.unsupported("escape", start)
        letter = self.take_character("incomplete escape", start)
        if letter in "dDsSwWhH":
            return negated_if(letter.isupper(), self._members(_CLASS_ESCAPES[letter.lower()], in_class))
        if letter in "NO" and not in_class:
            return ANY if letter == "O" else parser.NOT_NEWLINE
        return _CONTROL_ESCAPES.get(letter, letter)

    def _encoded_character(self, start: int) -> str:
        r"""`\xHH` and `\NNN` are bytes, so it takes several to make a character beyond ASCII."""
        self.at = start
        encoded = bytearray()
        while len(encoded) < 4 and (found := self.take_match(_BYTE)):
            if (byte := int(found[1], 16) if found[1] else int(found[2], 8)) > 0xFF:
                break
            encoded.append(byte)
            try:
                return encoded.decode()
            except UnicodeDecodeError:
                continue
        raise self.malformed(r"bytes that are no UTF-8 character (a code point is written \x{...})", start)

    def _property(self, name: str, start: int, in_class: bool) -> CharSet:
        if sets.named(name) is None:
            raise self.malformed("unknown property", start)
        self.properties.append(name)
        return self._members(sets.loose(name), in_class)

    def _members(self, name: str, in_class: bool) -> CharSet:
        members = sets.union(name)
        if any(name in _ASCII_FLAGS.get(flag, ()) for flag in self.flags):
            return members & sets.ASCII
        return members | _LATIN_1_NUMBERS if name == "word" and not in_class else members

    def bracket(self, start: int) -> CharSet:
        negated = self.take("^")
        members, has_lead_bytes = self._intersection(start)
        members = self.fold(members)
        # A class with no ranges beyond ASCII is tested by its first byte alone.
        if negated and has_lead_bytes and members <= sets.ASCII:
            raise self.unsupported("negated class around a negated class that leaves only ASCII", start)
        if "i" in self.flags and not negated and any(ord(c) in members for c in sets.long_folds()):
            raise self.unsupported("class that ignores case and holds a letter that folds to several", start)
        return negated_if(negated, members)

    def _inner_bracket(self, start: int) -> _Class:
        negated = self.take("^")
        members, has_lead_bytes = self._intersection(start)
        return _Class(negated_if(negated, members), has_lead_bytes != negated)

    def _intersection(self, start: int) -> _Class:
        found = self._union(start, opening=True)
        while self.take("&&"):
            other = self._union(start, opening=False)
            found = _Class(found.members & other.members, found.has_lead_bytes and other.has_lead_bytes)
        self.at += 1
        return found

    def _union(self, start: int, opening: bool) -> _Class:
        items: list[CharSet] = []
        has_lead_bytes = False
        while (opening and not items and self.peek() == "]") or not self.sees(r"\]|&&"):
            first = self.at
            if self.sees(r"\[") and not self.sees(r"\[:"):
                self.at += 1
                inner = self.nested(self._inner_bracket)
                items.append(inner.members)
                has_lead_bytes |= inner.has_lead_bytes
                if self.sees(r"-(?!\]|&&)"):
                    raise self.unsupported("hyphen after a nested class", self.at)
                continue
            item = self._item(start)
            if self.take_match(r"-(?!\]|&&)"):
                if self.sees(r"\[(?!:)"):
                    raise self.unsupported("hyphen before a nested class", self.at - 1)
                item = self.char_range(item, self._item(start), first)
            items.append(as_set(item))
        return _Class(CharSet.union(items), has_lead_bytes)

    def _item(self, class_start: int) -> ClassItem:
        if found := self.take_match(parser.POSIX_BRACKET):
            self.properties.append(found[2])
            return negated_if(found[1], self._members(parser.posix_property(found[2]), in_class=True))
        if self.take("[:"):
            raise self.unsupported("`[:` that opens no POSIX bracket", self.at - 2)
        return self.class_character(class_start)


class BundledOnigurumaParser(OnigurumaParser):
    r"""The build that the `onig` engine runs, to which `\pL` is a property and not two letters."""

    def escape(self, start: int, in_class: bool) -> ClassItem:
        if self.take_match(r"[pP](?!\{)"):
            raise self.unsupported("property without braces", start)
        return super().escape(start, in_class)


def _for_bundled_build(regex: str) -> str:
    return re.sub(r"\\([pP])(?!\{)|\\.", lambda found: found[1] or found[0], regex, flags=re.DOTALL)


GRAMMAR = Grammar(
    reader=OnigurumaParser,
    target_reader=BundledOnigurumaParser,
    for_target_build=_for_bundled_build,
    ends_loop_at_empty_round=True,
    has_possessive_counts=False,
)
