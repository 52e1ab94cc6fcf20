"""Looking for a short text whose token ids differ, for each cause of a difference between two splits.

Most texts that are cut differently still get the same ids, since no token lies across the cut.
"""

from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache, cached_property, partial
from itertools import islice

from pretok_bench.checking.spans import Evidence
from pretok_bench.diagnose.causes import Causes, WrongEdge, wrong_edges
from pretok_bench.diagnose.shrink import Shrinker
from pretok_bench.diagnose.token_texts import TokenTexts
from pretok_bench.results.verification import IdChange
from pretok_bench.splitter.ids import PieceEncoder
from pretok_bench.unicode.charset import CharSet
from pretok_bench.workers.batch import Batch, Split

_TOKENS_PER_BATCH = 20_000
_MAX_VARIANT_CHARACTERS = 200_000
_EDGES_PER_CAUSE = 4
# Shrinking and explaining are dear.
_TRIES_PER_CAUSE = 6
_TRIES_PER_STEP = 40
_TRIES_PER_KIND = 2
_MAX_SHRUNK_CHARACTERS = 4_000


@dataclass(frozen=True)
class Side:
    split: Split
    encoder: PieceEncoder


class IdSearch:
    """Gives what it finds to `causes`. Texts with an ignored character do not count."""

    def __init__(self, causes: Causes, right: Side, given: Side, ignored: CharSet) -> None:
        self._causes, self._right, self._given, self._ignored = causes, right, given, ignored

    def run(self, real_texts: Sequence[str], max_tokens: int | None = None) -> None:
        """Tries the causes' own texts, real text, texts with a token across the edge, and each token."""
        if real_texts:
            for edge in self._changing_edges(self._evidence(real_texts), lambda kind: True):
                self._causes.count_id_change(edge.kind)
        for text in self._causes.texts_without_ids():
            self._examine([text], _TRIES_PER_CAUSE, partial(self._is_sought, text), shrinks=False)
        if self._causes.texts_without_ids():
            self._examine(real_texts, _TRIES_PER_STEP, self._causes.lacks_ids_for)
        for text in self._causes.texts_without_ids():
            if self._is_sought(text):
                self._examine(self._variants(text), _TRIES_PER_CAUSE, partial(self._is_sought, text))
        if self._causes.texts_without_ids():
            self._examine(self._tokens.texts[:max_tokens], _TRIES_PER_STEP, self._causes.lacks_ids_for)

    @cached_property
    def _tokens(self) -> TokenTexts:
        encoder = self._right.encoder
        # A normalizer may write spaces as the tokens do.
        space = encoder.normalizer(b"a a")[1:-1]
        tokens = (token.replace(b" ", space) for token in encoder.vocabulary.tokens.values())
        return TokenTexts(tokens, self._causes.examples)

    def _is_sought(self, text: str, _kind: Hashable = None) -> bool:
        """Whether the cause of that text still lacks a change of ids, which an edge of any kind may give."""
        return text in self._causes.texts_without_ids()

    def _variants(self, text: str) -> list[str]:
        variants = {(False, f" {text}"), (False, f"{text}a")}
        for edge in islice(wrong_edges(self._evidence([text])), _EDGES_PER_CAUSE):
            if 0 < edge.position < len(text):
                limit = 1 + _MAX_VARIANT_CHARACTERS // len(text)
                variants.update(islice(self._tokens.across(text, edge.position), limit))
        return [variant for _, variant in sorted(variants, key=_oddness)]

    def _examine(
        self,
        texts: Sequence[str],
        max_tries: int,
        is_wanted: Callable[[Hashable], bool],
        shrinks: bool = True,
    ) -> None:
        tries: Counter[Hashable] = Counter()

        def is_worth_a_try(kind: Hashable) -> bool:
            return tries[kind] < _TRIES_PER_KIND and is_wanted(kind)

        for start in range(0, len(texts), _TOKENS_PER_BATCH):
            evidence = self._evidence(texts[start : start + _TOKENS_PER_BATCH])
            for edge in self._changing_edges(evidence, is_worth_a_try):
                text = texts[start + edge.text_index]
                self._add(self._shrunk(text, edge) if shrinks else text, edge.kind)
                tries[edge.kind] += 1
                if tries.total() == max_tries or not self._causes.texts_without_ids():
                    return

    def _shrunk(self, text: str, edge: WrongEdge) -> str:
        def first_changing(texts: Sequence[str]) -> str | None:
            edges = self._changing_edges(self._evidence(texts), lambda kind: kind == edge.kind)
            return next((texts[found.text_index] for found in edges), None)

        shrinker = Shrinker(first_changing, text)
        if len(text) <= _MAX_SHRUNK_CHARACTERS:
            shrinker.narrow_to(edge.position)
            shrinker.shorten()
        return shrinker.text

    def _add(self, text: str, kind: Hashable) -> None:
        """Splits and encodes the text once more, alone, so that what is shown was seen."""
        evidence = self._evidence([text])
        if edge := next(self._changing_edges(evidence, lambda other: other == kind), None):
            right, given = (
                side.encoder.prefixer.pieces(evidence.batch[0], splits[0])
                for side, splits in ((self._right, evidence.expected), (self._given, evidence.actual))
            )
            change = IdChange(
                text=text,
                expected=self._right.encoder.vocabulary.ids(right),
                actual=self._given.encoder.vocabulary.ids(given),
                expected_pieces=[piece.decode(errors="backslashreplace") for piece in right],
                actual_pieces=[piece.decode(errors="backslashreplace") for piece in given],
            )
            self._causes.add_id_change(change, evidence, edge, self._given.split)

    def _evidence(self, texts: Iterable[str]) -> Evidence:
        return Evidence.of(Batch.encoded(texts), self._right.split, self._given.split)

    def _changing_edges(
        self, evidence: Evidence, is_wanted: Callable[[Hashable], bool]
    ) -> Iterator[WrongEdge]:
        """The wrong edges beside which the ids differ."""
        stretches_of = cache(partial(self._changed_stretches, evidence))
        for edge in wrong_edges(evidence):
            if is_wanted(edge.kind) and any(
                start <= edge.offset < end for start, end in stretches_of(edge.text_index)
            ):
                yield edge

    def _changed_stretches(self, evidence: Evidence, index: int) -> list[tuple[int, int]]:
        """Between the cuts that both splits make, the byte ranges whose ids differ."""
        text, spans = evidence.batch[index], (evidence.expected[index], evidence.actual[index])
        encoders = self._right.encoder, self._given.encoder
        if encoders[0].ids(text, spans[0]) == encoders[1].ids(text, spans[1]) or not self._counts(
            text.decode()
        ):
            return []
        starts = [each[:, 0].tolist() for each in spans]
        cuts = sorted({0, len(text) + 1} | ({*starts[0]} & {*starts[1]}))
        by_stretch: dict[int, tuple[list[int], list[int]]] = defaultdict(lambda: ([], []))
        for side, encoder in enumerate(encoders):
            for start, ids in zip(
                [*starts[side], len(text)], encoder.id_rows(text, spans[side]), strict=True
            ):
                by_stretch[bisect_right(cuts, start)][side].extend(ids)
        return [(cuts[end - 1], cuts[end]) for end, (right, given) in by_stretch.items() if right != given]

    def _counts(self, text: str) -> bool:
        is_ignored = any(ord(character) in self._ignored for character in {*text})
        return not is_ignored and all(side.encoder.reaches_split(text) for side in (self._right, self._given))


def _oddness(variant: tuple[bool, str]) -> tuple[bool, bool, bool, int, str]:
    is_completed, text = variant
    return is_completed, not text.isascii(), not text.isprintable(), len(text), text
