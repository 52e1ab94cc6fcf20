"""Texts made of a vocabulary's tokens.

A cut changes ids only if a token could lie across it. So the tokens show which texts are worth trying.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import product

import numpy as np

from pretok_bench.checking.examples import Examples
from pretok_bench.diagnose.faults import kind_of

_CONTINUATION_BYTES = bytes(range(0x80, 0xC0))
_UNFINISHED = re.compile(rb"(?:[\xc2-\xdf]|[\xe0-\xef][\x80-\xbf]?|[\xf0-\xf4][\x80-\xbf]{0,2})\Z")
_BEGINNINGS_TRIED = 6
_TOKENS_PER_LIKENESS = 40


class TokenTexts:
    def __init__(self, tokens: Iterable[bytes], examples: Examples) -> None:
        whole, completed = _whole_characters(tokens)
        self.texts = [text for text in dict.fromkeys([*whole, *completed]) if len(text) > 1]
        """Of each token that lies across two characters or more. Low ids come first, as they are common."""
        self._examples, self._completed = examples, {*completed} - {*whole}
        self._codes = np.frombuffer("".join(self.texts).encode("utf-32-le"), "<i4")
        self._classes = examples.dfa.alphabet.class_ids_of(self._codes)
        self._starts = np.cumsum([0, *map(len, self.texts)])

    def across(self, text: str, position: int) -> Iterator[tuple[bool, str]]:
        """Variants of the text in which a token lies across the position, with like characters beside it.

        Each comes with whether we completed the token, which makes for a text that nobody would write.
        """
        left, right = text[position - 1], text[position]
        fits = (self._classes[:-1] == self._examples.class_id(left)) & (
            self._classes[1:] == self._examples.class_id(right)
        )
        fits[self._starts[1:-1] - 1] = False
        places = np.flatnonzero(fits) + 1
        # An engine may have classes that the model lacks, so each degree of likeness has its share.
        for likenesses in product(self._likenesses(left, places - 1), self._likenesses(right, places)):
            chosen = places[np.logical_and(*likenesses)]
            spread = chosen[:: 1 + len(chosen) // _TOKENS_PER_LIKENESS]
            for place in {*chosen[:_TOKENS_PER_LIKENESS], *spread}:
                number = np.searchsorted(self._starts, place, side="right") - 1
                token, before = self.texts[number], place - self._starts[number]
                for start, end in (
                    (position - before, position - before + len(token)),
                    (position - 1, position + 1),
                ):
                    yield token in self._completed, text[: max(start, 0)] + token + text[end:]

    def _likenesses(self, character: str, places: np.ndarray) -> list[np.ndarray]:
        """Which of those places hold the character itself, one of its kind, or any of its class."""
        codes = self._codes[places]
        of_its_kind = [code for code in np.unique(codes).tolist() if kind_of(chr(code)) == kind_of(character)]
        return [codes == ord(character), np.isin(codes, of_its_kind), np.ones(len(codes), np.bool_)]


def _whole_characters(tokens: Iterable[bytes]) -> tuple[list[str], list[str]]:
    """The tokens that are text, and several completions of each that starts or ends inside a character."""
    whole, unbegun = [], []
    completed: list[str] = []
    for token in tokens:
        try:
            whole.append(token.decode())
        except UnicodeDecodeError:
            rest = token.lstrip(_CONTINUATION_BYTES)
            if rest == token:
                completed.extend(_finished(token))
            elif rest:
                unbegun.append((token[: -len(rest)], rest))
    by_ending = defaultdict(list)
    for character in dict.fromkeys("".join(whole + completed)):
        for start in range(1, len(character.encode())):
            by_ending[character.encode()[start:]].append(character)
    for ending, rest in unbegun:
        completed.extend(map("".join, product(by_ending[ending][:_BEGINNINGS_TRIED], _finished(rest))))
    return whole, completed


def _finished(data: bytes) -> Iterator[str]:
    endings = [b""]
    if found := _UNFINISHED.search(data):
        size = 2 + (found[0][0] >= 0xE0) + (found[0][0] >= 0xF0)
        endings = [bytes([byte]) * (size - len(found[0])) for byte in _CONTINUATION_BYTES[::4]]
    for ending in endings:
        with suppress(UnicodeDecodeError):
            yield (data + ending).decode()
