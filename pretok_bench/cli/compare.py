"""`pretok-bench compare`: the pull-request comment."""

import math
import sys

import click

from pretok_bench.errors import InputError


def percentage(value: str) -> float:
    try:
        percent = float(value.removesuffix("%"))
    except ValueError:
        percent = math.nan
    if not 0 <= percent < math.inf:
        raise click.BadParameter(f"{value!r} is not a percentage of 0 or more, such as 5")
    return percent


fail_over_option = click.option(
    "--fail-over",
    metavar="PERCENT",
    callback=lambda _context, _option, value: None if value is None else percentage(value),
    help="Exit 1 for a mismatch, a new crash, timings that are missing, or a slowdown that clears both "
    "the noise and PERCENT.",
)


@click.command("compare")
@click.argument("base", metavar="BASE.json")
@click.argument("head", metavar="[HEAD.json]", required=False)
@fail_over_option
@click.option("--full", is_flag=True, help="Keep every table, even past the 65,536 bytes of a comment.")
@click.option(
    "--format",
    "output_format",
    type=click.Choice(["markdown", "json"]),
    default="markdown",
    show_default=True,
    help="What to print.",
)
def command(base: str, head: str | None, fail_over: float | None, full: bool, output_format: str) -> None:
    """Compare two saved runs, and print a pull-request comment.

    Given one run that was made with --baseline, compare its engines with that baseline.
    """
    from pretok_bench import results
    from pretok_bench.compare.comparison import against_baseline, between_runs
    from pretok_bench.compare.gate import judge
    from pretok_bench.report.comment import BUDGET_BYTES, comment
    from pretok_bench.report.exports import comparison_as_json

    run = results.load(base)
    if head is not None:
        comparison = between_runs(run, results.load(head))
    elif run.baseline is not None:
        comparison = against_baseline(run)
    else:
        raise InputError(f"{base} was made without --baseline, so give a second run to compare it with")
    if output_format == "json":
        click.echo(comparison_as_json(comparison, fail_over))
    else:
        click.echo(comment(comparison, fail_over, None if full else BUDGET_BYTES), nl=False)
    if judge(comparison, fail_over).fails:
        sys.exit(1)
