"""Seeing the split of a library that only encodes, through a vocabulary that is grown to show it.

BPE ends only when no two neighbours in a piece can be merged. So where two neighbouring tokens are a merge
of the vocabulary, the library has cut between them. Where they are not, we make them one and encode again.
Each round about halves the tokens of a piece, and at the end each token is a piece.

Most libraries first look a whole piece up. For them one round will do, if its tokens are a good guess at the
pieces. The same rule confirms that round, so a wrong guess costs time and changes no answer.
"""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from itertools import pairwise

from pretok_bench.errors import CallError

Encode = Callable[[str], Sequence[int]]
Guess = Callable[[bytes], Sequence[bytes]]

# A piece of 4 GiB needs about 32, or twice as many with ill luck.
_MAX_ROUNDS = 64


class ProbeVocabulary:
    """Byte-level BPE. A token's id is its rank."""

    def __init__(self) -> None:
        self.tokens = [bytes([byte]) for byte in range(256)]
        self.merges: dict[tuple[int, int], int] = {}
        """To the token that each makes."""
        self._ids = {token: number for number, token in enumerate(self.tokens)}

    def add(self, token: bytes) -> int:
        number = self._ids.setdefault(token, len(self.tokens))
        if number == len(self.tokens):
            self.tokens.append(token)
        return number

    def merge(self, left: int, right: int) -> int:
        number = self.merges[left, right] = self.add(self.tokens[left] + self.tokens[right])
        return number

    def add_character(self, character: str) -> int:
        number, *rest = character.encode()
        for byte in rest:
            number = self.merge(number, byte)
        return number

    def shows_cuts_in(self, ids: Sequence[int]) -> bool:
        return all(map(self.merges.__contains__, pairwise(ids)))


Load = Callable[[ProbeVocabulary], Encode]


def pieces_of(texts: Sequence[str], load: Load, guess: Guess | None) -> list[list[str]]:
    found: dict[str, list[str]] = {}
    if guess:
        # A library may refuse tokens that no merge leads to.
        with suppress(CallError):
            found = _by_guessing(texts, load, guess)
    if rest := [text for text in dict.fromkeys(texts) if text not in found]:
        found |= _by_growing(rest, load)
    return [found[text] for text in texts]


def _by_guessing(texts: Sequence[str], load: Load, guess: Guess) -> dict[str, list[str]]:
    vocabulary = ProbeVocabulary()
    rows = [[*map(vocabulary.add, guess(text.encode()))] for text in texts]
    return _round(dict(zip(texts, rows, strict=True)), vocabulary, load)[0]


def _by_growing(texts: Sequence[str], load: Load) -> dict[str, list[str]]:
    vocabulary = ProbeVocabulary()
    characters = {character: vocabulary.add_character(character) for character in sorted(set("".join(texts)))}
    unsure: dict[str, Sequence[int]] = {text: [*map(characters.__getitem__, text)] for text in texts}
    found: dict[str, list[str]] = {}
    for _ in range(_MAX_ROUNDS):
        sure, unsure = _round(unsure, vocabulary, load)
        found |= sure
        if not unsure:
            return found
    raise CallError("error", "its ids are not those of BPE with the vocabulary that it was given")


def _round(
    rows: Mapping[str, Sequence[int]], vocabulary: ProbeVocabulary, load: Load
) -> tuple[dict[str, list[str]], dict[str, Sequence[int]]]:
    """Makes all neighbours merges and encodes. Gives the pieces that are now sure, and the others' ids."""
    for pair in sorted({pair for row in rows.values() for pair in pairwise(row)}):
        vocabulary.merge(*pair)
    encode, sure, unsure = load(vocabulary), {}, {}
    for text in rows:
        ids = _checked(encode(text), len(vocabulary.tokens))
        if vocabulary.shows_cuts_in(ids):
            sure[text] = _decoded(ids, vocabulary)
        else:
            unsure[text] = ids
    return sure, unsure


def _checked(ids: Sequence[int], size: int) -> Sequence[int]:
    ids = ids.tolist() if hasattr(ids, "tolist") else ids
    if not isinstance(ids, list | tuple) or not {*map(type, ids)} <= {int}:
        raise CallError("error", f"returned {ids!r:.40}, not a list of ids")
    if ids and not 0 <= min(ids) <= max(ids) < size:
        raise CallError("error", "returned an id that is not in the vocabulary that it was given")
    return ids


def _decoded(ids: Sequence[int], vocabulary: ProbeVocabulary) -> list[str]:
    try:
        return [vocabulary.tokens[number].decode() for number in ids]
    except UnicodeDecodeError:
        raise CallError("error", "cuts inside a character") from None
