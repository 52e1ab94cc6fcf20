"""Seeded random models against each dialect's own engine. A chain's number is its seed."""

import contextlib
import os
import random
from collections import Counter

import pytest
from kernel_builds import Module
from kernel_oracle import (
    TILE,
    OracleGaveUpError,
    assert_same_spans,
    kernel,
    kernel_batch,
    kernel_spans,
    oniguruma,
)
from random_patterns import random_regex, random_text
from regex_oracles import fancy_matches
from split_oracles import oniguruma_chain, plain_stage, python_regex_spans, tokenizers_spans

from pretok_bench.engines import onig
from pretok_bench.errors import PatternError, UnsupportedError
from pretok_bench.models import Behavior, Stage
from pretok_bench.native._kernel import ISAS
from pretok_bench.syntax import Dialect
from pretok_bench.tables import compiled_tables, compiler
from pretok_bench.tables.format import kernel_tables

CHAINS = int(os.environ.get("PRETOK_BENCH_RANDOM_CHAINS", "200"))


def impatient_oniguruma(stages):
    """Some random regexes would backtrack for hours. A matcher keeps the limit that it is made with."""
    before = onig._library().onig_get_retry_limit_in_search()
    onig._library().onig_set_retry_limit_in_search(200_000)
    try:
        return oniguruma(stages)
    finally:
        onig._library().onig_set_retry_limit_in_search(before)


def random_chain(rng):
    return tuple(
        Stage(random_regex(rng), Dialect.ONIGURUMA, rng.choice(list(Behavior)), rng.random() < 0.3)
        for _ in range(rng.choice([1, 1, 1, 1, 2, 2, 3]))
    )


def long_texts(rng, parts):
    """One that is scanned in place, one of long runs, one of mostly ASCII, and one past a tile's edge."""
    runs = "".join(rng.choice(parts)[: rng.randint(1, 2)] * rng.randint(1, 40) for _ in range(30))
    return [
        "".join(rng.choices(parts, k=200))[: rng.randint(96, 600)],
        runs,
        "".join(
            part if rng.random() < 0.1 else part.encode("ascii", "ignore").decode() for part in parts * 6
        ),
        "".join(rng.choices(parts, k=TILE // 2)).encode()[: TILE + 600].decode(errors="ignore"),
    ]


def check_chain(stages, rng, counts):
    short = [random_text(rng) for _ in range(40)]
    right_spans, texts, expected = impatient_oniguruma(stages), [], []
    for text in short + long_texts(rng, short):
        with contextlib.suppress(OracleGaveUpError):
            expected.append(right_spans(text.encode()))
            texts.append(text.encode())
    counts["texts"] += len(texts)
    counts["texts too hard for Oniguruma"] += len(short) + 4 - len(texts)

    for isa in ISAS:
        assert_same_spans(texts, [kernel_spans(stages, isa, text) for text in texts], expected, isa)
        assert_same_spans(texts, kernel_batch(stages, isa, texts), expected, f"{isa} batch")
    partial = kernel_tables(compiler.plain_scanners(stages), max_whole_states=rng.randint(3, 6))
    assert_same_spans(texts, Module(ISAS[0]).split(partial, texts), expected, "partial scanners")
    # The match loop above is ours, so tokenizers has the last word on what the behaviours mean.
    chain = oniguruma_chain(map(plain_stage, stages))
    for text, spans in zip(texts[:12], expected, strict=False):
        assert spans.tolist() == tokenizers_spans(chain, text.decode()), f"tokenizers on {text!r}"


def run_seeds(count, make_chain, check):
    counts, faults = Counter(compiled=0, malformed=0, refused=0, wrong=0), []
    for seed in range(count):
        rng = random.Random(seed)
        stages = make_chain(rng)
        try:
            compiled_tables(stages)
        except (PatternError, UnsupportedError) as error:
            counts["malformed" if isinstance(error, PatternError) else "refused"] += 1
            continue
        counts["compiled"] += 1
        counts["too large for SIMD"] += kernel(stages, ISAS[0]).isa != ISAS[0]
        try:
            check(stages, rng, counts)
        except (AssertionError, UnsupportedError) as error:
            counts["wrong"] += 1
            faults.append(f"seed {seed}: {stages}: {error}")
            print(faults[-1], flush=True)
        if seed % 1000 == 999:
            print(f"{seed + 1} chains: {dict(counts)}", flush=True)
    print(f"{count} chains: {dict(counts)}")
    assert not faults
    assert counts["compiled"] >= 0.7 * count
    assert counts["texts too hard for Oniguruma"] <= 0.01 * counts["texts"]


def test_chains_split_as_in_oniguruma():
    run_seeds(CHAINS, random_chain, check_chain)


def check_python_regex(stages, rng, counts):
    for text in [random_text(rng) for _ in range(30)]:
        expected = [[start, end] for start, end in python_regex_spans(stages[0].regex, text) if start < end]
        assert kernel_spans(stages, ISAS[0], text).tolist() == expected, repr(text)


def check_fancy_regex(stages, rng, counts):
    texts = [random_text(rng) for _ in range(20)] + ["a"]
    for text, matches in zip(texts, fancy_matches(stages[0].regex, texts), strict=True):
        assert kernel(stages, ISAS[0]).split(text) == [match for match in matches if match], repr(text)


@pytest.mark.parametrize(
    ("dialect", "check"),
    [(Dialect.PYTHON_REGEX, check_python_regex), (Dialect.FANCY_REGEX, check_fancy_regex)],
)
def test_matches_are_those_of_the_dialects_engine(dialect, check):
    def only_matches(rng):
        return (Stage(random_regex(rng, dialect), dialect, Behavior.REMOVED, invert=True),)

    run_seeds(max(CHAINS // 10, 60), only_matches, check)
