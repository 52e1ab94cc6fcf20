"""A run's results arranged as grids of fixtures by engines, which tables, charts and comparisons share."""

import math
import statistics
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple, Self

from pretok_bench.results.run import Result, Run


class Setting(NamedTuple):
    """The conditions under which results can be set side by side."""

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


@dataclass
class Panel:
    setting: Setting
    results: dict[tuple[str, str], Result] = field(default_factory=dict)
    """By fixture and engine."""
    timings: dict[str, dict[str, float]] = field(default_factory=dict)
    """By engine and fixture, the ns/byte that may be ranked."""

    @cached_property
    def fixtures(self) -> list[str]:
        return list(dict.fromkeys(fixture for fixture, _ in self.results))

    @cached_property
    def engines(self) -> list[str]:
        return list(dict.fromkeys(engine for _, engine in self.results))

    @cached_property
    def timed_fixtures(self) -> list[str]:
        timed = set[str]().union(*self.timings.values())
        return [fixture for fixture in self.fixtures if fixture in timed]

    def mean(self, engine: str) -> float | None:
        """None for an engine that lacks a fixture, as a mean over other texts would mislead."""
        timings = self.timings.get(engine, {})
        if not timings or len(timings) < len(self.timed_fixtures):
            return None
        return statistics.geometric_mean(timings.values())

    def ranking(self) -> dict[str, float | None]:
        """The timed engines, fastest first, each with its time over the fastest's on the fixtures of both."""
        if not self.timings:
            return {}
        # Plain means would favour an engine that failed on the slowest texts.
        fullest = max(self.timings, key=lambda engine: len(self.timings[engine]))
        lags = {engine: self._lag(engine, fullest) for engine in self.timings}
        order = sorted(lags, key=lambda engine: lags[engine] or math.inf)
        return {engine: self._lag(engine, order[0]) for engine in order}

    def _lag(self, engine: str, behind: str) -> float | None:
        ratios = self.speedups(behind, engine)
        return statistics.geometric_mean(ratios.values()) if ratios else None

    def classify_times(self, engine: str) -> dict[str, float]:
        timed = self.timings.get(engine, {})
        return {f: ns for f in timed if (ns := self.results[f, engine].classify_ns_per_byte)}

    def speedups(self, engine: str, over: str) -> dict[str, float]:
        """How many times as fast `engine` is, on each fixture that both passed."""
        theirs = self.timings.get(over, {})
        return {f: theirs[f] / ours for f, ours in self.timings.get(engine, {}).items() if f in theirs}


def panels(run: Run) -> dict[Setting, Panel]:
    found: dict[Setting, Panel] = {}
    for result in run.results:
        setting = Setting.of(result)
        panel = found.setdefault(setting, Panel(setting))
        panel.results[result.fixture, result.engine] = result
        if result.ns_per_byte is not None and run.engine(result.engine).ranked:
            panel.timings.setdefault(result.engine, {})[result.fixture] = result.ns_per_byte
    return found


def thread_sweeps(run: Run) -> list[list[Panel]]:
    """The panels that differ in threads alone, fewest threads first."""
    sweeps: dict[Setting, list[Panel]] = {}
    for setting, panel in panels(run).items():
        sweeps.setdefault(setting._replace(threads=1), []).append(panel)
    return [sorted(sweep, key=lambda panel: panel.setting.threads) for sweep in sweeps.values()]


def throughputs(sweep: list[Panel], engine: str) -> dict[int, float]:
    """MB/s at each thread count, by geometric mean over the fixtures that were timed at all of them."""
    timed = {panel.setting.threads: panel.timings[engine] for panel in sweep if engine in panel.timings}
    fixtures = [f for f in sweep[0].fixtures if all(f in timings for timings in timed.values())]
    if not fixtures:
        return {}
    return {n: 1000 / statistics.geometric_mean(timings[f] for f in fixtures) for n, timings in timed.items()}
