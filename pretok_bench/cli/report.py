"""`pretok-bench report`: render a saved run."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

import click

from pretok_bench.cli.engine_options import baseline_option
from pretok_bench.cli.options import charts_option
from pretok_bench.errors import InputError, needing

wide_option = click.option("--wide", is_flag=True, help="Print all figures of a model in one wide table.")


@click.command("report")
@click.argument("path", metavar="RUN.json")
@click.option(
    "--format",
    "output_format",
    type=click.Choice(["markdown", "csv", "pytest-benchmark", "github-action-benchmark"]),
    default="markdown",
    show_default=True,
    help="What to print.",
)
@charts_option
@baseline_option
@wide_option
def command(path: str, output_format: str, charts: Path | None, baseline: str | None, wide: bool) -> None:
    """Render a saved run without measuring again."""
    from pretok_bench import results
    from pretok_bench.report import exports, markdown, stress, verification

    run = results.load(path, results.Saved)
    if not isinstance(run, results.Run):
        if output_format != "markdown" or charts or baseline:
            raise InputError(f"{path} holds {run.kind} results, which are rendered as Markdown only")
        if isinstance(run, results.Verification):
            click.echo(verification.render(run))
        if isinstance(run, results.Stress):
            click.echo(stress.render(run))
        return
    if baseline is not None:
        engines = run.engine_names()
        if baseline not in engines:
            raise InputError(f"{path} has no engine {baseline!r}; it has {', '.join(engines)}")
        run.baseline = baseline

    if charts is not None:
        with needing("--charts", "matplotlib"):
            from pretok_bench.report.charts import draw
        draw(run, charts)

    renderers: dict[str, Callable[[results.Run], str]] = {
        "markdown": partial(markdown.render, wide=wide),
        "csv": exports.as_csv,
        "pytest-benchmark": exports.as_pytest_benchmark,
        "github-action-benchmark": exports.as_github_action_benchmark,
    }
    click.echo(renderers[output_format](run))
