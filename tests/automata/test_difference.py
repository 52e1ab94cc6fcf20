"""`shortest_difference` against trying every short text in Oniguruma."""

import random
from collections import Counter
from itertools import product

import pytest
from kernel_oracle import oniguruma, stage

import pretok_bench
from pretok_bench.automata import equivalence
from pretok_bench.errors import UnsupportedError
from pretok_bench.models import Behavior
from pretok_bench.tables import compiler

# To these regexes any character but "a" and "b" is like "c", so the texts below are all that matter.
ATOMS = ["a", "a", "b", "[ab]", "[^a]", "(?:ab)", "(?:a|ab)", "(?>b|ba)"]
ASSERTIONS = [r"\A", r"\z", "(?=a)", "(?!b)", "(?<=a)", "(?!ab)"]
QUANTIFIERS = ["", "", "", "?", "*", "+", "+", "+?", "++", "{2}", "{1,2}", "{1,3}"]
LONGEST = 6
TEXTS = [bytes(text) for length in range(LONGEST + 1) for text in product(b"abc", repeat=length)]


def random_piece(rng):
    return rng.choice(ASSERTIONS) if rng.random() < 0.15 else rng.choice(ATOMS) + rng.choice(QUANTIFIERS)


def near_twins(rng):
    """Two chains that differ in one piece of a regex, and now and then in behaviour."""
    pieces = [random_piece(rng) for _ in range(rng.randint(2, 5))]
    pieces.insert(rng.randint(1, len(pieces) - 1), "|")
    changed = list(pieces)
    changed[rng.randrange(len(changed))] = random_piece(rng)
    before = [stage(random_piece(rng), rng.choice(list(Behavior)))] * (rng.random() < 0.3)
    behavior, invert = rng.choice(list(Behavior)), rng.random() < 0.3
    other_behavior = behavior if rng.random() < 0.8 else rng.choice(list(Behavior))
    return (
        (*before, stage("".join(pieces), behavior, invert)),
        (*before, stage("".join(changed), other_behavior, invert)),
    )


def difference(first, second):
    return equivalence.shortest_difference(compiler.marked_dfa(first), compiler.marked_dfa(second))


def first_that_differs(first, second, texts):
    one, other = oniguruma(first), oniguruma(second)
    return next((text for text in texts if one(text).tobytes() != other(text).tobytes()), None)


def test_agrees_with_brute_force():
    lengths = Counter()
    for seed in range(200):
        first, second = near_twins(random.Random(seed))
        try:
            answers = difference(first, second), difference(second, first)
        except UnsupportedError:
            continue
        shortest = first_that_differs(first, second, TEXTS)
        for found in answers:
            if found is None:
                assert shortest is None, (first, second)
            else:
                assert first_that_differs(first, second, [found.encode()]), (first, second)
                assert len(found) == len(shortest) if shortest else len(found) > LONGEST, (first, second)
        lengths[answers[0] and min(len(answers[0]), 4)] += 1
    assert all(lengths[length] >= 5 for length in (None, 1, 2, 3, 4)), lengths


@pytest.mark.parametrize(
    ("first", "second", "expected"),
    [
        ("a+|b", "b|aa*", None),
        (r"\p{L}+", r"[\p{Lu}\p{Ll}\p{Lt}\p{Lm}\p{Lo}]+", None),
        ("a{1,20}", "a{1,21}", "a" * 21),
        ("[a𝟗]+", "a+|𝟗+", "a𝟗"),
        ("a|ab", "ab|a", "ab"),
    ],
)
def test_examples(first, second, expected):
    assert pretok_bench.difference(pretok_bench.compile(first), pretok_bench.compile(second)) == expected
