"""Deciding whether two models split every text alike, and finding the ways in which they do not."""

import string
import unicodedata
from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import islice, product

import numpy as np

from pretok_bench.automata.alphabet import refine
from pretok_bench.automata.marked import DEAD, Mark, MarkedDfa, unsplit
from pretok_bench.unicode.charset import CharSet

_FAMILIAR = string.ascii_lowercase + string.ascii_uppercase + "1234567890!" + string.punctuation + " "
_FAMILIAR_CONTROLS = "\n\t\r"
_SEARCHED_MEMBERS = 4096
_NOTHING = CharSet()

Pair = tuple[int, int]
"""A state of each automaton."""
Way = tuple[int, str]
"""How hard a text is to read, and the text."""


def shortest_difference(first: MarkedDfa, second: MarkedDfa, *, ignored: CharSet = _NOTHING) -> str | None:
    """A shortest text that the two split differently, as readable as can be; None if there is none.

    Texts that hold an ignored character do not count.
    """
    if first.to_bytes() == second.to_bytes():
        return None
    both = _Product(first, second, ignored)
    # Seek a marking that only `first` accepts.
    return both.shortest_accepted_as((True, False))


def shortest_dropped(dfa: MarkedDfa) -> str | None:
    """A shortest text of which the split leaves a character out."""
    # Beside an automaton whose state is whether a character was dropped.
    transitions = np.array([[[0, 0, 1]], [[1, 1, 1]]], np.int32)
    both = _Product(
        dfa, replace(unsplit(), transitions=transitions, accepting=np.array([False, True])), _NOTHING
    )
    return both.shortest_accepted_as((True, True))


def first_disagreements(first: MarkedDfa, second: MarkedDfa, ignored: CharSet = _NOTHING) -> list[str]:
    """For each state and class at which the two splits can first part, a shortest text; shortest first."""
    both = _Product(first, second, ignored)
    endings: dict[Pair, str | None] = {}

    def ending(start: Pair) -> str | None:
        for level in both.levels(start, both.any_marks):
            if found := [way for pair, way in level.items() if all(both.accepts(pair))]:
                return min(found)[1]
        return None

    texts = set()
    for level in both.levels((0, 0), both.same_marks):
        for (pair, (_, text)), (character, classes) in product(level.items(), both.symbols):
            targets = both.targets(pair, classes)
            for one, other in product(range(len(Mark)), repeat=2):
                if one != other and DEAD not in (parted := (targets[0][one], targets[1][other])):
                    if parted not in endings:
                        endings[parted] = ending(parted)
                    if (end := endings[parted]) is not None:
                        texts.add(text + character + end)
    return sorted(texts, key=lambda text: (len(text), sorted(map(plainness, text), reverse=True), text))


def representative(members: CharSet) -> str:
    """The member that is easiest to read and to type."""
    familiar = [character for character in _FAMILIAR + _FAMILIAR_CONTROLS if ord(character) in members]
    return min(familiar or map(chr, islice(members, _SEARCHED_MEMBERS)), key=_obscurity)


def plainness(character: str) -> tuple[int, int]:
    """A key that sorts the characters that are easiest to read first."""
    return _obscurity(character), _FAMILIAR.index(character) if character in _FAMILIAR else ord(character)


class _Product:
    """Two automata that read one text."""

    def __init__(self, first: MarkedDfa, second: MarkedDfa, ignored: CharSet) -> None:
        alphabet, class_pairs = refine(first.alphabet, second.alphabet)
        symbols = [
            (representative(kept), classes)
            for members, classes in zip(alphabet.classes(), class_pairs.tolist(), strict=True)
            if (kept := members - ignored)
        ]
        self.symbols = sorted(symbols, key=lambda symbol: _obscurity(symbol[0]))
        # A last row makes DEAD an ordinary state.
        self._moves = [
            [*dfa.transitions.tolist(), [[DEAD] * len(Mark)] * len(dfa.classes)] for dfa in (first, second)
        ]
        self._accepting = [[*dfa.accepting.tolist(), False] for dfa in (first, second)]

    def accepts(self, pair: Pair) -> tuple[bool, bool]:
        return self._accepting[0][pair[0]], self._accepting[1][pair[1]]

    def targets(self, pair: Pair, classes: list[int]) -> tuple[list[int], list[int]]:
        """Of each automaton, by mark."""
        return self._moves[0][pair[0]][classes[0]], self._moves[1][pair[1]][classes[1]]

    def same_marks(self, pair: Pair, classes: list[int]) -> Iterator[Pair]:
        return (after for after in zip(*self.targets(pair, classes), strict=True) if after[0] != DEAD)

    def any_marks(self, pair: Pair, classes: list[int]) -> Iterator[Pair]:
        return (after for after in product(*self.targets(pair, classes)) if DEAD not in after)

    def shortest_accepted_as(self, verdicts: tuple[bool, bool]) -> str | None:
        """The most readable of the shortest texts with a marking on which the two give these verdicts."""
        for level in self.levels((0, 0), self.same_marks):
            if found := [way for pair, way in level.items() if self.accepts(pair) == verdicts]:
                return min(found, key=lambda way: way[0])[1]
        return None

    def levels(
        self, start: Pair, step: Callable[[Pair, list[int]], Iterator[Pair]]
    ) -> Iterator[dict[Pair, Way]]:
        """Length by length, the pairs that are first reached, each by its most readable way."""
        seen, level = {start}, {start: (0, "")}
        while level:
            yield level
            following: dict[Pair, Way] = {}
            for (pair, (cost, text)), (character, classes) in product(level.items(), self.symbols):
                way = (cost + _obscurity(character), text + character)
                for after in step(pair, classes):
                    if after not in seen and way[0] < following.setdefault(after, way)[0]:
                        following[after] = way
            seen.update(following)
            level = following


def _obscurity(character: str) -> int:
    if character in _FAMILIAR:
        return 0
    if character.isprintable():
        return 2 if unicodedata.category(character).startswith("M") else 1
    return 100 if character in _FAMILIAR_CONTROLS else 200
