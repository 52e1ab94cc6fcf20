"""`pretok-bench emit`."""

import os
import shlex
from collections.abc import Sequence
from pathlib import Path

import click

from pretok_bench import emit
from pretok_bench.cli.options import model_options
from pretok_bench.display import printable
from pretok_bench.emit.files import write_files
from pretok_bench.models import Model, is_path


@click.command()
@model_options
@click.option(
    "--lang",
    "language",
    type=click.Choice(emit.LANGUAGES),
    required=True,
    help="The language; or tables, for the file that libpretok loads.",
)
@click.option(
    "--name", metavar="NAME", required=True, help="For the files, and the function, package or class."
)
@click.option("--out", "folder", metavar="DIR", required=True, help="The folder to write to.")
@click.option("--simd", is_flag=True, help="C: the vector kernel in place of the portable loops.")
@click.option("--package", metavar="NAME", default="", help="Java: the class's package.")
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

    It prints the files that it wrote, and how to check them. It overwrites only its own files, and only if
    they are unchanged.
    """
    if len(models) != 1:
        raise click.UsageError("emit takes one model; run it again for each, with another --name")
    if not folder:
        raise click.UsageError("--out is empty; use . for this folder")
    given = click.get_current_context().params
    model_arguments = (
        *(word for spec in given["model_specs"] for word in ("--model", spec)),
        *(word for regex in given["regexes"] for word in ("--regex", regex)),
        *(("--dialect", given["dialect"]) if given["dialect"] else ()),
    )
    request = emit.Request(language, name, model_arguments, package, simd, tests, driver)
    files = emit.generate(models[0], request)
    write_files(Path(folder), files)
    for file in files:
        click.echo(printable(str(Path(folder, file))))
    _advise(request, given["model_specs"])


def _advise(request: emit.Request, model_specs: Sequence[str]) -> None:
    commands = emit.commands(request)
    steps = [commands[kind] for kind in ("test", "build") if kind in commands]
    if "engine" in commands:
        # The steps run in another folder, where a relative path would name nothing.
        paths = {spec: os.path.abspath(spec) for spec in model_specs if is_path(spec)}
        model = [paths.get(word, word) for word in request.model_arguments]
        options = shlex.join([*model, "--engine", f"emitted={commands['engine']}"])
        steps += [f"pretok-bench verify {options} --strict", f"pretok-bench bench {options} --engine pcre2"]
    if steps:
        click.echo("To check it, in that folder:", err=True)
    for step in steps:
        click.echo(f"  {printable(step)}", err=True)
    if "engine" not in commands and request.language != emit.TABLES:
        click.echo("To run verify and bench on it, add --driver.", err=True)
