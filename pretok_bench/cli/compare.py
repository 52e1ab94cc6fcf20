"""`pretok-bench compare`: the pull-request comment."""

import math
import sys

import click

from pretok_bench.errors import InputError


def _percentage(_context: click.Context, _option: click.Parameter, value: str | None) -> float | None:
    if value is None:
        return None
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
    callback=_percentage,
    help="Exit 1 for a mismatch, a new crash, or a slowdown that clears both the noise and PERCENT.",
)


@click.command("compare")
@click.argument("base", metavar="BASE.json")
@click.argument("head", metavar="[HEAD.json]", required=False)
@fail_over_option
@click.option("--full", is_flag=True, help="Keep every table, even past the 65,536 bytes of a comment.")
def command(base: str, head: str | None, fail_over: float | None, full: bool) -> None:
    """Compare two saved runs, and print a pull-request comment.

    Given one run that was made with --baseline, compare its engines with that baseline.
    """
    from pretok_bench import results
    from pretok_bench.compare.comparison import against_baseline, between_runs
    from pretok_bench.report.comment import BUDGET_BYTES, comment

    run = results.load(base)
    if head is not None:
        comparison = between_runs(run, results.load(head))
    elif run.baseline is not None:
        comparison = against_baseline(run)
    else:
        raise InputError(f"{base} was made without --baseline, so give a second run to compare it with")
    click.echo(comment(comparison, fail_over, None if full else BUDGET_BYTES), nl=False)
    if fail_over is not None and comparison.fails(fail_over):
        sys.exit(1)
