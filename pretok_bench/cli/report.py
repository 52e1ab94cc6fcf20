"""`pretok-bench report`: render a saved run."""

from pathlib import Path

import click

from pretok_bench.cli import engine_options, options
from pretok_bench.report.saved_file import FORMATS, render_file


@click.command("report")
@click.argument("path", metavar="RUN.json")
@click.option(
    "--format",
    "output_format",
    type=click.Choice(FORMATS),
    default="markdown",
    show_default=True,
    help="Print the report, a line of CSV for each result, or a file for another benchmark tool.",
)
@options.charts
@engine_options.baseline
@engine_options.wide
def command(path: str, output_format: str, charts: Path | None, baseline: str | None, wide: bool) -> None:
    """Render a saved run without measuring again.

    RUN.json is a file that bench, encode, verify, stress or diff wrote with --json. Runs of verify and stress
    can be printed as Markdown or CSV, and that of diff as Markdown. These take none of the other options.
    """
    click.echo(render_file(path, output_format, charts_folder=charts, baseline=baseline, wide=wide))
