"""`pretok-bench verify`."""

import math
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import replace
from pathlib import Path
from typing import TextIO

import click

from pretok_bench import outputs
from pretok_bench.cli.engine_options import (
    RepeatableCommand,
    any_engine_option,
    json_option,
    refuse_nan,
    timeout_option,
)
from pretok_bench.cli.job_options import job_options, open_runner
from pretok_bench.cli.options import all_causes_option, input_options, model_options
from pretok_bench.corpus import Source
from pretok_bench.display import printable
from pretok_bench.engines.registry import EngineSpec
from pretok_bench.errors import InputError
from pretok_bench.models.chain import Model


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
    deadline = time.monotonic() + (budget or math.inf)
    if export_path and len(models) > 1:
        raise click.UsageError("--export takes one model")
    if export_path and budget:
        raise click.UsageError("--export writes the whole suite, so it takes no --budget")
    if scheduler is not None and budget:
        raise click.UsageError("--scheduler checks all of the input, so it takes no --budget")

    from tqdm import tqdm

    from pretok_bench import results
    from pretok_bench.report.verification import render_model, render_summary
    from pretok_bench.verify.run import VerifyPlan, blank_verification, verify
    from pretok_bench.verify.schedule import INPUT_TEXT_BYTES

    if json_path:
        outputs.claim(json_path)
    if export_path:
        outputs.claim(export_path, may_stream=True)
    # An input that is faulty from its start is refused before any wait.
    for source in sources:
        source.sample(INPUT_TEXT_BYTES)
    cluster = None if scheduler is None else open_runner(jobs, scheduler, sources)
    plan = VerifyPlan(engines, sources, as_written, jobs, timeout, deadline, cluster=cluster)
    found = blank_verification(models, plan)
    found.command, found.strict, found.all_causes = RepeatableCommand.line(), strict, all_causes
    found.own_inputs = bool(click.get_current_context().params["input_paths"])
    unshown = [model.name for model in models]
    try:
        for model in models:
            with (
                _replacing(export_path) if export_path else nullcontext() as export,
                tqdm(desc=printable(model.name), unit="B", unit_scale=True, leave=False, disable=None) as bar,
            ):
                verify(model, replace(plan, export=export, on_bytes=bar.update), found, 1 / len(unshown))
            click.echo(render_model(found, unshown.pop(0)) + "\n")
    finally:
        # However the run ends, what it has found is shown and saved.
        if not unshown or any(verdict.texts or verdict.causes for verdict in found.results):
            if json_path:
                results.save(found, json_path)
            click.echo("\n\n".join([*(render_model(found, name) for name in unshown), render_summary(found)]))
    if found.input_error:
        raise InputError(found.input_error)
    # The suite is worth exporting even where no engine can be checked on it.
    sys.exit(int(found.failed()) if export_path else results.exit_status(found))


@contextmanager
def _replacing(path: Path) -> Iterator[TextIO]:
    """A run that is cut short leaves the old file, and no part of a suite that would pass for the whole."""
    with (
        outputs.replacing(path, may_stream=True) as draft,
        draft.open("w", encoding="utf-8", newline="\n") as file,
    ):
        yield file
