"""`pretok-bench compare`: the pull-request comment."""

import sys

import click

from pretok_bench.cli import engine_options
from pretok_bench.compare.comparison import compare_files
from pretok_bench.compare.gate import judge
from pretok_bench.report.comment import BUDGET_BYTES, comparison_comment
from pretok_bench.report.exports import comparison_as_json


@click.command("compare")
@click.argument("base", metavar="BASE.json")
@click.argument("head", metavar="[HEAD.json]", required=False)
@engine_options.fail_over
@click.option(
    "--format",
    "output_format",
    type=click.Choice(["markdown", "json"]),
    default="markdown",
    show_default=True,
    help="Print a comment for people, or the same verdict for a program.",
)
@click.option(
    "--full", is_flag=True, help="Print every table, even if that is too long for a comment on GitHub."
)
def command(base: str, head: str | None, fail_over: float | None, output_format: str, full: bool) -> None:
    """Compare two saved runs, and print a pull-request comment.

    BASE.json is the run before your change and HEAD.json the run after it. If you timed both builds in
    one run with --baseline, give only that file.
    """
    decision = judge(compare_files(base, head), fail_over)
    if output_format == "json":
        click.echo(comparison_as_json(decision))
    else:
        click.echo(comparison_comment(decision, None if full else BUDGET_BYTES), nl=False)
    if decision.fails:
        sys.exit(1)
