"""`pretok-bench split`."""

import sys
from collections.abc import Iterable, Sequence
from contextlib import ExitStack
from dataclasses import replace

import click

from pretok_bench import splitting
from pretok_bench.cli import options, vocab_option
from pretok_bench.cli.command import CliCommand
from pretok_bench.corpus import InputOptions, utf8
from pretok_bench.loading import without_normalizer
from pretok_bench.models import Model
from pretok_bench.report import pieces
from pretok_bench.splitter.texts import UNITS, Unit


@click.command(
    "split", cls=CliCommand, common=("--model", "--input", "--ids", "--special-tokens", "--format")
)
@options.models
@options.inputs
@click.option(
    "--ids", is_flag=True, help="Also show each piece's tokens and their ids. Added tokens are then cut out."
)
@vocab_option.vocab
@options.special_tokens
@options.raw
@click.option(
    "--engine",
    "engines",
    metavar="ENGINE",
    multiple=True,
    help="Split with this engine. It may be any that `verify` takes.  [default: our own splitter]",
)
@options.output_format("With json, print a line for each text, with its file, pieces and spans.")
@click.option(
    "--unit",
    type=click.Choice(UNITS),
    default="byte",
    show_default=True,
    help="What the spans of --format json count: UTF-8 bytes, characters or UTF-16 units.",
)
@click.argument("text", required=False)
def command(
    models: Sequence[Model],
    inputs: InputOptions,
    ids: bool,
    vocab: str | None,
    special_tokens: bool,
    raw: bool,
    engines: Sequence[str],
    output_format: str,
    unit: Unit,
    text: str | None,
) -> None:
    """Show the pieces of TEXT, of each --input, or of standard input.

    Pieces stand between bars. A space shows as ␣, and other invisible characters as escapes.
    A tokenizer's normalizer runs first.
    """
    if engines and special_tokens:
        raise click.UsageError(
            "--special-tokens goes with our own splitter; an --engine sees only the regexes"
        )
    if raw:
        models = [*map(without_normalizer, models)]
    documents = _documents(text, inputs)
    vocabularies = splitting.vocabularies_for(models, vocab) if ids or vocab is not None else []
    with ExitStack() as stack:
        if engines:
            splitters = splitting.engine_splitters(models, vocabularies, engines, stack)
        else:
            splitters = splitting.own_splitters(models, vocabularies, special_tokens, options.note)
        for file, stretches in splitting.split_each(documents, splitters):
            splitter = stretches.splitter
            if output_format == "json":
                names = {"file": file, **splitter.names} if inputs.paths else splitter.names
                _write(pieces.as_json(stretches, unit, names))
            elif splitter.vocabulary:
                _write(pieces.with_tokens(stretches, pieces.label(splitter, splitters), splitter.vocabulary))
            else:
                _write(pieces.as_text(stretches, pieces.label(splitter, splitters)))


def _documents(text: str | None, inputs: InputOptions) -> Iterable[splitting.NamedText]:
    if text is not None and inputs.paths:
        raise click.UsageError("give TEXT or --input, not both")
    if text is not None:
        return [("", [utf8.of_argument(text, "TEXT", inputs.errors)])]
    if not inputs.paths:
        if sys.stdin and sys.stdin.isatty():
            raise click.UsageError("give TEXT or --input")
        # What is piped in place of TEXT is a text, whatever it looks like.
        inputs = replace(inputs, paths=["-"], as_text=inputs.as_text or inputs.field is None)
    return splitting.documents_of(inputs.open(options.note))


def _write(parts: Iterable[str]) -> None:
    """UTF-8 in any locale. Some is held back, so that a short text with a fault leaves no half line."""
    held = bytearray()
    for part in parts:
        held += part.encode()
        if len(held) > splitting.HELD_BYTES:
            sys.stdout.buffer.write(held)
            held.clear()
    sys.stdout.buffer.write(held)
