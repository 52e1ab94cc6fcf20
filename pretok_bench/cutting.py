"""`cuts`: simple rules for where a text may be cut, and the verdict on a user's own rule."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice, pairwise, product

from pretok_bench import syntax
from pretok_bench.automata.cuts import breaking_texts
from pretok_bench.automata.equivalence import plainness, representative
from pretok_bench.corpus import Source
from pretok_bench.errors import InputError, NoVerdictError
from pretok_bench.models.chain import Model, SpecialToken
from pretok_bench.splitter.cuts import CutFinder
from pretok_bench.splitter.encoding import TextSplitter
from pretok_bench.splitter.hazards import CutSide
from pretok_bench.splitter.pipeline import as_normalized
from pretok_bench.syntax import Dialect, tree
from pretok_bench.tables.compiler import plain_scanners
from pretok_bench.tokenizer.normalizer import Normalizer
from pretok_bench.unicode.charset import CharSet

# Regex engines disagree on \s, \w and \d, so no rule uses them.
_BEFORE = (
    *(r"[\p{L}\p{M}\p{N}\p{P}\p{S}]", r"[\p{L}\p{N}]", r"\p{L}", r"\p{N}"),
    *("[!-~]", "[A-Za-z]", "[0-9]", "[一-龥]", "[,.]", r"\n"),
)
_AFTER = ("[ ]", r"[\r\n]", r"\p{P}", "[,.、。，]", r"\p{N}", r"\p{L}", "[A-Za-z]")
_MAX_RULES = 5

_MAX_EXAMPLE_PAIRS = 400
_MAX_TRIED_TEXTS = 20_000
_MAX_CHANGED_EXAMPLES = 20_000
# What may be needed around two characters to show a prefix, or that a normalizer joins them to a neighbour.
_SURROUNDINGS = [*product(("", "a", " "), ("", "a", " ", "\u0301", "\u0338"))]


@dataclass(frozen=True)
class CutRule:
    """A cut is safe between a character that matches one regex and a character that matches the other."""

    before: str
    after: str
    places: int
    """How often it applies in the sample."""


@dataclass(frozen=True)
class CutSurvey:
    model: Model
    rules: list[CutRule]
    obstacle: str | None
    leading_tokens: int
    """With an obstacle, the number of added tokens before which `safe_cuts` cuts."""
    characters: int
    safe_places: int
    """All that `safe_cuts` can find in the sample."""


@dataclass(frozen=True)
class BrokenCut:
    left: str
    right: str
    whole: list[str]
    parts: list[str]
    """The pieces of the left side, and then those of the right."""


def survey(model: Model, sources: Sequence[Source]) -> CutSurvey:
    finder = CutFinder(model, model.special_tokens)
    pairs, characters, safe_places = Counter[tuple[str, str]](), 0, 0
    for source in sources:
        for text in map(bytes.decode, source.sample().texts):
            pairs.update(pairwise(text))
            characters += len(text)
            safe_places += len(finder.spaced(text))

    members = {regex: characters_of(regex) for regex in (*_BEFORE, *_AFTER)}
    safe = [(a, b) for a, b in product(_BEFORE, _AFTER) if finder.hazards.allow(members[a], members[b])]
    seen = {*chain.from_iterable(pairs)}
    matching = {regex: {each for each in seen if ord(each) in members[regex]} for regex in members}
    rules = []
    for a, b in safe:
        if not any(members[a] <= members[c] and members[b] <= members[d] for c, d in {*safe} - {(a, b)}):
            counts = (count for (x, y), count in pairs.items() if x in matching[a] and y in matching[b])
            rules.append(CutRule(a, b, sum(counts)))
    rules.sort(key=lambda rule: -rule.places)
    leading_tokens = len(finder.leading_tokens)
    return CutSurvey(model, rules[:_MAX_RULES], finder.obstacle, leading_tokens, characters, safe_places)


def characters_of(regex: str) -> CharSet:
    members = _one_character(syntax.meaning(regex, Dialect.ONIGURUMA))
    if not members:
        raise InputError(f"'{regex}' is no regex of one character, such as '\\p{{L}}', '\\n' or '[ .]'")
    return members


def broken_cut(model: Model, before: CharSet, after: CharSet) -> BrokenCut | None:
    """A text that a cut between such characters breaks, or None if it is proved that there is none."""
    finder = CutFinder(model, model.special_tokens)
    if finder.hazards.allow(before, after):
        return None
    splitter = TextSplitter(model, model.special_tokens)

    def pieces(*texts: str) -> list[str]:
        return [piece.decode() for text in texts for piece in splitter.vocabulary_pieces(text.encode())]

    for left, right in islice(_suspects(model, finder, before, after), _MAX_TRIED_TEXTS):
        if not (_has_known_prefix(model, left) and _has_known_prefix(model, right)):
            continue
        if [*_vocabulary_input(splitter, left + right)] != [*_vocabulary_input(splitter, left, right)]:
            return BrokenCut(left, right, pieces(left + right), pieces(left, right))
    reason = finder.obstacle or "its normalizer, prefix or added tokens may act across such a cut"
    raise NoVerdictError(
        f"found no text that breaks the rule, but cannot prove it for {model.name}: {reason}"
    )


def _has_known_prefix(model: Model, text: str) -> bool:
    """With the scheme `first`, tokenizers 0.23 adds none if the normalizer removes the text's start."""
    return not (model.prefix and model.prefix.first_only) or bool(
        Normalizer(model.normalizer).of_str(text[0])
    )


def _vocabulary_input(splitter: TextSplitter, *texts: str) -> Iterator[tuple[bool, str]]:
    """All that the ids depend on: each piece or added token, and whether it is a token."""
    space = splitter.model.space_replacement or " "
    for text in texts:
        for stretch in splitter.stretches([text.encode()]):
            if stretch.is_token:
                yield True, splitter.token_in(stretch.text)
            else:
                yield from (
                    (False, each.decode().replace(" ", space)) for each in splitter.pieces_of(stretch)
                )


def _one_character(node: tree.Node) -> CharSet | None:
    match node:
        case tree.Chars(members):
            return members
        case tree.Alternation(branches):
            found = [*filter(None, map(_one_character, branches))]
            return CharSet.union(found) if len(found) == len(branches) else None
    return None


def _suspects(model: Model, finder: CutFinder, before: CharSet, after: CharSet) -> Iterator[tuple[str, str]]:
    """The two sides of cuts that may break. For a model that is only a split, one of them does."""
    scanners, normalizer = plain_scanners(model.stages), Normalizer(model.normalizer)
    firsts = _examples(before, finder.hazards.before, scanners.alphabet.classes())
    seconds = _examples(after, finder.hazards.after, scanners.alphabet.classes())
    pairs = [(a, b) for a, b in product(firsts, seconds) if firsts[a] & seconds[b]]
    pairs.sort(key=lambda pair: sorted(map(plainness, pair), reverse=True))
    yield from pairs[:_MAX_EXAMPLE_PAIRS]
    for a, b in pairs[:_MAX_EXAMPLE_PAIRS]:
        around = breaking_texts(scanners, normalizer.of_str(a)[-1:] or a, normalizer.of_str(b)[:1] or b)
        yield from ((x + a, b + y) for x, y in sorted(around, key=lambda texts: len("".join(texts))))
    tokens = dict.fromkeys((*model.special_tokens, *as_normalized(model.special_tokens, normalizer)))
    yield from _around_tokens(tokens, before, after, [*firsts], [*seconds])
    yield from ((x + a, b + y) for (a, b), (x, y) in product(pairs, _SURROUNDINGS))


def _examples(members: CharSet, side: CutSide, classes: Sequence[CharSet]) -> dict[str, int]:
    """One of each kind that the split or the hazards tell apart, with its hazards."""
    kinds = (*classes, *side.sets, *(edge.barred for edge in side.edges))
    found = {representative(part) for kind in kinds if (part := members & kind)}
    changed = members & CharSet.union(edge.changed for edge in side.edges)
    by_bits: dict[int, str] = {}
    for example in map(chr, islice(changed, _MAX_CHANGED_EXAMPLES)):
        by_bits.setdefault(side.bits(CharSet.of(example)), example)
    return {each: side.bits(CharSet.of(each)) for each in sorted({*found, *by_bits.values()}, key=plainness)}


def _around_tokens(
    tokens: Iterable[SpecialToken], before: CharSet, after: CharSet, firsts: list[str], seconds: list[str]
) -> Iterator[tuple[str, str]]:
    for token in tokens:
        text = token.content
        for at in range(1, len(text)):
            if ord(text[at - 1]) in before and ord(text[at]) in after:
                yield text[:at], text[at:]
        if text and (token.lstrip or token.rstrip or token.single_word):
            lefts = [text] if ord(text[-1]) in before else []
            rights = [text] if ord(text[0]) in after else []
            yield from product([*lefts, *(text + a for a in firsts if a.isspace())], seconds)
            yield from product(firsts, [*rights, *(b + text for b in seconds if b.isspace())])
