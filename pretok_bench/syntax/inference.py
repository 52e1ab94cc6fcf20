"""Choosing a dialect for regexes that came without one."""

from collections.abc import Sequence

from pretok_bench.errors import PatternError, UnsupportedError
from pretok_bench.syntax.dialect import Dialect
from pretok_bench.syntax.parsed import Parsed, Shorthand, children, may_prefer_empty
from pretok_bench.syntax.reading import read_despite_faults

_CANDIDATES = [dialect for dialect in Dialect if dialect.rules.may_be_inferred]
_ADVICE = f"name a dialect ({', '.join(Dialect)})"


def infer_dialect(regexes: Sequence[str]) -> Dialect:
    """A dialect that accepts the regexes, provided that all which accept them read them alike."""
    readings: dict[Dialect, list[Parsed]] = {}
    unknown: dict[Dialect, UnsupportedError] = {}
    malformed: list[PatternError] = []
    for dialect in _CANDIDATES:
        try:
            readings[dialect] = [read_despite_faults(regex, dialect) for regex in regexes]
        except UnsupportedError as error:
            unknown[dialect] = error
        except PatternError as error:
            malformed.append(error)
    accepting = [*readings, *unknown]
    if not accepting:
        raise malformed[0]
    if unknown and len(accepting) > 1:
        raise PatternError(f"dialects may differ on this {next(iter(unknown.values()))}; {_ADVICE}")
    first, *others = accepting
    for other in others:
        for ours, theirs in zip(readings[first], readings[other], strict=True):
            if ours != theirs:
                raise PatternError(
                    f"{first} and {other} read {_difference(ours, theirs)} differently; {_ADVICE}"
                )
            if first.retries_after_empty_match != other.retries_after_empty_match and may_prefer_empty(ours):
                raise PatternError(
                    f"{first} and {other} go on differently after an empty match of {ours}; {_ADVICE}"
                )
    return first


def _difference(ours: Parsed, theirs: Parsed) -> Parsed:
    """The smallest part that the two readings disagree on."""
    if type(ours) is type(theirs) and not isinstance(ours, Shorthand):
        for our_child, their_child in zip(children(ours), children(theirs), strict=False):
            if our_child != their_child:
                if our_child.position == their_child.position and our_child.text:
                    return _difference(our_child, their_child)
                break
    return max(ours, theirs, key=lambda part: len(part.text))
