"""The sequential rule of `bench --fail-over`: look at the timings, and double the workers while in doubt."""

import time
from collections.abc import Callable

from pretok_bench.compare.comparison import against_baseline
from pretok_bench.compare.gate import unsettled_models
from pretok_bench.results import Run

# By then there are 32 times the first workers, and the result file is some megabytes for each model.
_MOST_LOOKS = 6


def settle(
    run: Run,
    percent: float,
    add_worker: Callable[[str], object],
    first_workers: int,
    spent_s: float,
    budget_s: float,
    clock: Callable[[], float] = time.monotonic,
) -> None:
    """Goes on from a run that took `spent_s` over `first_workers` for each model.

    `add_worker(model)` times every engine in one more fresh process, into `run`. Each look is recorded there
    before it is taken, which widens the intervals (`noise.share_of_risk`) for any reader of the saved run.
    """
    started = clock() - spent_s
    workers = dict.fromkeys(run.models, first_workers)

    def affordable() -> float:
        """How many more workers the time allows."""
        elapsed_s = clock() - started
        return (budget_s - elapsed_s) * sum(workers.values()) / max(elapsed_s, 1e-9)

    # A look costs some certainty, which only enough new workers make up for.
    def is_worth_a_look(models: list[str]) -> bool:
        return bool(models) and affordable() >= sum(workers[model] for model in models) / 2

    if not any(is_worth_a_look([model]) for model in workers):
        return
    for info in run.models.values():
        info.looks = 1
    while True:
        unsettled = unsettled_models(against_baseline(run), percent)
        models = [model for model in unsettled if run.models[model].looks < _MOST_LOOKS]
        if not is_worth_a_look(models):
            return
        for model in models:
            run.models[model].looks += 1
        turns = sorted((number / workers[m], m) for m in models for number in range(workers[m]))
        for _, model in turns:
            if affordable() < 1:
                break
            add_worker(model)
            workers[model] += 1
