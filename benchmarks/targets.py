"""The tables of docs/performance.md that are drawn from saved runs.

python benchmarks/targets.py REAL_TEXT_RUN.json FIXTURES_RUN.json
"""

import sys
from collections import defaultdict
from collections.abc import Callable
from statistics import geometric_mean

from tabulate import tabulate

from pretok_bench import results

Times = dict[tuple[str, str, str], dict[str, float]]
"""By shape, model and engine: each fixture's ns/byte."""


def times_in(path: str) -> Times:
    times: Times = defaultdict(dict)
    for result in results.load(path).results:
        if result.threads == 1 and result.ns_per_byte:
            times[result.shape, result.model, result.engine][result.fixture] = result.ns_per_byte
    return dict(times)


def speed_ups(times: Times, shape: str, model: str, ours: str, rival: str) -> dict[str, float]:
    own = times[shape, model, ours]
    return {fixture: time / own[fixture] for fixture, time in times.get((shape, model, rival), {}).items()}


def main(real: Times, bundled: Times) -> None:
    shapes, models, engines = (list(dict.fromkeys(column)) for column in zip(*real, strict=True))

    def show(title: str, names: list[str], figure: Callable[[str, str], object]) -> None:
        rows = [[name, *(figure(name, model) for model in models)] for name in names]
        print(tabulate(rows, [title, *models], "github", floatfmt=".2f"), end="\n\n")

    for shape in shapes:
        for ours in ("fsm", "fsm-scalar"):

            def summary(rival: str, model: str, shape: str = shape, ours: str = ours) -> str:
                if rival == ours:
                    return f"{geometric_mean(real[shape, model, ours].values()):.2f} ns/byte"
                if not (ratios := speed_ups(real, shape, model, ours, rival)):
                    return ""
                lost = " ".join(fixture for fixture, ratio in ratios.items() if ratio < 1)
                return f"{geometric_mean(ratios.values()):.2f}× (least {min(ratios.values()):.2f}×) {lost}"

            show(f"{ours}, {shape}: speed-up, and files lost", engines, summary)

    def flattery(fixture: str, model: str) -> float:
        bundled_lead, real_lead = (speed_ups(run, "whole", model, "fsm", "pcre2") for run in (bundled, real))
        return bundled_lead[fixture] / real_lead[fixture]

    in_both = real["whole", models[0], "fsm"].keys() & bundled["whole", models[0], "fsm"].keys()
    show("lead on PCRE2: fixture over real text", sorted(in_both), flattery)


if __name__ == "__main__":
    main(*map(times_in, sys.argv[1:3]))
