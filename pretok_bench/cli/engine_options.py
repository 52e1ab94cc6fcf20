"""The options of the commands that run engines."""

import math
from collections.abc import Sequence
from pathlib import Path

import click

from pretok_bench.engines.registry import EngineSpec, select_engines
from pretok_bench.workers.worker import DEFAULT_TIMEOUT_S

_LONGEST_TIMEOUT_S = 3600
_MOST_THREADS = 256


def _select(ctx: click.Context, param: click.Parameter, values: Sequence[str]) -> list[EngineSpec]:
    return select_engines(values)


def _thread_counts(ctx: click.Context, param: click.Parameter, value: str) -> list[int]:
    count = click.IntRange(1, _MOST_THREADS)
    return sorted({count(part, param, ctx) for part in value.split(",")})


def _refuse_nan(ctx: click.Context, param: click.Parameter, value: float) -> float:
    if math.isnan(value):
        raise click.BadParameter("nan is not a number of seconds")
    return value


engine_option = click.option(
    "--engine",
    "engines",
    metavar="ENGINE",
    multiple=True,
    callback=_select,
    help="An installed engine, or your own splitter as NAME=lib:PATH[:SYMBOL], NAME=py:MODULE:FUNCTION or "
    "NAME=cmd:COMMAND.  [default: every installed engine]",
)
threads_option = click.option(
    "--threads",
    metavar="N,N,...",
    default="1",
    show_default=True,
    callback=_thread_counts,
    help="Thread counts for a scaling table, such as 1,2,4.",
)
json_option = click.option("--json", "json_path", metavar="FILE", type=Path, help="Also save the run.")
quick_option = click.option("--quick", is_flag=True, help="Take fewer samples.")
timeout_option = click.option(
    "--timeout",
    metavar="SECONDS",
    type=click.FloatRange(0, _LONGEST_TIMEOUT_S, min_open=True),
    default=DEFAULT_TIMEOUT_S,
    show_default=True,
    callback=_refuse_nan,
    help="How long an engine may take over each megabyte of text.",
)
