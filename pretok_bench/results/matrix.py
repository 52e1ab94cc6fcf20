"""A run's results as matrices of fixtures by engines, which tables, charts and comparisons share."""

import math
from collections.abc import Iterable
from statistics import geometric_mean
from typing import NamedTuple, Self

from pretok_bench.results.run import Result, Run


class Setting(NamedTuple):
    """A model and a way to feed it text. Only results of one setting can be set side by side."""

    model: str
    shape: str
    threads: int
    batch: bool
    special_tokens: bool
    first_pass: bool

    @classmethod
    def of(cls, result: Result) -> Self:
        return cls(*(getattr(result, name) for name in cls._fields))

    def variations(self) -> list[str]:
        """What sets it apart from one whole text on one thread."""
        marks = {
            self.shape: self.shape != "whole",
            f"{self.threads} threads": self.threads != 1,
            "batch": self.batch,
            "special tokens": self.special_tokens,
            "first pass": self.first_pass,
        }
        return [mark for mark, applies in marks.items() if applies]

    def label(self) -> str:
        variations = self.variations()
        return f"{self.model} ({', '.join(variations)})" if variations else self.model


class ResultMatrix:
    """The results of one setting."""

    def __init__(self, run: Run, setting: Setting, results: Iterable[Result]) -> None:
        self.setting = setting
        self.results = {(result.fixture, result.engine): result for result in results}
        self.fixtures = list(dict.fromkeys(fixture for fixture, _ in self.results))
        self.engines = list(dict.fromkeys(engine for _, engine in self.results))

        self.timings: dict[str, dict[str, float]] = {}
        """The ns/byte of the ranked engines, by engine and then by fixture."""
        for (fixture, engine), result in self.results.items():
            if result.ns_per_byte is not None and run.engine(engine).ranked:
                self.timings.setdefault(engine, {})[fixture] = result.ns_per_byte
        timed = set[str]().union(*self.timings.values())
        self.timed_fixtures = [fixture for fixture in self.fixtures if fixture in timed]

    def results_of(self, engine: str) -> dict[str, Result]:
        return {f: self.results[f, engine] for f in self.fixtures if (f, engine) in self.results}

    def times(self, engine: str) -> dict[str, float]:
        return self.timings.get(engine, {})

    def classify_times(self, engine: str) -> dict[str, float]:
        times = {
            fixture: self.results[fixture, engine].classify_ns_per_byte for fixture in self.times(engine)
        }
        return {fixture: time for fixture, time in times.items() if time}

    def speedups(self, engine: str, over: str) -> dict[str, float]:
        """How many times as fast `engine` is, on each fixture that both passed."""
        ours, theirs = self.times(engine), self.times(over)
        return {fixture: theirs[fixture] / ours[fixture] for fixture in ours if fixture in theirs}

    def ranking(self) -> dict[str, float | None]:
        """The timed engines, fastest first, each with its time over the fastest's on the fixtures of both."""
        if not self.timings:
            return {}
        # Plain means would favour an engine that failed on the slowest texts.
        fullest = max(self.timings, key=lambda engine: len(self.timings[engine]))
        order = sorted(self.timings, key=lambda engine: self._time_ratio(engine, fullest) or math.inf)
        return {engine: self._time_ratio(engine, order[0]) for engine in order}

    def _time_ratio(self, engine: str, other: str) -> float | None:
        ratios = self.speedups(other, over=engine)
        return geometric_mean(ratios.values()) if ratios else None


def matrices(run: Run) -> dict[Setting, ResultMatrix]:
    by_setting: dict[Setting, list[Result]] = {}
    for result in run.results:
        by_setting.setdefault(Setting.of(result), []).append(result)
    return {setting: ResultMatrix(run, setting, results) for setting, results in by_setting.items()}


def thread_sweeps(run: Run) -> list[list[ResultMatrix]]:
    """Each sweep holds the matrices that differ in threads alone, fewest threads first."""
    sweeps: dict[Setting, list[ResultMatrix]] = {}
    for setting, matrix in matrices(run).items():
        sweeps.setdefault(setting._replace(threads=1), []).append(matrix)
    return [sorted(sweep, key=lambda matrix: matrix.setting.threads) for sweep in sweeps.values()]


def throughputs(sweep: list[ResultMatrix], engine: str) -> dict[int, float]:
    """MB/s at each thread count, by geometric mean over the fixtures that were timed at all of them."""
    timed = {matrix.setting.threads: matrix.times(engine) for matrix in sweep if matrix.times(engine)}
    fixtures = [f for f in sweep[0].fixtures if all(f in times for times in timed.values())]
    if not fixtures:
        return {}
    return {threads: 1000 / geometric_mean(times[f] for f in fixtures) for threads, times in timed.items()}
