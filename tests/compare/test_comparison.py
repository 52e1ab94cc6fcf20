import math

import pytest
from in_process import run_command
from saved_runs import BUILDS, FIXTURES, Page, made_up_run, saved, scaled, spoil

from pretok_bench.compare import noise
from pretok_bench.compare.comparison import against_baseline, between_runs
from pretok_bench.compare.gate import judge
from pretok_bench.report import verdict as wording
from pretok_bench.report.comment import BUDGET_BYTES, comparison_comment
from pretok_bench.report.markdown import render
from pretok_bench.results import EngineInfo


def comment(comparison, percent=None, budget=BUDGET_BYTES):
    return comparison_comment(judge(comparison, percent), budget)


def verdict(comparison, percent=None):
    return wording.verdict(judge(comparison, percent))


def changes(comparison):
    return {row.engine: round(math.exp(row.change.value), 3) for row in comparison.rows}


def fails(comparison, percent):
    return judge(comparison, percent).fails


def slower(comparison):
    return [row.engine for row in comparison.rows if row.change.slower]


@pytest.mark.parametrize("machine", [0.7, 1.0, 1.4])
def test_a_machine_shift_is_cancelled_and_a_real_change_is_not(machine):
    base = made_up_run()
    assert not fails(between_runs(base, made_up_run(factor=scaled(machine))), 0)
    comparison = between_runs(base, made_up_run(factor=scaled(machine, fsm=1.15)))
    assert changes(comparison) == {"fsm": 1.15, "fsm-scalar": 1, "onig": 1, "pcre2": 1, "regex": 1}
    assert slower(comparison) == ["fsm"]
    assert fails(comparison, 5) and not fails(comparison, 20)


@pytest.mark.parametrize("slowdown", [1.0, 1.15])
@pytest.mark.parametrize("machine", [1.0, 1.3])
def test_a_busy_neighbour_that_slows_engines_unequally_is_allowed_for(machine, slowdown):
    def loaded(run, busy_workers):
        for result in run.results:
            penalty = 1.75 if result.engine.startswith("fsm") else 1.4
            samples = zip(result.samples_ns, result.sample_workers, strict=True)
            result.samples_ns = [ns * (penalty if worker < busy_workers else 1) for ns, worker in samples]
        return run

    head = made_up_run(workers=8, factor=scaled(machine, fsm=slowdown))
    comparison = between_runs(loaded(made_up_run(workers=8), 1), loaded(head, 6))
    assert changes(comparison)["fsm"] == slowdown
    assert fails(comparison, 5) == (slowdown > 1)


def test_one_disturbed_worker_hides_nothing():
    run = made_up_run(BUILDS, factor=scaled(head=1.15), baseline="base")
    for result in run.results[::2]:
        result.samples_ns[:3] = [5 * ns for ns in result.samples_ns[:3]]
    assert changes(against_baseline(run)) == {"head": 1.15} and fails(against_baseline(run), 5)


def test_engines_that_may_be_under_test_never_cancel_each_other():
    speeds = {"fsm": 1.0, "fsm-scalar": 4.0, "mine": 2.0, "plug-in": 3.0}
    base, head = made_up_run(speeds), made_up_run(speeds, factor=scaled(1.15))
    base.engines, head.engines = {}, {}
    comparison = between_runs(base, head)
    assert slower(comparison) == [*speeds]
    assert "share no unchanged engine" in comment(comparison)


def test_a_change_in_an_engine_that_looks_unchanged_shows_there_alone():
    comparison = between_runs(made_up_run(), made_up_run(factor=scaled(pcre2=1.3)))
    assert slower(comparison) == ["pcre2"] and not any(row.change.faster for row in comparison.rows)


def test_an_upgraded_engine_is_no_control():
    speeds = {"fsm": 1.0, "pcre2": 8.0, "onig": 50.0}
    head = made_up_run(speeds, factor=scaled(pcre2=0.5))
    head.engines["pcre2"].version = "2.0"
    comparison = between_runs(made_up_run(speeds), head)
    assert changes(comparison) == {"fsm": 1, "pcre2": 0.5, "onig": 1}
    assert "The versions of pcre2 differ: 1.0 in the base, 2.0 in the head." in comment(comparison)


def test_a_pattern_that_slows_every_engine_is_not_taken_for_a_machine_shift():
    models = ["gpt2", "mine"]
    head = made_up_run(models=models, factor=lambda model, *_: 1.2 * (1.5 if model == "mine" else 1))
    head.models["mine"].hash = "edited"
    comparison = between_runs(made_up_run(models=models), head)
    assert {(row.setting.model, round(math.exp(row.change.value), 3)) for row in comparison.rows} == {
        ("gpt2", 1.0),
        ("mine", 1.5),
    }
    assert "pattern hashes differ" in comment(comparison)


def test_one_slow_fixture_fails_the_gate_though_the_mean_does_not():
    fixtures = [f"text{number}" for number in range(22)]
    head = made_up_run(fixtures=fixtures, factor=lambda *key: 2 if key[1:] == ("text3", "fsm") else 1)
    comparison = between_runs(made_up_run(fixtures=fixtures), head)
    assert changes(comparison)["fsm"] < 1.05 and fails(comparison, 5)
    assert "fsm on gpt2, text3 takes 100.0% more time" in verdict(comparison, 5)


def test_samples_that_agree_within_workers_do_not_hide_the_noise_between_them():
    run = made_up_run(BUILDS, baseline="base")
    luck = [0.8, 1.5, 0.9, 1.4, 1.0, 1.3]
    for result in run.results[1::2]:
        result.samples_ns = [
            ns * luck[n] for ns, n in zip(result.samples_ns, result.sample_workers, strict=True)
        ]
    comparison = against_baseline(run)
    assert changes(comparison)["head"] > 1.1 and not fails(comparison, 5)


def test_a_slow_spell_that_hits_both_builds_cancels():
    run = made_up_run(BUILDS, factor=scaled(head=1.08), baseline="base")
    for result in run.results:
        result.samples_ns = [ns * (1 + number % 5) for number, ns in enumerate(result.samples_ns)]
    assert against_baseline(run).rows[0].change.margin == pytest.approx(noise.RESOLUTION)


def test_a_new_mismatch_outranks_a_speed_up():
    head = made_up_run(factor=scaled(fsm=0.5))
    assert verdict(between_runs(made_up_run(), head)).startswith(
        "🟢 **Faster:** fsm on gpt2 takes 50.0% less"
    )
    comparison = between_runs(made_up_run(), spoil(head, "fsm"))
    assert verdict(comparison) == "❌ **New mismatch:** wrong output from fsm on gpt2, eng_Latn."
    assert fails(comparison, 1000)


@pytest.mark.parametrize(
    ("before", "after", "says", "failing"),
    [
        ("mismatch", "mismatch", "in the base too", True),
        ("ok", "error", "Broken", True),
        ("ok", "timeout", "Broken", True),
        ("ok", "unsupported", "No longer supported", False),
        ("error", "error", "Both sides end in an error", False),
        ("mismatch", "ok", "**Fixed:** the head is right on 1 fixture that", False),
        ("error", "ok", "the base has no timing", False),
    ],
)
def test_changes_of_status(before, after, says, failing):
    runs = [made_up_run() if s == "ok" else spoil(made_up_run(), "fsm", s) for s in (before, after)]
    together = made_up_run(BUILDS, baseline="base")
    for engine, status in {"base": before, "head": after}.items():
        if status != "ok":
            spoil(together, engine, status)
    for comparison in (between_runs(*runs), against_baseline(together)):
        assert says in comment(comparison) and fails(comparison, 5) == failing


def test_a_wrong_baseline_is_not_counted_among_the_engines_that_match():
    run = made_up_run(BUILDS, baseline="base")
    assert f"All splits match:** {len(BUILDS)} engines" in comment(against_baseline(run))
    assert f"All splits match:** {len(BUILDS) - 1} engine" in comment(against_baseline(spoil(run, "base")))


def test_expected_mismatches_fail_nothing():
    head = spoil(spoil(made_up_run(), "regex", unicode_drift=True), "onig")
    head.engines["onig"] = EngineInfo(approximate=True)
    assert not fails(between_runs(made_up_run(), head), 5)


def test_the_comment_warns_and_lists_what_one_side_lacks():
    head = made_up_run(fixtures=[*FIXTURES[1:], "new_text"])
    head.machine.cpu = "Other CPU"
    head.fixtures["tha_Thai"].hash = "edited"
    page = Page(comment(between_runs(made_up_run(), head)))
    assert "The CPUs differ: Test CPU in the base, Other CPU in the head." in page.text
    assert "timed different text: tha_Thai." in page.text
    assert "Only in the base: fsm, fsm-scalar, onig, pcre2, regex on gpt2: eng_Latn." in page.text
    assert "Only in the head: fsm, fsm-scalar, onig, pcre2, regex on gpt2: new_text." in page.text
    assert page.records(0)[0]["fixtures"] == "3"
    assert "details" in page.tags and page.records(1)[0]["fsm"] == "0.500 → 0.500 (0.0%)"


def test_stock_engines_beside_two_builds_are_not_under_test():
    run = made_up_run(BUILDS | {"onig": 50.0, "fsm-scalar": 4.0}, factor=scaled(head=0.8), baseline="base")
    comparison = against_baseline(run)
    assert changes(comparison) == {"head": 0.8} and not fails(comparison, 5)
    assert render(run, 5).splitlines()[0] == comment(comparison, 5).splitlines()[0]


def test_a_long_comment_drops_detail_but_not_what_matters():
    options = {
        "models": [f"модель{n}" for n in range(40)],
        "fixtures": [f"t{n}" for n in range(22)],
        "workers": 2,
    }
    head = made_up_run(
        factor=lambda model, _, engine: 2 if (model, engine) == ("модель39", "fsm") else 1, **options
    )
    text = comment(between_runs(made_up_run(**options), head))
    assert BUDGET_BYTES - 8_000 < len(text.encode()) <= BUDGET_BYTES
    assert text.startswith("🔴 **Slower:** fsm on модель39")
    page = Page(text)
    assert len(page.records(0)) == 200 and "<summary>модель39" in text
    assert f"Dropped to fit a comment: {40 - text.count('<details>')} per-fixture tables" in text


@pytest.mark.parametrize("budget", [500, 2_000, 10_000])
def test_any_budget_keeps_the_verdict(budget):
    head = spoil(made_up_run(models=[f"{n}{'長' * 999}" for n in range(12)]), "fsm", reason="長" * 99_999)
    comparison = between_runs(made_up_run(), head)
    text = comment(comparison, budget=budget)
    assert len(text.encode()) <= budget
    assert text.startswith(verdict(comparison)) and "ropped to fit" in text


def test_exit_statuses(tmp_path, capsys):
    base = saved(made_up_run(), tmp_path / "base.json")
    slow = saved(made_up_run(factor=scaled(fsm=1.15)), tmp_path / "slow.json")
    both = saved(made_up_run(BUILDS, factor=scaled(head=1.15), baseline="base"), tmp_path / "both.json")
    encode = saved(made_up_run(kind="encode"), tmp_path / "encode.json")
    for status, *args in [
        (0, base, slow),
        (1, base, slow, "--fail-over", "5"),
        (0, base, slow, "--fail-over", "20%"),
        (0, slow, base, "--fail-over", "5"),
        (1, both, "--fail-over", "5"),
        (2, base),
        (2, base, encode),
        (2, base, slow, "--fail-over", "nan"),
        (2, base, slow, "--fail-over", "-1"),
    ]:
        assert run_command(capsys, "compare", *args)[0] == status, args
