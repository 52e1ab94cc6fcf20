"""The command line. Each command is the `command` of the module of its name, imported when it is run."""

import importlib
import os
import signal
import sys
import traceback
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import NoReturn

import click

from pretok_bench import outputs
from pretok_bench.cli import streams
from pretok_bench.display import printable
from pretok_bench.errors import PretokError, is_out_of_memory
from pretok_bench.version import __version__

JOBS = {
    "Time splitters": ("bench", "compare", "report", "encode"),
    "Check a splitter": ("verify", "stress"),
    "Take a split to your language": ("emit", "translate"),
    "See what a pattern does": ("split", "diff", "count", "list"),
}
COMMANDS = tuple(name for names in JOBS.values() for name in names)
DEFAULT_COMMAND = "bench"

EXIT_BAD_INPUT = 2
# What a shell reports for a process that SIGINT, SIGPIPE or SIGTERM ended.
EXIT_INTERRUPTED = 130
EXIT_BROKEN_PIPE = 141
EXIT_TERMINATED = 143


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return [*COMMANDS]

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        command: click.Command = importlib.import_module(f"{__name__}.{cmd_name}").command
        return command

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        width = max(map(len, COMMANDS))
        for job, names in JOBS.items():
            found = ((name, self.get_command(ctx, name)) for name in names)
            with formatter.section(job):
                formatter.write_dl(
                    [(name.ljust(width), each.get_short_help_str(120)) for name, each in found if each]
                )

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        if not args:
            args = ["--help"]
        elif args[0].startswith("-") and args[0] not in ("-h", "--help", "--version"):
            args = [DEFAULT_COMMAND, *args]
        with _ending_quietly(ctx):
            return super().parse_args(ctx, args)

    def invoke(self, ctx: click.Context) -> None:
        with _ending_quietly(ctx):
            super().invoke(ctx)


@contextmanager
def _ending_quietly(ctx: click.Context) -> Iterator[None]:
    """Left to click, Ctrl-C and a closed pipe would exit with 1, which here means a difference."""
    try:
        try:
            yield
        finally:
            sys.stdout.flush()
    except KeyboardInterrupt:
        ctx.exit(EXIT_INTERRUPTED)
    except BrokenPipeError:
        ctx.exit(EXIT_BROKEN_PIPE)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, prog_name="pretok-bench")
def commands() -> None:
    """Compile, verify and time the split regexes of tokenizers.

    Options without a command go to `bench`, as in: pretok-bench --model gpt2

    Exit status: 0 fine, 1 a difference or regression was found, 2 bad usage or input, or nothing
    could be checked.
    """


def main(args: Sequence[str] | None = None) -> NoReturn:
    # We do no linear algebra. Each thread of OpenBLAS reserves memory, and it exits with 1 if it cannot.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Unwinding saves an unfinished run and removes temporary folders.
    on_terminate = signal.signal(signal.SIGTERM, lambda *_: sys.exit(EXIT_TERMINATED))
    try:
        streams.prepare()
        with outputs.one_command():
            status = commands.main(args, prog_name="pretok-bench", standalone_mode=False)
    except click.Abort:
        status = EXIT_INTERRUPTED
    except click.ClickException as error:
        _refuse(error.format_message())
    except Exception as error:
        _refuse(_explain(error))
    finally:
        streams.drop_unwritten()
        signal.signal(signal.SIGTERM, on_terminate)
    sys.exit(status)


def _explain(error: Exception) -> str:
    if isinstance(error, PretokError):
        return str(error)
    if is_out_of_memory(error):
        # The frames hold what filled the memory, and printing needs a little.
        traceback.clear_frames(error.__traceback__)
        return "out of memory; give it more, or a smaller input"
    if isinstance(error, OSError):
        return str(error)
    # Left to Python, a bug would exit with 1, which here means a difference.
    traceback.print_exception(error)
    return "that is a bug in pretok-bench; please report it with the lines above"


def _refuse(message: str) -> NoReturn:
    # Messages quote users' file names and regexes, which must not act on the terminal.
    line = " ".join(part.strip() for part in message.splitlines())
    click.echo(f"pretok-bench: {printable(line)}", err=True)
    sys.exit(EXIT_BAD_INPUT)
