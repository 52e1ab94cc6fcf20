import json
import math

import pytest
from in_process import run_command
from saved_runs import BUILDS, FIXTURES, made_up_run, saved, scaled, spoil

from pretok_bench.compare.comparison import against_baseline
from pretok_bench.compare.gate import judge
from pretok_bench.compare.sequential import add_workers_until_decided

STOCK = {"pcre2": 8.0, "onig": 50.0}


def stray(result, noise, slowdown=1.0):
    """The workers lie above and below by turns."""
    samples = zip(result.samples_ns, result.sample_workers, strict=True)
    result.samples_ns = [ns * slowdown * math.exp(noise * (-1) ** worker) for ns, worker in samples]


@pytest.fixture
def compare(tmp_path, capsys):
    def run(*runs, options=("--fail-over", "5")):
        paths = [saved(each, tmp_path / f"{number}.json") for number, each in enumerate(runs)]
        return run_command(capsys, "compare", *paths, *options)[:2]

    return run


@pytest.mark.parametrize("beside", [{}, STOCK, STOCK | {"fsm": 0.5}])
@pytest.mark.parametrize("head", [{"renamed": 20.0}, {"other": 2.0, "renamed": 20.0}])
def test_a_renamed_engine_fails_the_gate(compare, beside, head):
    runs = made_up_run({"mine": 2.0, "other": 2.0} | beside), made_up_run(head | beside)
    status, out = compare(*runs)
    assert status == 1 and out.startswith("❌ **Not compared:** the head has no timing of mine")
    assert "No change" not in out and compare(*runs, options=())[0] == 0


@pytest.mark.parametrize("engine", ["mine", "fsm"])
@pytest.mark.parametrize("renamed", [{"models": ["gpt2", "new"]}, {"fixtures": ["new"]}])
def test_so_do_a_renamed_model_and_renamed_fixtures(compare, engine, renamed):
    speeds, options = {engine: 2.0} | STOCK, {"models": ["gpt2", "old"]}
    status, out = compare(made_up_run(speeds, **options), made_up_run(speeds, **options | renamed))
    assert status == 1 and "Not compared" in out


def test_controls_alone_do_not_pass_for_our_splitter(compare):
    assert compare(made_up_run({"fsm": 1.0} | STOCK), made_up_run(STOCK))[0] == 1


def test_a_head_may_cover_less_than_the_base(compare):
    head = made_up_run({"fsm": 0.5, "pcre2": 8.0}, fixtures=FIXTURES[:2])
    status, out = compare(made_up_run(models=["gpt2", "o200k"]), head)
    assert status == 0 and "The 5% gate passes." in out


def test_a_build_that_refuses_everything_fails_beside_one_that_passes(compare):
    run = made_up_run(BUILDS | {"other": 2.0}, fixtures=["eng_Latn"], baseline="base")
    status, out = compare(spoil(run, "head", "unsupported"))
    assert status == 1 and "Not compared" in out


def test_a_head_that_mends_everything_does_not_fail(compare):
    status, out = compare(spoil(made_up_run(BUILDS, fixtures=["eng_Latn"], baseline="base"), "base"))
    assert status == 0 and "The 5% gate is undecided." in out and "All splits match" in out


def test_a_run_that_was_cut_short_fails_the_gate(compare):
    whole, cut = made_up_run(), made_up_run(complete=False)
    for runs in [(whole, cut), (cut, whole), (made_up_run(BUILDS, baseline="base", complete=False),)]:
        status, out = compare(*runs)
        assert status == 1 and out.startswith("❌ **Cut short:**") and "No change" not in out


@pytest.mark.parametrize(
    ("slowdown", "noise", "status", "start", "end"),
    [
        (1.0, 0.001, 0, "⚪ **No change:**", "passes."),
        (1.03, 0.0, 0, "🔴 **Slower:** head on gpt2 takes 3.0% more time (95% interval: +", "passes."),
        (0.88, 0.0, 0, "🟢 **Faster:** head on gpt2 takes 12.0% less time", "passes."),
        (1.1, 0.001, 1, "🔴 **Slower:**", "fails."),
        (1.0, 0.2, 0, "🟡 **Cannot tell:**", "is undecided."),
        (1.1, 0.2, 0, "🟡 **Cannot tell:**", "is undecided."),
        (1.047, 0.0, 0, "🟡 **Cannot tell:**", "is undecided."),
    ],
)
def test_verdicts(compare, slowdown, noise, status, start, end):
    run = made_up_run(BUILDS, factor=scaled(head=slowdown), baseline="base")
    for result in run.results[1::2]:
        stray(result, noise)
    found, out = compare(run)
    verdict, _, agreement, *_ = out.splitlines()
    assert found == status and verdict.startswith(start) and verdict.endswith(f"The 5% gate {end}")
    assert ("| cannot tell |" in out) == ("Cannot tell" in start)
    assert agreement == "✅ **All splits match:** 2 engines, 4 fixtures, checked against onig."


def test_the_margin_of_two_runs_is_called_an_allowance(compare):
    out = compare(made_up_run(), made_up_run(factor=scaled(fsm=1.2)))[1]
    assert "(allowance: +18.8% to +21.2%)" in out and "95%" not in out


def test_json(compare):
    run = made_up_run(BUILDS, factor=scaled(head=1.25), baseline="base")
    status, out = compare(run, options=("--format", "json", "--fail-over", "5"))
    document = json.loads(out)
    (row,) = document["rows"]
    assert (status, document["verdict"], document["gate"]) == (1, "slower", "fails")
    assert (row["model"], row["engine"], len(row["fixtures"])) == ("gpt2", "head", 4)
    assert [row["low"], row["change"], row["high"]] == pytest.approx([1.25 / 1.01 - 1, 0.25, 1.25 * 1.01 - 1])


@pytest.mark.parametrize("options", [(), ("--format", "json")])
def test_an_interval_too_wide_for_a_float_is_still_printed(compare, options):
    run = made_up_run(BUILDS, models=[*map(str, range(30))], noise=3.0, workers=2, baseline="base")
    status, out = compare(run, options=("--fail-over", "5", *options))
    assert status == 0 and "cannot tell" in out.lower() and "Infinity" not in out


def workers_taken(slowdowns, noise, budget_s, percent=5):
    """By model, when each worker takes a second."""
    taken = dict.fromkeys(slowdowns, 4)

    def results():
        return [
            result
            for model, workers in taken.items()
            for result in made_up_run(BUILDS, [model], ["x"], workers=workers).results
        ]

    def refresh():
        run.results = results()
        for result in run.results[1::2]:
            stray(result, noise, slowdowns[result.model])

    def add_worker(model):
        taken[model] += 1
        refresh()

    run = made_up_run(BUILDS, [*slowdowns], baseline="base")
    refresh()
    add_workers_until_decided(
        run, percent, add_worker, 4, 4 * len(taken), budget_s, clock=lambda: sum(taken.values())
    )
    return (
        [*taken.values()],
        [info.gate_checks for info in run.models.values()],
        judge(against_baseline(run), 5).gate,
    )


def test_workers_double_until_the_gate_can_tell():
    assert workers_taken({"a": 1.0}, 0.001, 1000) == ([4], [1], "passes")
    assert workers_taken({"a": 1.0}, 0.04, 1000) == ([16], [3], "passes")
    assert workers_taken({"a": 1.1}, 0.04, 1000) == ([16], [3], "fails")


def test_only_the_models_in_doubt_get_more_and_none_once_one_has_failed():
    assert workers_taken({"a": 0.5, "b": 1.0}, 0.02, 1000)[0] == [4, 8]
    assert workers_taken({"a": 2.0, "b": 1.0}, 0.05, 1000)[0] == [4, 4]


def test_the_budget_ends_the_checks():
    assert workers_taken({"a": 1.0}, 0.3, 14) == ([14], [3], "cannot tell")
    assert workers_taken({"a": 1.0}, 0.3, 9) == ([8], [2], "cannot tell")
    assert workers_taken({"a": 1.0}, 0.3, 0) == ([4], [0], "cannot tell")


def test_no_workers_are_spent_on_a_doubt_that_they_cannot_lift():
    assert workers_taken({"a": 1.0}, 0.0001, 1000, percent=0)[0] == [4]
