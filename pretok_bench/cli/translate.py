"""`pretok-bench translate`."""

import json
from dataclasses import replace

import click

from pretok_bench.cli import options
from pretok_bench.cli.command import CliCommand
from pretok_bench.display import printable
from pretok_bench.emit.porting import port
from pretok_bench.models import Model
from pretok_bench.syntax.dialect import Dialect


@click.command("translate", cls=CliCommand, common=("--model", "--to", "--format"))
@options.models
@click.option(
    "--to",
    "target",
    type=click.Choice([dialect.value for dialect in Dialect]),
    required=True,
    help="The dialect to write.",
)
@options.output_format("Print a regex on each line, or JSON whose strings can be pasted into source code.")
def command(models: list[Model], target: str, output_format: str) -> None:
    """Spell a model's regexes for another engine.

    The matches and the text between them are then the model's pieces. What cannot be spelt so is refused.
    """
    if len(models) != 1:
        raise click.UsageError("translate takes one model")
    ported = port(models[0], Dialect(target))
    if output_format == "json":
        click.echo(json.dumps({"regexes": ported.regexes, "flags": ported.flags}, ensure_ascii=False))
    else:
        for regex in ported.regexes:
            click.echo(printable(f"/{regex}/{ported.flags}" if ported.flags else regex))
    options.show_notes(replace(models[0], notes=ported.notes))
