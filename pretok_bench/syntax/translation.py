"""Rewriting a regex so that another engine reads it as its own engine does."""

import re
from dataclasses import dataclass
from functools import lru_cache

from pretok_bench.errors import UnsupportedError
from pretok_bench.syntax.dialect import RULES_BY_ENGINE, Dialect, Rules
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
)
from pretok_bench.syntax.quirks import refuse_quirks, refuse_unportable
from pretok_bench.syntax.reading import read, read_by
from pretok_bench.syntax.spelling import spell

MAX_REWRITTEN_LENGTH = 50_000

_SHORTHANDS = (r"\A", r"\Z", r"\z", "^", "$", "(?m:^)", "(?m:$)", r"\b", r"\B", r"(?=\n?\z)", r"(?=\n*\z)")
# A brace, or an escape of no fixed length, could take in what is written after it.
_JOINS_NEIGHBOURS = re.compile(r"\{|\\[0-9]+|\\x.?|\\[pPgkoN]")
_SIMPLE_QUANTIFIERS = {(0, 1): "?", (0, None): "*", (1, None): "+"}


@lru_cache(maxsize=256)
def translate(regex: str, dialect: Dialect, target: str) -> str:
    """The regex for the engine `target`, a key of RULES_BY_ENGINE.

    The text is unchanged if the target reads it alike. Raises UnsupportedError if no rewrite is exact.
    """
    rules = RULES_BY_ENGINE[target]
    own_engine = rules is Dialect(dialect).rules
    try:
        root = read(regex, dialect)
    except UnsupportedError:
        if own_engine:
            return regex
        raise
    reads_alike = read_by(rules, regex) == root
    if not (reads_alike and own_engine):
        refuse_unportable(root)
    if reads_alike:
        return regex
    # Some engines fold several letters at once, which spelling out each letter's cases prevents.
    for may_fold in (True, False):
        rewritten = _Writer(rules, may_fold).alternatives(root, folded=False)
        if len(rewritten) > MAX_REWRITTEN_LENGTH:
            raise UnsupportedError(f"for {target} the regex grows past {MAX_REWRITTEN_LENGTH:,} characters")
        if read_by(rules, rewritten) is not None:
            return rewritten
    refuse_quirks(root, rules.grammar)
    raise UnsupportedError(f"no rewrite of the regex is known to mean the same to {target}")


@dataclass(frozen=True)
class _Writer:
    """Keeps the original text of every leaf that the engine reads alike. `folded` is the flag `i`."""

    target: Rules
    may_fold: bool

    def alternatives(self, node: Parsed, folded: bool) -> str:
        if isinstance(node, Choice) and not self._switches(node, folded):
            return "|".join(self._sequence(branch, folded) for branch in node.branches)
        return self._sequence(node, folded)

    def _sequence(self, node: Parsed, folded: bool) -> str:
        if isinstance(node, Sequence) and not self._switches(node, folded):
            return "".join(self._piece(item, folded) for item in node.items)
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
                return r"\G"
            case _:
                return self._atom(node, folded)

    def _repeatable(self, node: Parsed, folded: bool) -> str:
        """Some engines refuse to repeat an assertion, or a choice that holds one, unless it is atomic."""

        def guarded(part: Parsed) -> Parsed:
            if isinstance(part, Choice):
                return Choice(tuple(map(guarded, part.branches)))
            return Group(part, GroupKind.ATOMIC) if width(part)[1] == 0 else part

        return self._atom(guarded(node), folded)

    def _atom(self, node: Parsed, folded: bool) -> str:
        if self._switches(node, folded):
            return f"(?{'-' * folded}i:{self.alternatives(node, not folded)})"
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
        if not _JOINS_NEIGHBOURS.fullmatch(leaf.text) and read_by(self.target, leaf.text, folded) == leaf:
            return leaf.text
        if not leaf.exact:
            raise refusal(f"script extensions that {self.target.engine} cannot be given", leaf)
        spelt = spell(leaf, self.target)
        return f"(?-i:{spelt})" if folded and read_by(self.target, spelt, True) != leaf else spelt

    def _shorthand(self, node: Shorthand, folded: bool) -> str:
        for candidate in (node.text, *_SHORTHANDS):
            found = read_by(self.target, candidate, folded)
            if found in (node, node.body):
                return candidate
        return self._atom(node.body, folded)

    def _has_possessive(self, repeat: Quantified) -> bool:
        counts = (repeat.least, repeat.most)
        return counts in _SIMPLE_QUANTIFIERS or (
            self.target.grammar.has_possessive_counts and counts != (1, 1)
        )

    @staticmethod
    def _quantifier(repeat: Quantified) -> str:
        least, most = repeat.least, repeat.most
        counted = f"{{{least}}}" if least == most else f"{{{least},{'' if most is None else most}}}"
        return _SIMPLE_QUANTIFIERS.get((least, most), counted) + "?" * repeat.lazy
