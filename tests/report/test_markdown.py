from collections import Counter

import pytest
from saved_runs import SPEEDS, Page, made_up_run, spoil

from pretok_bench import corpus
from pretok_bench.report.figures import duration, figure
from pretok_bench.report.markdown import render
from pretok_bench.results import Difference, EngineInfo, Footprint


def wide(run):
    return Page(render(run, wide=True))


def only(*engines):
    return made_up_run({engine: SPEEDS[engine] for engine in engines})


def like_a_default_run(speeds):
    """With the bundled fixtures' names, and the longest figures that a slow, busy machine gives."""
    fixtures = [source.name for source in corpus.fixtures()]
    run = made_up_run(speeds, fixtures=fixtures, noise=0.3, factor=lambda _, f, e: 25 if e == "regex" else 1)
    run.memory = [Footprint(model="gpt2", engine=engine, setup_ns=10**9) for engine in speeds]
    return run


def test_the_report_leads_with_the_answer():
    markdown = render(made_up_run())
    assert markdown.startswith("✅ **All splits match:** 5 engines, 4 fixtures, checked against onig.\n")
    ranking, times, speedups, passes = Page(markdown).tables
    assert ranking == [
        ["engine", "ns/byte", "MB/s", "time vs fastest", "match"],
        ["fsm", "0.500", "2,000", "1.00×", "✓"],
        ["fsm-scalar", "4.00", "250", "8.00×", "✓"],
        ["pcre2", "8.00", "125", "16.0×", "✓"],
        ["onig", "50.0", "20.0", "100×", "✓"],
        ["regex", "60.0", "16.7", "120×", "✓"],
    ]
    assert times[:2] == [
        ["fixture", "fsm", "fsm-scalar", "pcre2", "onig", "regex"],
        ["eng_Latn", "0.500 ±0%", "4.00 ±0%", "8.00 ±0%", "50.0 ±0%", "60.0 ±0%"],
    ]
    assert speedups[-1] == ["geometric mean", "16.0× / 2.00×", "100× / 12.5×", "120× / 15.0×"]
    assert passes[1] == ["eng_Latn", "0.250 (50%)", "0.500", "2.00 (50%)", "4.00"]
    assert "pipe" not in markdown and "regex include the Python interpreter's cost" in markdown
    assert markdown.splitlines()[-1] == (
        "**pretok-bench** · Test CPU · avx2 · fsm 1.0, fsm-scalar 1.0, onig 1.0, pcre2 1.0, regex 1.0"
        " · 2026-01-02"
    )


@pytest.mark.parametrize("mismatch", [False, True])
@pytest.mark.parametrize(
    ("speeds", "limit"),
    [
        (SPEEDS, 100),
        (SPEEDS | {"bitcannon": 2.0, "fancy": 70.0, "logos": 5.0}, 120),
        (SPEEDS | {f"engine-number-{n}": 1.0 + n for n in range(12)}, 120),
    ],
)
def test_the_tables_are_narrow_and_keep_every_figure_of_the_wide_one(speeds, limit, mismatch):
    run = spoil(like_a_default_run(speeds), "pcre2" if mismatch else "none")
    markdown = render(run)
    assert max(len(line) for line in markdown.splitlines() if line.startswith("|")) <= limit
    narrow = [row for table in Page(markdown).tables for row in table]
    for fixture, _group, *cells, _match in wide(run).tables[0][1:]:
        shown = Counter(word for row in narrow if row[0] == fixture for word in " ".join(row).split())
        assert Counter(word for word in " ".join(cells).split() if any(map(str.isdigit, word))) <= shown


def test_an_engine_gains_no_rank_by_failing_on_the_slowest_text():
    run = made_up_run({"a": 1.0, "b": 1.5}, factor=lambda _, f, e: 1000 if f == "eng_Latn" else 1)
    page = Page(render(spoil(run, "b")))
    assert page.text.startswith("❌ Mismatch: wrong splits from b on 1 of 4 fixtures.")
    assert page.tables[0][1:] == [
        ["a", "5.62", "178", "1.00×", "✓"],
        ["b", "1.50 (of 3)", "667", "1.50×", "✗ differs on 1 of 4"],
    ]


def test_a_crash_is_not_called_a_match():
    assert render(spoil(made_up_run(), "onig", "timeout")).startswith(
        "❌ **Failed:** timeout in onig on gpt2"
    )


def test_what_repeats_for_each_file_or_model_is_said_once():
    run = made_up_run(models=["a", "b"], fixtures=[f"file{number}" for number in range(17)])
    for number, (fixture, info) in enumerate(run.fixtures.items()):
        info.sampled, info.bytes = True, 262_000 + 100 * number
        spoil(run, "onig", "error", fixture, reason=f"out of stack at byte {number}")
    markdown = render(run)
    assert markdown.count("--sample") == markdown.count("out of stack") == 1
    assert "file0, file1, file2, file3 and 13 more were timed on samples of up to 264 kB" in markdown
    assert "onig on a, b, 34 cases, first file0: error" in markdown


def test_the_wide_table():
    run = made_up_run(factor=lambda _, fixture, engine: 16 if fixture == "tha_Thai" else 1)
    markdown = render(run, wide=True)
    first, *_, mean = Page(markdown).records(0)
    assert list(first.items()) == [
        ("fixture", "eng_Latn"),
        ("group", "text"),
        ("classify SIMD", "0.250"),
        ("classify scalar", "2.00"),
        ("pipe SIMD", "0.500 ±0%"),
        ("pipe scalar", "4.00 ±0%"),
        ("onig", "50.0 ±0%"),
        ("pcre2", "8.00 ±0%"),
        ("regex", "60.0 ±0%"),
        ("×vs onig", "100× / 12.5×"),
        ("×vs pcre2", "16.0× / 2.00×"),
        ("×vs regex", "120× / 15.0×"),
        ("match", "✓"),
    ]
    assert (mean["fixture"], mean["group"], mean["pcre2"]) == ("geometric mean", "4 fixtures", "16.0")
    assert "*pipe SIMD* is fsm." in markdown and len(Page(markdown).tables) == 1


def test_the_spread_is_half_the_interquartile_range():
    run = only("pcre2")
    run.results[0].samples_ns = [1.0, 72_000.0, 80_000.0, 88_000.0, 1e9]
    assert wide(run).records(0)[0]["pcre2"] == "8.00 ±10%"


@pytest.mark.parametrize(
    ("engines", "columns"),
    [
        (["fsm"], ["classify SIMD", "pipe SIMD"]),
        (["fsm-scalar", "onig"], ["classify scalar", "pipe scalar", "onig", "×vs onig"]),
        (["pcre2", "onig"], ["pcre2", "onig", "×vs onig"]),
        (["regex"], ["regex"]),
    ],
)
def test_a_narrowed_run_has_no_empty_columns(engines, columns):
    assert wide(only(*engines)).tables[0][0] == ["fixture", "group", *columns, "match"]


def test_a_mismatch_gets_no_number_and_shows_both_splits():
    difference = Difference(offset=7, expected=["It", "'s"], actual=["It'", "s "])
    page = wide(spoil(made_up_run(), "pcre2", difference=difference))
    first, second, *_, mean = page.records(0)
    assert (first["pcre2"], first["×vs pcre2"], first["match"]) == ("mismatch", "–", "✗ pcre2")
    assert second["match"] == "✓"
    assert (mean["pcre2"], mean["×vs pcre2"]) == ("8.00 (of 3)", "16.0× (of 3) / 2.00× (of 3)")
    assert "onig, around byte 7: It 's" in page.text and "pcre2, around byte 7: It' s␣" in page.text


def test_an_approximate_engine_is_ranked_only_where_it_matches():
    run = spoil(made_up_run({"fsm": 1.0, "logos": 3.0}), "logos")
    run.engines["logos"] = EngineInfo(approximate=True)
    first, second, *_ = wide(run).records(0)
    assert (first["×vs logos"], first["match"], second["×vs logos"]) == ("–", "✓ except logos", "3.00×")
    assert run.mismatches() == [] and "tolerated differences in logos" in render(run).splitlines()[0]


def test_an_unranked_engine_enters_no_ratio():
    run = made_up_run({"fsm": 1.0, "script": 3.0})
    run.engines["script"] = EngineInfo(ranked=False)
    first = wide(run).records(0)[0]
    assert first["script"] == "not ranked" and "×vs script" not in first


def test_the_shape_thread_and_memory_tables():
    footprint = Footprint(
        model="gpt2", engine="fsm", setup_ns=120_000_000, peak_rss_bytes=40 << 20, idle_rss_bytes=30 << 20
    )
    run = made_up_run({"fsm": 0.5, "pcre2": 8.0}, memory=[footprint])
    for change, speeds in [({"shape": "lines"}, (1.0, 10.0)), ({"threads": 2}, (0.25, 5.0))]:
        more = made_up_run(dict(zip(("fsm", "pcre2"), speeds, strict=True)))
        run.results += [result.model_copy(update=change) for result in more.results]
    shapes, speedups, *_, threads, memory = Page(render(run)).tables
    assert shapes[1:] == [["gpt2", "whole", "0.500", "8.00"], ["gpt2", "lines", "1.00", "10.0"]]
    assert speedups[1:] == [["gpt2", "whole", "16.0×"], ["gpt2", "lines", "10.0×"]]
    assert threads == [
        ["model", "shape", "engine", "1 thread", "2 threads"],
        ["gpt2", "whole", "fsm", "2,000 (1.00×)", "4,000 (2.00×)"],
        ["gpt2", "whole", "pcre2", "125 (1.00×)", "200 (1.60×)"],
    ]
    assert memory[1] == ["gpt2", "fsm", "120 ms", "40.0 MiB", "10.0 MiB"]


def test_an_interrupted_run_says_so_and_shows_what_it_has():
    run = made_up_run(complete=False)
    del run.results[7:]
    page = Page(render(run))
    assert "incomplete" in page.text
    assert [row["onig"] for row in page.records(1)] == ["50.0 ±0%", "–", "50.0 (of 1)"]


def test_a_run_without_any_timing_gives_the_reason():
    run = spoil(
        made_up_run({"fsm": 1.0}, fixtures=["eng_Latn"]), "fsm", "unsupported", reason="a backreference"
    )
    assert "fsm on gpt2, eng_Latn: unsupported: a backreference" in Page(render(run)).text


def test_rounding_up_moves_the_point():
    assert [figure(0.9996), figure(99.96), figure(1234.5), figure(0)] == ["1.00", "100", "1,234", "0"]
    assert [duration(999.7), duration(2.5e9)] == ["1.00 µs", "2.50 s"]
