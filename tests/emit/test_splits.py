"""Emitted code, built by the real toolchains, against Oniguruma. A full run takes every model."""

import contextlib
import itertools
import math
import random
import re
from functools import cache

import numpy as np
import pytest
from emitted_code import STRICT, TOOLCHAINS, emitted_spans, needs, shell
from kernel_builds import QUICK_BUILD, SANITIZERS
from kernel_oracle import CUSTOM_MODELS, assert_same_spans, oniguruma, stage
from random_patterns import random_regex, random_text
from split_oracles import IS_FULL_RUN, fixture_texts, random_texts

from pretok_bench import models
from pretok_bench.automata.one_pass import build_one_pass
from pretok_bench.checking.drift import stable_examples
from pretok_bench.errors import PatternError, UnsupportedError
from pretok_bench.models import Behavior, Model
from pretok_bench.suite.parts import Suite
from pretok_bench.tables import compiler

SUITE_SAMPLE = 200 if IS_FULL_RUN else 30
# Its name and regex try to leave the header's comment, in each language.
HOSTILE = Model(
    "*/ \\u000a\n#error \u2028\u202e ??/\r@name@ \\",
    (stage("a*/|\n|\\u000a|\\\\u|\u2028|\u202e|\x00|é😀|@name@|x??/|\\\\"),),
    notes=("*\\u002f\\",),
)
# More classes than there are bytes from A on.
MANY_CLASSES = Model("classes", (stage("|".join(f"{chr(0x430 + i)}{chr(0x431 + i)}" for i in range(200))),))
# No character tells its right state, so each edge comes from the end of the text.
NEVER_SURE = Model("never sure", (stage(r"(?m).(?=(?:...)*+\z)"),))
# It drops text, and needs two scanners.
DROPS_FROM_AFAR = Model("drops from afar", (stage(r"\d{3}(?=(?:\d{3})*+(?!\d))|\s", "removed"),))
BROKEN_UTF8 = [
    *(bytes([byte]) for byte in b"\x80\xbf\xc0\xc1\xc3\xe0\xe4\xed\xf0\xf4\xf5\xf8\xff"),
    *[
        b"\xc0\x80",
        b"\xc1\xbf",
        b"\xe0\x9f\xbf",
        b"\xed\xa0\x80",
        b"\xed\xbf\xbf",
        b"\xe4\xb8",
        b"\xf0\x9f\x98",
    ],
    *[b"\xf0\x8f\xbf\xbf", b"\xf4\x90\x80\x80", b"\xf8\x88\x80\x80\x80", b"\xb8\xad", b"\xff\xa0\x80"],
]
LONE_SURROGATES = [b"\x3d\xd8", b"\x00\xde", b"\xff\xdb", b"\xff\xdf"]
WHOLE_CHARACTERS = "a 1'\n\x7f\x80é\u07ff\u0800中\ud7ff\ue000\uffff\U00010000😀\U0010ffff"


def random_chain(seed):
    rng = random.Random(seed)
    stages = [stage(random_regex(rng), rng.choice(list(Behavior)), rng.random() < 0.3) for _ in range(3)]
    return Model(f"seed {seed}", tuple(stages[: rng.choice([1, 1, 2, 3])]))


@cache
def chosen_models():
    names = models.catalogue() if IS_FULL_RUN else ["o200k", "bert", "t5"]
    custom = [Model(name, stages) for name, stages in CUSTOM_MODELS.items()]
    chosen = [*(custom if IS_FULL_RUN else custom[1:2]), HOSTILE, MANY_CLASSES, DROPS_FROM_AFAR]
    for model in [*map(models.load_model, names), *map(random_chain, range(40 if IS_FULL_RUN else 2))]:
        with contextlib.suppress(PatternError, UnsupportedError):
            compiler.plain_scanners(model.stages)
            chosen.append(model)
    return chosen


@cache
def texts():
    rng = random.Random(0)
    found = ["", *fixture_texts(400), *random_texts(100), *(random_text(rng) for _ in range(200))]
    found.append("".join(chr(0x430 + i + j) for i in range(202) for j in (0, 1, 1)))
    for name in ["deepseek"] * IS_FULL_RUN + ["o200k"]:
        dfa = compiler.marked_dfa(models.load_model(name).stages)
        parts = Suite(stable_examples(dfa)).parts()
        for part in ("samples", "transitions", "literals"):
            some = list(itertools.islice(parts[part], 10 * SUITE_SAMPLE))
            found += rng.sample(some, min(len(some), SUITE_SAMPLE))
    # Both sides of each edge between two classes.
    edges = {int(start) + step for start in dfa.alphabet.starts[1:] for step in (-1, 0)}
    found.append("".join(f"{chr(code)}a" for code in sorted(edges) if not 0xD800 <= code < 0xE000))
    # Runs and wide characters, across the edges of blocks.
    for size in (127, 511, 512, 1022, 1023, 1025):
        found += ["a" * size + "😀中é" * 3, "x" + " " * size + "y", "中" + "A" * size + "b", "1" * (size + 2)]
    return found


@cache
def as_utf8(text, encoding):
    """The text with U+FFFD for each unit that is in no character, and a map back to its own offsets."""
    if encoding == "utf-8":
        characters = text.decode(errors="surrogateescape")
    else:
        characters = text.decode(encoding, "surrogatepass")
    codes = np.frombuffer(characters.encode("utf-32-le", "surrogatepass"), np.uint32)
    utf8_sizes = np.digitize(codes, [0, 0x80, 0x800, 0x10000])
    is_broken = codes >> 11 == 0xD800 >> 11
    own_sizes = np.where(is_broken, 1, utf8_sizes) if encoding == "utf-8" else 1 + (codes > 0xFFFF)
    own_offsets = np.append(0, own_sizes.cumsum()).repeat(np.append(utf8_sizes, 1)).astype(np.uint32)
    return re.sub("[\ud800-\udfff]", "\ufffd", characters).encode(), own_offsets


def broken_texts(encoding):
    rng = random.Random(1)
    broken = BROKEN_UTF8 if encoding == "utf-8" else LONE_SURROGATES
    units = [*broken, *(character.encode(encoding) for character in WHOLE_CHARACTERS)]
    mixed = [b"".join(rng.choices(units, k=size)) for size in [2, 3, 6] * 60 + [2500] * 3]
    return [*broken, *mixed, *(unit * 2100 for unit in broken[:2])]


@cache
def cases(encoding, takes_broken):
    """The models, the texts, and the right spans by model and text."""
    encoded = [text.encode(encoding) for text in texts()] + (broken_texts(encoding) if takes_broken else [])
    return chosen_models(), encoded, [expected(model, encoded, encoding) for model in chosen_models()]


def expected(model, encoded, encoding):
    split = oracle(model.stages)
    # On a long text, a random regex may backtrack for hours.
    longest = 48 if model.name.startswith("seed") else math.inf
    mended = (as_utf8(text, encoding) for text in encoded)
    return [own_offsets[split(text)] if len(text) < longest else None for text, own_offsets in mended]


@cache
def oracle(stages):
    return cache(oniguruma(stages))


def assert_right(chosen, encoded, actual, wanted):
    for model, found, right in zip(chosen, actual, wanted, strict=True):
        known = [index for index, spans in enumerate(right) if spans is not None]
        assert_same_spans(*([each[index] for index in known] for each in (encoded, found, right)), model.name)


@pytest.mark.parametrize("language", TOOLCHAINS)
def test_each_language_splits_like_oniguruma(language, tmp_path):
    # A Rust string is always valid.
    chosen, encoded, wanted = cases(TOOLCHAINS[language].encoding, language != "rust")
    assert_right(chosen, encoded, emitted_spans(language, chosen, encoded, tmp_path), wanted)
    if language == "c":
        needs("c++")
        shell(f"c++ -xc++ -std=c++11 -pedantic {STRICT} -fsyntax-only m[0-9]*.c", tmp_path)


@pytest.mark.parametrize("language", TOOLCHAINS)
def test_models_in_one_file_split_like_oniguruma(language, tmp_path):
    chosen, encoded, wanted = cases(TOOLCHAINS[language].encoding, language != "rust")
    picked = [index for index, model in enumerate(chosen) if model is not MANY_CLASSES]
    chosen, wanted = [chosen[index] for index in picked], [wanted[index] for index in picked]
    assert {build_one_pass(compiler.plain_scanners(model.stages)) is None for model in chosen} == {
        True,
        False,
    }
    assert_right(chosen, encoded, emitted_spans(language, chosen, encoded, tmp_path, together=True), wanted)


@pytest.mark.parametrize("language", TOOLCHAINS if IS_FULL_RUN else ["c", "rust", "go", "js"])
def test_runs_that_need_edges_within_edges(language, tmp_path):
    """Longer than BLOCK * PARTS. Oniguruma would take quadratic time, so arithmetic gives the answer."""
    encoding = TOOLCHAINS[language].encoding
    characters = "😀a中é" * 25_000 + "ab"
    (found,) = emitted_spans(language, [NEVER_SURE], [characters.encode(encoding)], tmp_path)[0]
    unit = 1 if encoding == "utf-8" else 2
    offsets = np.cumsum([0, *(len(character.encode(encoding)) // unit for character in characters)])
    # Every third character, counting from the last, is a piece, and so is each gap.
    cuts = offsets[[at for at in range(len(offsets)) if (len(characters) - at) % 3 != 2 or at == 0]]
    assert np.array_equal(found, np.column_stack([cuts[:-1], cuts[1:]]))


SIMD_BUILDS = {
    "quick": (["cc"], f"cc -std=c11 {STRICT} -Dalways_inline=unused -pthread *.c && ./a.out"),
    "gcc": (["cc"], f"cc -std=c11 {STRICT} -O2 -pthread *.c && ./a.out"),
    "sanitized": (
        ["clang"],
        f"clang {STRICT} {' '.join((*QUICK_BUILD, *SANITIZERS))} -pthread *.c && ./a.out",
    ),
    "races": (["clang"], f"clang {' '.join(QUICK_BUILD)} -fsanitize=thread -pthread *.c && ./a.out"),
    "neon": (
        ["aarch64-linux-gnu-gcc", "qemu-aarch64"],
        f"aarch64-linux-gnu-gcc {STRICT} -O1 -static -pthread *.c && qemu-aarch64 a.out",
    ),
}


@pytest.mark.parametrize("build", SIMD_BUILDS if IS_FULL_RUN else ["quick"])
def test_two_simd_splitters_in_one_program(build, tmp_path):
    tools, run = SIMD_BUILDS[build]
    needs(*tools, "nm")
    chosen, valid, wanted = cases("utf-8", False)
    picked = [index for index, model in enumerate(chosen) if model.name in ("o200k", "bert")]
    chosen, wanted = [chosen[index] for index in picked], [wanted[index] for index in picked]
    broken = broken_texts("utf-8")
    actual = emitted_spans("c", chosen, valid + broken, tmp_path, run, simd=True)
    assert_right(chosen, valid, [found[: len(valid)] for found in actual], wanted)
    for model, found in zip(chosen, actual, strict=True):
        for text, spans in zip(broken, found[len(valid) :], strict=True):
            assert (np.diff([0, *spans.ravel().tolist(), len(text)]) >= 0).all()
            assert model.name == "bert" or b"".join(text[start:end] for start, end in spans) == text
    exported = re.findall(r" [A-TV-Z] ((?:pretok|m\d)_\w+)", shell("nm a.out", tmp_path))
    assert sorted(exported) == ["m0_split", "m1_split"]
