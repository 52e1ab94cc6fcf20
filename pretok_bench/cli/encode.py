"""`pretok-bench encode`: whole tokenizer libraries side by side."""

import sys
from collections.abc import Sequence
from pathlib import Path

import click

from pretok_bench.cli import engine_options, options
from pretok_bench.cli.command import CliCommand
from pretok_bench.corpus import InputOptions, Shape
from pretok_bench.engines.libraries.adapters import ADAPTERS
from pretok_bench.engines.registry import select_encoders
from pretok_bench.measure.bench import BenchOptions
from pretok_bench.measure.encode import encode
from pretok_bench.report.markdown import render
from pretok_bench.results import exit_status


@click.command("encode", cls=CliCommand, common=("--model", "--engine", "--input", "--json", "--quick"))
@click.option(
    "--model",
    "model_specs",
    metavar="MODEL",
    multiple=True,
    required=True,
    help="A tokenizer.json or its folder, a Hugging Face id, gpt2, cl100k, o200k, deepseek, "
    "or 'all' for those four.",
)
@options.inputs_or_fixtures
@engine_options.sample
@click.option(
    "--engine",
    "engines",
    metavar="NAME[@PYTHON]",
    multiple=True,
    help=f"A library, and the Python of the environment that has it.  [default: {', '.join(ADAPTERS)}]",
)
@click.option(
    "--shape",
    type=click.Choice([shape.value for shape in Shape]),
    default=Shape.WHOLE.value,
    show_default=True,
    help="Feed each text whole, line by line, or in blocks of 4 KiB.",
)
@engine_options.threads
@engine_options.baseline
@engine_options.json_path
@engine_options.quick
@engine_options.timeout
def command(
    model_specs: Sequence[str],
    inputs: InputOptions,
    sample_bytes: int,
    engines: Sequence[str],
    shape: str,
    threads: list[int],
    baseline: str | None,
    json_path: Path | None,
    quick: bool,
    timeout: float,
) -> None:
    """Time whole tokenizers, and estimate the share that splitting takes.

    Exits with 1 if a library gives other ids than the reference, crashes or hangs.
    """
    sources = inputs.open(options.note)
    chosen = BenchOptions(sample_bytes, [Shape(shape)], threads, baseline, quick, timeout, json_path)
    run = encode(model_specs, sources, select_encoders(engines), chosen)
    click.echo(render(run).rstrip("\n"))
    sys.exit(exit_status(run))
