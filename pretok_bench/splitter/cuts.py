"""Where a text may be cut, so that the whole tokenizer gives its parts the ids that it gives the whole."""

import re
import string
from codecs import utf_8_decode
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import product

from pretok_bench.automata.equivalence import representative
from pretok_bench.errors import UnsupportedError
from pretok_bench.models.chain import Model, SpecialToken
from pretok_bench.splitter.hazards import ALL_HAZARDS, Hazards, hazards_of, token_hazards
from pretok_bench.splitter.texts import Text
from pretok_bench.unicode.charset import ANY, CharSet

_PAIR_WINDOW, _TOKEN_WINDOW = 64, 4096
_MAX_CHARACTER_BYTES = 4
_MAX_KNOWN_CHARACTERS = 1 << 16

Sliceable = str | bytes | memoryview


class CutFinder:
    """Judges a cut by the two characters beside it, so what it finds holds whatever is outside a text.

    A model with no safe pair of characters may still be cut where an added token begins.
    """

    def __init__(self, model: Model, tokens: Sequence[SpecialToken]) -> None:
        self.obstacle: str | None = None
        """Why no pair of characters is safe, if none is."""
        try:
            self.hazards = hazards_of(model, tokens)
            if not _allow_any(self.hazards):
                raise UnsupportedError("no two characters are sure to lie in different pieces")
        except UnsupportedError as error:
            self.obstacle, self.hazards = str(error), Hazards([(ANY, ANY)])
        early = [token for token in tokens if not token.normalized and token.content]
        self.leading_tokens = _surely_taken(early) if self.obstacle else frozenset()
        """If there is an obstacle, the tokens before which we cut."""
        self._can_cut = not self.obstacle or bool(self.leading_tokens)
        self._bits = _CharacterBits(Hazards(token_hazards(early)) if self.obstacle else self.hazards)
        self._first_in = self._first_token if self.obstacle else self._first_pair
        self._step = _TOKEN_WINDOW if self.obstacle else _PAIR_WINDOW
        self._token_lengths = sorted({*map(len, self.leading_tokens)})
        self._token_start = re.compile("|".join({re.escape(text[:2]) for text in self.leading_tokens}))
        self._reach = self._step + _MAX_CHARACTER_BYTES * max(self._token_lengths, default=1)

    def spaced(self, text: Text, every: int = 1) -> list[int]:
        """Each is the first cut that is `every` or more after the last."""
        view = _sliceable(text)
        return [*self._cuts(view, every, len(view), every)]

    def last(self, text: Text) -> int:
        view = _sliceable(text)
        for stop in range(len(view) if self._can_cut else 0, 0, -self._step):
            if cut := max(self._cuts(view, max(stop - self._step, 1), stop, 1), default=0):
                return cut
        return 0

    def _cuts(self, text: Sliceable, start: int, stop: int, every: int) -> Iterator[int]:
        """Each window begins with the character before `start`."""
        first_in, reach = self._first_in, self._reach
        while start < stop and self._can_cut:
            origin = start - 1
            if isinstance(text, str):
                length = first_in(text[origin : start + reach])
            else:
                while text[origin] & 0xC0 == 0x80 and origin and start - origin < _MAX_CHARACTER_BYTES:
                    origin -= 1
                # Bytes that are no whole character become surrogates, beside which nothing is safe.
                window, _ = utf_8_decode(text[origin : start + reach], "surrogateescape", False)
                length = len(window[: first_in(window)].encode("utf-8", "surrogateescape"))
            if length:
                yield origin + length
                start = origin + length + every
            else:
                start += self._step

    def _first_pair(self, window: str) -> int:
        """The index of the first cut, or 0."""
        bits, before = self._bits, ALL_HAZARDS
        for index, character in enumerate(window):
            after, next_before = bits[character]
            if not before & after:
                return index
            before = next_before
        return 0

    def _first_token(self, window: str) -> int:
        at = 0
        while found := self._token_start.search(window, at + 1):
            at = found.start()
            is_token = any(window[at : at + size] in self.leading_tokens for size in self._token_lengths)
            if is_token and self._first_pair(window[at - 1 : at + 1]):
                return at
        return 0


class _CharacterBits(dict[str, tuple[int, int]]):
    """Each character's hazards after a cut and before one, worked out when it is first met."""

    def __init__(self, hazards: Hazards) -> None:
        self._hazards = hazards

    def __missing__(self, character: str) -> tuple[int, int]:
        if not (members := CharSet.of(character)):
            return ALL_HAZARDS, ALL_HAZARDS
        if len(self) >= _MAX_KNOWN_CHARACTERS:
            self.clear()
        bits = self[character] = self._hazards.after.bits(members), self._hazards.before.bits(members)
        return bits


cut_finder = lru_cache(maxsize=8)(CutFinder)
"""For a run over many files. The tokens must be a tuple."""


def shared_cut(finders: Sequence[CutFinder], window: bytes) -> int | None:
    """The first that is safe for all. The window may begin and end inside a character."""
    return min(set.intersection(*({*finder.spaced(window)} for finder in finders)), default=None)


def _sliceable(text: Text) -> Sliceable:
    return text if isinstance(text, str | bytes) else memoryview(text).cast("B")


def _allow_any(hazards: Hazards) -> bool:
    """Tries ASCII, and a character in and out of each set. To miss a safe pair only costs cuts."""
    bits = []
    for side in (hazards.before, hazards.after):
        parts = (part for members in {*side.sets} for part in (members, ~members) if part)
        examples = {*string.printable, *map(representative, parts)}
        bits.append({side.bits(CharSet.of(example)) for example in examples})
    return any(not before & after for before, after in product(*bits))


def _surely_taken(tokens: Sequence[SpecialToken]) -> frozenset[str]:
    """The longest token at a place wins, and is then passed over if it is a `single_word` inside a word."""
    words = [token.content for token in tokens if token.single_word]
    doubtful = {text[:size] for text in words for size in range(1, len(text) + 1)}
    return frozenset(token.content for token in tokens) - doubtful
