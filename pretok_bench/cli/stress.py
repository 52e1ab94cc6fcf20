"""`pretok-bench stress`."""

import sys
from pathlib import Path

import click

from pretok_bench import outputs
from pretok_bench.cli.engine_options import RepeatableCommand, engine_option, json_option, timeout_option
from pretok_bench.cli.options import ByteSize, model_options
from pretok_bench.display import printable
from pretok_bench.engines.registry import EngineSpec
from pretok_bench.models.chain import Model

_LEAST_BYTES = 10_000
_MOST_BYTES = 1_000_000_000


@click.command(
    "stress", cls=RepeatableCommand, short_help="Find where engines slow down or give up on long runs."
)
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
@json_option
@timeout_option
def command(
    models: list[Model], engines: list[EngineSpec], largest_bytes: int, json_path: Path | None, timeout: float
) -> None:
    """Feed long runs of each class and pair of classes, and show worst speeds, growth and limits.

    Exits with 1 if fsm or your own splitter breaks down. The limits of other engines are only reported.
    """
    if not _LEAST_BYTES <= largest_bytes <= _MOST_BYTES:
        raise click.UsageError("--max-size must be from 10kB to 1GB")

    from tqdm import tqdm

    from pretok_bench import results
    from pretok_bench.measure.stress import blank_stress, ladder, stress
    from pretok_bench.report.stress import render_model, render_summary

    if json_path:
        outputs.claim(json_path)
    sizes = ladder(largest_bytes)
    found = blank_stress(sizes, RepeatableCommand.line())
    for model in models:
        steps = len(sizes) * len(engines)
        with tqdm(
            desc=printable(model.name), total=steps, unit="step", leave=False, disable=None
        ) as progress:
            stress(model, engines, sizes, timeout, found, progress.update)
        if json_path:
            results.save(found, json_path)
        click.echo(render_model(found, model.name) + "\n")
    click.echo(render_summary(found))
    sys.exit(results.exit_status(found))
