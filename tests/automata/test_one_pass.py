"""The one-pass machine against Oniguruma, and its proof against machines that are wrong."""

import itertools
import random

import numpy as np
import pytest
from kernel_oracle import oniguruma, stage
from random_patterns import random_regex, random_text
from split_oracles import IS_FULL_RUN

from pretok_bench.automata.limits import Budget
from pretok_bench.automata.one_pass import OnePass, build_one_pass, splits_like
from pretok_bench.errors import PatternError, UnsupportedError
from pretok_bench.models import Behavior, load_model
from pretok_bench.tables.compiler import plain_scanners


def run(machine, scanners, text):
    stack, state, offset = [], 0, 0
    for character in text:
        class_id = scanners.alphabet.class_ids_of(ord(character))
        stack[len(stack) - machine.pops[state, class_id] :] = [offset, offset]
        state, offset = machine.next[state, class_id], offset + len(character.encode())
    stack[len(stack) - machine.pops[state, -1] :] = [offset]
    return [stack[at : at + 2] for at in range(0, len(stack) - 1, 2)]


def test_random_chains_split_like_oniguruma():
    rng, fitted, dropped = random.Random(0), 0, 0
    for _ in range(1500 if IS_FULL_RUN else 60):
        stages = [
            stage(random_regex(rng), rng.choice(list(Behavior)), rng.random() < 0.3)
            for _ in range(rng.choice([1, 1, 2]))
        ]
        try:
            scanners = plain_scanners(stages)
        except (PatternError, UnsupportedError):
            continue
        if machine := build_one_pass(scanners):
            fitted += 1
            split = oniguruma(stages)
            for text in (random_text(rng) for _ in range(30)):
                spans = run(machine, scanners, text)
                assert spans == split(text.encode()).tolist(), (stages, text)
                dropped += sum(end - start for start, end in spans) < len(text.encode())
    assert fitted > 30
    assert dropped > 30


@pytest.mark.parametrize("name", ["gpt2", "cl100k", "o200k", "deepseek", "bert", "clip", "t5"])
def test_the_main_models_fit_and_so_do_those_that_drop_text(name):
    assert len(build_one_pass(plain_scanners(load_model(name).stages)).next) < 64


@pytest.mark.parametrize("name", ["superbpe", "jais-2"])
def test_a_model_that_counts_from_the_right_does_not_fit(name):
    assert build_one_pass(plain_scanners(load_model(name).stages)) is None


@pytest.mark.parametrize("name", ["bert", "megatron-tiktoken-v1"])
def test_the_proof_catches_each_wrong_entry(name):
    scanners = plain_scanners(load_model(name).stages)
    machine = build_one_pass(scanners)
    for cell, change in itertools.product(np.ndindex(machine.pops.shape), (-1, 1)):
        pops = machine.pops.copy()
        pops[cell] += change
        assert not splits_like(OnePass(machine.next, pops), scanners, Budget())
    for cell in np.ndindex(machine.next.shape):
        next_state = machine.next.copy()
        next_state[cell] = (next_state[cell] + 1) % len(next_state)
        assert not splits_like(OnePass(next_state, machine.pops), scanners, Budget())
