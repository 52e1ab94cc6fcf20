"""What `diff` says of token ids, against tokenizers itself."""

import json
import random
from itertools import islice
from pathlib import Path

import pytest
from mutants import MAIN_MODELS, mutants
from small_vocabulary import fixture_texts, pre_tokenizer_of, printed_by_snippet, trained_on
from split_oracles import IS_FULL_RUN
from tokenizers import Tokenizer, normalizers, pre_tokenizers

from pretok_bench.compare.models import ModelDiff
from pretok_bench.corpus.shapes import bounded
from pretok_bench.errors import ModelError
from pretok_bench.loading import load_model
from pretok_bench.splitter import Splitter
from pretok_bench.tokenizer.vocabulary import load_vocabulary
from pretok_bench.unicode.charset import CharSet
from pretok_bench.workers.jobs import Jobs


@pytest.fixture(scope="module")
def trained():
    return trained_on(fixture_texts(), pre_tokenizer_of(load_model("qwen3.5")), 2000).to_str()


@pytest.fixture
def saved(run, trained):
    def save(name, **components):
        tokenizer = Tokenizer.from_str(trained)
        for component, value in components.items():
            setattr(tokenizer, component, value)
        tokenizer.save(name)
        return tokenizer

    return save


@pytest.mark.may_skip
def test_the_ids_of_gpt2_change_under_cl100k(run):
    try:
        load_vocabulary(vocab := "openai-community/gpt2")
    except ModelError as error:
        pytest.skip(str(error))
    expected = {"gpt2": [259, 1584], "cl100k": [259, 220, 1264, 21]}
    for model, ids in expected.items():
        out = run("split", "--model", model, "--vocab", vocab, "--ids", "--format", "json", "in 2016")[1]
        assert json.loads(out)["ids"] == ids
    Path("a.txt").write_text("in 2016")
    status, out, _ = run("diff", *expected, "--vocab", vocab, "--input", "a.txt", "--format", "json")
    (row,), change = json.loads(out)["inputs"], json.loads(out)["ids"]
    assert (status, row["tokens_a"], row["tokens_b"], row["changed_line_share"]) == (1, 2, 4, 1)
    assert change["a"] != change["b"]


CHANGES = {
    "split": {"pre_tokenizer": pre_tokenizer_of(load_model("qwen2")), "normalizer": normalizers.NFC()},
    "normalizer": {"normalizer": normalizers.NFKC()},
    "prefix": {"pre_tokenizer": pre_tokenizers.ByteLevel(add_prefix_space=True, use_regex=False)},
}


@pytest.mark.parametrize("part", CHANGES)
def test_a_changed_file_is_shown_by_ids_that_tokenizers_gives(run, saved, part):
    base = {"split": {"normalizer": normalizers.NFC()}, "normalizer": {}}.get(
        part, {"pre_tokenizer": pre_tokenizers.ByteLevel(add_prefix_space=False, use_regex=False)}
    )
    a, b = saved("a.json", **base), saved("b.json", **CHANGES[part])
    status, out, _ = run("diff", "a.json", "b.json", "--all", "--format", "json", "--json", "diff.json")
    found = json.loads(out)
    assert (status, found.get("differs_in", "split"), found["ids"]) == (1, part, found["causes"][0]["ids"])
    for change in filter(None, (cause["ids"] for cause in found["causes"])):
        assert a.encode(change["text"]).ids == change["a"] != change["b"] == b.encode(change["text"]).ids
    markdown = run("report", "diff.json")[1]
    assert markdown.startswith("❌ **Token ids change:** a.json and b.json ")
    assert ascii(found["ids"]["text"]) in markdown and markdown.count("Tokenizer.from_file") == 2
    assert printed_by_snippet(markdown) == [found["ids"]["a"], found["ids"]["b"]]


def test_regexes_are_reproduced_with_a_borrowed_vocabulary(run, saved):
    saved("v.json")
    arguments = ("diff", "qwen3.5", "starcoder", "--vocab", "v.json")
    markdown = run(*arguments, "--format", "markdown", "--json", "diff.json")[1]
    change = json.loads(Path("diff.json").read_text())["causes"][0]["ids"]
    assert markdown.count("pre_tokenizers.Split(") == 3 and "- `starcoder` " in markdown
    assert printed_by_snippet(markdown) == [change["expected"], change["actual"]]


def test_finding_none_is_said_so_and_the_status_follows_the_pieces(run, saved):
    saved("a.json")
    # No token holds two digits.
    other = "regex:" + load_model("qwen3.5").stages[0].regex.replace(r"|\p{N}|", r"|\p{N}+|")
    status, out, _ = run("diff", "a.json", other, "--dialect", "oniguruma")
    assert status == 1 and "no change of ids found" in out and "the ids change in 0 of 2,106 lines" in out
    assert (
        json.loads(run("diff", "a.json", other, "--dialect", "oniguruma", "--format", "json")[1])["ids"]
        is None
    )
    assert run("diff", "gpt2", "cl100k")[1].count("--vocab") == 1


def test_ignored_characters_are_in_no_text(run, saved):
    saved("v.json")
    out = run(
        "diff",
        "o200k",
        "gpt2",
        "--vocab",
        "v.json",
        "--ignore",
        "U+0080-U+10FFFF",
        "--all",
        "--format",
        "json",
    )[1]
    texts = [cause["ids"]["text"] for cause in json.loads(out)["causes"] if cause["ids"]]
    assert texts and "".join(texts).isascii()


@pytest.mark.parametrize("name", MAIN_MODELS if IS_FULL_RUN else ["cl100k"])
def test_whenever_brute_force_finds_ids_that_differ_so_does_the_search(name, shared, tmp_path):
    """The search sees the vocabulary and the fixtures, but not these corpora."""
    texts = [path.read_text(encoding="utf-8") for path in sorted(shared.glob("corpora*/*.txt"))]
    if not IS_FULL_RUN:
        texts = [text[(start := random.Random(0).randrange(50_000)) : start + 4000] for text in texts]
    model = load_model(name)
    oracle = trained_on(texts, pre_tokenizer_of(model), 8000 if IS_FULL_RUN else 3000)
    oracle.save(str(tmp_path / "tokenizer.json"))
    vocabulary, mutated = load_vocabulary(tmp_path), Tokenizer.from_str(oracle.to_str())
    passages = [part.decode() for text in texts for part in bounded([text.encode()], 2000, at_line_ends=True)]
    found = 0
    for mutant, _ in islice(filter(lambda pair: pair[1], mutants(name)), 25 if IS_FULL_RUN else 4):
        mutated.pre_tokenizer = pre_tokenizer_of(mutant)
        diff = ModelDiff((name, "mutant"), model, mutant, CharSet())
        diff.measure([], vocabulary, Jobs(), print)
        for change in filter(None, (cause.ids for _, cause in diff.causes)):
            assert oracle.encode(change.text).ids == change.expected != change.actual
            assert mutated.encode(change.text).ids == change.actual
        if diff.id_change:
            found += 1
        else:
            a, b = Splitter(model), Splitter(mutant)
            for text in (text for text in passages if a.split(text) != b.split(text)):
                assert oracle.encode(text).ids == mutated.encode(text).ids, mutant.name
    print(name, "changes of ids found for", found, "mutants")
    assert found >= (8 if IS_FULL_RUN else 1)
