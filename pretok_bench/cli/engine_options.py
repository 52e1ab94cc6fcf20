"""The options of the commands that run engines."""

import math
import shlex
from collections.abc import Callable, Sequence
from pathlib import Path

import click

from pretok_bench import outputs
from pretok_bench.cli.options import Command
from pretok_bench.display import printable
from pretok_bench.engines.registry import select_engines
from pretok_bench.engines.spec import EngineSpec
from pretok_bench.engines.user_files import files_of
from pretok_bench.workers.worker import DEFAULT_TIMEOUT_S

_MAX_TIMEOUT_S = 3600
_MAX_THREADS = 256


class RepeatableCommand(click.Command):
    """Remembers its arguments, for a report that says how to repeat it."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        ctx.meta[__name__] = shlex.join(["pretok-bench", str(self.name), *args])
        return super().parse_args(ctx, args)

    @staticmethod
    def line() -> str:
        return printable(click.get_current_context().meta[__name__])


def _thread_counts(ctx: click.Context, param: click.Parameter, value: str) -> list[int]:
    count = click.IntRange(1, _MAX_THREADS)
    return sorted({count(part, param, ctx) for part in value.split(",")})


def refuse_nan(ctx: click.Context, param: click.Parameter, value: float | None) -> float | None:
    if value is not None and math.isnan(value):
        raise click.BadParameter("nan is not a number of seconds")
    return value


def _engines(options: Sequence[str], probed: bool) -> list[EngineSpec]:
    specs = select_engines(options, probed=probed)
    for spec in specs:
        outputs.protect(files_of(spec), f"a file of the engine {spec.name}")
    return specs


def _engine_option(probed: bool, help: str) -> Callable[[Command], Command]:
    return click.option(
        "--engine",
        "engines",
        metavar="ENGINE",
        multiple=True,
        callback=lambda ctx, param, values: _engines(values, probed),
        help=f"{help} {{model}} in a spec stands for the model's name.  [default: every installed engine]",
    )


_SPLITTERS = (
    "An installed engine, or your own splitter as NAME=lib:PATH[:SYMBOL], "
    "NAME=py:MODULE:FUNCTION[@PYTHON] or NAME=cmd:COMMAND."
)
engine_option = _engine_option(False, _SPLITTERS)
any_engine_option = _engine_option(
    True, f"{_SPLITTERS} Or a library that only encodes, such as tiktoken or NAME=ids:MODULE:FUNCTION."
)
threads_option = click.option(
    "--threads",
    metavar="N,N,...",
    default="1",
    show_default=True,
    callback=_thread_counts,
    help="Thread counts for a scaling table, such as 1,2,4.",
)
baseline_option = click.option(
    "--baseline",
    metavar="ENGINE",
    help="Compare the other engines with this one, and give a verdict on your own builds.",
)
json_option = click.option("--json", "json_path", metavar="FILE", type=Path, help="Also save the results.")
quick_option = click.option("--quick", is_flag=True, help="Take fewer samples.")
timeout_option = click.option(
    "--timeout",
    metavar="SECONDS",
    type=click.FloatRange(0, _MAX_TIMEOUT_S, min_open=True),
    default=DEFAULT_TIMEOUT_S,
    show_default=True,
    callback=refuse_nan,
    help="How long an engine may go without finishing a text, for each megabyte that it was given.",
)
