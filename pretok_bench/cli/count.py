"""`pretok-bench count`."""

from functools import partial
from pathlib import Path

import click

from pretok_bench import outputs
from pretok_bench.cli.job_options import job_options, open_runner, progress
from pretok_bench.cli.options import input_options, model_options, special_tokens_option, splitter_of
from pretok_bench.corpus import Source
from pretok_bench.display import printable
from pretok_bench.errors import InputError
from pretok_bench.models import Model


@click.command("count", short_help="Count the pieces of a corpus.")
@model_options
@partial(input_options, is_total=True)
@click.option(
    "--out",
    "path",
    metavar="FILE",
    required=True,
    type=click.Path(dir_okay=False, path_type=Path),
    help="A .parquet, .jsonl or .csv file, for the columns piece and count (and piece_json in CSV).",
)
@click.option("--top", metavar="N", type=click.IntRange(1), help="Write only the N most frequent pieces.")
@special_tokens_option
@job_options
def command(
    models: list[Model],
    sources: list[Source],
    path: Path,
    top: int | None,
    special_tokens: bool,
    jobs: int,
    scheduler: str | None,
) -> None:
    """Write each piece of the --input and how often it occurs, the most frequent first."""
    # `--help` imports every command, and importing Arrow takes longer than most commands do.
    from pretok_bench.census.count_files import writer_for
    from pretok_bench.census.counting import count_pieces

    model, *others = models
    if others:
        raise click.UsageError("count takes one model")
    if not click.get_current_context().params["input_paths"]:
        raise click.UsageError("give --input: a file, a folder, or - for standard input")
    write = writer_for(path)
    outputs.claim(path)
    splitter = splitter_of(model, special_tokens)

    runner = open_runner(jobs, scheduler, sources)
    with progress(sources) as on_bytes:
        pieces = count_pieces(splitter, sources, runner, on_bytes)
    if not pieces:
        raise InputError(f"{model.name} finds no piece in the input: it is empty, or all of it is dropped")
    written = pieces.commonest(top)
    with outputs.replacing(path) as draft:
        write(written, draft)
    which = "all" if len(written) == len(pieces) else f"the first {len(written):,}"
    click.echo(
        f"{pieces.counts.sum():,} pieces, {len(pieces):,} distinct; wrote {which} to {printable(str(path))}"
    )
