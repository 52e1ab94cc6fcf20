"""The reported cases and the four main models, on each engine that this machine can run."""

import json
from array import array
from functools import cache
from pathlib import Path

import pytest
from expected_skips import skip_as_expected
from mutants import MAIN_MODELS
from split_oracles import IS_FULL_RUN, corpus_texts, first_mismatch, random_texts

from pretok_bench import corpus, models
from pretok_bench.corpus import utf8
from pretok_bench.engines import PythonSplitter
from pretok_bench.engines.registry import known_engines
from pretok_bench.engines.spec import load_engine
from pretok_bench.errors import CallError, InputError, UnsupportedError
from pretok_bench.workers.batch import Batch, Splits
from pretok_bench.workers.native_runner import NativeRunner
from pretok_bench.workers.python_runner import PythonRunner

CASES = json.loads((Path(__file__).parent / "data" / "cases.json").read_bytes())["cases"]
# These have a grammar for a few patterns, and refuse the rest.
FIXED_PATTERN_ENGINES = {"logos", "bitcannon"}
# No machine has all of these.
INSTRUCTION_SETS = {"fsm-avx512", "fsm-avx2", "fsm-neon"}
# What other people's engines do in place of the right split: other pieces, or an error.
KNOWN_FAULTS = {
    ("unicode-drift", "regex"): ["wow", " \U0001faea"],
    ("million-spaces", "fancy"): "stack limit",
    ("digit-lookahead-quadratic", "fancy"): "backtrack limit",
}

every_engine = pytest.mark.parametrize("engine", known_engines())


def compiled(name, model):
    """A failure to load the engine or to compile the model is never a skip."""
    engine = load_engine(known_engines()[name])
    if reason := engine.why_unavailable():
        assert name == "onig" or name in INSTRUCTION_SETS, reason
        (skip_as_expected if name in INSTRUCTION_SETS else pytest.skip)(reason)
    if engine.approximate:
        skip_as_expected("the engine is known to differ on some texts")
    try:
        return engine.compile(model)
    except UnsupportedError as error:
        if name in FIXED_PATTERN_ENGINES and model.name not in MAIN_MODELS:
            skip_as_expected(str(error))
        raise


def split(engine, model, texts):
    """In this process, since starting a worker for each test would take far longer than the tests."""
    splitter, batch = compiled(engine, model), Batch.of(texts)
    bounds = array("q", batch.bounds.tobytes())
    if isinstance(splitter, PythonSplitter):
        runner = PythonRunner(splitter, batch.data, bounds)
    else:
        runner = NativeRunner(splitter, splitter.new_context(), batch.data, bounds)
    return Splits.from_bytes(*runner.run())


def pieces(engine, regexes, dialect, text):
    spans = split(engine, models.from_regexes(regexes, dialect), [text])[0]
    return [text[start:end].decode() for start, end in spans]


def case_text(case, folder, errors="replace"):
    match case["input"]:
        case {"repeat": unit, "times": times, "suffix": suffix}:
            return (unit * times + suffix).encode()
        case {"python_escape": escaped}:
            return utf8.encode(escaped.encode().decode("unicode_escape"), "case", errors)
        case {"hex": digits}:
            (folder / "case.txt").write_bytes(bytes.fromhex(digits))
            return corpus.open_inputs([folder / "case.txt"], errors=errors).sources[0].sample().texts[0]
    return case["input"].encode()


def cases(having="id"):
    return pytest.mark.parametrize(
        "case", [case for case in CASES if having in case], ids=lambda case: case["id"]
    )


@every_engine
@cases()
def test_case(case, engine, tmp_path):
    text = case_text(case, tmp_path)
    if (case["kind"], engine) == ("quadratic", "regex") and not IS_FULL_RUN:
        text = text[-500:]
    try:
        found = pieces(engine, case["regex"], case["dialect"], text)
    except CallError as error:
        if KNOWN_FAULTS.get((case["id"], engine), "\0") in error.reason:
            pytest.xfail(error.reason)
        raise
    if found == KNOWN_FAULTS.get((case["id"], engine)):
        pytest.xfail(f"{engine} gives {found}")
    assert (len(found) if isinstance(case["expected"], int) else found) == case["expected"]


@every_engine
@cases(having="faulty_regex")
def test_the_faulty_regex_gives_the_reported_split(case, engine):
    assert pieces(engine, case["faulty_regex"], "oniguruma", case["input"].encode()) == case["faulty_split"]


@cases(having="needs")
def test_invalid_text_is_refused_unless_replaced(case, tmp_path):
    with pytest.raises(InputError, match="--errors replace"):
        case_text(case, tmp_path, "strict")


REFERENCE = "pcre2" if load_engine(known_engines()["onig"]).why_unavailable() else "onig"


@cache
def right_split(model, texts):
    return split(REFERENCE, model, texts)


def assert_splits_as_the_reference(engine, name, texts):
    model = models.load_model(name)
    actual = split(engine, model, texts)
    assert first_mismatch(Batch.of(texts), right_split(model, tuple(texts)), actual) is None


other_engines = pytest.mark.parametrize("engine", [name for name in known_engines() if name != REFERENCE])


@other_engines
@pytest.mark.parametrize("name", MAIN_MODELS)
def test_main_models_on_fixtures_and_random_text(name, engine):
    texts = [text for source in corpus.fixtures() for text in source.texts()]
    texts += [text.encode() for text in random_texts(2000)]
    assert_splits_as_the_reference(engine, name, texts)


@other_engines
@pytest.mark.parametrize("name", MAIN_MODELS)
def test_main_models_on_real_text(name, engine, shared):
    assert_splits_as_the_reference(engine, name, [text.encode() for text in corpus_texts(shared, 30_000)])
