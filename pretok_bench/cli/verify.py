"""`pretok-bench verify`."""

import sys
from pathlib import Path

import click

from pretok_bench.cli.engine_options import (
    RepeatableCommand,
    any_engine_option,
    json_option,
    refuse_nan,
    timeout_option,
)
from pretok_bench.cli.job_options import job_options
from pretok_bench.cli.options import all_causes_option, input_options, model_options
from pretok_bench.corpus import Source
from pretok_bench.engines.spec import EngineSpec
from pretok_bench.models.chain import Model
from pretok_bench.report.verification import render_model, render_summary
from pretok_bench.verify.run import Verifier, VerifyOptions
from pretok_bench.workers.jobs import Jobs


@click.command(
    "verify", cls=RepeatableCommand, short_help="Check engines on a suite generated from the model."
)
@model_options
@input_options
@any_engine_option
@click.option(
    "--as-written", is_flag=True, help="Give each regex engine the raw pattern, not its translation."
)
@click.option("--strict", is_flag=True, help="Count Unicode version drift as a difference.")
@all_causes_option
@click.option(
    "--budget",
    metavar="SECONDS",
    type=click.FloatRange(0, min_open=True),
    callback=refuse_nan,
    help="Stop after this long, and say what was left out. The models share it.",
)
@json_option
@click.option(
    "--export",
    "export_path",
    metavar="FILE",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Also write the suite with its right splits, as JSON Lines.",
)
@job_options
@timeout_option
def command(
    models: list[Model],
    sources: list[Source],
    engines: list[EngineSpec],
    as_written: bool,
    strict: bool,
    all_causes: bool,
    budget: float | None,
    json_path: Path | None,
    export_path: Path | None,
    jobs: int,
    scheduler: str | None,
    timeout: float,
) -> None:
    """Check engines against the model's meaning, on the fixtures or --input and on a generated suite.

    Exits with 1 if an engine splits wrongly, crashes or hangs.
    """
    options = VerifyOptions(
        as_written, strict, budget, timeout, Jobs(jobs, scheduler), json_path, export_path
    )
    verifier = Verifier(models, sources, engines, options)
    found = verifier.found
    found.command, found.all_causes = RepeatableCommand.line(), all_causes
    found.own_inputs = bool(click.get_current_context().params["input_paths"])
    unshown = [model.name for model in models]
    try:
        verifier.run(on_model=lambda: click.echo(render_model(found, unshown.pop(0)) + "\n"))
    finally:
        if verifier.has_something_to_show():
            click.echo("\n\n".join([*(render_model(found, name) for name in unshown), render_summary(found)]))
    sys.exit(verifier.exit_status())
