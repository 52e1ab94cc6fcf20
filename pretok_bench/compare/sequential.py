"""The sequential test of `bench --fail-over`: check the timings, and double the workers while in doubt."""

import time
from collections.abc import Callable, Sequence

from pretok_bench.compare.comparison import Comparison, against_baseline
from pretok_bench.compare.gate import judge
from pretok_bench.corpus import Source
from pretok_bench.engines.spec import EngineSpec
from pretok_bench.errors import InputError
from pretok_bench.measure.bench import BenchOptions, bench
from pretok_bench.models.chain import Model
from pretok_bench.results import Run

# By then there are 32 times the first workers, and the result file is some megabytes for each model.
_MAX_CHECKS = 6
# With a margin this near its allowance, endless workers would narrow it by a tenth.
_MIN_MARGIN_OVER_ALLOWANCE = 1.1


def bench_until_decided(
    models: Sequence[Model],
    sources: Sequence[Source],
    engines: Sequence[EngineSpec],
    options: BenchOptions,
    percent: float,
    budget_s: float,
) -> Run:
    """A benchmark that goes on until a gate at `percent` can tell, or until it has lasted `budget_s`."""

    def more_workers(run: Run, add_worker: Callable[[str], object], workers: int, spent_s: float) -> None:
        add_workers_until_decided(run, percent, add_worker, workers, spent_s, budget_s)

    if options.baseline is None:
        raise InputError("--fail-over needs --baseline, the engine to judge the others against")
    if not budget_s >= 0:
        raise InputError(f"--budget {budget_s:g} is not a number of seconds, 0 or more")
    return bench(models, sources, engines, options, more_workers)


def add_workers_until_decided(
    run: Run,
    percent: float,
    add_worker: Callable[[str], object],
    first_workers: int,
    spent_s: float,
    budget_s: float,
    clock: Callable[[], float] = time.monotonic,
) -> None:
    """Goes on from a run that took `spent_s` over `first_workers` for each model.

    `add_worker(model)` times every engine in one more fresh process, into `run`. Each check is recorded there
    before it is made, which widens the intervals (`noise.share_of_risk`) for any reader of the saved run.
    """
    started = clock() - spent_s
    workers = dict.fromkeys(run.models, first_workers)

    def affordable_workers() -> float:
        elapsed_s = clock() - started
        return (budget_s - elapsed_s) * sum(workers.values()) / max(elapsed_s, 1e-9)

    # A check costs some certainty, which only enough new workers make up for.
    def is_worth_a_check(models: list[str]) -> bool:
        return bool(models) and affordable_workers() >= sum(workers[model] for model in models) / 2

    if not any(is_worth_a_check([model]) for model in workers):
        return
    for info in run.models.values():
        info.gate_checks = 1
    while True:
        undecided = undecided_models(against_baseline(run), percent)
        models = [model for model in undecided if run.models[model].gate_checks < _MAX_CHECKS]
        if not is_worth_a_check(models):
            return
        for model in models:
            run.models[model].gate_checks += 1
        # The models take turns, so that all have grown alike if the time runs out.
        turns = sorted((number / workers[m], m) for m in models for number in range(workers[m]))
        for _, model in turns:
            if affordable_workers() < 1:
                break
            add_worker(model)
            workers[model] += 1


def undecided_models(comparison: Comparison, percent: float) -> list[str]:
    """Those on which more workers could show on which side of the threshold the truth lies."""
    decision = judge(comparison, percent)
    is_plainly_over = any(each.change.low > decision.threshold for each in decision.over_threshold)
    if is_plainly_over or comparison.mismatches() or comparison.new_crashes():
        return []
    models = (
        each.row.setting.model
        for each in decision.over_threshold + decision.maybe_over_threshold
        if each.change.margin > _MIN_MARGIN_OVER_ALLOWANCE * each.change.allowance
    )
    return list(dict.fromkeys(models))
