import json
from pathlib import Path
from types import SimpleNamespace
from unittest import mock

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

import pretok_bench
from pretok_bench import corpus, models
from pretok_bench.checking.reference import Reference
from pretok_bench.checking.spans import pieces
from pretok_bench.diagnose.differences import differing_fixtures, splitter_of
from pretok_bench.tables import compiler
from pretok_bench.unicode.charset import CharSet
from pretok_bench.workers.batch import Batch

CASES = json.loads((Path(__file__).parents[1] / "models/data/cases.json").read_bytes())["cases"]


def pattern_file(name, regexes, dialect):
    Path(name).write_text(f'format = 1\ndialect = "{dialect}"\nregexes = {json.dumps(regexes)}\n')
    return name


def confirmed_difference(run, a, b):
    status, out, _ = run("diff", a, b, "--format", "json")
    found = json.loads(out)
    assert (status, found["equal"]) == (1, False)
    text = found["text"].encode()
    for side, spec in (("a", a), ("b", b)):
        with Reference(models.load_model(spec)) as real_engine:
            assert found[side] == pieces(text, real_engine.split(Batch.of([text]))[0])
    return found


def test_two_spellings_of_one_pattern_are_equal(run):
    assert run("diff", "gpt2", "r50k")[:2] == (0, "equal\n")
    assert run("diff", "gpt2", "r50k", "--format", "json")[:2] == (0, '{"equal": true}\n')


def test_the_two_cl100k_differ_on_final_whitespace(run):
    found = confirmed_difference(run, "cl100k", "cl100k-tiktoken")
    assert found == {"equal": False, "text": "\n ", "a": ["\n", " "], "b": ["\n "]}
    status, out, _ = run("diff", "cl100k", "cl100k-tiktoken")
    assert status == 1
    assert all(shown in out for shown in ("U+000A U+0020", "│\\n│␣│", "│\\n␣│"))


@pytest.mark.parametrize(
    "case", [case for case in CASES if "faulty_regex" in case], ids=lambda case: case["id"]
)
def test_each_reported_faulty_regex_is_told_from_its_pattern(run, case):
    right = pattern_file("right.toml", case["regex"], case["dialect"])
    found = confirmed_difference(
        run, right, pattern_file("faulty.toml", case["faulty_regex"], case["dialect"])
    )
    assert found["a"] != found["b"]
    assert len(found["text"]) <= len(case["input"])


def test_dropped_text_is_missing_from_the_pieces(run):
    found = confirmed_difference(run, "bert", "llama-2")
    assert found["a"] != found["b"] == [found["text"]]


@pytest.mark.parametrize(("model", "cause"), [("nougat", "backreference"), ("gpt-22", "gpt-22")])
def test_what_cannot_be_decided_is_refused(run, model, cause):
    status, out, err = run("diff", "gpt2", model)
    assert (status, out, err.count("\n")) == (2, "", 1)
    assert cause in err


ASCII_ONLY_FOLDING = "regex:" + models.load_model("cl100k").stages[0].regex.replace("(?i:'s|", "'[sS]|(?i:")


def test_all_lists_each_kind_once_with_the_gravest_first(run):
    other = ASCII_ONLY_FOLDING.replace("{1,3}", "{1,2}")
    status, out, _ = run("diff", "cl100k", other, "--dialect", "oniguruma", "--all", "--format", "json")
    digits, long_s = json.loads(out)["causes"]
    assert status == 1
    assert (digits["text"], digits["a"], digits["b"]) == ("111", ["111"], ["11", "1"])
    assert (long_s["text"], long_s["a"], long_s["b"]) == ("'ſa", ["'ſ", "a"], ["'ſa"])
    assert digits["fixtures"] > long_s["fixtures"] == 0


@pytest.mark.parametrize(
    ("ignored", "status"),
    [
        ("ſ", 0),
        ("U+017F", 0),
        ("xU+80-U+10FFFF", 0),
        (r"\u{17f}", 0),
        (r"\p{Ll}", 0),
        ("é\\n", 1),
        ("U+110000", 2),
    ],
)
def test_ignored_characters_are_in_no_counterexample(run, ignored, status):
    found = run("diff", "cl100k", ASCII_ONLY_FOLDING, "--dialect", "oniguruma", "--ignore", ignored)
    assert found[0] == status
    assert found[1].startswith(["equal but for", "different", ""][status])


@pytest.mark.parametrize("everything", ["U+0-U+10FFFF", r"\p{Any}", r"\p{Assigned}\p{Cn}"])
def test_ignoring_every_character_is_no_pass(run, everything):
    status, out, err = run("diff", "gpt2", "cl100k", "--ignore", everything)
    assert (status, out) == (2, "")
    assert "no text is left to compare" in err


def test_an_input_without_text_is_no_pass(run):
    Path("empty.jsonl").write_text('{"text": ""}\n')
    assert run("diff", "gpt2", "r50k", "--input", "empty.jsonl")[:2] == (2, "")


def wrong_places(pair, text, ignored):
    """The byte offsets at which two models are said to differ, if the text is the only fixture."""
    automata_pair = [compiler.marked_dfa(models.load_model(name).stages) for name in pair]
    fixture = SimpleNamespace(name="text", texts=lambda: [text.encode()])
    with mock.patch.object(corpus, "fixtures", lambda: [fixture]):
        found = list(differing_fixtures(*automata_pair, CharSet.of(ignored)))
    return {place for _, evidence in found for place in evidence.wrong_edges()[0].tolist()}


CHARACTERS = "aA1 \n's中!"


@given(
    pair=st.sampled_from([("cl100k", "qwen2"), ("gpt2", "o200k"), ("bert", "gpt2")]),
    text=st.text(CHARACTERS, min_size=1, max_size=24),
    some=st.text(CHARACTERS, max_size=2),
    more=st.text(CHARACTERS, max_size=2),
)
@example(pair=("cl100k", "qwen2"), text="1 1", some="", more=" ")
def test_ignoring_only_removes_differences(pair, text, some, more):
    first, second = ({*map(tuple, pretok_bench.load(name).spans(text).tolist())} for name in pair)
    edges = {edge for side in (0, 1) for edge in {s[side] for s in first} ^ {s[side] for s in second}}
    assert wrong_places(pair, text, some + more) <= wrong_places(pair, text, some) <= edges
    assert wrong_places(pair, text, "") == edges


def test_a_difference_beside_an_ignored_character_still_counts():
    assert wrong_places(("cl100k", "qwen2"), "中 12 34 5", " 4") == {5}


def test_ignoring_spaces_adds_no_fixture(run):
    def hits(*options):
        pair = "regex:[0-9]{1,9}", "regex:[0-9]{1,8}"
        causes = json.loads(run("diff", *pair, "--all", "--format", "json", *options)[1])["causes"]
        return int(run("diff", *pair, *options)[1].splitlines()[-1].split()[0]), causes[0]["fixtures"]

    assert hits("--ignore", r"\p{Z}\p{P}\p{L}") == hits()


def test_pieces_that_look_alike_get_their_offsets(run):
    for name, regex in (("first", r"\Aa"), ("last", r"a\z")):
        stage = f"regex = '{regex}'\nbehavior = 'removed'"
        Path(f"{name}.toml").write_text(f"format = 1\ndialect = 'oniguruma'\n[[stages]]\n{stage}\n")
    out = run("diff", "first.toml", "last.toml", "--ignore", "U+0-U+60,U+62-U+10FFFF")[1]
    assert "│a│  at bytes 1..2" in out
    assert "│a│  at bytes 0..1" in out


@pytest.mark.parametrize("name", ["o200k", "bert"])
@given(texts=st.lists(st.text("aA1 \n's中😀!", max_size=12), max_size=5))
def test_an_automaton_splits_as_the_kernel_does(name, texts):
    splitter = pretok_bench.load(name)
    splits = splitter_of(compiler.marked_dfa(models.load_model(name).stages))(Batch.encoded(texts))
    assert [splits[index].tolist() for index in range(len(texts))] == [
        splitter.spans(t).tolist() for t in texts
    ]
