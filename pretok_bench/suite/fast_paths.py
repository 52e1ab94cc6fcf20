"""Long texts of ASCII alone or of one script alone, for which hand-written splitters have other code."""

from collections.abc import Iterator, Sequence
from itertools import chain, combinations, groupby

import numpy as np

from pretok_bench.checking.examples import Examples
from pretok_bench.suite import sampling
from pretok_bench.unicode import sets
from pretok_bench.unicode.charset import CharSet

ASCII = [chr(code) for code in range(0x80)]
UTF8_LENGTHS = ((0, 0x80), (0x80, 0x800), (0x800, 0x10000), (0x10000, 0x110000))

# Wherever a character lies between two such stretches, its aligned block of 64 bytes holds nothing else.
_STRETCH_BYTES = 72
# What goes between cases, and how many make a text. A case may merge with one of these, but not with all.
_JOINS = (("a", 30_000), ("1", 8_000), ("\n", 600))
# Scripts lie in blocks of about this many code points.
_PAGE_BITS = 7
_MAX_CLASSES_MIXED = 5
_MIXED_CHARACTERS = 200


def ascii_blocks(examples: Examples, cases: Sequence[str]) -> Iterator[str]:
    """The ASCII ones of the short cases, amid others; then each character alone amid each class."""
    pure = [case for case in cases if case.isascii()]
    for separator, count in _JOINS:
        sampling.seeded().shuffle(pure)
        yield from map(separator.join, sampling.groups(pure, count))
    for example in filter(str.isascii, examples.characters):
        stretch = example * _STRETCH_BYTES
        for copies in (1, 2):
            yield stretch + stretch.join(character * copies for character in ASCII) + stretch


def script_blocks(examples: Examples, stride: int) -> Iterator[str]:
    """Of every `stride`th block of code points, and of each length in UTF-8, texts that hold no other."""
    rng = sampling.seeded()
    for span in UTF8_LENGTHS[1:]:
        of_length = [members & CharSet.from_ranges([span]) for members in examples.members]
        ends = [[chr(c) for a, b in members.ranges for c in (a, b - 1)] for members in of_length if members]
        yield "".join(rng.choice(rng.choice(ends)) * rng.randint(1, 4) for _ in range(8_000 // stride))
    private = CharSet.from_ranges([(0xE000, 0xF900), (0xF0000, 0x110000)])
    used = CharSet.union(examples.members) - sets.unassigned() - private - CharSet.of("".join(ASCII))
    pages = [_by_class(examples, [*codes]) for _, codes in groupby(used, lambda code: code >> _PAGE_BITS)]
    for number in range(0, len(pages), stride):
        page = pages[number]
        yield from _page(page)
        # A script may have its punctuation or its digits in the block next door.
        near = pages[max(number - 1, 0) : number + 2]
        borrowed = [members for other in near for class_id, members in other.items() if class_id not in page]
        for members in [*page.values(), *borrowed] if borrowed or len(page) > 1 else ():
            padding = sampling.repeated(members[0], _STRETCH_BYTES)
            yield padding + (members[0] * 2).join(chain(*page.values())) + padding


def _by_class(examples: Examples, codes: list[int]) -> dict[int, list[str]]:
    by_class: dict[int, list[str]] = {}
    for code, class_id in zip(
        codes, examples.dfa.alphabet.class_ids_of(np.array(codes)).tolist(), strict=True
    ):
        by_class.setdefault(class_id, []).append(chr(code))
    return by_class


def _page(by_class: dict[int, list[str]]) -> Iterator[str]:
    commonest, *others = sorted(by_class.values(), key=len, reverse=True)
    stretch = sampling.repeated(commonest[0], _STRETCH_BYTES)
    yield stretch + "".join(commonest) + stretch + " ".join(map("".join, sampling.groups(commonest[:40], 5)))
    for members in others:
        yield stretch + members[0] + stretch + members[-1] * _STRETCH_BYTES + stretch
    rng = sampling.seeded()
    for first, second in combinations([commonest, *others][:_MAX_CLASSES_MIXED], 2):
        for spaces in ((), (" ",)):
            yield "".join(
                rng.choices((first[0], first[-1], second[0], second[-1], *spaces), k=_MIXED_CHARACTERS)
            )
