"""Seeded simulations of the interval, the gate and the sequential rule. With -s they print their rates."""

import math
import random

import pytest
from split_oracles import IS_FULL_RUN

from pretok_bench.compare.comparison import against_baseline, between_runs
from pretok_bench.compare.gate import judge
from pretok_bench.compare.sequential import add_workers_until_decided
from pretok_bench.results import EngineInfo, Machine, ModelInfo, Result, Run

TRIALS = 1000 if IS_FULL_RUN else 60
FIXTURES = 8


def even(scale):
    return lambda draw: [luck + draw.gauss(0, scale) for luck in [draw.gauss(0, scale)] * FIXTURES]


def uneven(draw):
    return [draw.gauss(0, 0.15 if fixture < 3 else 0.005) for fixture in range(FIXTURES)]


def two_humped(draw):
    return [hump + draw.gauss(0, 0.01) for hump in [0.15 * (draw.random() < 0.35)] * FIXTURES]


def measured(draw):
    """Between two builds on our virtual machine, a worker strays by 2.7% on a fixture, in heavy tails."""
    luck = draw.gauss(0, 0.003)
    return [luck + draw.gauss(0, 0.05 if draw.random() < 0.1 else 0.012) for _ in range(FIXTURES)]


# Each gives the logarithms of what one engine's process adds to its times on the fixtures.
NOISES = {"even": even(0.04), "uneven": uneven, "two-humped": two_humped, "measured": measured}


class Simulation:
    """A run that grows by a worker at a time, each of which takes a second."""

    def __init__(self, noise, draw, speeds, workers, baseline=None, busy_share=0.0):
        self.busy_share = busy_share
        self.noise, self.draw, self.speeds, self.workers = noise, draw, speeds, 0
        self.run = Run(
            machine=Machine(cpu="", isa=""),
            baseline=baseline,
            engines={e: EngineInfo(own=e != "pcre2", regex_library=e == "pcre2") for e in speeds},
            models={"m": ModelInfo()},
            results=[
                Result(
                    model="m", fixture=str(fixture), engine=engine, bytes=1, status="ok", ns_per_byte=speed
                )
                for engine, speed in speeds.items()
                for fixture in range(FIXTURES)
            ],
        )
        for _ in range(workers):
            self.add_worker()

    def add_worker(self, _model=None):
        strays = [stray for _ in self.speeds for stray in self.noise(self.draw)]
        is_busy = self.draw.random() < self.busy_share
        for result, stray in zip(self.run.results, strays, strict=True):
            load = (1.45 if result.engine == "pcre2" else 1.7) if is_busy else 1
            result.samples_ns.append(self.speeds[result.engine] * load * math.exp(stray))
            result.sample_workers.append(self.workers)
        self.workers += 1


def one_run(noise, draw, slowdown, workers=10, budget_s=0):
    made = Simulation(noise, draw, {"base": 1.0, "head": slowdown}, workers, "base")
    add_workers_until_decided(
        made.run, 5, made.add_worker, workers, workers, budget_s, clock=lambda: made.workers
    )
    return against_baseline(made.run)


def quick(noise, draw, slowdown):
    return one_run(noise, draw, slowdown, workers=5)


def sequential(noise, draw, slowdown):
    return one_run(noise, draw, slowdown, workers=5, budget_s=60)


def two_runs(noise, draw, slowdown):
    return between_runs(*(Simulation(noise, draw, {"head": s, "pcre2": 8.0}, 8).run for s in (1.0, slowdown)))


def two_busy_runs(noise, draw, slowdown):
    """A neighbour is busy for a part of each run, and costs the engine more than its control."""
    speeds = ({"head": speed, "pcre2": 8.0} for speed in (1.0, slowdown))
    return between_runs(
        *(Simulation(noise, draw, s, 8, busy_share=draw.uniform(0.2, 0.8)).run for s in speeds)
    )


def at_most(rate):
    """The few trials of a plain test run may overshoot by two standard errors."""
    return rate if IS_FULL_RUN else rate + 2 * math.sqrt(rate * (1 - rate) / TRIALS)


def rates(way, noise, slowdown):
    """The shares of trials in which the interval misses the truth, the 5% gate fails, and it passes."""
    draw, misses, gates = random.Random(1), 0, []
    for _ in range(TRIALS):
        comparison = way(NOISES[noise], draw, slowdown)
        change = comparison.rows[0].change
        misses += not change.low <= math.log(slowdown) <= change.high
        gates.append(judge(comparison, 5).gate)
    found = misses / TRIALS, gates.count("fails") / TRIALS, gates.count("passes") / TRIALS
    print(way.__name__, noise, slowdown, "misses {:.2%}, fails {:.2%}, passes {:.2%}".format(*found))
    return found


@pytest.mark.parametrize(
    ("way", "noise"),
    [
        (way, noise)
        for row, way in enumerate([one_run, quick, sequential, two_runs])
        for column, noise in enumerate(NOISES)
        if IS_FULL_RUN or row % 2 == column % 2
    ],
)
def test_an_equal_build(way, noise):
    misses, fails, _ = rates(way, noise, 1.0)
    assert misses <= at_most(0.07) and fails <= at_most(0.01)


@pytest.mark.parametrize("noise", ["even", "measured"])
def test_the_allowance_for_a_busy_neighbour_is_only_roughly_right(noise):
    misses, fails, _ = rates(two_busy_runs, noise, 1.0)
    assert misses <= at_most(0.12) and fails <= at_most(0.02)


@pytest.mark.parametrize("way", [one_run, quick, sequential, two_runs])
def test_a_tenth_slower_is_caught_at_the_measured_noise(way):
    assert rates(way, "measured", 1.1)[1] >= 0.95


@pytest.mark.parametrize("noise", ["even", "two-humped"])
def test_more_workers_catch_what_the_first_cannot(noise):
    assert rates(sequential, noise, 1.1)[1] >= 0.9 > rates(quick, noise, 1.1)[1]


def test_a_build_on_the_threshold_gets_every_check_and_no_more_misses():
    misses, _, passes = rates(sequential, "even", 1.05)
    assert misses <= at_most(0.07) and passes <= at_most(0.035)
