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

# The summaries stand here, so that --help need not import every command.
SECTIONS = {
    "Time splitters": {
        "bench": "Check that engines split alike, and time them.",
        "compare": "Compare two saved runs, and print a pull-request comment.",
        "report": "Render a saved run without measuring again.",
        "encode": "Time whole tokenizers, and the share that splitting takes.",
    },
    "Check a splitter": {
        "verify": "Check engines on a suite generated from the model.",
        "stress": "Find where engines slow down or give up on long runs.",
    },
    "Take a split to your language": {
        "emit": "Write a model's splitter as standalone source code.",
        "translate": "Spell a model's regexes for another engine.",
    },
    "See what a pattern does": {
        "split": "Show the pieces of a text.",
        "diff": "Decide whether two models split every text alike.",
        "identify": "Say which known split a tokenizer has, and its name in llama.cpp.",
        "cuts": "Say where a text may be cut without changing its ids.",
        "count": "Count the pieces of a corpus.",
        "list": "List the models, engines and fixtures.",
    },
}
COMMANDS = tuple(name for section in SECTIONS.values() for name in section)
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
        for title, summaries in SECTIONS.items():
            with formatter.section(title):
                formatter.write_dl([(name.ljust(width), summary) for name, summary in summaries.items()])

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

    The exit status is 0 if all is well, and 1 if a difference or a regression was found. It is 2 for bad
    usage or input, and if nothing could be checked.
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
