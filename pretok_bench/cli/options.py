"""The options that several commands share. Where some belong together, the command gets them as one value."""

import functools
import re
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import click

from pretok_bench import loading
from pretok_bench.corpus import InputOptions
from pretok_bench.display import printable
from pretok_bench.models import Model, llama_cpp
from pretok_bench.syntax.dialect import Dialect
from pretok_bench.workers.jobs import Jobs

Handler = Callable[..., Any]
Decorator = Callable[[Handler], Handler]

_MAX_JOBS = 64


class ByteSize(click.ParamType):  # type: ignore[type-arg,unused-ignore]
    """A positive number of bytes, such as 4096, 256kB or 1MiB."""

    name = "size"

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> int:
        found = re.fullmatch(r"(\d{1,15}(?:\.\d+)?) ?(?:([kmg])(i?))?b?", str(value).strip().lower())
        if found:
            number, prefix, binary = found.groups()
            if size := int(float(number) * (1024 if binary else 1000) ** " kmg".index(prefix or " ")):
                return size
        self.fail(f"{value!r} is not a positive size such as 4096, 256kB or 1MiB", param, ctx)


def note(message: str) -> None:
    click.echo(f"note: {printable(message)}", err=True)


def show_notes(*chosen: Model) -> None:
    for model in chosen:
        for message in model.notes:
            note(f"{model.name}: {message}")


def _as_one(name: str, combine: Callable[..., object], **options: Decorator) -> Decorator:
    """Adds the options, whose values have the names of these keys. The command gets `combine` of them."""

    def decorate(command: Handler) -> Handler:
        @functools.wraps(command)
        def combined(**values: Any) -> Any:
            values[name] = combine(**{key: values.pop(key) for key in options})
            return command(**values)

        handler: Handler = combined
        for option in reversed(options.values()):
            handler = option(handler)
        return handler

    return decorate


def _load_models(model_specs: Sequence[str], regexes: Sequence[str], dialect: str | None) -> list[Model]:
    if model_specs and regexes:
        raise click.UsageError("give --model or --regex, not both")
    if not (model_specs or regexes):
        raise click.UsageError("give --model (such as --model gpt2) or --regex")
    chosen = (
        [loading.from_regexes(regexes, dialect)] if regexes else loading.load_models(model_specs, dialect)
    )
    if {"all", llama_cpp.ALL}.isdisjoint(model_specs):
        show_notes(*chosen)
    return chosen


def output_format(help: str) -> Decorator:
    choice = click.Choice(["text", "json"])
    return click.option(
        "--format", "output_format", type=choice, default="text", show_default=True, help=help
    )


dialect = click.option(
    "--dialect",
    type=click.Choice([each.value for each in Dialect]),
    help="The engine whose reading of the regex you mean. It is needed only where engines differ on it.",
)
models = _as_one(
    "models",
    _load_models,
    model_specs=click.option(
        "--model",
        "model_specs",
        metavar="MODEL",
        multiple=True,
        help="A name from `pretok-bench list`, a model's file or folder, a pattern file, or a Hugging Face "
        "id. You can also write catalogue:NAME, llama.cpp:NAME or regex:R. A command that takes several "
        "models also takes all and llama.cpp:all.",
    ),
    regexes=click.option(
        "--regex",
        "regexes",
        metavar="REGEX",
        multiple=True,
        help="Use this regex as the model. Repeat it for a chain.",
    ),
    dialect=dialect,
)

_input_options = {
    "paths": click.option(
        "--input",
        "paths",
        metavar="PATH",
        multiple=True,
        help="Your own text: a file, a folder, or - for standard input. A file may be plain text, "
        "JSON Lines, JSON, CSV, TSV, Parquet or Arrow, and may be compressed.",
    ),
    "field": click.option(
        "--field",
        metavar="PATH",
        help="Where a record's text is, such as body, meta.url or messages[].content.  [default: text]",
    ),
    "as_text": click.option(
        "--as-text", is_flag=True, help="Read a JSON, CSV or TSV file as one text, markup and all."
    ),
    "errors": click.option(
        "--errors",
        type=click.Choice(["strict", "replace"]),
        default="strict",
        show_default=True,
        help="Refuse invalid UTF-8, or put U+FFFD in its place.",
    ),
}
inputs = _as_one("inputs", InputOptions, **_input_options)
inputs_or_fixtures = _as_one(
    "inputs",
    InputOptions,
    **_input_options,
    fixture_globs=click.option(
        "--fixture",
        "fixture_globs",
        metavar="GLOB",
        multiple=True,
        help="Use only the fixtures or inputs whose name or group matches.",
    ),
)

jobs = _as_one(
    "jobs",
    Jobs,
    count=click.option(
        "--jobs",
        "count",
        metavar="N",
        type=click.IntRange(1, _MAX_JOBS),
        default=1,
        show_default=True,
        help="How many processes share the work.",
    ),
    scheduler=click.option(
        "--scheduler",
        metavar="ADDRESS",
        help="Let the workers of this Dask scheduler do the work. Needs the dask extra.",
    ),
)
charts = click.option(
    "--charts",
    metavar="DIR",
    type=click.Path(file_okay=False, path_type=Path),
    help="Also draw charts into DIR, as PNG and SVG. Needs the charts extra.",
)
all_causes = click.option(
    "--all", "all_causes", is_flag=True, help="Show every kind of difference, the gravest first."
)
special_tokens = click.option(
    "--special-tokens", is_flag=True, help="Cut the model's special tokens out first, each as one piece."
)
raw = click.option(
    "--raw", is_flag=True, help="Take the text as it is: leave out the tokenizer's normalizer."
)
