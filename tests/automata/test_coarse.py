"""Coarse scanners against the true ones, which run beside them on random classes."""

import random
from contextlib import suppress
from itertools import accumulate

import pytest
from kernel_oracle import stage, stages_of
from random_patterns import random_regex

from pretok_bench.automata.coarse import UNKNOWN, coarse_scanners
from pretok_bench.errors import PatternError, UnsupportedError
from pretok_bench.tables import compiled_tables, compiler
from pretok_bench.tables.coarse_form import fit_coarse
from pretok_bench.tables.format import ENVELOPE


def states_along(transitions, classes):
    return list(accumulate(classes, lambda state, class_id: transitions[state, class_id], initial=0))


def marks_of(left, right, marks, classes):
    lefts, rights = states_along(left, classes), states_along(right, classes[::-1])[::-1]
    return lefts, rights, marks[lefts, rights]


def test_a_known_mark_is_the_true_one_and_each_set_holds_the_true_state():
    rng, pairs, unknown = random.Random(0), 0, 0
    for stages in [stages_of("o200k"), *((stage(random_regex(rng)),) for _ in range(150))]:
        with suppress(PatternError, UnsupportedError):
            true = compiler.plain_scanners(stages)
            for coarse in coarse_scanners(true, max_classes=15) if len(true.left) <= 64 else ():
                classes = rng.choices(range(true.left.shape[1]), k=400)
                lefts, rights, marks = marks_of(true.left, true.right, true.marks, classes)
                own_lefts, own_rights, own_marks = marks_of(
                    coarse.left.transitions, coarse.right.transitions, coarse.marks, coarse.classes[classes]
                )
                assert ((own_marks == marks) | (own_marks == UNKNOWN)).all()
                assert (
                    coarse.left.sets[own_lefts, lefts].all() and coarse.right.sets[own_rights, rights].all()
                )
                pairs += 1
                unknown += (own_marks == UNKNOWN).any()
    assert pairs > 20 and unknown > 10


def test_o200k_tells_its_letters_apart_only_by_case():
    scanners = compiler.plain_scanners(stages_of("o200k"))
    classes = fit_coarse(scanners).classes[scanners.alphabet.class_ids_of([*b"aslrAS'!"])]
    assert [classes.tolist().index(each) for each in classes] == [0, 0, 0, 0, 4, 4, 6, 7]


@pytest.mark.parametrize("model, version", [("gpt2", 1), ("o200k", 2)])
def test_tables_need_format_2_only_for_a_coarse_form(model, version):
    assert ENVELOPE.unpack_from(compiled_tables(stages_of(model)))[1] == version
