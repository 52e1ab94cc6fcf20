"""Making a failing text as short and as plain as it can be while it still fails."""

from collections.abc import Callable, Iterable, Sequence
from itertools import product

FirstFailing = Callable[[Sequence[str]], str | None]

SHORT_TEXT_CHARACTERS = 15

_MAX_BYTES = 24_000_000
_BYTES_PER_CALL = 200_000
_MAX_CUTS = 32
_MAX_DISTINCT_CHARACTERS = 40


class Shrinker:
    """Delta debugging within a budget of bytes, so that the result is the same on every machine."""

    def __init__(self, first_failing: FirstFailing, text: str) -> None:
        self.text = text
        self._first_failing = first_failing
        self._bytes_left = _MAX_BYTES

    def narrow_to(self, position: int) -> None:
        """A shortcut for when the place of the fault is known."""
        text = self.text
        radii = [radius for radius in (1, 2, 3, 4, 8, 16, 64, 128, 1024) if radius < len(text)]
        # The least first, as a wider one may hold another fault.
        reaches = sorted(product(radii, repeat=2), key=sum)
        windows = [
            text[max(0, position - back) : position + on]
            for back, on in reaches
            if max(back, on) < 8 or back == on
        ]
        self._try(windows) or self._try(text[: position + radius] for radius in radii)

    def shorten(self) -> None:
        size = len(self.text) // 2
        while size:
            text = self.text
            starts = range(0, len(text), size)
            if len(starts) > _MAX_CUTS:
                starts = starts[:: len(starts) // 4]
            cuts = (text[:start] + text[start + size :] for start in (len(text) - size, *starts))
            if self._try(cuts):
                size = min(size, len(self.text) // 2)
            elif size > 8:
                size //= 2
            else:
                # A fault that counts may need exactly three characters gone at once.
                size -= 1

    def simplify(self, example_like: Callable[[str], str], filler: str) -> None:
        """Puts plain characters wherever the fault does not need others."""
        if len(self.text) > _MAX_DISTINCT_CHARACTERS:
            self._try([filler * len(self.text.encode())])
            self._try(filler * len(self.text[:-kept].encode()) + self.text[-kept:] for kept in (2, 8, 32))
        self._try(["".join(map(example_like, self.text))])
        for character in list(dict.fromkeys(self.text))[:_MAX_DISTINCT_CHARACTERS]:
            self._try([self.text.replace(character, example_like(character))])

    def prefer(self, plainer: Callable[[str], Iterable[str]]) -> None:
        for place, character in enumerate(self.text):
            self._try([self.text[:place] + other + self.text[place + 1 :] for other in plainer(character)])

    def _try(self, candidates: Iterable[str]) -> bool:
        pending: list[str] = []
        for candidate in candidates:
            if self._bytes_left <= 0:
                break
            if candidate and candidate != self.text:
                self._bytes_left -= len(candidate)
                pending.append(candidate)
            if len(pending) * len(candidate) >= _BYTES_PER_CALL:
                if self._adopt(pending):
                    return True
                pending = []
        return self._adopt(pending)

    def _adopt(self, candidates: Sequence[str]) -> bool:
        found = self._first_failing(list(dict.fromkeys(candidates))) if candidates else None
        if found is not None:
            self.text = found
        return found is not None
