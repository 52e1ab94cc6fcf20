"""Ways to write a set of characters for an engine."""

import re
import unicodedata
from collections.abc import Iterable
from functools import lru_cache

from pretok_bench.syntax.dialect import Rules
from pretok_bench.syntax.parsed import OneOf
from pretok_bench.syntax.reading import read_part_by
from pretok_bench.unicode import names, sets
from pretok_bench.unicode.charset import ANY, CharSet

_METACHARACTERS = "\\.^$|?*+()[]{}"
_CONTROL_NAMES = {"\t": r"\t", "\n": r"\n", "\r": r"\r", "\f": r"\f"}
_WHITE_SPACE_ITEMS = [r"\s", r"\S", r"\p{White_Space}", r"\P{White_Space}"]
_WORD_ITEMS = [r"\w", r"\W", r"\p{Alphabetic}", r"\P{Alphabetic}", r"\p{Uppercase}", r"\p{Lowercase}"]
_WORD_ITEMS += [r"\p{IsAlphabetic}", r"\P{IsAlphabetic}"]
_FEW_RANGES = 12
_TOKEN = re.compile(
    r"\\[pPxuoN]\{[^}]*\}|\[:\^?[a-z]+:\]|\\(?:[pP][A-Z]|x[0-9A-Fa-f]{2}|u[0-9A-Fa-f]{4}|U[0-9A-Fa-f]{8}|.)|.",
    re.DOTALL,
)


def escape(literal: str) -> str:
    """A regex that matches just this text, in every dialect."""
    return "".join("\\" + c if c in _METACHARACTERS else _CONTROL_NAMES.get(c, c) for c in literal)


def spell(leaf: OneOf, target: Rules) -> str:
    """The leaf as one class or less, made of properties where it can be: engines test those fastest."""
    return _spell(leaf.members, leaf.properties, target)


def is_safe_to_paste(character: str) -> bool:
    """Whether it shows on its own, and no editor would normalise or reorder it."""
    return (
        character.isprintable()
        and unicodedata.is_normalized("NFC", character)
        and unicodedata.category(character)[0] != "M"
        and unicodedata.bidirectional(character) not in ("R", "AL", "AN")
        and ord(character) not in sets.union("Default_Ignorable_Code_Point")
    )


def respell(leaf: str, source: Rules, target: Rules) -> str:
    """A leaf's text with each escape in the target's spelling. The whole may still mean something else."""
    in_class = leaf.startswith("[")

    def respelt(token: re.Match[str]) -> str:
        if len(token[0]) == 1:
            return token[0] if is_safe_to_paste(token[0]) else _character(ord(token[0]), target, "")
        alone = f"[{token[0]}]" if in_class else token[0]
        meant = read_part_by(source, alone)
        if not isinstance(meant, OneOf):
            return token[0] if token[0].isascii() and token[0].isprintable() else "("
        if read_part_by(target, alone) == meant and all(map(is_safe_to_paste, alone)):
            return token[0]
        if in_class and len(meant.members) == 1:
            return _ranges(meant.members, target)
        spelt = spell(meant, target)
        return spelt[1:-1] if in_class and re.match(r"\[(?!\^)", spelt) else spelt

    return _TOKEN.sub(respelt, leaf)


@lru_cache(maxsize=1024)
def _spell(members: CharSet, properties: tuple[str, ...], target: Rules) -> str:
    if len(members) == 1:
        return _character(members.ranges[0][0], target, _METACHARACTERS)
    if members in (ANY, CharSet()):
        return r"[\s\S]" if members else r"(?:(?=a)b)"
    # Small vocabularies first: they cost fewer look-ups, and PCRE2 tests general categories fastest.
    own, categories = _property_items(properties), _property_items(sets.CATEGORY_NAMES.values())
    for items in (
        own + _WHITE_SPACE_ITEMS,
        own + categories,
        own + _WHITE_SPACE_ITEMS + categories + _WORD_ITEMS,
    ):
        vocabulary = {item: named for item in items if (named := _class_item(target, item))}
        covers = [(*_cover(members, vocabulary), False), (*_cover(~members, vocabulary), True)]
        chosen, rest, negated = min(covers, key=lambda cover: len(cover[0]) + len(cover[1].ranges))
        if len(rest.ranges) <= _FEW_RANGES:
            break
    if len(chosen) == 1 and not rest:
        alone = chosen[0][:2].swapcase() + chosen[0][2:] if negated else chosen[0]
        if read_part_by(target, alone) == OneOf(members):
            return alone
    inside = _ranges(rest, target) + "".join(chosen)
    return f"[^{inside}]" if negated else f"[{inside}]"


@lru_cache(maxsize=1024)
def _class_item(target: Rules, item: str) -> CharSet | None:
    found = read_part_by(target, f"[{item}]")
    return found.members if isinstance(found, OneOf) else None


def _property_items(properties: Iterable[str]) -> list[str]:
    items = []
    for name in properties:
        short = sets.category(name)
        for spelling in [short] if short else [name, f"sc={names.standard(name)}", f"Is{name}"]:
            items += [rf"\p{{{spelling}}}", rf"\P{{{spelling}}}"]
    return items


def _cover(members: CharSet, vocabulary: dict[str, CharSet]) -> tuple[list[str], CharSet]:
    """Named subsets, largest first, and what they leave over."""
    subsets = [item for item, named in vocabulary.items() if named <= members]
    chosen, rest = set(), members
    for item in sorted(subsets, key=lambda item: -len(vocabulary[item])):
        if not rest & vocabulary[item]:
            continue
        smaller = rest - vocabulary[item]
        if len(rest.ranges) > _FEW_RANGES or len(smaller.ranges) < len(rest.ranges):
            chosen.add(item)
            rest = smaller
    return [item for item in subsets if item in chosen], rest


def _ranges(members: CharSet, target: Rules) -> str:
    written = []
    for start, stop in members.ranges:
        ends = [_character(code, target, target.grammar.class_specials) for code in sorted({start, stop - 1})]
        written.append(("-" if stop - start > 2 else "").join(ends))
    return "".join(written)


def _character(code: int, target: Rules, special: str) -> str:
    character = chr(code)
    if character in _CONTROL_NAMES:
        return _CONTROL_NAMES[character]
    if " " <= character <= "~":
        return "\\" + character if character in special else character
    return target.grammar.spell_code_point(code)
