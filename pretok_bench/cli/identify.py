"""`pretok-bench identify`."""

import json
import shlex

import click

from pretok_bench.cli import options, vocab_option
from pretok_bench.cli.command import CliCommand
from pretok_bench.identify.identification import identify
from pretok_bench.loading import load_model, require_regex_for_dialect
from pretok_bench.report import identification
from pretok_bench.tokenizer.vocabulary import choose_vocabulary


@click.command("identify", cls=CliCommand, common=("--vocab", "--format"))
@click.argument("spec", metavar="MODEL")
@vocab_option.vocab
@options.output_format("Print the answer for people, or for a program.")
@options.dialect
def command(spec: str, vocab: str | None, output_format: str, dialect: str | None) -> None:
    """Say which known split a tokenizer has, and its name in llama.cpp.

    MODEL is what --model takes, such as a model's folder or a Hugging Face id. It prints the catalogue
    entries that are proved equal or else the nearest, the best values of tokenizer.ggml.pre, and the tokens
    of the vocabulary that the split can never give.
    """
    require_regex_for_dialect([spec], dialect)
    model = load_model(spec, dialect)
    options.show_notes(model)
    found = identify(model, choose_vocabulary(vocab, [model], options.note, encodes=False))
    model_words = ["--model", spec, "--dialect", dialect] if dialect else ["--model", spec]
    emit_command = f"pretok-bench emit {shlex.join(model_words)} --lang c --name my_split --out my_split"
    if output_format == "json":
        click.echo(json.dumps(identification.as_json(found, emit_command)))
    else:
        click.echo(identification.as_text(found, emit_command))
