"""`pretok-bench bench`, the default command."""

import sys
from collections.abc import Sequence
from pathlib import Path

import click

from pretok_bench.cli.compare import fail_over_option
from pretok_bench.cli.engine_options import (
    baseline_option,
    engine_option,
    json_option,
    quick_option,
    threads_option,
    timeout_option,
)
from pretok_bench.cli.options import input_options, model_options, sample_option
from pretok_bench.cli.report import wide_option
from pretok_bench.corpus import Shape, Source
from pretok_bench.display import printable
from pretok_bench.engines.registry import EngineSpec
from pretok_bench.models.chain import Model

_BUDGET_S, _QUICK_BUDGET_S = 180, 60


@click.command("bench", short_help="Check that engines split alike, and time them.")
@model_options
@input_options
@sample_option
@engine_option
@click.option(
    "--shape",
    "shapes",
    type=click.Choice([shape.value for shape in Shape]),
    multiple=True,
    default=[Shape.WHOLE.value],
    show_default=True,
    help="Feed each text whole, line by line, or in blocks of 4 KiB. Repeat it to get several.",
)
@threads_option
@baseline_option
@fail_over_option
@click.option(
    "--budget",
    metavar="SECONDS",
    type=float,
    help="With --fail-over, take more workers until the gate can tell or the run has lasted this long.  "
    f"[default: {_BUDGET_S}, or {_QUICK_BUDGET_S} with --quick]",
)
@wide_option
@json_option
@quick_option
@timeout_option
def command(
    models: list[Model],
    sources: list[Source],
    sample_bytes: int,
    engines: list[EngineSpec],
    shapes: Sequence[str],
    threads: list[int],
    baseline: str | None,
    fail_over: float | None,
    budget: float | None,
    wide: bool,
    json_path: Path | None,
    quick: bool,
    timeout: float,
) -> None:
    """Check that engines split alike, time them, and print the Markdown report.

    Exits with 1 if an engine splits wrongly, crashes or hangs, or is slower than --fail-over allows.
    """
    _check_baseline(baseline, fail_over, engines)
    if budget is None:
        budget = _QUICK_BUDGET_S if quick else _BUDGET_S
    elif fail_over is None:
        raise click.UsageError("--budget needs --fail-over, the threshold that more workers help to judge")
    elif not budget >= 0:
        raise click.UsageError(f"--budget {budget:g} is not a number of seconds, 0 or more")
    samples = {source: source.sample(sample_bytes) for source in sources}

    from tqdm import tqdm

    from pretok_bench.compare.comparison import against_baseline
    from pretok_bench.compare.gate import judge
    from pretok_bench.measure.bench import BenchPlan, Effort, bench
    from pretok_bench.measure.cells import fixture_info, workloads
    from pretok_bench.measure.record import Recorder
    from pretok_bench.report.markdown import render
    from pretok_bench.results import exit_status

    loads = workloads(samples, [Shape(shape) for shape in dict.fromkeys(shapes)], threads)
    effort = Effort.choose(quick, has_baseline=baseline is not None)
    plan = BenchPlan(engines, loads, effort, timeout, fail_over, budget)
    with (
        Recorder(json_path) as recorder,
        tqdm(total=plan.steps_per_model * len(models), unit="step", leave=False, disable=None) as progress,
    ):
        run = recorder.run
        run.baseline = baseline
        run.fixtures = {source.name: fixture_info(source, sample) for source, sample in samples.items()}

        def step(model: str) -> None:
            # Past its total, as when the gate takes more workers, the bar becomes a counter.
            progress.set_description(printable(model), refresh=False)
            progress.update()

        bench(models, plan, recorder, step)

    click.echo(render(run, fail_over, wide).rstrip("\n"))
    if fail_over is not None and judge(against_baseline(run), fail_over).fails:
        sys.exit(1)
    sys.exit(exit_status(run))


def _check_baseline(baseline: str | None, fail_over: float | None, engines: list[EngineSpec]) -> None:
    names = [spec.name for spec in engines]
    if baseline is None:
        if fail_over is not None:
            raise click.UsageError("--fail-over needs --baseline, the engine to judge the others against")
    elif baseline not in names:
        raise click.UsageError(f"--baseline {baseline} is not among the engines: {', '.join(names)}")
    elif len(names) == 1:
        raise click.UsageError("--baseline needs a second --engine to judge")
