"""Deciding whether two models split every text alike."""

import string
import unicodedata
from itertools import islice

import numpy as np

from pretok_bench.automata.alphabet import refine
from pretok_bench.automata.marked import DEAD, MarkedDfa
from pretok_bench.unicode.charset import CharSet

_FAMILIAR = string.ascii_lowercase + string.ascii_uppercase + "1234567890!" + string.punctuation + " "
_FAMILIAR_CONTROLS = "\n\t\r"
_SEARCHED_MEMBERS = 4096

Pair = tuple[int, int]


def shortest_difference(first: MarkedDfa, second: MarkedDfa) -> str | None:
    """A shortest text that the two split differently, as readable as can be; None if there is none."""
    if first.to_bytes() == second.to_bytes():
        return None
    alphabet, class_pairs = refine(first.alphabet, second.alphabet)
    examples = [representative(members) for members in alphabet.classes()]
    symbols = sorted(
        zip(examples, class_pairs.tolist(), strict=True), key=lambda symbol: _obscurity(symbol[0])
    )
    first_moves, second_moves = first.transitions.tolist(), second.transitions.tolist()
    second_moves.append([[DEAD] * 3] * len(second.classes))
    second_accepts = np.append(second.accepting, False)

    # Seek a marking that only `first` accepts, length by length, keeping the most readable way to each pair.
    seen = {(0, 0)}
    level = {(0, 0): (0, "")}
    while level:
        found = [
            way for (one, other), way in level.items() if first.accepting[one] and not second_accepts[other]
        ]
        if found:
            return min(found, key=lambda way: way[0])[1]
        following: dict[Pair, tuple[int, str]] = {}
        for (one, other), (cost, text) in level.items():
            for character, (one_class, other_class) in symbols:
                way = (cost + _obscurity(character), text + character)
                for pair in zip(first_moves[one][one_class], second_moves[other][other_class], strict=True):
                    if pair[0] != DEAD and pair not in seen and way[0] < following.setdefault(pair, way)[0]:
                        following[pair] = way
        seen.update(following)
        level = following
    raise AssertionError("unequal canonical automata accept the same language")


def representative(members: CharSet) -> str:
    """The member that is easiest to read and to type."""
    familiar = [character for character in _FAMILIAR + _FAMILIAR_CONTROLS if ord(character) in members]
    return min(familiar or map(chr, islice(members, _SEARCHED_MEMBERS)), key=_obscurity)


def _obscurity(character: str) -> int:
    if character in _FAMILIAR:
        return 0
    if character.isprintable():
        return 2 if unicodedata.category(character).startswith("M") else 1
    return 100 if character in _FAMILIAR_CONTROLS else 200
