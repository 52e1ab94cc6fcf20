"""`pretok-bench cuts`."""

import json

import click

from pretok_bench import cutting
from pretok_bench.cli import options
from pretok_bench.cli.command import CliCommand
from pretok_bench.corpus import InputOptions
from pretok_bench.models import Model
from pretok_bench.report import cuts


@click.command("cuts", cls=CliCommand, common=("--model", "--between", "--input", "--format"))
@options.models
@click.option(
    "--between",
    nargs=2,
    metavar="A B",
    help="Judge a cut between a character that matches the regex A and one that matches B. "
    "Exits with 1 if it breaks some text, and with 2 if we cannot tell.",
)
@options.inputs_or_fixtures
@options.output_format("Print the answer for people, or for a program.")
def command(
    models: list[Model], between: tuple[str, str] | None, inputs: InputOptions, output_format: str
) -> None:
    """Say where a text may be cut without changing its ids.

    It prints a few rules that are always safe, and how often each applies in the --input or the fixtures.
    """
    if len(models) != 1:
        raise click.UsageError("cuts takes one model")
    model, as_json = models[0], output_format == "json"
    if not between:
        found = cutting.survey(model, inputs.open(options.note))
        click.echo(json.dumps(cuts.survey_as_json(found)) if as_json else cuts.survey_as_text(found))
        return
    if inputs.paths:
        raise click.UsageError("--between judges all possible texts, so it takes no --input")
    broken = cutting.broken_cut(model, *map(cutting.characters_of, between))
    click.echo(
        json.dumps(cuts.verdict_as_json(model, broken)) if as_json else cuts.verdict_as_text(model, broken)
    )
    if broken:
        click.get_current_context().exit(1)
