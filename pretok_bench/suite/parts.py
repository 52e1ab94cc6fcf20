"""The conformance suite: texts that the marked DFA chooses. Their splits come from a regex engine."""

import string
import unicodedata
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import chain, product

from pretok_bench.checking.drift import newer_code_points
from pretok_bench.checking.examples import Examples
from pretok_bench.suite import fast_paths, sampling
from pretok_bench.suite.fast_paths import ASCII, UTF8_LENGTHS
from pretok_bench.suite.sampling import pairs, repeated, seeded
from pretok_bench.unicode.charset import CharSet

_MAX_CASES = 200_000
_CHARACTERS_PER_CASE = 10
_MAX_EXTRA_STATES = 8
# The light suite has this share of the cases in most parts.
_LIGHT_SHARE = 16
_COUNTS = (*range(2, 14), 16, 17, 21, 33, 65, 101, 129, 257)
_CATEGORY_SAMPLE = CharSet.from_ranges([(0, 0x2200), (0xE000, 0xE001)])
_APOSTROPHES = "’‘ʼ´＇"
_OFTEN_SINGLED_OUT = [*_APOSTROPHES, *"“”…–—、。，／éßſİı\u212a\x85\xa0\u200b\u200d\u2028\u3000\ufeff\ufffd"]
_PRINTABLE = string.ascii_letters + string.digits + string.punctuation + " "
_CODE_POINTS_PER_TEXT = 512
_VECTOR_BYTES = 64
_PAGE_BYTES = 4096
_MAX_SLID_CHARACTERS = 24_000
_MAX_PAGE_CROSSINGS = 1024
_MAX_RUN_PAIRS = 400
# Longer than two pages, yet far from the limits of backtracking engines.
_RUN_BYTES = 8_500
_PAST_16_BITS = 66_000
# A surrogate, which no text holds.
_HOLE = "\ud800"


class Suite:
    """The same texts on every run. Code points newer than our Unicode have a part of their own.

    The light suite is for engines that take long over each distinct piece.
    """

    def __init__(self, examples: Examples, *, light: bool = False) -> None:
        self.examples = examples
        self._dfa = examples.dfa
        self._newer = newer_code_points()
        self._share = _LIGHT_SHARE if light else 1
        self._max_cases = _MAX_CASES // self._share
        self._examples, self._filler = examples.characters, examples.filler

    @cached_property
    def extra_states(self) -> int | None:
        """How many states more than the model a wrong splitter may have and still be caught for certain.

        None if the automaton is too large for every transition to be tried with every suffix.
        """
        depths = [
            depth
            for depth in range(_MAX_EXTRA_STATES + 1)
            if len(self._examples) ** (depth + 1) <= self._allowance(depth + 1)
        ]
        return max(depths) if depths and self.examples.probes.tells_all_states else None

    @property
    def tells_all_classes(self) -> bool:
        return all(self.examples.frames(class_id)[1] for class_id in range(len(self._examples)))

    def parts(self) -> dict[str, Iterator[str]]:
        """By name, with those first that find most for their cost."""
        parts = {
            "samples": self._samples(),
            "transitions": self._transitions(),
            "literals": self._literals(),
            "ascii-blocks": self._ascii_blocks(),
            "class-edges": self._class_edges(),
            "counts": self._counts(),
            "script-blocks": fast_paths.script_blocks(self.examples, self._share),
            "boundaries": self._boundaries(),
            "long-runs": self._long_runs(),
            "long-texts": self._long_texts(),
            "code-points": self._code_points(),
            "newer-code-points": self._newer_code_points(),
        }
        if self._share > 1:
            del parts["long-texts"]
        return parts

    def _samples(self) -> Iterator[str]:
        """A little of everything, for an engine that is too slow for more."""
        yield ""
        odd = [*dict.fromkeys([*self._kinds, *self._edges, *_OFTEN_SINGLED_OUT])]
        runs = [example * count for count in (1, 4) for example in self._examples]
        yield from self._some_of([self._examples, runs, ["", self._filler]], share=100)
        yield from (character * 4 for character in odd)
        for character in [*odd, *ASCII]:
            yield from self.examples.framed(character, character)

    def _transitions(self) -> Iterator[str]:
        """Chow's W-method. It holds for marked texts, as one split decides all markings of its text."""
        yield ""
        for length in range((self.extra_states or 0) + 2):
            yield from self._between(["".join(word) for word in product(self._examples, repeat=length)])
        if self.extra_states is None:
            yield from self._between(pairs(self._examples))

    def _class_edges(self) -> Iterator[str]:
        yield from self._between(self._edges)
        # A splitter may part a class by general category, and only on one of the ways to a state.
        ways = [*self._prefixes, *self._examples]
        yield from self._some_of([ways, self._kinds, list(dict.fromkeys(self._suffixes + self._examples))])
        yield from self._some_of([["", self._filler], self._edges, self._edges], share=4)

    def _literals(self) -> Iterator[str]:
        """A splitter may single out characters that the model does not, and most likely ASCII ones."""
        yield from self._between(ASCII + _OFTEN_SINGLED_OUT)
        yield from self._contractions()
        yield from self._some_of([self._prefixes, pairs(string.ascii_lowercase), ["", "x"]], share=4)
        endings = [*string.ascii_lowercase, *pairs(string.ascii_lowercase)]
        yield from self._some_of([["", "x", "X"], _APOSTROPHES, endings, ["", "x"]])
        for pair in pairs(_PRINTABLE)[:: self._share]:
            yield from (pair * 2, f"x{pair}x")

    def _contractions(self) -> Iterator[str]:
        """In every case, and with the two letters outside ASCII that fold into it."""
        letters = string.ascii_letters + "ſ\u212a"
        yield from map("".join, product(["", "x", "X"], "'", letters, ["", "x", "X"]))
        yield from self._some_of([["", "x", "X"], "'", pairs(letters), ["", "x"]])

    def _ascii_blocks(self) -> Iterator[str]:
        prefixes, examples, suffixes = (
            [text for text in texts if text.isascii()]
            for texts in (self._prefixes, self._examples, self._suffixes)
        )
        runs = [example * count for count in _COUNTS[:14] for example in examples]
        cases = chain(
            self._some_of([prefixes, ASCII, suffixes], share=4),
            self._some_of([prefixes, pairs(examples), suffixes], share=4),
            self._some_of([prefixes, runs, ["", self._filler]], share=16),
            self._some_of([ASCII, ASCII]),
            self._contractions(),
        )
        yield from fast_paths.ascii_blocks(self.examples, [*cases][:: 1 + self._share // 4])

    def _counts(self) -> Iterator[str]:
        runs = [example * count for count in _COUNTS for example in self._examples]
        yield from self._some_of([self._prefixes, runs, ["", self._filler]])
        yield from self._some_of([runs, self._examples, ["", self._filler]])
        yield from self._some_of([[pair * 6 for pair in pairs(self._examples)], self._suffixes])

    def _boundaries(self) -> Iterator[str]:
        cases, filler = self._cases, self._filler
        joined = "".join(seeded().sample(cases, len(cases)))[: _MAX_SLID_CHARACTERS // self._share]
        for shift in range(_VECTOR_BYTES):
            yield filler * shift + joined
        crossings = [(case.encode(), cut) for case in cases for cut in range(min(len(case.encode()), 16) + 1)]
        chosen = seeded().sample(crossings, min(len(crossings), _MAX_PAGE_CROSSINGS))
        for group, first_page in product(sampling.groups(chosen if self._share == 1 else (), 16), (1, 2)):
            text = b""
            for page, (encoded, cut) in enumerate(group, first_page):
                text = text.ljust(page * _PAGE_BYTES - cut, filler.encode()) + encoded
            yield text.decode()
        # Short texts often take another path, so the cases also begin and end texts of many lengths.
        lengths = [*range(8, 330), *(page * _PAGE_BYTES + off for page in (1, 2) for off in range(-3, 4))]
        for index, case in enumerate(cases[:: self._share]):
            padding = filler * (lengths[index % len(lengths)] - len(case.encode()))
            yield from (padding + case, case + padding)

    def _long_runs(self) -> Iterator[str]:
        for edge in self._edges[: _MAX_RUN_PAIRS : self._share]:
            yield edge * 600
        if self._share > 1:
            return
        for example in self._examples:
            yield self._filler + repeated(example, 2 * _RUN_BYTES)
        for pair in sampling.some_of([self._examples] * 2, _MAX_RUN_PAIRS, 2 * _MAX_RUN_PAIRS):
            yield from (repeated(pair[0], _RUN_BYTES) + pair[1], pair * 150)
        for example in self._examples:
            # Only where it makes one piece: a model that counts may look ahead from each, in quadratic time.
            if len(self._dfa.split(example * 300)) == 1:
                yield f"{example * _PAST_16_BITS}{self._filler} 1"

    def _long_texts(self) -> Iterator[str]:
        rng = seeded()
        fragments = [*self._cases, *self._edges, *(example * 5 for example in self._examples)]
        for size in (*[1_000] * 50, *[10_000] * 10, 70_000, 270_000):
            yield "".join(rng.choices(fragments, k=size))[:size]
        # The characters that are often singled out, in each state, are else in short texts only.
        odd = [*dict.fromkeys([*_OFTEN_SINGLED_OUT, *self._kinds])]
        cases = self._some_of([self._prefixes, odd, self._suffixes], share=8)
        yield from map("\n".join, sampling.groups(cases, 2_000))
        # Chunkers cut at line ends or spaces. Here nearly every such place lies inside a piece.
        for blank, size in (("\n", 2_200_000), ("\r\n", 140_000), (" \n", 140_000), (" ", 1_100_000)):
            yield repeated(blank * 211 + self._filler, size)

    def _code_points(self) -> Iterator[str]:
        for class_id, (members, example) in enumerate(zip(self._dfa.classes, self._examples, strict=True)):
            codes = self._thinned(members - self._newer)
            for frame in self.examples.frames(class_id)[0]:
                before, after = self.examples.spell(frame.before), self.examples.spell(frame.after)
                if frame.chains:
                    for group in sampling.groups(map(chr, codes), _CODE_POINTS_PER_TEXT):
                        yield before + (after + before).join((example, *group, example)) + after
                else:
                    yield from (before + character + after for character in map(chr, codes))

    def _newer_code_points(self) -> Iterator[str]:
        for members, example in zip(self._dfa.classes, self._examples, strict=True):
            codes = self._thinned(members & self._newer)
            for framed in self.examples.framed(_HOLE, example):
                yield from (framed.replace(_HOLE, chr(code)) for code in codes)

    def _thinned(self, codes: CharSet) -> CharSet:
        """For the light suite, the ends of each range and a few code points between."""
        if self._share == 1:
            return codes
        kept = (code for start, stop in codes.ranges for code in (*range(start, stop, 251), stop - 1))
        return CharSet.of("".join(map(chr, kept)))

    @cached_property
    def _prefixes(self) -> list[str]:
        return [*map(self.examples.spell, self.examples.probes.prefixes)]

    @cached_property
    def _suffixes(self) -> list[str]:
        return [*map(self.examples.spell, self.examples.probes.suffixes)]

    @cached_property
    def _edges(self) -> list[str]:
        """Of each class, the ends of the first and the last range at each length in UTF-8."""
        codes = []
        for members, span in product(self.examples.members, UTF8_LENGTHS):
            ranges = (members & CharSet.from_ranges([span])).ranges
            codes += [code for start, stop in ranges[:1] + ranges[-1:] for code in (start, stop - 1)]
        return [*map(chr, dict.fromkeys(codes))]

    @cached_property
    def _kinds(self) -> list[str]:
        """Of each class, the first member in each general category. Every Python agrees on this old table."""
        kinds: dict[tuple[int, str], str] = {}
        for class_id, members in enumerate(self.examples.members):
            for character in map(chr, members & _CATEGORY_SAMPLE):
                kinds.setdefault((class_id, unicodedata.ucd_3_2_0.category(character)), character)
        return [character for character in kinds.values() if character not in self._examples]

    @cached_property
    def _cases(self) -> list[str]:
        """A sample of the transitions, and each edge code point, that is small enough to slide."""
        prefixes = [prefix for prefix in self._prefixes if len(prefix) < _PAGE_BYTES // 8]
        return [*sampling.some_of([prefixes, self._examples, self._suffixes], 4_000, 40_000), *self._edges]

    def _between(self, middles: Sequence[str]) -> Iterator[str]:
        return self._some_of([self._prefixes, middles, self._suffixes])

    def _some_of(self, choices: Sequence[Sequence[str]], share: int = 1) -> Iterator[str]:
        return sampling.some_of(choices, self._max_cases // share, self._max_cases * _CHARACTERS_PER_CASE)

    def _allowance(self, middle_length: int) -> int:
        """How many middles `_between` puts between all the prefixes and suffixes before it samples."""
        length = sampling.mean_length(self._prefixes) + middle_length + sampling.mean_length(self._suffixes)
        cases = min(self._max_cases, int(self._max_cases * _CHARACTERS_PER_CASE / length))
        return cases // (len(self._prefixes) * len(self._suffixes))
