"""Ways to write a set of characters for an engine."""

from collections.abc import Iterable
from functools import lru_cache

from pretok_bench.syntax.dialect import Rules
from pretok_bench.syntax.parsed import OneOf
from pretok_bench.syntax.reading import read_by
from pretok_bench.unicode import sets
from pretok_bench.unicode.charset import ANY, CharSet

_METACHARACTERS = frozenset("\\.^$|?*+()[]{}")
_CLASS_METACHARACTERS = frozenset("\\[]^-&~|:.=")
_CONTROL_NAMES = {"\t": r"\t", "\n": r"\n", "\r": r"\r", "\f": r"\f"}
_WHITE_SPACE_ITEMS = [r"\s", r"\S", r"\p{White_Space}", r"\P{White_Space}"]
_WORD_ITEMS = [r"\w", r"\W", r"\p{Alphabetic}", r"\P{Alphabetic}", r"\p{Uppercase}", r"\p{Lowercase}"]
_FEW_RANGES = 12


def escape(literal: str) -> str:
    """A regex that matches just this text, in every dialect."""
    return "".join("\\" + c if c in _METACHARACTERS else _CONTROL_NAMES.get(c, c) for c in literal)


def spell(leaf: OneOf, target: Rules) -> str:
    """The leaf as one class or less, made of properties where it can be: engines test those fastest."""
    return _spell(leaf.members, leaf.properties, target)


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
        names, rest, negated = min(covers, key=lambda cover: len(cover[0]) + len(cover[1].ranges))
        if len(rest.ranges) <= _FEW_RANGES:
            break
    if len(names) == 1 and not rest:
        alone = names[0][:2].swapcase() + names[0][2:] if negated else names[0]
        if read_by(target, alone) == OneOf(members):
            return alone
    return f"[{'^' * negated}{_ranges(rest, target)}{''.join(names)}]"


@lru_cache(maxsize=1024)
def _class_item(target: Rules, item: str) -> CharSet | None:
    found = read_by(target, f"[{item}]")
    return found.members if isinstance(found, OneOf) and found.exact else None


def _property_items(names: Iterable[str]) -> list[str]:
    items = []
    for name in names:
        short = sets.category(name)
        for spelling in [short] if short else [name, f"sc={name}"]:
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
        ends = [_character(code, target, _CLASS_METACHARACTERS) for code in sorted({start, stop - 1})]
        written.append(("-" if stop - start > 2 else "").join(ends))
    return "".join(written)


def _character(code: int, target: Rules, special: frozenset[str]) -> str:
    character = chr(code)
    if character in _CONTROL_NAMES:
        return _CONTROL_NAMES[character]
    if " " <= character <= "~":
        return "\\" * (character in special) + character
    return target.grammar.spell_code_point(code)
