"""The pairs of characters between which a cut may change what a whole tokenizer does."""

import operator
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import lru_cache, reduce
from itertools import accumulate, pairwise

from pretok_bench.automata.cuts import Pairs, unsafe_pairs
from pretok_bench.errors import UnsupportedError
from pretok_bench.models.chain import Model, SpecialToken, without_prefix
from pretok_bench.splitter.pipeline import as_normalized
from pretok_bench.tables.compiler import plain_scanners
from pretok_bench.tokenizer.boundaries import Edge, edges_of, normalized_edge
from pretok_bench.tokenizer.normalizer import Normalizer
from pretok_bench.unicode import sets
from pretok_bench.unicode.charset import ANY, CharSet

ALL_HAZARDS = -1


class CutSide:
    """For characters on one side of a cut, a bit for each hazard in which they can take part."""

    def __init__(
        self, given: Sequence[CharSet], edges: Sequence[Edge], normalized: Sequence[CharSet]
    ) -> None:
        self.edges = edges
        self.sets = (*given, *normalized)
        self._given, self._normalized = _meeting(given, 0), _meeting(normalized, len(given))

    def bits(self, members: CharSet) -> int:
        if (normalized := normalized_edge(self.edges, members)) is None:
            return ALL_HAZARDS
        return self._given(members) | self._normalized(normalized)


class Hazards:
    """Pairs in the text as given, and pairs in the text after the normalizer, whose `edges` these are."""

    def __init__(
        self,
        given: Sequence[Pairs],
        edges: Sequence[tuple[Edge, Edge]] = (),
        normalized: Sequence[Pairs] = (),
    ) -> None:
        # These two hold no pair. They give each side a bit, which ALL_HAZARDS on the other side meets.
        given = [(ANY, CharSet()), (CharSet(), ANY), *given]
        self.before, self.after = (
            CutSide([each[side] for each in given], [e[side] for e in edges], [n[side] for n in normalized])
            for side in (0, 1)
        )

    def allow(self, first: CharSet, second: CharSet) -> bool:
        """Whether every cut between one of the first and one of the second is safe."""
        return not self.before.bits(first) & self.after.bits(second)


def hazards_of(model: Model, tokens: Sequence[SpecialToken]) -> Hazards:
    """Raises UnsupportedError, with the reason, where we cannot show any pair to be safe."""
    normalizer, prefix = Normalizer(model.normalizer), model.prefix
    if not model.stages:
        raise UnsupportedError("it has no split, so its vocabulary may merge across any place")
    if prefix and (prefix.from_normalizer or (not prefix.unless and model.stages[0].prefix)):
        raise UnsupportedError("each part would gain its prefix")
    edges = [pair for step in normalizer.steps for pair in edges_of(step)]
    given = token_hazards([token for token in tokens if not token.normalized])
    normalized = token_hazards(as_normalized([token for token in tokens if token.normalized], normalizer))
    if prefix and prefix.first_only:
        gaining = (ANY, ~CharSet.of(prefix.unless))
        given.append(gaining)
        normalized.append(gaining)
    return Hazards(given, edges, [*normalized, *_split_hazards(model)])


def token_hazards(tokens: Sequence[SpecialToken]) -> list[Pairs]:
    """Where no token can lie across a cut or look across it, each side has the whole text's tokens."""
    followers: dict[str, set[str]] = defaultdict(set)
    for token in tokens:
        for first, second in pairwise(token.content):
            followers[first].add(second)
    found = [(CharSet.of(first), CharSet.of("".join(seconds))) for first, seconds in followers.items()]
    spaces, word = sets.union("White_Space"), sets.union(*sets.WORD)
    if firsts := CharSet.of("".join(token.content[:1] for token in tokens if token.lstrip)):
        found.append((spaces, spaces | firsts))
    if lasts := CharSet.of("".join(token.content[-1:] for token in tokens if token.rstrip)):
        found.append((spaces | lasts, spaces))
    if words := [token.content for token in tokens if token.single_word]:
        # A tokenizer with newer Unicode has more word characters.
        word |= sets.unassigned()
        found.append((word, CharSet.of("".join(text[:1] for text in words))))
        found.append((CharSet.of("".join(text[-1:] for text in words)), word))
    return found


def _split_hazards(model: Model) -> list[Pairs]:
    if not model.prefix:
        return unsafe_pairs(plain_scanners(model.stages))
    # Each piece of the earlier stages gets the prefix. A cut may lie inside such a piece if the later stages
    # allow it, and if the right half gets no prefix.
    earlier = plain_scanners(model.stages[: model.prefix_place])
    later = plain_scanners(without_prefix(model.stages[model.prefix_place :]))
    inside = [*unsafe_pairs(later), (ANY, ~CharSet.of(model.prefix.unless))]
    both = [(a & c, b & d) for a, b in unsafe_pairs(earlier) for c, d in inside]
    return [*unsafe_pairs(earlier, may_part_a_piece=True), *filter(all, both)]


def _meeting(hazards: Sequence[CharSet], first_bit: int) -> Callable[[CharSet], int]:
    """A function that gives a bit for each of these sets with which its own has a character in common."""
    toggles: dict[int, int] = defaultdict(int, {0: 0})
    for bit, members in enumerate(hazards, first_bit):
        for start, stop in members.ranges:
            toggles[start] ^= 1 << bit
            toggles[stop] ^= 1 << bit
    starts = sorted(toggles)
    bits = [*accumulate((toggles[start] for start in starts), operator.xor)]

    # Many characters may become the same large set.
    @lru_cache(maxsize=16)
    def meeting(members: CharSet) -> int:
        met = (
            bits[bisect_right(starts, low) - 1 : bisect_left(starts, high)] for low, high in members.ranges
        )
        return reduce(operator.or_, (each for stretch in met for each in stretch), 0)

    return meeting
