"""The published patterns as their sources give them, on the automaton and on their dialect's own engine."""

import json

import pytest
from split_oracles import (
    corpus_texts,
    fancy_regex_pieces,
    oniguruma_chain,
    python_regex_spans,
    random_texts,
    tokenizers_spans,
)

from pretok_bench import automata, models
from pretok_bench.errors import ModelError, UnsupportedError
from pretok_bench.models import Behavior, Model, Stage, builtins
from pretok_bench.models.formats import rewriting
from pretok_bench.splitter import Splitter
from pretok_bench.syntax.dialect import Dialect


@pytest.fixture(scope="module")
def entries(shared):
    return json.loads((shared / "patterns.json").read_bytes())


def published_stage(stage, dialect):
    regex = "(?i)" * ("IGNORECASE" in stage.get("flags", ())) + stage["regex"]
    if stage["behavior"] == "matches_only":
        return Stage(regex, Dialect(dialect), Behavior.REMOVED, invert=True)
    return Stage(regex, Dialect(dialect), Behavior(stage["behavior"]), stage["invert"])


def model_of(entry):
    """The catalogue's, or else that of the published stages if they apply to the text as given."""
    try:
        return models.load_model(entry["name"])
    except ModelError:
        stages = tuple(published_stage(stage, entry["dialect"]) for stage in entry["stages"])
        mapped = [
            stage for stage, given in zip(stages, entry["stages"], strict=True) if "after_byte_level" in given
        ]
        if all(map(rewriting.ignores_byte_map, mapped)):
            return Model(entry["name"], stages)
        raise


def assert_splits_as_its_engine(splitter, entry, texts):
    regex = published_stage(entry["stages"][0], entry["dialect"]).regex
    if entry["dialect"] == "fancy-regex":
        ours = [splitter.split(text.encode()) for text in texts]
        expected = fancy_regex_pieces(regex, texts, ours)
    else:
        ours = [splitter.spans(text).tolist() for text in texts]
        if entry["dialect"] == "python-regex":
            expected = [python_regex_spans(regex, text) for text in texts]
        else:
            chain = oniguruma_chain(entry["stages"])
            expected = [tokenizers_spans(chain, text) for text in texts]
    for text, found, right in zip(texts, ours, expected, strict=True):
        assert found == right, (entry["name"], text[:200])


def test_at_least_35_run_and_the_rest_are_refused_with_a_reason(entries, shared):
    texts = corpus_texts(shared, 1500) + random_texts(300)
    refused = {}
    for entry in entries:
        try:
            splitter = Splitter(model_of(entry))
        except (ModelError, UnsupportedError) as error:
            refused[entry["name"]] = str(error)
        else:
            assert_splits_as_its_engine(splitter, entry, texts)
    reasons = {
        "falcon": "after ByteLevel",
        "falcon3": "after ByteLevel",
        "nougat": "backreference",
    }
    assert {name: why for name, why in refused.items() if reasons.get(name, "\0") not in why} == {}
    assert len(entries) - len(refused) >= 35


def test_the_catalogue_has_every_confirmed_pattern_as_published(entries):
    for entry in entries:
        if entry["name"] in models.REFUSED:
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
            dfas = automata.marked_dfa(ours), automata.marked_dfa(published)
            assert automata.shortest_difference(*dfas) is None, entry["name"]


def test_the_tiktoken_oracle_sees_a_missing_cut_and_an_added_one():
    for wrong in ([b"ab", b" c"], [b"a", b"b", b" ", b"c"]):
        assert fancy_regex_pieces(r"\w+|\s", ["ab c"], [wrong]) != [wrong]
