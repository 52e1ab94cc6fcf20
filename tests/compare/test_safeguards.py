"""Each of these fails if the safeguard in its name is taken out."""

import math
from statistics import stdev

import pytest
from saved_runs import BUILDS, made_up_run, scaled

from pretok_bench.compare import noise
from pretok_bench.compare.comparison import against_baseline, between_runs
from pretok_bench.compare.gate import judge

STRAYS = [-0.04, -0.02, 0.0, 0.0, 0.02, 0.04]
ERROR = stdev(STRAYS) / math.sqrt(len(STRAYS))


def strayed(run, strays):
    """`strays(result)` gives the logarithm of a factor for each worker."""
    for result in run.results:
        if found := strays(result):
            samples = zip(result.samples_ns, result.sample_workers, strict=True)
            result.samples_ns = [ns * math.exp(found[worker]) for ns, worker in samples]
    return run


def noisy_head(**options):
    return strayed(made_up_run(BUILDS, baseline="base", **options), lambda r: r.engine == "head" and STRAYS)


def t_of(margin):
    return math.sqrt(margin**2 - noise.RESOLUTION**2) / ERROR


def test_the_interval_is_students_and_the_gate_asks_for_99_percent():
    change = against_baseline(noisy_head()).rows[0].change
    assert (t_of(change.margin), t_of(change.gate_margin)) == pytest.approx((2.571, 4.032), abs=1e-3)


def test_a_trimmed_interval_is_yuens():
    found = noise.estimate(dict(enumerate([-0.3, 0, 0, 0, 0, 0.1, 0.1, 0.1, 0.1, 0.5])))
    assert (found.value, found.variance, found.freedom) == pytest.approx((0.05, 10 * 0.05**2 / 8 / 7, 7))


def test_two_runs_get_welchs_freedom():
    difference = noise.Estimate(1.0, 4.0, 4) - noise.Estimate(0.25, 1.0, 9)
    assert (difference.value, difference.variance) == (0.75, 5.0)
    assert difference.freedom == pytest.approx(25 / (16 / 4 + 1 / 9))


def test_the_smaller_hump_is_not_trimmed_away():
    humps = [0.08] * 8 + [-0.08] * 2
    run = strayed(made_up_run(BUILDS, baseline="base", workers=10), lambda r: r.engine == "head" and humps)
    assert not against_baseline(run).rows[0].change.slower


def test_bonferroni_over_rows_and_over_fixtures():
    row = against_baseline(noisy_head(models=[*"abcde"], fixtures=["x", "y"])).rows[0]
    # The printed table's values for 5 degrees of freedom, at 0.05 / 5 and 0.05 / 10.
    assert t_of(row.change.margin) == pytest.approx(4.032, abs=1e-3)
    assert t_of(row.fixtures[0].change.margin) == pytest.approx(4.773, abs=1e-3)


def test_each_check_halves_the_risk():
    run = noisy_head()
    run.models["gpt2"].gate_checks = 1
    assert t_of(against_baseline(run).rows[0].change.margin) == pytest.approx(3.163, abs=1e-3)


@pytest.mark.parametrize("kind", ["model", "fixture"])
def test_pooling_keeps_workers_that_agree_by_luck_from_standing_out(kind):
    def humps(result):
        return result.engine == "head" and ([0.1] * 6 if getattr(result, kind) == "0" else [0.1, -0.1] * 3)

    run = made_up_run(BUILDS, baseline="base", **{"fixtures": ["x"], f"{kind}s": [*"01234567"]})
    assert not judge(against_baseline(strayed(run, humps)), 5).fails


def test_pooling_lends_a_noisy_fixture_no_certainty():
    run = made_up_run(BUILDS, baseline="base", fixtures=[*"abcde"])
    row = against_baseline(strayed(run, lambda r: (r.engine, r.fixture) == ("head", "a") and STRAYS)).rows[0]
    assert t_of(row.fixtures[0].change.margin) == pytest.approx(4.032, abs=1e-3)


def test_the_allowance_covers_a_control_that_shifts_less():
    speeds = {"mine": 1.0, "pcre2": 8.0}
    head = made_up_run(speeds, factor=scaled(1.5, mine=1.07))
    assert judge(between_runs(made_up_run(speeds), head), 5).gate == "cannot tell"


def test_the_allowance_covers_controls_that_disagree():
    speeds = {"mine": 1.0, "pcre2": 8.0, "onig": 50.0}
    head = made_up_run(speeds, factor=scaled(mine=1.06, pcre2=0.93, onig=1.07))
    assert not between_runs(made_up_run(speeds), head).rows[0].change.slower


def test_a_control_is_not_blamed_for_a_change_unseen_by_the_clock():
    speeds = {"pcre2": 8.0, "onig": 50.0}
    comparison = between_runs(made_up_run(speeds), made_up_run(speeds, factor=scaled(onig=0.7)))
    assert [row.change.slower for row in comparison.rows] == [False, False]


def test_a_control_may_stray_from_the_others_by_seven_percent():
    assert not judge(between_runs(made_up_run(), made_up_run(factor=scaled(pcre2=1.06))), 5).fails


def test_a_controls_own_noise_is_not_taken_for_load():
    load = dict(enumerate([0.0, 0.1, 0.2, 0.3] * 4))
    alone = {worker: 0.01 * (-1) ** worker * (worker // 4) - level for worker, level in load.items()}
    assert noise.slope([load], [alone]) == 0
    assert noise.slope([load], [{worker: level / 2 for worker, level in load.items()}]) == pytest.approx(0.5)


def test_the_gate_needs_more_than_the_interval():
    comparison = against_baseline(noisy_head(factor=scaled(head=1.04)))
    assert comparison.rows[0].change.slower and judge(comparison, 3).gate == "cannot tell"


def test_the_only_control_is_not_blamed_for_the_machine_shift():
    speeds = {"mine": 1.0, "pcre2": 8.0}
    assert (
        judge(between_runs(made_up_run(speeds), made_up_run(speeds, factor=scaled(1.2))), 5).gate == "passes"
    )


def test_noise_unseen_in_one_process_is_allowed_for():
    def gate(slowdown):
        run = made_up_run(BUILDS, factor=scaled(head=slowdown), workers=1, baseline="base")
        return judge(against_baseline(run), 5).gate

    assert (gate(1.06), gate(1.08)) == ("cannot tell", "fails")


def test_without_a_control_seven_percent_is_allowed():
    def gate(slowdown):
        runs = (made_up_run({"mine": speed}) for speed in (1.0, slowdown))
        return judge(between_runs(*runs), 5).gate

    assert (gate(1.06), gate(1.08)) == ("cannot tell", "fails")


def test_one_fixture_may_stray_between_runs_but_not_within_one():
    def stray(*key):
        return 1.1 if key[1:] == ("tha_Thai", "head") else 1

    speeds = BUILDS | {"pcre2": 10.0}
    assert not judge(between_runs(made_up_run(speeds), made_up_run(speeds, factor=stray)), 5).fails
    assert judge(against_baseline(made_up_run(speeds, factor=stray, baseline="base")), 5).fails
