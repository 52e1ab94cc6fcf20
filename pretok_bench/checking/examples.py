"""Readable characters for a model's classes, and frames in which a character shows its class."""

from contextlib import suppress
from functools import cached_property

import numpy as np

from pretok_bench.automata.equivalence import plainness, representative
from pretok_bench.automata.marked import MarkedDfa
from pretok_bench.checking.probes import Frame, Probes, Word
from pretok_bench.errors import UnsupportedError
from pretok_bench.models.chain import Model, Stage
from pretok_bench.syntax.dialect import Dialect
from pretok_bench.tables import compiler
from pretok_bench.unicode.charset import CharSet

_COMMON_CLASSES = Stage(r"\p{Lu}?\p{Ll}+|\p{L}+|\p{M}+|\p{N}+|\p{P}+|'| +|[\r\n]+|\s+", Dialect.ONIGURUMA)


def guiding_dfa(model: Model) -> tuple[MarkedDfa, str | None]:
    """The model's automaton; or else the nearest that there is, with a note that says so."""
    try:
        return compiler.marked_dfa(model.stages), None
    except UnsupportedError as error:
        reason = f"the model has no automaton ({error})"
    kept: list[Stage] = []
    for stage in model.stages:
        with suppress(UnsupportedError):
            compiler.marked_dfa([*kept, stage])
            kept.append(stage)
    guide = "its other stages" if kept else "a pattern of common classes"
    return compiler.marked_dfa(kept or [_COMMON_CLASSES]), f"{reason}, so the texts come from {guide}"


class Examples:
    """An example is in `avoided` only if its whole class is."""

    def __init__(self, dfa: MarkedDfa, avoided: CharSet, caveat: str | None = None) -> None:
        self.dfa = dfa
        self.caveat = caveat
        """If the automaton is not the model's own, a note that says so."""
        self.members = [members - avoided or members for members in dfa.classes]
        self.characters = [representative(members) for members in self.members]
        """By class."""
        self.plainest_first = sorted((c for c in self.characters if ord(c) not in avoided), key=plainness)
        quietest = min(
            range(len(self.characters)),
            key=lambda class_id: (not self.characters[class_id].isalpha(), dfa.marks((class_id,) * 9)),
        )
        self.filler = self.characters[quietest] if self.characters[quietest].isascii() else "a"
        self._frames: dict[int, tuple[list[Frame], bool]] = {}

    @cached_property
    def probes(self) -> Probes:
        return Probes(self.dfa)

    def class_id(self, character: str) -> int:
        return int(self.dfa.alphabet.class_ids_of(np.array(ord(character))))

    def like(self, character: str) -> str:
        """The most readable character that the model treats as it does this one."""
        return self.characters[self.class_id(character)]

    def spell(self, word: Word) -> str:
        return "".join(self.characters[class_id] for class_id in word)

    def frames(self, class_id: int) -> tuple[list[Frame], bool]:
        """As `Probes.frames`."""
        if class_id not in self._frames:
            self._frames[class_id] = self.probes.frames(class_id)
        return self._frames[class_id]

    def framed(self, character: str, *as_if: str) -> list[str]:
        """Texts that would show if the character were of another class than any of `as_if`."""
        texts = []
        for other in dict.fromkeys(map(self.like, as_if)):
            for frame in self.frames(self.class_id(other))[0]:
                before, after = self.spell(frame.before), self.spell(frame.after)
                neighbour = before + other + after if frame.chains else ""
                texts.append(neighbour + before + character + after + neighbour)
        return texts
