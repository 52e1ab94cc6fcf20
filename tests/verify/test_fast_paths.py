"""Splitters that are right but for a fast path, which they take only in long texts of one kind."""

import random
from functools import cache, partial
from itertools import chain, islice

import numpy as np
import pytest
import regex
from mutants import MAIN_MODELS, mutants
from split_oracles import IS_FULL_RUN

import pretok_bench
from pretok_bench import models
from pretok_bench.checking.drift import stable_examples, unsettled_code_points
from pretok_bench.suite.parts import Suite
from pretok_bench.tables import compiler
from pretok_bench.testing import assert_splits_like

BLOCK = 64
ASCII = range(0x80)
# Greek, Cyrillic, Arabic, Devanagari, Thai, and kana with their punctuation.
SCRIPTS = [
    range(0x380, 0x400),
    *(range(start, start + 0x100) for start in (0x400, 0x600, 0x900, 0xE00, 0x3000)),
]
MUTANTS_OF_A_KIND = 200 if IS_FULL_RUN else 12


def findall(name):
    return regex.compile(models.load_model(name).stages[0].regex).findall


def misread(text, script, character, other):
    """The text as a splitter sees it that takes one character for another in aligned blocks of one script."""
    if character not in text:
        return text
    codes = np.frombuffer(text.encode("utf-32-le"), np.uint32).copy()
    sizes = 1 + (codes >= 0x80) + (codes >= 0x800) + (codes >= 0x10000)
    ends = np.cumsum(sizes)
    first, last = (ends - sizes) // BLOCK, (ends - 1) // BLOCK
    is_foreign = (codes < script.start) | (codes >= script.stop)
    is_slow = np.isin(first, [*first[is_foreign], *last[is_foreign], ends[-1] // BLOCK])
    codes[~is_slow & (codes == ord(character))] = ord(other)
    return codes.tobytes().decode("utf-32-le")


@cache
def long_texts(name):
    parts = Suite(stable_examples(compiler.marked_dfa(models.load_model(name).stages))).parts()
    return [*parts["ascii-blocks"]], [*parts["script-blocks"]]


def confusions(name, script, rng):
    """Pairs of the script's characters that the model tells apart within that script."""
    dfa = compiler.marked_dfa(models.load_model(name).stages)
    assigned = [
        c for c in map(chr, script) if regex.match(r"\P{Cn}", c) and ord(c) not in unsettled_code_points()
    ]
    classes = [kept for members in dfa.classes if (kept := [c for c in assigned if ord(c) in members])]
    while len(classes) > 1:
        one, other = (rng.choice(members) for members in rng.sample(classes, 2))
        around = [rng.choice(members) for members in classes]
        frames = [f"{a}{a}{{0}}{b}{b}" for a in around for b in around if not {a, b} & {"{", "}"}]
        if any(
            [*map(len, dfa.split(f.format(one)))] != [*map(len, dfa.split(f.format(other)))] for f in frames
        ):
            yield one, other


@pytest.mark.parametrize("name", MAIN_MODELS)
def test_every_character_that_is_misread_only_in_pure_blocks_is_caught(name):
    rng, spans = random.Random(name), pretok_bench.load(name).spans
    faults = chain(
        ((ASCII, *pair) for pair in islice(confusions(name, ASCII, rng), MUTANTS_OF_A_KIND)),
        ((s, *pair) for s in SCRIPTS for pair in islice(confusions(name, s, rng), MUTANTS_OF_A_KIND // 4)),
    )
    caught = {
        (script, one, other): any(
            not np.array_equal(spans(text), spans(misread(text, script, one, other)))
            for text in long_texts(name)[script is not ASCII][::-1]
            if one in text
        )
        for script, one, other in faults
    }
    assert len(caught) >= MUTANTS_OF_A_KIND
    assert not [fault for fault, is_caught in caught.items() if not is_caught]


@pytest.mark.parametrize("name", MAIN_MODELS)
def test_every_changed_regex_that_runs_only_on_long_ascii_is_caught(name):
    spans = pretok_bench.load(name).spans
    # A count above 33 is for the part `counts`, and a change at either end of a text for `boundaries`.
    visible = (mutant for mutant, text in mutants(name) if text and text.isascii() and len(text) < 34)
    for mutant in islice(visible, None if IS_FULL_RUN else 1):
        wrong = pretok_bench.Splitter(mutant).spans
        assert any(not np.array_equal(spans(text), wrong(text)) for text in long_texts(name)[0]), mutant.name


def ignores_case_only_in_short_texts(text):
    pattern = models.load_model("cl100k").stages[0].regex
    return regex.findall(pattern if len(text) < BLOCK else pattern.replace("(?i:", "(?:"), text)


def misreads(character, other, split, text):
    pieces, start = [], 0
    for piece in split(misread(text, ASCII, character, other)):
        pieces.append(text[start : (start := start + len(piece))])
    return pieces


def keeps_lengths_in_16_bits(split, text):
    return [piece[at : at + 0xFFFF] for piece in split(text) for at in range(0, len(piece), 0xFFFF)]


@pytest.mark.parametrize(
    ("name", "splitter", "part"),
    [
        ("cl100k", ignores_case_only_in_short_texts, "ascii-blocks"),
        ("gpt2", partial(misreads, "\v", "!", findall("gpt2")), "ascii-blocks"),
        ("gpt2", partial(misreads, "_", "a", findall("gpt2")), "ascii-blocks"),
        ("gpt2", partial(keeps_lengths_in_16_bits, findall("gpt2")), "long-runs"),
    ][: None if IS_FULL_RUN else 2],
)
def test_such_a_fault_is_reported_with_a_long_text(name, splitter, part, only):
    only(part)
    with pytest.raises(AssertionError, match="wrong only in longer texts"):
        assert_splits_like(splitter, name)


@pytest.mark.parametrize("name", MAIN_MODELS)
def test_some_piece_is_too_long_for_16_bits(name):
    texts = Suite(stable_examples(compiler.marked_dfa(models.load_model(name).stages))).parts()["long-runs"]
    split = pretok_bench.load(name).split
    kinds = {piece[0] for text in texts if len(text) >> 16 for piece in split(text) if len(piece) >> 16}
    assert kinds >= {"a", "!", " "}
