"""The conformance suite: texts that the marked DFA picks. Their splits come from a regex engine."""

import math
import random
import string
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from itertools import islice, product
from typing import TypeVar

import numpy as np

from pretok_bench import automata
from pretok_bench.automata.equivalence import representative
from pretok_bench.automata.marked import MarkedDfa
from pretok_bench.errors import UnsupportedError
from pretok_bench.models.chain import Model, Stage
from pretok_bench.syntax.dialect import Dialect
from pretok_bench.unicode.charset import CharSet
from pretok_bench.verify.probes import Probes, Word

T = TypeVar("T")

_MOST_CASES = 200_000
_MOST_CHARACTERS = 2_000_000
_MOST_EXTRA_STATES = 8
_COUNTS = (*range(2, 14), 16, 17, 21, 33, 65, 101, 129, 257)
_UTF8_LENGTHS = ((0, 0x80), (0x80, 0x800), (0x800, 0x10000), (0x10000, 0x110000))
_CATEGORY_SAMPLE = CharSet.from_ranges([(0, 0x2200), (0xE000, 0xE001)])
_ASCII = [chr(code) for code in range(0x80)]
_APOSTROPHES = "’‘ʼ´＇"
_OFTEN_SINGLED_OUT = [*_APOSTROPHES, *"“”…–—、。，／éßſİı\u212a\x85\xa0\u200b\u200d\u2028\u3000\ufeff\ufffd"]
_PRINTABLE = string.ascii_letters + string.digits + string.punctuation + " "
_CODE_POINTS_PER_TEXT = 512
_VECTOR_BYTES = 64
_PAGE_BYTES = 4096
_MOST_SLID_CHARACTERS = 24_000
_MOST_PAGE_CROSSINGS = 1024
_MOST_RUN_PAIRS = 400
# Longer than two pages, yet far from the limits of backtracking engines.
_RUN_BYTES = 8_500
_COMMON_CLASSES = Stage(r"\p{Lu}?\p{Ll}+|\p{L}+|\p{M}+|\p{N}+|\p{P}+|'| +|[\r\n]+|\s+", Dialect.ONIGURUMA)


def guiding_dfa(model: Model) -> tuple[MarkedDfa, str | None]:
    """The model's automaton; or else the nearest that there is, with a note that says so."""
    try:
        return automata.marked_dfa(model.stages), None
    except UnsupportedError as error:
        reason = f"the model has no automaton ({error})"
    kept: list[Stage] = []
    for stage in model.stages:
        with suppress(UnsupportedError):
            automata.marked_dfa([*kept, stage])
            kept.append(stage)
    guide = "its other stages" if kept else "a pattern of common classes"
    return automata.marked_dfa(kept or [_COMMON_CLASSES]), f"{reason}, so the texts come from {guide}"


class Suite:
    """The same texts on every run. Code points in `newer` have a part of their own, one to a text."""

    def __init__(self, dfa: MarkedDfa, newer: CharSet) -> None:
        self._dfa = dfa
        self._newer = newer
        self._probes = probes = Probes(dfa)
        self._members = [members - newer or members for members in dfa.classes]
        self._examples = [representative(members) for members in self._members]
        self._prefixes = [self._spell(word) for word in probes.prefixes]
        self._suffixes = [self._spell(word) for word in probes.suffixes]
        self._contexts = [probes.contexts(label) for label in range(probes.class_count)]
        quietest = min(
            range(probes.class_count),
            key=lambda label: (not self._examples[label].isalpha(), dfa.marks((label,) * 9)),
        )
        self.filler = self._examples[quietest] if self._examples[quietest].isascii() else "a"

    @cached_property
    def extra_states(self) -> int | None:
        """How many states more than the model a wrong splitter may have and still be caught for certain.

        None if the automaton is too large for every transition to be tried with every suffix.
        """
        depths = [
            depth
            for depth in range(_MOST_EXTRA_STATES + 1)
            if len(self._examples) ** (depth + 1) <= _allowance(self._prefixes, self._suffixes, depth + 1)
        ]
        return max(depths) if depths and self._probes.tells_all_states else None

    @property
    def tells_all_classes(self) -> bool:
        return all(complete for _, complete in self._contexts)

    def example_like(self, character: str) -> str:
        """The most readable character that the model treats as it does this one."""
        return self._examples[int(self._dfa.alphabet.class_ids_of(np.array(ord(character))))]

    def parts(self) -> dict[str, Iterator[str]]:
        """By name, with the short texts first."""
        return {
            "transitions": self._transitions(),
            "class-edges": self._class_edges(),
            "literals": self._literals(),
            "counts": self._counts(),
            "boundaries": self._boundaries(),
            "long-runs": self._long_runs(),
            "long-texts": self._long_texts(),
            "code-points": self._code_points(),
            "newer-code-points": self._newer_code_points(),
        }

    def _transitions(self) -> Iterator[str]:
        """Chow's W-method. It holds for marked texts, as one split decides all markings of its text."""
        yield ""
        for length in range((self.extra_states or 0) + 2):
            yield from self._between(["".join(word) for word in product(self._examples, repeat=length)])
        if self.extra_states is None:
            yield from self._between(self._pairs(self._examples))

    def _class_edges(self) -> Iterator[str]:
        yield from self._between(self._edges)
        # A splitter may part a class by general category, and only on one of the ways to a state.
        ways = [*self._prefixes, *self._examples]
        yield from _some_of(
            [ways, self._kinds, list(dict.fromkeys(self._suffixes + self._examples))], _MOST_CASES
        )
        yield from _some_of([["", self.filler], self._edges, self._edges], _MOST_CASES // 4)

    def _literals(self) -> Iterator[str]:
        """A splitter may single out characters that the model does not, and most likely ASCII ones."""
        yield from self._between(_ASCII + _OFTEN_SINGLED_OUT)
        yield from _some_of(
            [self._prefixes, self._pairs(string.ascii_lowercase), ["", "x"]], _MOST_CASES // 4
        )
        endings = [*string.ascii_lowercase, *self._pairs(string.ascii_lowercase)]
        yield from _some_of([["", "x", "X"], "'" + _APOSTROPHES, endings, ["", "x"]], _MOST_CASES)
        for pair in self._pairs(_PRINTABLE):
            yield from (pair * 2, f"x{pair}x")

    def _counts(self) -> Iterator[str]:
        runs = [example * count for count in _COUNTS for example in self._examples]
        yield from _some_of([self._prefixes, runs, ["", self.filler]], _MOST_CASES)
        yield from _some_of([runs, self._examples, ["", self.filler]], _MOST_CASES)
        yield from _some_of([[pair * 6 for pair in self._pairs(self._examples)], self._suffixes], _MOST_CASES)

    def _boundaries(self) -> Iterator[str]:
        cases = self._cases
        joined = "".join(_random().sample(cases, len(cases)))[:_MOST_SLID_CHARACTERS]
        for shift in range(_VECTOR_BYTES):
            yield self.filler * shift + joined
        crossings = [(case.encode(), cut) for case in cases for cut in range(min(len(case.encode()), 16) + 1)]
        chosen = _random().sample(crossings, min(len(crossings), _MOST_PAGE_CROSSINGS))
        for group, first_page in product(_groups(chosen, 16), (1, 2)):
            text = b""
            for page, (encoded, cut) in enumerate(group, first_page):
                text = text.ljust(page * _PAGE_BYTES - cut, self.filler.encode()) + encoded
            yield text.decode()
        # Short texts often take another path, so the cases also begin and end texts of many lengths.
        lengths = [*range(8, 330), *(page * _PAGE_BYTES + off for page in (1, 2) for off in range(-3, 4))]
        for index, case in enumerate(cases):
            padding = self.filler * (lengths[index % len(lengths)] - len(case.encode()))
            yield from (padding + case, case + padding)

    def _long_runs(self) -> Iterator[str]:
        for edge in self._edges[:_MOST_RUN_PAIRS]:
            yield edge * 600
        for example in self._examples:
            yield self.filler + _repeated(example, 2 * _RUN_BYTES)
        for pair in _some_of([self._examples, self._examples], _MOST_RUN_PAIRS):
            yield from (_repeated(pair[0], _RUN_BYTES) + pair[1], pair * 150)

    def _long_texts(self) -> Iterator[str]:
        rng = _random()
        fragments = [*self._cases, *self._edges, *(example * 5 for example in self._examples)]
        for size in (*[1_000] * 50, *[10_000] * 10, 70_000, 270_000):
            yield "".join(rng.choices(fragments, k=size))[:size]
        # Chunkers cut at line ends or spaces. Here nearly every such place lies inside a piece.
        for blank, size in (("\n", 2_200_000), ("\r\n", 140_000), (" \n", 140_000), (" ", 1_100_000)):
            yield _repeated(blank * 211 + self.filler, size)

    def _code_points(self) -> Iterator[str]:
        for members, example, (contexts, _) in zip(
            self._dfa.classes, self._examples, self._contexts, strict=True
        ):
            for context in contexts:
                before, after = self._spell(context.before), self._spell(context.after)
                characters = map(chr, members - self._newer)
                if context.chains:
                    for group in _groups(characters, _CODE_POINTS_PER_TEXT):
                        yield before + (after + before).join((example, *group, example)) + after
                else:
                    yield from (before + character + after for character in characters)

    def _newer_code_points(self) -> Iterator[str]:
        for members, example, (contexts, _) in zip(
            self._dfa.classes, self._examples, self._contexts, strict=True
        ):
            for context in contexts:
                before, after = self._spell(context.before), self._spell(context.after)
                neighbour = before + example + after if context.chains else ""
                for code in members & self._newer:
                    yield neighbour + before + chr(code) + after + neighbour

    @cached_property
    def _edges(self) -> list[str]:
        """Of each class, the ends of the first and the last range at each length in UTF-8."""
        codes = []
        for members, span in product(self._members, _UTF8_LENGTHS):
            ranges = (members & CharSet.from_ranges([span])).ranges
            codes += [code for start, stop in ranges[:1] + ranges[-1:] for code in (start, stop - 1)]
        return [*map(chr, dict.fromkeys(codes))]

    @cached_property
    def _kinds(self) -> list[str]:
        """Of each class, the first member in each general category. Every Python agrees on this old table."""
        kinds: dict[tuple[int, str], str] = {}
        for label, members in enumerate(self._members):
            for character in map(chr, members & _CATEGORY_SAMPLE):
                kinds.setdefault((label, unicodedata.ucd_3_2_0.category(character)), character)
        return [character for character in kinds.values() if character not in self._examples]

    @cached_property
    def _cases(self) -> list[str]:
        """A sample of the transitions, and each edge code point, that is small enough to slide."""
        prefixes = [prefix for prefix in self._prefixes if len(prefix) < _PAGE_BYTES // 8]
        return [*_some_of([prefixes, self._examples, self._suffixes], 4_000, 40_000), *self._edges]

    def _between(self, middles: Sequence[str]) -> Iterator[str]:
        return _some_of([self._prefixes, middles, self._suffixes], _MOST_CASES)

    def _spell(self, word: Word) -> str:
        return "".join(self._examples[label] for label in word)

    @staticmethod
    def _pairs(characters: Sequence[str]) -> list[str]:
        return [first + second for first in characters for second in characters]


def _some_of(
    choices: Sequence[Sequence[str]], most_cases: int, most_characters: int = _MOST_CHARACTERS
) -> Iterator[str]:
    """Each way to join one choice from every list or, where those are too many, a fair sample."""
    total = math.prod(map(len, choices))
    if not total:
        return iter(())
    allowed = min(most_cases, int(most_characters / max(1, sum(map(_mean_length, choices)))))
    if total <= allowed:
        return map("".join, product(*choices))
    rng = _random()
    return map("".join, zip(*(rng.choices(options, k=allowed) for options in choices), strict=True))


def _allowance(prefixes: Sequence[str], suffixes: Sequence[str], middle_length: int) -> int:
    """How many middles `_some_of` puts between all the prefixes and suffixes before it samples."""
    length = _mean_length(prefixes) + middle_length + _mean_length(suffixes)
    return min(_MOST_CASES, int(_MOST_CHARACTERS / length)) // (len(prefixes) * len(suffixes))


def _groups(items: Iterable[T], size: int) -> Iterator[list[T]]:
    stream = iter(items)
    while group := list(islice(stream, size)):
        yield group


def _mean_length(texts: Sequence[str]) -> float:
    return sum(map(len, texts)) / len(texts)


def _repeated(unit: str, size_bytes: int) -> str:
    return unit * (size_bytes // len(unit.encode()))


def _random() -> random.Random:
    return random.Random(0)
