"""Where a text may be cut in two, by whoever sees only a window on it, without changing any piece."""

import re
from collections.abc import Sequence
from functools import lru_cache
from itertools import accumulate
from typing import TYPE_CHECKING

import numpy as np

from pretok_bench.automata.arrays import Array
from pretok_bench.automata.marked import Mark
from pretok_bench.models.chain import SpecialToken, after_token
from pretok_bench.tables import compiler

if TYPE_CHECKING:
    from pretok_bench.splitter import Splitter

# Characters that are tried together. A cut is nearly always found in the first such stretch.
_STRETCH = 256
_UNKNOWN = -1

_scanners = lru_cache(maxsize=8)(compiler.plain_scanners)


def sure_cut(splitters: Sequence["Splitter"], window: bytes) -> int | None:
    """An offset at which, for each splitter, the two sides have the whole text's pieces, whatever is outside.

    The window may begin and end inside a character. Inside a long run there may be no such place.
    """
    if not all(map(_has_plain_tokens, splitters)):
        return None
    text = window.decode(errors="surrogateescape")
    tokens = [token for splitter in splitters for token in splitter._special_tokens]
    # A token may begin in a character of which the window has only the last three bytes.
    margin = max((len(token.content) + 3 for token in tokens), default=0)
    for start in range(margin, len(text) - margin, _STRETCH // 2):
        stop = min(start + _STRETCH, len(text) - margin)
        if tokens:
            start, stop = _clear_of_tokens(text, start, stop, tokens, margin)
        stretch = text[start:stop]
        # Bytes that are no character stand for text that is not known.
        if any("\udc80" <= character <= "\udcff" for character in stretch):
            continue
        if cuts := set.intersection(*(_cuts_before_normalizing(each, stretch) for each in splitters)):
            return len(text[: start + min(cuts)].encode(errors="surrogateescape"))
    return None


def _has_plain_tokens(splitter: "Splitter") -> bool:
    """Its tokens show in the text as given, and how a text is split does not depend on an earlier one."""
    model, tokens = splitter._model, splitter._special_tokens
    is_rewritten = model.normalizer or (model.prefix and model.prefix.from_normalizer)
    if is_rewritten and any(token.normalized for token in tokens):
        return False
    return not tokens or after_token(model.stages) == model.stages


def _cuts_before_normalizing(splitter: "Splitter", stretch: str) -> set[int]:
    normalizer = splitter._normalizer
    if not normalizer:
        return _cuts(splitter, stretch)
    if not normalizer.separators:
        return set()
    # The first part and the last may go on outside the stretch.
    first, *parts = re.split(f"([{normalizer.separators.decode()}])", stretch)
    normalized = [*map(normalizer.of_str, parts[:-1])]
    cuts = _cuts(splitter, "".join(normalized))
    places = zip(accumulate(map(len, parts)), accumulate(map(len, normalized)), strict=False)
    return {len(first) + given for given, moved in places if moved in cuts}


def _clear_of_tokens(
    text: str, start: int, stop: int, tokens: Sequence[SpecialToken], margin: int
) -> tuple[int, int]:
    """The part that no token touches, or takes as white space. Empty if a token is near."""
    nearby, stretch = text[start - margin : stop + margin], text[start:stop]
    if any(token.content in nearby for token in tokens):
        return start, start
    # `strip` takes all that is White_Space, and a few controls besides.
    first = stop - len(stretch.lstrip())
    return first, first + len(stretch.strip())


def _cuts(splitter: "Splitter", text: str) -> set[int]:
    code_points = np.array(list(map(ord, text)), np.int64)
    scanners = _scanners(splitter._model.stages)
    marks, classes = scanners.marks, scanners.alphabet.class_ids_of(code_points).tolist()
    lefts = _certain_states(scanners.left, classes)
    rights = _certain_states(scanners.right, classes[::-1])[::-1]

    def right_side_agrees(at: int) -> bool:
        """Its left scanner starts afresh, and must give the same marks until it meets the true one."""
        fresh = 0
        while fresh != lefts[at]:
            if rights[at] == _UNKNOWN or marks[fresh, rights[at]] != marks[lefts[at], rights[at]]:
                return False
            if at == len(classes):
                return False
            fresh, at = scanners.left[fresh, classes[at]], at + 1
        return True

    def left_side_agrees(at: int) -> bool:
        fresh = 0
        while fresh != rights[at]:
            if at == 0 or lefts[at - 1] == _UNKNOWN:
                return False
            fresh, at = scanners.right[fresh, classes[at - 1]], at - 1
            if marks[lefts[at], fresh] != marks[lefts[at], rights[at]]:
                return False
        return True

    known = (at for at in range(1, len(classes)) if _UNKNOWN not in (lefts[at], rights[at]))
    return {
        at
        for at in known
        if marks[lefts[at], rights[at]] != Mark.CONTINUE and right_side_agrees(at) and left_side_agrees(at)
    }


def _certain_states(transitions: Array, classes: list[int]) -> list[int]:
    """Before each character and after the last: the scanner's state, if it is the same from any start."""
    possible = np.arange(len(transitions))
    states = [_UNKNOWN if len(possible) > 1 else 0]
    for class_id in classes:
        possible = transitions[possible, class_id]
        states.append(int(possible[0]) if (possible == possible[0]).all() else _UNKNOWN)
    return states
