r"""Repeats for whose every round an engine keeps a frame on a small stack, and other ways to write them.

The JDK and PCRE2's JIT overflow on `(?:\r?\n)+` after some hundreds or thousands of rounds. They run a
repeated class, or a possessive repeat, as a loop.
"""

from collections.abc import Iterator
from dataclasses import replace

from pretok_bench.syntax.grammar import Grammar
from pretok_bench.syntax.parsed import (
    Choice,
    Group,
    GroupKind,
    OneOf,
    Parsed,
    Quantified,
    Sequence,
    uncaptured,
    walk,
    with_children,
)
from pretok_bench.unicode.charset import CharSet

_MAX_STACKED_ROUNDS = 100


def last_deep_repeat(root: Parsed, grammar: Grammar) -> Quantified | None:
    """The last, so that neither its body nor what follows it holds another."""
    atomic = [node.body for node in walk(root) if isinstance(node, Group) and node.kind is GroupKind.ATOMIC]
    deep = [
        node
        for node in walk(root)
        if isinstance(node, Quantified)
        and (node.most is None or node.most > _MAX_STACKED_ROUNDS)
        and grammar.stacks_rounds_of(node.body)
        and not (_can_be_possessive(node) and any(node is body for body in atomic))
    ]
    return deep[-1] if deep else None


def respellings(root: Parsed, repeat: Quantified) -> Iterator[Parsed]:
    """The regex without that deep repeat, the plainest way first. They are guesses, and need a proof."""
    if flat := _with_classes(repeat):
        yield _replaced(root, repeat, flat)
    if _can_be_possessive(repeat):
        yield _replaced(root, repeat, Group(repeat, GroupKind.ATOMIC))
    if 1 < repeat.least <= _MAX_STACKED_ROUNDS:
        # The optional rounds are still deep, but can now be made possessive.
        optional = replace(repeat, least=0, most=repeat.most and repeat.most - repeat.least)
        yield _replaced(root, repeat, Sequence((replace(repeat, most=repeat.least), optional)))
    for node in walk(root):
        if isinstance(node, Sequence) and repeat.least <= 1:
            for index, item in enumerate(node.items):
                if item is repeat:
                    items = (*node.items[:index], *_looking_ahead(repeat, node.items[index + 1 :]))
                    yield _replaced(root, node, Sequence(items))


def _can_be_possessive(repeat: Quantified) -> bool:
    return not repeat.lazy and repeat.least <= 1


def _with_classes(repeat: Quantified) -> Parsed | None:
    """`(?:a|b)+` as `[ab]+`, and `(?:ab*)+` as `a[ab]*`."""
    if leaf := _as_class(repeat.body):
        return replace(repeat, body=leaf)
    match uncaptured(repeat.body), repeat.least, repeat.most:
        case Sequence((OneOf() as first, Quantified(OneOf() as others, 0, None))), 1, None:
            return Sequence((first, replace(repeat, body=_union([first, others]), least=0)))
    return None


def _as_class(node: Parsed) -> OneOf | None:
    match uncaptured(node):
        case OneOf() as one:
            return one
        case Choice(branches):
            leaves = [leaf for branch in branches if (leaf := _as_class(branch))]
            return _union(leaves) if len(leaves) == len(branches) else None
        case Sequence((Group(OneOf() as condition, GroupKind.AHEAD), item)) if leaf := _as_class(item):
            return replace(_union([condition, leaf]), members=condition.members & leaf.members)
    return None


def _union(leaves: list[OneOf]) -> OneOf:
    properties = tuple(name for leaf in leaves for name in leaf.properties)
    return OneOf(CharSet.union(leaf.members for leaf in leaves), properties=properties)


def _looking_ahead(repeat: Quantified, rest: tuple[Parsed, ...]) -> tuple[Parsed, ...]:
    """`x*y` as `(?:(?!x?y)x)*+x?y`, in which only the last round can give anything back."""
    ending = (replace(repeat, least=0, most=1), *rest)
    early_round = Sequence((Group(Sequence(ending), GroupKind.NOT_AHEAD), repeat.body))
    early_rounds = Group(Quantified(early_round, 0, None, lazy=False), GroupKind.ATOMIC)
    required = (repeat.body,) if repeat.least else ()
    return (*required, early_rounds, *ending)


def _replaced(root: Parsed, old: Parsed, new: Parsed) -> Parsed:
    return new if root is old else with_children(root, lambda child: _replaced(child, old, new))
