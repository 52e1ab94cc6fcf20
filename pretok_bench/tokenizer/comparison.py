"""Whether two models cut every text into the same pieces, with their prefixes and normalizers.

Splits are compared as automata, which decides. Prefixes and normalizers are equal if they are the same once
spelt alike, and different if a text shows it. Anything else is left undecided.
"""

import unicodedata
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache, cached_property
from itertools import chain, islice, product
from typing import Any, Literal

import numpy as np

from pretok_bench import syntax
from pretok_bench.automata.equivalence import plainness, representative, shortest_difference, shortest_dropped
from pretok_bench.automata.marked import Mark, MarkedDfa
from pretok_bench.errors import UnsupportedError
from pretok_bench.models.chain import Behavior, Model, Stage, without_prefix
from pretok_bench.models.formats import normalizers, rewriting
from pretok_bench.syntax import tree
from pretok_bench.syntax.dialect import Dialect
from pretok_bench.tables.compiler import marked_dfa
from pretok_bench.tokenizer.normalizer import Normalizer
from pretok_bench.unicode.charset import CharSet

_NOTHING = CharSet()
_PROBES = ("a", "A", " ", "a a", " a", "a ", "a  a", "é", "e\u0301", "ﬁ", "²", "a中a", "a\na", "a\ta")
_MAX_EXAMPLES_TRIED = 100
_MAX_SHORT_TEXTS = 10_000
# The later planes hold nothing that a normalizer changes.
_CHANGEABLE = range(0x30000)


@dataclass(frozen=True)
class Witness:
    """A text on which the models differ."""

    part: Literal["split", "prefix", "normalizer"]
    text: str
    pieces: tuple[list[str], list[str]]
    """By each model. They show the prefix, unless it is the split that differs."""


class ModelPair:
    """Normalizers count if both models are whole tokenizers, unless `raw`."""

    def __init__(self, a: Model, b: Model, raw: bool = False) -> None:
        self.are_whole = not raw and a.normalizer is not None and b.normalizer is not None
        if not self.are_whole:
            if not raw:
                a, b = map(without_idle_split, (a, b))
            a, b = (replace(model, normalizer=(), space_replacement="") for model in (a, b))
        elif a.space_replacement == b.space_replacement:
            a, b = (replace(model, space_replacement="") for model in (a, b))
        else:
            a, b = map(_replacing_spaces_first, (a, b))
        self._sides = _DividedModel(a), _DividedModel(b)
        self.dfas = marked_dfa(a.stages), marked_dfa(b.stages)
        self.normalize_alike = a.space_replacement == b.space_replacement and _have_equal_steps(*self._sides)
        self.normalizer = self._sides[0].normalizer
        """The first model's, as far as it counts."""

    @cached_property
    def absent(self) -> CharSet:
        """Characters that are in no normalized text."""
        return _absent_after(self.normalizer)

    def witness(self, ignored: CharSet = _NOTHING) -> Witness | None:
        """None if they are equal on texts with no ignored character. Raises UnsupportedError if undecided."""
        if not self.normalize_alike:
            texts = chain(self._replaced_texts(), self._short_texts(), map(chr, _assigned()))
            # Best is a text that the normalizers themselves treat differently.
            texts = chain(filter(self.is_normalized_differently, texts), self._short_texts())
            if found := self._first_witness("normalizer", texts, ignored):
                return found
            raise _undecided("their normalizers are not the same, but no text was found that shows it")
        found, is_decided = self._split_witness(ignored)
        if found:
            return found
        if not self._prefixes_are_alike(ignored):
            if found := self._prefix_witness(ignored):
                return found
            raise UnsupportedError(
                "cannot decide: their prefixes are not the same, but no text was found that shows it"
            )
        if not is_decided:
            raise _undecided("their splits differ, but on no text that was found to survive the normalizer")
        return None

    def _split_witness(self, ignored: CharSet) -> tuple[Witness | None, bool]:
        """A text that is cut differently once it is normalized, and whether finding none is a proof."""
        if self.dfas[0].to_bytes() == self.dfas[1].to_bytes():
            return None, True
        avoided = ignored | self.absent
        for attempt in range(_MAX_EXAMPLES_TRIED):
            text = shortest_difference(*self.dfas, ignored=avoided)
            if text is None:
                return None, attempt == 0
            if self.cut_differently(text):
                return Witness("split", text, self.cut(text)), True
            avoided |= CharSet.of(max(text, key=plainness))
        return None, False

    def cut(self, text: str) -> tuple[list[str], list[str]]:
        normalized = self.normalizer.of_str(text)
        return self.dfas[0].split(normalized), self.dfas[1].split(normalized)

    def cut_differently(self, text: str) -> bool:
        normalized = self.normalizer.of_str(text)
        return _marks(self.dfas[0], normalized) != _marks(self.dfas[1], normalized)

    def is_normalized_differently(self, text: str) -> bool:
        a, b = (side.with_spaces_replaced(side.normalizer.of_str(text)) for side in self._sides)
        return a != b

    def _prefixes_are_alike(self, ignored: CharSet) -> bool:
        a, b = self._sides
        if not a.prefix or not b.prefix:
            return a.prefix == b.prefix
        if a.prefix.text != b.prefix.text:
            return False
        has_later_texts = self._token() or a.has_earlier or b.has_earlier or self.normalizer.may_move_start()
        if a.prefix.first_only != b.prefix.first_only and has_later_texts:
            return False
        ignored = (ignored | self.absent) - CharSet.of(a.prefix.text)
        return CharSet.of(a.prefix.unless) ^ CharSet.of(b.prefix.unless) <= ignored and all(
            shortest_difference(one, other, ignored=ignored) is None
            for one, other in ((a.earlier, b.earlier), (a.later_as_used, b.later_as_used))
        )

    def _prefix_witness(self, ignored: CharSet) -> Witness | None:
        found = self._first_witness("prefix", self._short_texts(), ignored)
        if not found and (token := self._token()):
            return self._first_witness("prefix", _PROBES, ignored, token)
        return found

    def _token(self) -> str:
        """A special token of both models if they share one, after which a text begins anew."""
        a, b = ([token.content for token in side.model.special_tokens] for side in self._sides)
        return min(set(a) & set(b) or {*a, *b}, key=lambda token: (len(token), token), default="")

    def _first_witness(
        self, part: Literal["prefix", "normalizer"], texts: Iterable[str], ignored: CharSet, token: str = ""
    ) -> Witness | None:
        for text in texts:
            if any(ord(character) in ignored for character in text):
                continue
            a, b = (side.pieces(text, is_first=not token) for side in self._sides)
            if a != b:
                return Witness(part, token + text, ([token, *a], [token, *b]) if token else (a, b))
        return None

    def _short_texts(self) -> Iterator[str]:
        yield from _PROBES
        if text := shortest_difference(*self.dfas):
            yield text
        characters = {representative(members) for dfa in self.dfas for members in dfa.classes}
        characters.update(*(side.prefix.unless for side in self._sides if side.prefix))
        alphabet = sorted(characters, key=plainness)
        words = chain.from_iterable(product(alphabet, repeat=length) for length in (1, 2, 3))
        yield from map("".join, islice(words, _MAX_SHORT_TEXTS))

    def _replaced_texts(self) -> Iterator[str]:
        for step in chain.from_iterable(side.normalizer.steps for side in self._sides):
            text: str | None = None
            match step:
                case {"pattern": {"String": literal}}:
                    text = str(literal)
                case {"pattern": {"Regex": str(regex)}}:
                    with suppress(UnsupportedError):
                        text = shortest_dropped(
                            marked_dfa([Stage(regex, Dialect.ONIGURUMA, Behavior.REMOVED)])
                        )
            if text:
                yield from (f"a{text}a", text, text + text)


class _DividedModel:
    """One model, divided at its prefix."""

    def __init__(self, model: Model) -> None:
        self.model, self.prefix, self.normalizer = model, model.prefix, Normalizer(model.normalizer)
        self._place = model.prefix_place
        self.has_earlier = self._place > 0

    @cached_property
    def earlier(self) -> MarkedDfa:
        return marked_dfa(self.model.stages[: self._place])

    @cached_property
    def later(self) -> MarkedDfa:
        return marked_dfa(without_prefix(self.model.stages[self._place :]))

    @property
    def later_as_used(self) -> MarkedDfa:
        """Where a text with the prefix would get no second one, the prefixed stages show its cuts too."""
        if self.prefix and not self.prefix.first_only and self.prefix.text[0] in self.prefix.unless:
            return marked_dfa(self.model.stages[self._place :])
        return self.later

    def pieces(self, text: str, is_first: bool) -> list[str]:
        """As the vocabulary gets them."""
        normalized = self.normalizer.of_str(text)
        first_mark = _marks(self.earlier, normalized) // len(Mark) ** max(len(normalized) - 1, 0)
        is_first, pieces = is_first and first_mark != Mark.DROP, []
        for outer in self.earlier.split(normalized):
            pieces += self.later.split((self.prefix.before(outer, is_first) if self.prefix else "") + outer)
            is_first = False
        return [*map(self.with_spaces_replaced, pieces)]

    def with_spaces_replaced(self, text: str) -> str:
        return text.replace(" ", self.model.space_replacement or " ")


def without_idle_split(model: Model) -> Model:
    """With no stages, if its normalizer has replaced all that they would cut at."""
    normalizer = Normalizer(model.normalizer)
    only_replaces = normalizer and all(map(normalizers.literal_replacement, normalizer.steps))
    if not only_replaces or model.prefix:
        return model
    absent = _absent_after(normalizer)
    is_idle = shortest_difference(marked_dfa(model.stages), marked_dfa(()), ignored=absent) is None
    return replace(model, stages=()) if is_idle else model


def _have_equal_steps(a: _DividedModel, b: _DividedModel) -> bool:
    ones, others = a.normalizer.steps, b.normalizer.steps
    return len(ones) == len(others) and all(map(_is_same_step, ones, others))


def _is_same_step(one: normalizers.Step, other: normalizers.Step) -> bool:
    """Two regexes of a Replace are the same if they find the same matches, none of them empty."""
    if one == other:
        return True
    regexes = [step.get("pattern", {}).get("Regex") for step in (one, other)]
    if None in regexes or one["content"] != other["content"]:
        return False
    try:
        if any(tree.can_be_empty(syntax.meaning(regex, Dialect.ONIGURUMA)) for regex in regexes):
            return False
        matches = ([Stage(regex, Dialect.ONIGURUMA, Behavior.REMOVED, invert=True)] for regex in regexes)
        return shortest_difference(*map(marked_dfa, matches)) is None
    except UnsupportedError:
        return False


def _absent_after(normalizer: Normalizer) -> CharSet:
    absent = _NOTHING
    for step in normalizer.steps:
        old, new = normalizers.literal_replacement(step) or ("", "")
        if old:
            absent = (absent | CharSet.of(old) if len(old) == 1 else absent) - CharSet.of(new)
        else:
            absent = _changed_by(step["type"])
    return absent


def _replacing_spaces_first(model: Model) -> Model:
    """Metaspace replaces spaces as a normalizer would, if no stage can tell the difference."""
    new = model.space_replacement
    if not new or not all(rewriting.ignores_replacement(stage, " ", new) for stage in model.stages):
        return model
    if model.prefix and " " in model.prefix.text:
        return model
    steps, step = model.normalizer or (), normalizers.as_json([normalizers.replacing(" ", new)])
    return replace(model, normalizer=steps if steps[-1:] == step else steps + step, space_replacement="")


def _marks(dfa: MarkedDfa, text: str) -> int:
    return dfa.marks(dfa.alphabet.class_ids_of(np.array([*map(ord, text)], np.int32)).tolist())


def _assigned() -> Iterator[int]:
    return (code for code in _CHANGEABLE if unicodedata.category(chr(code)) not in ("Cn", "Cs", "Co"))


@cache
def _changed_by(kind: Any) -> CharSet:
    """What a normal form or Lowercase changes, it never gives. Python only says where to look."""
    if kind == "Lowercase":
        likely = [code for code in _CHANGEABLE if chr(code).lower() != chr(code)]
    elif kind in normalizers.FORMS:
        likely = [code for code in _CHANGEABLE if not unicodedata.is_normalized(kind, chr(code))]
    else:
        return _NOTHING
    normalizer = Normalizer(normalizers.as_json([{"type": kind}]))
    return CharSet.of("".join(text for text in map(chr, likely) if normalizer.of_str(text) != text))


def _undecided(reason: str) -> UnsupportedError:
    return UnsupportedError(f"cannot decide: {reason}; --raw, or raw=True, compares only the splits")
