"""`pretok-bench list`."""

from collections.abc import Sequence

import click

from pretok_bench.loading import expand_all, load_model
from pretok_bench.report import listing


@click.command("list")
@click.option(
    "--model",
    "specs",
    metavar="MODEL",
    multiple=True,
    help="Show only this model, with its regexes and the catalogue's patterns that split like it.",
)
def command(specs: Sequence[str]) -> None:
    """List the models, engines and fixtures."""
    sections = [listing.details(load_model(spec)) for spec in expand_all(specs)] or listing.overview()
    click.echo("\n\n".join(sections).encode(errors="backslashreplace"))
