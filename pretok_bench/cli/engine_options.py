"""The options of the commands that run engines, or read what they have saved."""

import math
from collections.abc import Sequence
from pathlib import Path

import click

from pretok_bench import outputs
from pretok_bench.cli.options import ByteSize, Decorator
from pretok_bench.compare.gate import parse_percent
from pretok_bench.corpus import DEFAULT_SAMPLE_BYTES
from pretok_bench.engines.registry import select_engines
from pretok_bench.engines.spec import EngineSpec
from pretok_bench.engines.user_files import files_of
from pretok_bench.errors import InputError
from pretok_bench.workers.worker import DEFAULT_TIMEOUT_S

_MAX_TIMEOUT_S = 3600
_MAX_THREADS = 256


def refuse_nan(ctx: click.Context, param: click.Parameter, value: float | None) -> float | None:
    if value is not None and math.isnan(value):
        raise click.BadParameter("nan is not a number of seconds")
    return value


def _thread_counts(ctx: click.Context, param: click.Parameter, value: str) -> list[int]:
    count = click.IntRange(1, _MAX_THREADS)
    return sorted({count(part, param, ctx) for part in value.split(",")})


def _percent(ctx: click.Context, param: click.Parameter, value: str | None) -> float | None:
    try:
        return None if value is None else parse_percent(value)
    except InputError as error:
        raise click.BadParameter(str(error)) from error


def engines(probed: bool = False) -> Decorator:
    def select(ctx: click.Context, param: click.Parameter, values: Sequence[str]) -> list[EngineSpec]:
        specs = select_engines(values, probed=probed)
        for spec in specs:
            outputs.protect(files_of(spec), f"a file of the engine {spec.name}")
        return specs

    help = (
        "An engine from `pretok-bench list`, or your own splitter as NAME=lib:PATH[:SYMBOL], "
        "NAME=py:MODULE:FUNCTION[@PYTHON] or NAME=cmd:COMMAND. In these, {model} stands for the model's name."
    )
    if probed:
        help += " It may also be a library that only encodes, such as tiktoken or NAME=ids:MODULE:FUNCTION."
    help += "  [default: every installed engine]"
    return click.option("--engine", "engines", metavar="ENGINE", multiple=True, callback=select, help=help)


sample = click.option(
    "--sample",
    "sample_bytes",
    type=ByteSize(),
    default=f"{DEFAULT_SAMPLE_BYTES >> 20}MiB",
    show_default=True,
    help="How much of the start of each input to time.",
)
threads = click.option(
    "--threads",
    metavar="N,N,...",
    default="1",
    show_default=True,
    callback=_thread_counts,
    help="Time with each of these numbers of threads, such as 1,2,4.",
)
baseline = click.option(
    "--baseline",
    metavar="ENGINE",
    help="Compare the other engines with this one, and give a verdict on your own builds.",
)
fail_over = click.option(
    "--fail-over",
    metavar="PERCENT",
    callback=_percent,
    help="Exit with 1 if a build is slower by more than PERCENT and by more than the noise. A wrong split, "
    "a new crash or a missing timing also fails.",
)
wide = click.option("--wide", is_flag=True, help="Print all figures of a model in one wide table.")
json_path = click.option(
    "--json",
    "json_path",
    metavar="FILE",
    type=Path,
    help="Also save the results, for `report`. `compare` reads those of bench and encode.",
)
quick = click.option("--quick", is_flag=True, help="Take fewer samples.")
timeout = click.option(
    "--timeout",
    metavar="SECONDS",
    type=click.FloatRange(0, _MAX_TIMEOUT_S, min_open=True),
    default=DEFAULT_TIMEOUT_S,
    show_default=True,
    callback=refuse_nan,
    help="Give up on an engine that finishes no text for this long. Each megabyte adds as much again.",
)
