"""The catalogue, on the automaton and on each dialect's own engine, and against its sources."""

import json

import pytest
from split_oracles import (
    corpus_texts,
    fancy_regex_pieces,
    fixture_texts,
    oniguruma_chain,
    plain_stage,
    python_regex_spans,
    random_texts,
    tokenizers_spans,
)

from pretok_bench import models
from pretok_bench.automata import equivalence
from pretok_bench.errors import UnsupportedError
from pretok_bench.models import Behavior, Stage, builtins
from pretok_bench.splitter import Splitter
from pretok_bench.syntax.dialect import Dialect
from pretok_bench.tables import compiler

every_automaton = pytest.mark.parametrize("name", [name for name in models.catalogue() if name != "nougat"])


@pytest.fixture(scope="module")
def entries(shared):
    return json.loads((shared / "patterns.json").read_bytes())


def published_stage(stage, dialect):
    regex = "(?i)" * ("IGNORECASE" in stage.get("flags", ())) + stage["regex"]
    if stage["behavior"] == "matches_only":
        return Stage(regex, Dialect(dialect), Behavior.REMOVED, invert=True)
    return Stage(regex, Dialect(dialect), Behavior(stage["behavior"]), stage["invert"])


def assert_splits_as_its_engine(name, texts):
    model = models.load_model(name)
    splitter, dialects = Splitter(model), [stage.dialect for stage in model.stages]
    if dialects == [Dialect.FANCY_REGEX]:
        ours = [splitter.split(text.encode()) for text in texts]
        expected = fancy_regex_pieces(model.stages[0].regex, texts, ours)
    else:
        ours = [splitter.spans(text).tolist() for text in texts]
        if dialects == [Dialect.PYTHON_REGEX]:
            expected = [python_regex_spans(model.stages[0].regex, text) for text in texts]
        else:
            chain = oniguruma_chain(map(plain_stage, model.stages))
            expected = [tokenizers_spans(chain, text) for text in texts]
    for text, found, right in zip(texts, ours, expected, strict=True):
        assert found == right, text[:200]


@every_automaton
def test_on_the_fixtures_and_random_text(name):
    assert_splits_as_its_engine(name, fixture_texts(600) + random_texts(300))


@every_automaton
def test_on_real_text(name, shared):
    assert_splits_as_its_engine(name, corpus_texts(shared, 900))


def test_the_one_model_without_an_automaton_says_why():
    with pytest.raises(UnsupportedError, match="backreference"):
        Splitter(models.load_model("nougat"))


def test_the_catalogue_has_every_confirmed_pattern_as_published(entries):
    for entry in entries:
        # Gemma's published split is at spaces, which its normalizer has replaced by then.
        if entry["name"] in (*models.REFUSED, "gemma"):
            continue
        ours = models.load_model(entry["name"]).stages
        published = tuple(
            builtins.digits(individual=stage["behavior"] == "isolated")
            if stage.get("builtin") == "Digits"
            else published_stage(stage, entry["dialect"])
            for stage in entry["stages"]
        )
        assert [stage.regex for stage in ours] == [stage.regex for stage in published], entry["name"]
        if ours != published:
            dfas = compiler.marked_dfa(ours), compiler.marked_dfa(published)
            assert equivalence.shortest_difference(*dfas) is None, entry["name"]


def test_the_catalogue_has_the_later_patterns_that_name_their_model(shared):
    for entry in json.loads((shared / "patterns-more.json").read_bytes()):
        if not entry["name"].startswith("hub-"):
            published = models.from_regexes(entry["regex"], entry["dialect"])
            assert models.load_model(entry["name"]).stages == published.stages


def test_the_tiktoken_oracle_sees_a_missing_cut_and_an_added_one():
    for wrong in ([b"ab", b" c"], [b"a", b"b", b" ", b"c"]):
        assert fancy_regex_pieces(r"\w+|\s", ["ab c"], [wrong]) != [wrong]
