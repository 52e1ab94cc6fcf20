import json
from collections import Counter
from functools import cache
from itertools import pairwise
from pathlib import Path
from xml.etree import ElementTree

import pytest
from hypothesis import given
from hypothesis import strategies as st

import pretok_bench
from pretok_bench.corpus.arrays import pack
from pretok_bench.counting import changes, effects
from pretok_bench.counting.effects import Effect


@cache
def splitter(name):
    return pretok_bench.load(name)


def by_sets(a, b, texts):
    """The same figures from whole texts, with no arrays and no streams."""
    figures, found = Counter(), Counter()
    for text in map(str.encode, texts):
        sides = [[*map(tuple, splitter(name).spans(text).tolist())] for name in (a, b)]
        figures.update(bytes=len(text), pieces_a=len(sides[0]), pieces_b=len(sides[1]), changed_bytes=0)
        within = {at for side in sides for start, end in side for at in range(start + 1, end)}
        ends = [dict(side) for side in sides]
        for start, stop in pairwise(at for at in range(len(text) + 1) if at not in within):
            inside = [[(at, end[at]) for at in range(start, stop) if at in end] for end in ends]
            if inside[0] != inside[1]:
                figures["changed_bytes"] += stop - start
                pieces = (tuple(text[s:e].decode() for s, e in side) for side in inside)
                found[text[start:stop].decode(), *pieces] += 1
    return dict(figures), found


def figures_of(effect):
    names = ("bytes", "pieces_a", "pieces_b", "changed_bytes")
    return dict(zip(names, vars(effect).values(), strict=False))


def changes_of(effect):
    return Counter({(c.text, tuple(c.a), tuple(c.b)): c.count for c in effect.commonest(1000)})


PAIRS = st.sampled_from(
    [
        ("gpt2", "o200k"),
        ("bert", "cl100k"),
        ("clip", "bert"),
        ("t5", "gpt2"),
        (r"regex:\S+\s*", r"regex:\s*\S+"),
    ]
)
TEXTS = st.lists(st.text("aA12  \n's中!", max_size=9), min_size=1, max_size=6)


@given(PAIRS, TEXTS)
def test_records_give_the_figures_of_each_text_alone(pair, texts):
    effect = Effect()
    effects._add_texts(effect, *map(splitter, pair), pack([*map(str.encode, texts)]))
    assert (figures_of(effect), changes_of(effect)) == by_sets(*pair, texts)


@given(PAIRS, TEXTS, st.sampled_from([3, 256]))
def test_blocks_give_the_figures_of_the_whole_text(pair, blocks, kept):
    streamed, whole = Effect(), Effect()
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(changes, "KEPT_CELLS", kept)
        effects._add_blocks(streamed, *map(splitter, pair), map(str.encode, blocks))
        effects._add_texts(whole, *map(splitter, pair), pack(["".join(blocks).encode()]))
        assert streamed.commonest(1000) == whole.commonest(1000)
    assert figures_of(streamed) == by_sets(*pair, ["".join(blocks)])[0]


def test_each_row_is_exact_and_jobs_change_nothing(run, mixed_corpus, small_tasks):
    folder, rows = mixed_corpus
    command = ("diff", "cl100k", "o200k", "--input", folder, "--format", "json")
    status, out, _ = run(*command)
    assert (status, out) == (1, run(*command, "--jobs", 2)[1])
    inputs = json.loads(out)["inputs"]
    assert [row["fixture"] for row in inputs] == [*rows]
    for row in inputs[1:3]:
        figures, found = by_sets("cl100k", "o200k", rows[row["fixture"]])
        assert figures.items() <= row.items()
        assert [each["count"] for each in row["changes"]] == [count for _, count in found.most_common(20)]
        assert all(found[c["text"], tuple(c["a"]), tuple(c["b"])] == c["count"] for c in row["changes"])


def test_counts_become_lower_bounds_once_rare_changes_are_forgotten(run, monkeypatch):
    monkeypatch.setattr(effects, "KEPT_CHANGES", 5)
    Path("a.txt").write_text("".join(f"{number}x42x" for number in range(100, 200)))
    assert "at least 100×: `42` → `4` `2`" in run("diff", "cl100k", "qwen2", "--input", "a.txt")[1]


def test_the_table_and_the_chart_keep_names_and_pieces_as_text(run):
    Path("in").mkdir()
    Path("in/<b>$x$|.txt").write_text("`|12")
    Path("in/words.txt").write_text("just words")
    out = run("diff", "cl100k", "qwen2", "--input", "in", "--charts", "charts")[1]
    rows = [
        [cell.strip() for cell in line.split(" | ")] for line in out.splitlines() if line.startswith("| ")
    ]
    assert rows[1] == [r"| `<b>$x$\|`", "4 B", "2", "3", "+50.0%", "2.00", "1.33", "50.0% |"]
    assert rows[3][:5] == ["| **all**", "14 B", "4", "5", "+25.0%"]
    assert "1×: `12` → `1` `2`" in out
    assert {"<b>$x$|", "+50.0%", "A: cl100k"} <= {*ElementTree.parse("charts/diff.svg").getroot().itertext()}
    assert Path("charts/diff.png").read_bytes().startswith(b"\x89PNG")


def test_equal_models_change_nothing(run):
    Path("a.txt").write_text("It's 2026")
    status, out, _ = run("diff", "gpt2", "r50k", "--input", "a.txt", "--format", "json")
    (row,) = json.loads(out)["inputs"]
    assert (status, row["pieces_a"], row["pieces_b"], row["changed_bytes"], row["changes"]) == (
        0,
        3,
        3,
        0,
        [],
    )


def test_without_an_input_the_fixtures_show_how_grave_a_difference_is(run):
    out = run("diff", "llama-2", r"regex:[\u0e01-\u0e2e]", "--dialect", "python-regex")[1]
    assert "1 of 22 bundled fixtures differs: tha_Thai." in out
    assert run("diff", "gpt2", "r50k", "--jobs", 2)[0] == 2
