"""`pretok-bench stress`."""

import sys

import click

from pretok_bench.cli.engine_options import engine_option, timeout_option
from pretok_bench.cli.options import ByteSize, model_options
from pretok_bench.display import printable
from pretok_bench.engines.registry import EngineSpec
from pretok_bench.models.chain import Model

_LEAST_BYTES = 10_000
_MOST_BYTES = 1_000_000_000


@click.command("stress", short_help="Find where engines slow down or give up on long runs.")
@model_options
@engine_option
@click.option(
    "--max-size",
    "largest_bytes",
    type=ByteSize(),
    default="10MB",
    show_default=True,
    help="The largest run, from 10kB to 1GB. It needs about 12 times as much memory for each engine.",
)
@timeout_option
def command(models: list[Model], engines: list[EngineSpec], largest_bytes: int, timeout: float) -> None:
    """Feed long runs of each class and pair of classes, and show worst speeds, growth and limits.

    Exits with 1 if fsm or your own splitter breaks down. The limits of other engines are only reported.
    """
    if not _LEAST_BYTES <= largest_bytes <= _MOST_BYTES:
        raise click.UsageError("--max-size must be from 10kB to 1GB")

    from tqdm import tqdm

    from pretok_bench.measure.stress import ladder, stress
    from pretok_bench.report.stress import render

    sizes = ladder(largest_bytes)
    failures: list[bool] = []
    for model in models:
        steps = len(sizes) * len(engines)
        with tqdm(
            desc=printable(model.name), total=steps, unit="step", leave=False, disable=None
        ) as progress:
            result = stress(model, engines, sizes, timeout, progress.update)
        click.echo(("\n" if failures else "") + render(result))
        failures += [profile.fails for profile in result.profiles]
    if any(failures):
        sys.exit(1)
