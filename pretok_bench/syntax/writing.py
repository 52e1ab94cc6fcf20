"""A reading as text for an engine."""

import re
from dataclasses import dataclass
from itertools import count

from pretok_bench.syntax.dialect import Rules
from pretok_bench.syntax.parsed import (
    Backreference,
    Choice,
    Group,
    GroupKind,
    OneOf,
    Parsed,
    Quantified,
    SearchAnchor,
    Sequence,
    Shorthand,
    refusal,
    walk,
    width,
    with_children,
)
from pretok_bench.syntax.reading import read_part_by
from pretok_bench.syntax.spelling import respell, spell

_SHORTHANDS = (r"\A", r"\Z", r"\z", "^", "$", "(?m:^)", "(?m:$)", r"\b", r"\B", r"(?=\n?\z)", r"(?=\n*\z)")
# A brace, or an escape of no fixed length, could take in what is written after it.
_JOINS_NEIGHBOURS = re.compile(r"\{|\\[0-9]+|\\x.?|\\[pPgkoN]")
_SIMPLE_QUANTIFIERS = {(0, 1): "?", (0, None): "*", (1, None): "+"}


def with_atomic_groups_spelt_out(root: Parsed) -> Parsed:
    r"""Each `(?>x)` as `(?=(x))\1`, with the other groups renumbered."""
    numbers, old_numbers, renumbered = count(1), count(1), {}

    def change(node: Parsed) -> Parsed:
        match node:
            case Group(body, GroupKind.ATOMIC):
                number = next(numbers)
                ahead = Group(Group(change(body), GroupKind.CAPTURE), GroupKind.AHEAD)
                return Sequence((ahead, Backreference(number, width(body))))
            case Group(_, GroupKind.CAPTURE):
                renumbered[next(old_numbers)] = next(numbers)
            case Backreference(number):
                return Backreference(renumbered[number], node.width)
        return with_children(node, change)

    return change(root)


@dataclass(frozen=True)
class Writer:
    """Keeps the original text of every leaf that the engine reads alike. `folded` is the flag `i`."""

    target: Rules
    may_fold: bool
    source: Rules | None = None
    """If given, the text is for people: it is safe to paste, and classes keep their shape where they can."""

    def alternatives(self, node: Parsed, folded: bool) -> str:
        if isinstance(node, Choice) and not self._switches(node, folded):
            return "|".join(self._sequence(branch, folded) for branch in node.branches)
        return self._sequence(node, folded)

    def _sequence(self, node: Parsed, folded: bool) -> str:
        if isinstance(node, Sequence) and not self._switches(node, folded):
            return "".join(self._sequence(item, folded) for item in node.items)
        return self._piece(node, folded)

    def _piece(self, node: Parsed, folded: bool) -> str:
        match node:
            case Quantified():
                return self._repeatable(node.body, folded) + self._quantifier(node)
            case Group(Quantified(lazy=False) as repeat, GroupKind.ATOMIC) if self._has_possessive(repeat):
                return self._repeatable(repeat.body, folded) + self._quantifier(repeat) + "+"
            case Shorthand():
                return self._shorthand(node, folded)
            case SearchAnchor():
                if read_part_by(self.target, r"\Ga") is None:
                    raise refusal("search anchor", node)
                return r"\G"
            case _:
                return self._atom(node, folded)

    def _repeatable(self, node: Parsed, folded: bool) -> str:
        """Some engines refuse to repeat an assertion, or a choice that holds one, unless it is atomic."""
        if not self.target.grammar.has_atomic_groups:
            return (
                f"(?:{self.alternatives(node, folded)})" if width(node)[1] == 0 else self._atom(node, folded)
            )

        def guarded(part: Parsed) -> Parsed:
            if isinstance(part, Choice):
                return Choice(tuple(map(guarded, part.branches)))
            return Group(part, GroupKind.ATOMIC) if width(part)[1] == 0 else part

        return self._atom(guarded(node), folded)

    def _atom(self, node: Parsed, folded: bool) -> str:
        if self._switches(node, folded):
            flag = "-i" if folded else "i"
            return f"(?{flag}:{self.alternatives(node, not folded)})"
        match node:
            case OneOf():
                return self._leaf(node, folded)
            case Group(body, kind):
                return f"{kind.value}{self.alternatives(body, folded)})"
            case Backreference(number):
                return rf"(?:\{number})"
            case _:
                return f"(?:{self.alternatives(node, folded)})"

    def _switches(self, node: Parsed, folded: bool) -> bool:
        """Whether everything in the node wants the other setting of the flag `i`."""
        if isinstance(node, Shorthand):
            return False
        wishes = {
            self.may_fold and isinstance(part, OneOf) and part.folded
            for part in walk(node)
            if isinstance(part, OneOf | Backreference)
        }
        return wishes == {not folded}

    def _leaf(self, leaf: OneOf, folded: bool) -> str:
        text = respell(leaf.text, self.source, self.target) if self.source else leaf.text
        if not _JOINS_NEIGHBOURS.fullmatch(text) and read_part_by(self.target, text, folded) == leaf:
            return text
        spelt = spell(leaf, self.target)
        return f"(?-i:{spelt})" if folded and read_part_by(self.target, spelt, True) != leaf else spelt

    def _shorthand(self, node: Shorthand, folded: bool) -> str:
        for candidate in (node.text, *_SHORTHANDS):
            found = read_part_by(self.target, candidate, folded)
            if found in (node, node.body):
                return candidate
        return self._atom(node.body, folded)

    def _has_possessive(self, repeat: Quantified) -> bool:
        counts = (repeat.least, repeat.most)
        # Engines differ on whether one round of a group may give way to the next.
        if repeat.least > 1 and not isinstance(repeat.body, OneOf):
            return False
        return counts in _SIMPLE_QUANTIFIERS or (
            self.target.grammar.has_possessive_counts and counts != (1, 1)
        )

    @staticmethod
    def _quantifier(repeat: Quantified) -> str:
        least, most = repeat.least, repeat.most
        counted = f"{{{least}}}" if least == most else f"{{{least},{'' if most is None else most}}}"
        greedy = _SIMPLE_QUANTIFIERS.get((least, most), counted)
        return f"{greedy}?" if repeat.lazy else greedy
