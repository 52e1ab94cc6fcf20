"""What every command has besides click's: help in two parts, and its own command line."""

import shlex
from collections.abc import Sequence
from typing import Any

import click

from pretok_bench.display import printable


class CliCommand(click.Command):
    def __init__(self, *args: Any, common: Sequence[str], **kwargs: Any) -> None:
        """`common` names the options that the help shows first, in that order."""
        super().__init__(*args, **kwargs)
        self._common = common

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        ctx.meta[__name__] = shlex.join(["pretok-bench", str(self.name), *args])
        try:
            return super().parse_args(ctx, args)
        except click.NoSuchOption as error:
            if error.option_name != "--model":
                raise
            # Most commands take it, and click would guess at --help.
            usage = " ".join(["pretok-bench", str(self.name), *self.collect_usage_pieces(ctx)])
            raise click.UsageError(f"{self.name} takes no --model: write `{usage}`") from error

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        options = [param for param in self.get_params(ctx) if isinstance(param, click.Option)]
        rows = {option.opts[0]: row for option in options if (row := option.get_help_record(ctx))}
        with formatter.section("Common options"):
            formatter.write_dl([rows.pop(flag) for flag in self._common])
        with formatter.section("Other options"):
            formatter.write_dl(list(rows.values()))


def command_line() -> str:
    """For a report that says how to repeat the run."""
    return printable(click.get_current_context().meta[__name__])
