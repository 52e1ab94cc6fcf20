"""`pretok-bench bench`, the default command."""

import sys
from collections.abc import Sequence
from pathlib import Path

import click

from pretok_bench.cli import engine_options, options
from pretok_bench.cli.command import CliCommand
from pretok_bench.compare.comparison import against_baseline
from pretok_bench.compare.gate import judge
from pretok_bench.compare.sequential import bench_until_decided
from pretok_bench.corpus import InputOptions, Shape
from pretok_bench.engines.spec import EngineSpec
from pretok_bench.measure.bench import BenchOptions, bench
from pretok_bench.models.chain import Model
from pretok_bench.report.markdown import render
from pretok_bench.results import exit_status

_BUDGET_S, _QUICK_BUDGET_S = 180, 60


@click.command(
    "bench",
    cls=CliCommand,
    common=("--model", "--engine", "--input", "--baseline", "--fail-over", "--json", "--quick"),
)
@options.models
@options.inputs_or_fixtures
@engine_options.sample
@engine_options.engines()
@click.option(
    "--shape",
    "shapes",
    type=click.Choice([shape.value for shape in Shape]),
    multiple=True,
    default=[Shape.WHOLE.value],
    show_default=True,
    help="Feed each text whole, line by line, or in blocks of 4 KiB. Repeat it to get several.",
)
@engine_options.threads
@engine_options.baseline
@engine_options.fail_over
@click.option(
    "--budget",
    metavar="SECONDS",
    type=float,
    help="With --fail-over, take more workers until the gate can tell or the run has lasted this long.  "
    f"[default: {_BUDGET_S}, or {_QUICK_BUDGET_S} with --quick]",
)
@engine_options.wide
@engine_options.json_path
@engine_options.quick
@engine_options.timeout
def command(
    models: list[Model],
    inputs: InputOptions,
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
    sources = inputs.open(options.note)
    chosen = BenchOptions(
        sample_bytes, [*map(Shape, dict.fromkeys(shapes))], threads, baseline, quick, timeout, json_path
    )
    if fail_over is not None:
        if budget is None:
            budget = _QUICK_BUDGET_S if quick else _BUDGET_S
        run = bench_until_decided(models, sources, engines, chosen, fail_over, budget)
    elif budget is None:
        run = bench(models, sources, engines, chosen)
    else:
        raise click.UsageError("--budget needs --fail-over, the threshold that more workers help to judge")
    click.echo(render(run, fail_over, wide).rstrip("\n"))
    if fail_over is not None and judge(against_baseline(run), fail_over).fails:
        sys.exit(1)
    sys.exit(exit_status(run))
