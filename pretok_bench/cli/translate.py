"""`pretok-bench translate`."""

import json
from dataclasses import replace

import click

from pretok_bench.cli.options import model_options, show_notes
from pretok_bench.display import printable
from pretok_bench.emit.porting import port
from pretok_bench.models import Model
from pretok_bench.syntax.dialect import Dialect


@click.command()
@model_options
@click.option(
    "--to",
    "target",
    type=click.Choice([dialect.value for dialect in Dialect]),
    required=True,
    help="The dialect to write.",
)
@click.option(
    "--format",
    "form",
    type=click.Choice(["text", "json"]),
    default="text",
    show_default=True,
    help="A regex a line; or JSON, whose strings are also literals of Java, C, Python and Rust.",
)
def command(models: list[Model], target: str, form: str) -> None:
    """Spell a model's regexes for another engine.

    The matches and the text between them are then the model's pieces. What cannot be spelt so is refused.
    """
    if len(models) != 1:
        raise click.UsageError("translate takes one model")
    ported = port(models[0], Dialect(target))
    if form == "json":
        click.echo(json.dumps({"regexes": ported.regexes, "flags": ported.flags}, ensure_ascii=False))
    else:
        for regex in ported.regexes:
            click.echo(printable(f"/{regex}/{ported.flags}" if ported.flags else regex))
    show_notes(replace(models[0], notes=ported.notes))
