from collections import Counter

from pretok_bench.errors import CallError
from pretok_bench.measure.sampling import Pace, take_samples, turn_order


def fake_timer(pass_ns, calls):
    def timer(loops, warm_ups):
        calls.append((pass_ns, loops, warm_ups))
        return pass_ns * loops

    return timer


def test_short_passes_are_repeated_and_warmed_up_and_long_ones_are_not():
    calls = []
    timers = {"fast": fake_timer(100, calls), "slow": fake_timer(10**9, calls)}
    samples = take_samples(timers, Pace(sample_ns=10**6, min_rounds=2))
    assert samples.pass_ns == {"fast": [100, 100], "slow": [10**9, 10**9]}
    fast, slow = (100, 10_000, 1), (10**9, 1, 0)
    assert calls[-4:] == [fast, slow, slow, fast]


def test_every_contender_takes_every_place_equally_often():
    places = Counter(pair for number in range(8) for pair in enumerate(turn_order(list("abcd"), number)))
    assert len(places) == 16
    assert set(places.values()) == {2}


def test_a_contender_that_fails_loses_its_samples_and_the_rest_go_on():
    answers = [10**6, 10**6]

    def failing(loops, warm_ups):
        if not answers:
            raise CallError("timeout", "stuck")
        return answers.pop()

    samples = take_samples({"bad": failing, "good": fake_timer(7, [])}, Pace(min_rounds=3))
    assert samples.pass_ns == {"good": [7, 7, 7]}
    assert samples.failures["bad"].status == "timeout"


def test_a_budget_buys_rounds_up_to_the_most():
    samples = take_samples({"a": fake_timer(7, [])}, Pace(max_rounds=9, budget_s=600))
    assert len(samples.pass_ns["a"]) == 9
