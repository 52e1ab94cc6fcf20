from itertools import product

import pytest

from pretok_bench import models
from pretok_bench.automata.marked import DEAD
from pretok_bench.checking.drift import stable_examples
from pretok_bench.checking.examples import guiding_dfa
from pretok_bench.checking.probes import Probes
from pretok_bench.suite.parts import Suite
from pretok_bench.tables import compiler
from pretok_bench.unicode.charset import ANY


def dfa_of(name):
    return compiler.marked_dfa(models.load_model(name).stages)


def accepted_markings(dfa, state, word):
    ways = [(state, ())]
    for class_id in word:
        ways = [
            (target, (*marks, mark))
            for at, marks in ways
            for mark, target in enumerate(dfa.transitions[at, class_id].tolist())
            if target != DEAD
        ]
    return tuple(marks for at, marks in ways if dfa.accepting[at])


@pytest.mark.parametrize("name", ["gpt2", "o200k", "deepseek", "clip", "bert"])
def test_the_suffixes_tell_all_states_apart_and_the_frames_all_classes(name):
    dfa = dfa_of(name)
    probes = Probes(dfa)
    states = range(len(dfa.accepting))
    signatures = {tuple(accepted_markings(dfa, state, word) for word in probes.suffixes) for state in states}
    assert len(signatures) == len(states)
    assert all(any(signature) for signature in signatures)
    for class_id in range(probes.class_count):
        frames, is_complete = probes.frames(class_id)
        assert is_complete
        for rival in set(range(probes.class_count)) - {class_id}:
            assert any(tells(dfa, frame, class_id, rival) for frame in frames)


def tells(dfa, frame, class_id, rival):
    right, wrong = ((*frame.before, each, *frame.after) for each in (class_id, rival))
    around = right if frame.chains else ()
    return accepted_markings(dfa, 0, around + right + around) != accepted_markings(
        dfa, 0, around + wrong + around
    )


def test_every_code_point_is_in_the_suite():
    parts = Suite(stable_examples(dfa_of("bert"))).parts()
    newer = set("".join(parts["newer-code-points"]))
    assert "\u088f" in newer
    older = set("".join(parts["code-points"]))
    assert "\u088f" not in older
    assert len(older | newer) == len(ANY)


def test_a_class_that_shows_only_at_the_end_of_a_text_gets_texts_of_its_own():
    dfa = compiler.marked_dfa(models.from_regexes([r"[bc]\z"], "oniguruma").stages)
    probes = Probes(dfa)
    for class_id, rival in product(range(2), repeat=2):
        assert class_id == rival or any(
            tells(dfa, each, class_id, rival) for each in probes.frames(class_id)[0]
        )


def test_a_large_automaton_is_sampled_and_claims_no_guarantee():
    suite = Suite(stable_examples(dfa_of("jais-2")))
    assert suite.extra_states is None
    assert sum(map(len, suite.parts()["transitions"])) < 10_000_000


def test_a_model_without_an_automaton_is_guided_by_its_other_stages():
    dfa, note = guiding_dfa(models.load_model("nougat"))
    assert dfa.split("it's SPL1T-TH1S-Pl3A5E42") == ["it", "'s", " ", "4", "2"]
    assert "backreference" in note
