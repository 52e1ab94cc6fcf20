"""From one wrongly split text to the fault that it shows."""

import re
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

from pretok_bench.automata.equivalence import plainness
from pretok_bench.checking.examples import Examples
from pretok_bench.checking.spans import Evidence, Mismatch, character_edges
from pretok_bench.diagnose.shrink import SHORT_TEXT_CHARACTERS, Shrinker
from pretok_bench.diagnose.wording import quoted, wrong_split
from pretok_bench.display import code_points, visible
from pretok_bench.errors import CallError
from pretok_bench.unicode import sets
from pretok_bench.workers.batch import Batch, Split

_MAX_CLASSES_TRIED = 64
_FAMILIES = {"L": "letters", "M": "marks", "N": "numbers", "P": "punctuation", "S": "symbols"}


@dataclass(frozen=True)
class Fault:
    key: Hashable
    """Faults with equal keys are taken for one."""
    summary: str
    text: str
    mismatch: Mismatch
    remark: str = ""
    odd: frozenset[str] = frozenset()
    """The text's characters that the engine treats unlike the rest of their class."""
    confusion: tuple[str, str] | None = None
    """A character, and one of another class that the engine cannot tell it from."""
    pattern: re.Pattern[str] | None = None
    """What else fails alike, over texts that are spelled in the classes' examples."""


@lru_cache(maxsize=1 << 14)
def _category(character: str) -> str:
    return sets.category_of(ord(character))


def kind_of(character: str) -> tuple[str, bool]:
    """Splitters that go wrong on a character mostly do so on all of its kind."""
    return _category(character), character.isascii()


class FaultFinder:
    def __init__(
        self, examples: Examples, reference_split: Split, engine_split: Split, known: dict[str, Fault | None]
    ) -> None:
        """`known` is filled with the faults of shrunk texts, as many texts shrink to the same few."""
        self._examples, self._reference_split, self._engine_split, self._known = (
            examples,
            reference_split,
            engine_split,
            known,
        )

    def near(self, text: str, position: int) -> str | None:
        """The least stretch around the position that is still wrong, or None if not even the text is."""
        if self._first_wrong([text]) is None:
            return None
        shrinker = Shrinker(self._first_wrong, text)
        shrinker.narrow_to(position)
        return shrinker.text

    def fault_in(self, text: str) -> Fault | None:
        """None if the text is not wrong every time."""
        shrinker = Shrinker(self._first_wrong, text)
        shrinker.shorten()
        shrinker.simplify(self._examples.like, self._examples.filler)
        shrinker.shorten()
        fault = self._recalled(shrinker.text)
        if not fault or len(fault.text) > SHORT_TEXT_CHARACTERS:
            return fault
        # The plainer text is shown, but what the first one taught must not be lost.
        shrinker.prefer(self._plainer)
        plainer = self._recalled(shrinker.text)
        if plainer and plainer.pattern and fault.pattern:
            return replace(plainer, pattern=re.compile(f"{plainer.pattern.pattern}|{fault.pattern.pattern}"))
        if plainer and plainer.key == fault.key:
            return replace(plainer, confusion=fault.confusion, odd=fault.odd)
        return fault

    def _recalled(self, text: str) -> Fault | None:
        if text not in self._known:
            self._known[text] = self._fault_in_shrunk(text)
        return self._known[text]

    def _fault_in_shrunk(self, text: str) -> Fault | None:
        evidence = self._evidence([text])
        if not (evidence and evidence.wrong):
            return None
        mismatch = evidence.mismatch(0)
        position, has_edge = _edge(text, mismatch)
        key = (has_edge, 0 < position < len(text), frozenset(text[max(position - 1, 0) : position + 1]))
        fault = Fault(key, wrong_split(evidence, 0, mismatch.offset), text, mismatch)
        if len(text) > SHORT_TEXT_CHARACTERS:
            # Faults of one block size shrink to texts of about one length.
            order = (len(text.encode()).bit_length() + 1) // 4
            return replace(fault, key=("long", order), remark="it is wrong only in longer texts")
        odd = frozenset(character for character in text if character != self._examples.like(character))
        if confusion := self._confusion(text, odd):
            return self._confused(fault, *confusion)
        if odd:
            examples = " and ".join(sorted({_shown(self._examples.like(character)) for character in odd}))
            remark = f"it has a rule of its own for some characters that the model treats like {examples}"
            return replace(fault, key=frozenset(map(kind_of, odd)), remark=remark, odd=odd)
        return replace(fault, pattern=self._generalised(text, mismatch))

    def _plainer(self, character: str) -> list[str]:
        """For a letter, those of other classes. With any other swap the text could slip to another fault."""
        plainest = self._examples.plainest_first
        ahead = plainest[: plainest.index(character)] if character in plainest else []
        letters = [other for other in ahead if _category(other)[0] == _category(character)[0] == "L"]
        return sorted({_category(other): other for other in reversed(letters)}.values(), key=letters.index)

    def _confusion(self, text: str, odd: frozenset[str]) -> tuple[str, str] | None:
        """Which character, if it were of which class, would make the engine's split the right one."""
        examples = self._examples
        swaps = [
            (character, other)
            # The rarest character is the likeliest to be misread.
            for character in sorted(odd or {*text}, key=plainness, reverse=True)
            for other in examples.plainest_first[:_MAX_CLASSES_TRIED]
            if other != examples.like(character)
        ]
        (actual,) = character_edges(self._engine_split, [text])
        for (character, other), edges in zip(
            swaps,
            character_edges(self._reference_split, [text.replace(*swap) for swap in swaps]),
            strict=True,
        ):
            if edges == actual:
                # One text can agree by chance. The engine must treat the two alike wherever classes show.
                ones, others = (
                    [*examples.framed(each, character, other), each * 5, text.replace(character, each)]
                    for each in (character, other)
                )
                if character_edges(self._engine_split, ones) == character_edges(self._engine_split, others):
                    return character, other
        return None

    def _confused(self, fault: Fault, character: str, other: str) -> Fault:
        family, others_family = (_category(each)[0] for each in (character, other))
        fault = replace(fault, confusion=(character, other))
        if character != self._examples.like(character):
            # Beside a class of one script, the fault is in a range, which holds every family.
            key = (family if other.isascii() else "", other)
            remark = f"it treats some {_FAMILIES.get(key[0], 'characters')} like {_shown(other)}"
            return replace(fault, key=key, remark=remark, odd=frozenset(character))
        if _kind_name(character) != _kind_name(other):
            fault = replace(fault, remark=f"it treats {_named(character)} like {_shown(other)}")
        return replace(fault, key=frozenset([family, others_family]))

    def _generalised(self, text: str, mismatch: Mismatch) -> re.Pattern[str]:
        others = self._examples.plainest_first[:_MAX_CLASSES_TRIED]
        swaps = [(place, other) for place in range(len(text)) for other in others]
        texts = [text[:place] + other + text[place + 1 :] for place, other in swaps]
        alike = [{character} for character in text]
        for index, found in self._mismatches(texts).items():
            if _edge(texts[index], found) == _edge(text, mismatch):
                alike[swaps[index][0]].add(swaps[index][1])
        return re.compile("".join(f"[{re.escape(''.join(sorted(choices)))}]" for choices in alike))

    def _first_wrong(self, texts: Sequence[str]) -> str | None:
        evidence = self._evidence(texts)
        return texts[evidence.wrong[0]] if evidence and evidence.wrong else None

    def _mismatches(self, texts: Sequence[str]) -> dict[int, Mismatch]:
        if not (found := self._evidence(texts)):
            return {}
        return {index: found.mismatch(index) for index in found.wrong}

    def _evidence(self, texts: Sequence[str]) -> Evidence | None:
        try:
            return Evidence.of(Batch.encoded(texts), self._reference_split, self._engine_split)
        except CallError as error:
            if error.status == "timeout":
                raise
            return None


def _edge(text: str, mismatch: Mismatch) -> tuple[int, bool]:
    return len(text.encode()[: mismatch.offset].decode(errors="ignore")), mismatch.expected_has_edge


def _kind_name(character: str) -> str | None:
    category = _category(character)
    names = _FAMILIES | {"L": "caseless letters"}
    return {"Lu": "capitals", "Ll": "small letters"}.get(category) or names.get(category[0])


def _named(character: str) -> str:
    name = _kind_name(character)
    return f"{name} such as {_shown(character)}" if name else _shown(character)


def _shown(character: str) -> str:
    return code_points(character) if visible(character).startswith("\\u") else quoted(character)
