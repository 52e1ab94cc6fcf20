"""`pretok-bench verify`."""

import sys
from pathlib import Path

import click

from pretok_bench.cli import engine_options, options, vocab_option
from pretok_bench.cli.command import CliCommand, command_line
from pretok_bench.corpus import InputOptions
from pretok_bench.engines.spec import EngineSpec
from pretok_bench.models.chain import Model
from pretok_bench.report.verification import render_model, render_summary
from pretok_bench.tokenizer.vocabulary import choose_vocabulary
from pretok_bench.verify.run import Verifier, VerifyOptions
from pretok_bench.workers.jobs import Jobs


@click.command(
    "verify", cls=CliCommand, common=("--model", "--engine", "--vocab", "--input", "--budget", "--json")
)
@options.models
@options.inputs_or_fixtures
@engine_options.engines(probed=True)
@vocab_option.vocab
@click.option(
    "--as-written", is_flag=True, help="Give each regex engine the regex as it stands, not our translation."
)
@click.option(
    "--strict", is_flag=True, help="Also fail an engine that only follows another version of Unicode."
)
@options.all_causes
@click.option(
    "--budget",
    metavar="SECONDS",
    type=click.FloatRange(0, min_open=True),
    callback=engine_options.refuse_nan,
    help="Stop after this long, for all models together, and say what was left out.",
)
@engine_options.json_path
@click.option(
    "--export",
    "export_path",
    metavar="FILE",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Also write the suite with its right splits, as JSON Lines.",
)
@options.jobs
@engine_options.timeout
def command(
    models: list[Model],
    inputs: InputOptions,
    engines: list[EngineSpec],
    vocab: str | None,
    as_written: bool,
    strict: bool,
    all_causes: bool,
    budget: float | None,
    json_path: Path | None,
    export_path: Path | None,
    jobs: Jobs,
    timeout: float,
) -> None:
    """Check that engines split as the model does.

    They get the fixtures or your --input, and then a suite of texts generated from the model. It exits with 1
    if an engine splits wrongly, crashes or hangs, and with 2 if one could not be checked.
    """
    sources = inputs.open(options.note)
    vocabulary = choose_vocabulary(vocab, [], options.note)
    chosen = VerifyOptions(as_written, strict, budget, timeout, jobs, json_path, export_path, vocabulary)
    verifier = Verifier(models, sources, engines, chosen)
    found = verifier.verification
    found.command, found.all_causes = command_line(), all_causes
    found.own_inputs = bool(inputs.paths)
    unshown = [model.name for model in models]

    def show(name: str) -> None:
        unshown.remove(name)
        click.echo(render_model(found, name) + "\n")

    try:
        verifier.run(on_model=show)
    finally:
        if verifier.has_something_to_show():
            click.echo("\n\n".join([*(render_model(found, name) for name in unshown), render_summary(found)]))
    sys.exit(verifier.exit_status())
