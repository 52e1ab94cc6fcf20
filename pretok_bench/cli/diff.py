"""`pretok-bench diff`."""

import json
import sys
from collections.abc import Sequence
from pathlib import Path

import click

from pretok_bench.cli import options
from pretok_bench.cli.command import CliCommand
from pretok_bench.compare.models import ModelDiff
from pretok_bench.corpus import InputOptions
from pretok_bench.errors import needing
from pretok_bench.loading import load_model, require_regex_for_dialect, without_normalizer
from pretok_bench.report import model_diff
from pretok_bench.splitter import splitter_for
from pretok_bench.unicode.charset import CharSet
from pretok_bench.unicode.notation import parse_characters
from pretok_bench.workers.jobs import Jobs


@click.command("diff", cls=CliCommand, common=("--all", "--ignore", "--input", "--format"))
@click.argument("a")
@click.argument("b")
@options.all_causes
@click.option(
    "--ignore",
    metavar="CHARS",
    multiple=True,
    help=r"Leave out texts with these characters. You can also write U+017F, U+0080-U+10FFFF, \p{Cn} or \n.",
)
@options.raw
@options.output_format("Print the answer for people, or for a program.")
@options.dialect
@options.inputs
@options.charts
@options.jobs
def command(
    a: str,
    b: str,
    all_causes: bool,
    ignore: Sequence[str],
    raw: bool,
    output_format: str,
    dialect: str | None,
    inputs: InputOptions,
    charts: Path | None,
    jobs: Jobs,
) -> None:
    """Decide whether two models split every text alike.

    A and B are what --model takes, such as gpt2 or 'regex:\\w+'. It prints "equal", or else a shortest text
    that they split differently, and then exits with 1. With --input, it also shows what the difference does
    to that text. Prefixes are compared, and so are the normalizers of two whole tokenizers.
    """
    require_regex_for_dialect((a, b), dialect)
    if not inputs.paths and (charts or inputs.field is not None or inputs.as_text or jobs != Jobs()):
        raise click.UsageError("--charts, --field, --as-text, --jobs and --scheduler go with --input")
    ignored = CharSet.union([*map(parse_characters, ignore)])
    first, second = load_model(a, dialect), load_model(b, dialect)
    sources = inputs.open(options.note, is_total=True) if inputs.paths else []
    if charts:
        with needing("--charts", "matplotlib"):
            from pretok_bench.report import effect_chart  # matplotlib is optional.
        effect_chart.claim(charts)
    diff = ModelDiff((a, b), first, second, ignored, raw)
    options.show_notes(first, second)
    if not diff.shortest and any(model.vocabulary for model in (first, second)):
        options.note("vocabularies and added tokens were not compared")
    if raw:
        first, second = without_normalizer(first), without_normalizer(second)

    on_inputs, shown = {}, ""
    if sources:
        # Start-up cost: these bring in Arrow.
        from pretok_bench.counting.effects import effects_on
        from pretok_bench.report import effects as effects_report

        effects = effects_on(sources, splitter_for(first), splitter_for(second), jobs)
        on_inputs, shown = {"inputs": effects_report.as_json(effects)}, effects_report.render(effects, a, b)
        if charts:
            effect_chart.draw(effects, a, b, charts)
    if output_format == "json":
        click.echo(json.dumps(model_diff.as_json(diff, all_causes) | on_inputs))
    else:
        click.echo(model_diff.as_text(diff, all_causes))
        if sources or diff.shortest:
            click.echo("\n" + (shown or model_diff.closing_line(diff)))
    sys.exit(1 if diff.shortest else 0)
