"""`pretok-bench verify`."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import TextIO

import click

from pretok_bench.cli.engine_options import engine_option, timeout_option
from pretok_bench.cli.options import input_options, model_options
from pretok_bench.corpus import Source
from pretok_bench.display import printable
from pretok_bench.engines.registry import EngineSpec
from pretok_bench.errors import UnsupportedError
from pretok_bench.models.chain import Model

_MOST_JOBS = 64


@click.command("verify", short_help="Check engines on a suite generated from the model.")
@model_options
@input_options
@engine_option
@click.option(
    "--as-written", is_flag=True, help="Give each regex engine the raw pattern, not its translation."
)
@click.option("--strict", is_flag=True, help="Count Unicode version drift as a difference.")
@click.option(
    "--export",
    "export_path",
    metavar="FILE",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Also write the suite with its right splits, as JSON Lines.",
)
@click.option(
    "--jobs",
    metavar="N",
    type=click.IntRange(1, _MOST_JOBS),
    default=1,
    show_default=True,
    help="How many batches to check at once.",
)
@timeout_option
def command(
    models: list[Model],
    sources: list[Source],
    engines: list[EngineSpec],
    as_written: bool,
    strict: bool,
    export_path: Path | None,
    jobs: int,
    timeout: float,
) -> None:
    """Check engines against the model's meaning, on a generated suite and on the fixtures or --input.

    Exits with 1 if an engine splits wrongly, crashes or hangs.
    """
    if export_path and len(models) > 1:
        raise click.UsageError("--export takes one model")

    from tqdm import tqdm

    from pretok_bench.report.verification import render
    from pretok_bench.verify.findings import Status, Verdict
    from pretok_bench.verify.run import Plan, verify

    verdicts: list[Verdict] = []
    for model in models:
        with (
            _replacing(export_path) if export_path else nullcontext() as export,
            tqdm(
                desc=printable(model.name), unit="B", unit_scale=True, leave=False, disable=None
            ) as progress,
        ):
            verification = verify(
                model, Plan(engines, sources, as_written, jobs, timeout, export), progress.update
            )
        if not export and len(models) == 1 and not verification.suite.texts:
            refusals = [each for each in verification.verdicts if each.status is Status.UNSUPPORTED]
            if len(refusals) == len(engines):
                reasons = "; ".join(f"{each.engine}: {each.reason}" for each in refusals)
                raise UnsupportedError(f"none of the engines can run {model.name} ({reasons})")
        click.echo(("\n" if verdicts else "") + render(verification))
        verdicts += verification.verdicts
    if any(verdict.fails(strict) for verdict in verdicts):
        sys.exit(1)


@contextmanager
def _replacing(path: Path) -> Iterator[TextIO]:
    """A run that is cut short leaves the old file, and no part of a suite that would pass for the whole."""
    is_special = path.exists() and not path.is_file()
    target = path if is_special else path.resolve()
    draft = path if is_special else target.with_name(f"{target.name}.partial")
    try:
        with draft.open("w", encoding="utf-8", newline="\n") as file:
            yield file
        if not is_special:
            draft.replace(target)
    finally:
        if not is_special:
            draft.unlink(missing_ok=True)
