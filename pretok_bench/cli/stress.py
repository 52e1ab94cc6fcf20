"""`pretok-bench stress`."""

import sys
from pathlib import Path

import click

from pretok_bench.cli import engine_options, options
from pretok_bench.cli.command import CliCommand, command_line
from pretok_bench.engines.spec import EngineSpec
from pretok_bench.measure.stress import StressOptions, stress
from pretok_bench.models.chain import Model
from pretok_bench.report.stress import render_model, render_summary
from pretok_bench.results import exit_status


@click.command("stress", cls=CliCommand, common=("--model", "--engine", "--max-size"))
@options.models
@engine_options.engines()
@click.option(
    "--max-size",
    "largest_bytes",
    type=options.ByteSize(),
    default="10MB",
    show_default=True,
    help="The largest run, from 10kB to 1GB. It needs about 12 times as much memory for each engine.",
)
@engine_options.json_path
@engine_options.timeout
def command(
    models: list[Model], engines: list[EngineSpec], largest_bytes: int, json_path: Path | None, timeout: float
) -> None:
    """Find where engines slow down or give up.

    They get long runs of each class of character, and of each pair of classes.
    It exits with 1 if fsm or your own splitter breaks down. The limits of other engines are only reported.
    """
    found = stress(
        models,
        engines,
        StressOptions(largest_bytes, timeout, json_path, command_line()),
        on_model=lambda so_far, name: click.echo(render_model(so_far, name) + "\n"),
    )
    click.echo(render_summary(found))
    sys.exit(exit_status(found))
