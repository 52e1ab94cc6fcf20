"""`pretok-bench emit`."""

from pathlib import Path

import click

from pretok_bench import emit
from pretok_bench.cli import options
from pretok_bench.cli.command import CliCommand
from pretok_bench.display import printable
from pretok_bench.emit.files import write_files
from pretok_bench.models import Model


@click.command("emit", cls=CliCommand, common=("--model", "--lang", "--name", "--out"))
@options.models
@click.option(
    "--lang",
    "language",
    type=click.Choice(emit.LANGUAGES),
    required=True,
    help="The language to write. With tables, write the file that libpretok loads.",
)
@click.option(
    "--name",
    metavar="NAME",
    required=True,
    help="The name of the files, and of the function, package or class.",
)
@click.option("--out", "folder", metavar="DIR", required=True, help="The folder to write to.")
@click.option("--simd", is_flag=True, help="For C, write the vector kernel in place of the portable loops.")
@click.option(
    "--package", metavar="NAME", default="", help="For Go and Java, the package that the file joins."
)
@click.option("--tests", is_flag=True, help="Add a small test.")
@click.option("--driver", is_flag=True, help="Add a program through which verify and bench run the code.")
def command(
    models: list[Model],
    language: str,
    name: str,
    folder: str,
    simd: bool,
    package: str,
    tests: bool,
    driver: bool,
) -> None:
    """Write a model's splitter as standalone source code.

    Repeat --model to get one file for several models. It prints the files that it wrote, and how to check
    them. It overwrites only its own files, and only if they are unchanged.
    """
    if not folder:
        raise click.UsageError("--out is empty; use . for this folder")
    given = click.get_current_context().params
    model_arguments = (
        *(word for spec in given["model_specs"] for word in ("--model", spec)),
        *(word for regex in given["regexes"] for word in ("--regex", regex)),
        *(("--dialect", given["dialect"]) if given["dialect"] else ()),
    )
    request = emit.Request(language, name, model_arguments, package, simd, tests, driver)
    files = emit.generate(models, request)
    write_files(Path(folder), files)
    for file in files:
        click.echo(printable(str(Path(folder, file))))
    for line in emit.how_to_check(request, len(models) > 1, given["model_specs"]):
        click.echo(printable(line), err=True)
