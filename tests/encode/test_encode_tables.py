"""The arithmetic of the encode tables, on fixed results."""

from pretok_bench.report.markdown import render
from pretok_bench.results import Machine, Result, Run, SplitEstimate


def table_rows(split_ns_per_byte):
    split = SplitEstimate(engine="onig", ns_per_byte=split_ns_per_byte, fsm_ns_per_byte=1.0)
    costs = {("slow", True): 100, ("slow", False): 50, ("fast", True): 20, ("fast", False): 5}
    results = [
        Result(
            model="m",
            fixture="f",
            engine=engine,
            status="ok",
            bytes=1000,
            pieces=250,
            first_pass=first_pass,
            samples_ns=[1000.0 * cost],
            split=split if engine == "slow" else None,
        )
        for (engine, first_pass), cost in costs.items()
    ]
    markdown = render(Run(kind="encode", machine=Machine(cpu="c", isa="i"), results=results))
    return [[cell.strip() for cell in line.strip("|").split("|")] for line in markdown.splitlines()]


def test_speeds_are_ranked_and_set_against_the_first_library():
    fast, slow = [row for row in table_rows(26.0) if row[0] in ("slow", "fast")][:2]
    assert fast[:7] == ["fast", "", "50.0", "200", "12.5 / 50.0", "20.0 µs / 5.00 µs", "5.00× / 10.0×"]
    assert slow[:7] == ["slow", "", "10.0", "20.0", "2.50 / 5.00", "100 µs / 50.0 µs", "1.00× / 1.00×"]


def test_the_share_and_the_gain_are_estimated_for_each_pass():
    rows = table_rows(26.0)
    assert ["slow", "onig", "100 / 50.0", "26.0", "26% / 52%", "1.33× / 2.00×"] in rows
    assert ["fast", "–", "20.0 / 5.00", "–", "–", "–"] in rows


def test_a_split_that_outlasts_the_whole_gives_no_estimate():
    assert ["slow", "onig", "100 / 50.0", "76.0", "76% / –", "4.00× / –"] in table_rows(76.0)
