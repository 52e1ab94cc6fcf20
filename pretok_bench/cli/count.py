"""`pretok-bench count`."""

from pathlib import Path

import click

from pretok_bench.cli import options
from pretok_bench.cli.command import CliCommand
from pretok_bench.corpus import InputOptions
from pretok_bench.counting.pieces import write_counts
from pretok_bench.display import printable
from pretok_bench.loading import without_normalizer
from pretok_bench.models import Model
from pretok_bench.splitter import splitter_for
from pretok_bench.workers.jobs import Jobs


@click.command("count", cls=CliCommand, common=("--model", "--input", "--field", "--out", "--jobs"))
@options.models
@options.inputs_or_fixtures
@click.option(
    "--out",
    "path",
    metavar="FILE",
    required=True,
    type=click.Path(dir_okay=False, path_type=Path),
    help="Write the pieces and their counts to this .parquet, .jsonl or .csv file.",
)
@click.option("--top", metavar="N", type=click.IntRange(1), help="Write only the N most frequent pieces.")
@options.special_tokens
@options.raw
@options.jobs
def command(
    models: list[Model],
    inputs: InputOptions,
    path: Path,
    top: int | None,
    special_tokens: bool,
    raw: bool,
    jobs: Jobs,
) -> None:
    """Write each piece of the --input and how often it occurs, the most frequent first."""
    if len(models) != 1:
        raise click.UsageError("count takes one model")
    if not inputs.paths:
        raise click.UsageError("give --input: a file, a folder, or - for standard input")
    sources = inputs.open(options.note, is_total=True)
    model = without_normalizer(models[0]) if raw else models[0]
    pieces = write_counts(splitter_for(model, special_tokens, options.note), sources, path, top, jobs)
    which = f"the first {top:,}" if top and top < len(pieces) else "all"
    click.echo(
        f"{pieces.counts.sum():,} pieces, {len(pieces):,} distinct; wrote {which} to {printable(str(path))}"
    )
