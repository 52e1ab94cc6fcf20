"""`pretok-bench diff`."""

import json
import sys
from collections.abc import Sequence
from pathlib import Path

import click

from pretok_bench import outputs, results
from pretok_bench.cli import options, vocab_option
from pretok_bench.cli.command import CliCommand, command_line
from pretok_bench.compare.models import ModelDiff
from pretok_bench.corpus import InputOptions
from pretok_bench.counting.training import sample_of, train_each
from pretok_bench.errors import needing
from pretok_bench.loading import load_model, require_regex_for_dialect, without_normalizer
from pretok_bench.report import model_diff, training
from pretok_bench.splitter import splitter_for
from pretok_bench.tokenizer.vocabulary import choose_vocabulary, has_vocabulary
from pretok_bench.unicode.charset import CharSet
from pretok_bench.unicode.notation import parse_characters
from pretok_bench.workers.jobs import Jobs


@click.command("diff", cls=CliCommand, common=("--vocab", "--all", "--ignore", "--input", "--format"))
@click.argument("a")
@click.argument("b")
@click.argument("others", metavar="[C]...", nargs=-1)
@vocab_option.vocab
@options.all_causes
@click.option(
    "--ignore",
    metavar="CHARS",
    multiple=True,
    help=r"Leave out texts with these characters. You can also write U+017F, U+0080-U+10FFFF, \p{Cn} or \n.",
)
@options.raw
@click.option(
    "--format",
    "output_format",
    type=click.Choice(["text", "markdown", "json"]),
    default="text",
    show_default=True,
    help="Print the answer for a terminal, for a bug report, or for a program.",
)
@click.option("--json", "json_path", metavar="FILE", type=Path, help="Also save the findings, for `report`.")
@options.dialect
@options.inputs
@click.option(
    "--train",
    "train_size",
    metavar="SIZE",
    type=click.IntRange(257, 1_000_000),
    help="Train a BPE of SIZE tokens for each model on a sample of --input, and compare them on the rest.",
)
@options.charts
@options.jobs
def command(
    a: str,
    b: str,
    others: Sequence[str],
    vocab: str | None,
    all_causes: bool,
    ignore: Sequence[str],
    raw: bool,
    output_format: str,
    json_path: Path | None,
    dialect: str | None,
    inputs: InputOptions,
    train_size: int | None,
    charts: Path | None,
    jobs: Jobs,
) -> None:
    """Decide whether two models split every text alike.

    A and B are what --model takes, such as gpt2 or 'regex:\\w+'. It prints "equal", or else a shortest text
    that they split differently, and then exits with 1. With a vocabulary, a text whose token ids differ comes
    first. With --input, it also shows what the difference does to that text. Prefixes are compared, and so
    are the normalizers of two whole tokenizers. More than two models go with --train.
    """
    names = [a, b, *others]
    require_regex_for_dialect(names, dialect)
    needs_input = charts or train_size or inputs.field is not None or inputs.as_text or jobs != Jobs()
    if needs_input and not inputs.paths:
        raise click.UsageError(
            "--train, --charts, --field, --as-text, --jobs and --scheduler go with --input"
        )
    if others and not train_size:
        raise click.UsageError("give two models; more go with --train")
    if train_size and (vocab is not None or all_causes or charts or json_path):
        raise click.UsageError("--train takes no --vocab, --all, --charts or --json")
    ignored = CharSet.union([*map(parse_characters, ignore)])
    models = [load_model(name, dialect) for name in names]
    sources = inputs.open(options.note, is_total=True) if inputs.paths else []
    if json_path:
        outputs.claim(json_path)
    if charts:
        with needing("--charts", "matplotlib"):
            from pretok_bench.report import effect_chart  # matplotlib is optional.
        effect_chart.claim(charts)
    diffs = [
        ModelDiff((a, name), models[0], model, ignored, raw)
        for name, model in zip(names[1:], models[1:], strict=True)
    ]
    options.show_notes(*models)
    if raw:
        models = [*map(without_normalizer, models)]
    is_equal = not any(diff.shortest for diff in diffs)
    if train_size:
        sample = sample_of(sources)
        trained = train_each([*map(splitter_for, models)], sample, train_size, jobs)
        if output_format == "json":
            click.echo(json.dumps({"equal": is_equal} | training.as_json(names, sample, trained)))
        else:
            click.echo(training.render(names, sample, trained, train_size))
        sys.exit(0 if is_equal else 1)

    (diff,) = diffs
    if is_equal and any(map(has_vocabulary, models)):
        options.note(model_diff.NOT_COMPARED)
    # A vocabulary takes seconds to load.
    is_needed = vocab is not None or sources or not is_equal
    vocabulary = choose_vocabulary(vocab, models, options.note) if is_needed else None
    diff.measure(sources, vocabulary, jobs, options.note)
    if charts:
        effect_chart.draw(diff.input_effects, a, b, charts)
    if json_path:
        results.save(model_diff.as_saved(diff, all_causes, command_line()), json_path)
    click.echo(model_diff.render(diff, output_format, all_causes, command_line()))
    sys.exit(0 if is_equal else 1)
