"""The options that several commands share. Each decorator hands the command what its options stand for."""

import functools
import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import click

from pretok_bench import corpus, loading, models, outputs
from pretok_bench.display import printable
from pretok_bench.errors import UnsupportedError
from pretok_bench.loading import load_model
from pretok_bench.models import Model
from pretok_bench.splitter import Splitter
from pretok_bench.splitting.tokens import NO_TOKENS
from pretok_bench.syntax.dialect import Dialect
from pretok_bench.tables import recognition

Command = Callable[..., Any]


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


def _adding(*options: Callable[[Command], Command]) -> Callable[[Command], Command]:
    return lambda command: functools.reduce(lambda inner, option: option(inner), reversed(options), command)


dialect_option = click.option(
    "--dialect",
    type=click.Choice([dialect.value for dialect in Dialect]),
    help="How to read a regex, where the dialects differ on it.",
)
sample_option = click.option(
    "--sample",
    "sample_bytes",
    type=ByteSize(),
    default=f"{corpus.DEFAULT_SAMPLE_BYTES >> 20}MiB",
    show_default=True,
    help="How much of the start of each input to time.",
)
charts_option = click.option(
    "--charts",
    metavar="DIR",
    type=click.Path(file_okay=False, path_type=Path),
    help="Also draw charts into DIR, as PNG and SVG. Needs the charts extra.",
)
all_causes_option = click.option(
    "--all", "all_causes", is_flag=True, help="Show every kind of difference, the gravest first."
)
special_tokens_option = click.option(
    "--special-tokens", is_flag=True, help="Cut the model's special tokens out first, each as one piece."
)
_model_options = _adding(
    click.option(
        "--model",
        "model_specs",
        metavar="MODEL",
        multiple=True,
        help="A catalogue or llama.cpp name, 'all', a tokenizer.json, tekken.json or GGUF file or its "
        "folder, a pattern TOML file, a Hugging Face id, catalogue:NAME, llama.cpp:NAME, or regex:R.",
    ),
    click.option(
        "--regex",
        "regexes",
        metavar="REGEX",
        multiple=True,
        help="In place of --model: a split regex. Repeat it for a chain.",
    ),
    dialect_option,
)
file_options = _adding(
    click.option(
        "--input",
        "input_paths",
        metavar="PATH",
        multiple=True,
        help="A text, JSON Lines, JSON, CSV, TSV, Parquet or Arrow file, which may be compressed; a folder; "
        "or - for standard input.",
    ),
    click.option(
        "--field",
        metavar="PATH",
        help="Where a record's text is, such as body, meta.url or messages[].content.  [default: text]",
    ),
    click.option("--as-text", is_flag=True, help="Read a JSON, CSV or TSV file as one text, markup and all."),
    click.option(
        "--errors",
        type=click.Choice(["strict", "replace"]),
        default="strict",
        show_default=True,
        help="Refuse invalid UTF-8, or put U+FFFD in its place.",
    ),
)
"""Passes `input_paths`, `field`, `as_text` and `errors` as given."""
_fixture_option = click.option(
    "--fixture",
    "fixture_globs",
    metavar="GLOB",
    multiple=True,
    help="Only the fixtures or inputs whose name or group matches.",
)


def model_options(command: Command) -> Command:
    """--model, --regex and --dialect, passed as `models: list[Model]` with distinct names."""

    @_model_options
    @functools.wraps(command)
    def resolved(model_specs: Sequence[str], regexes: Sequence[str], dialect: str | None, **rest: Any) -> Any:
        return command(models=resolve_models(model_specs, regexes, dialect), **rest)

    return resolved


def input_options(command: Command, is_total: bool = False) -> Command:
    """`file_options` and --fixture, passed as `sources: list[Source]`."""

    @file_options
    @_fixture_option
    @functools.wraps(command)
    def resolved(
        input_paths: Sequence[str],
        field: str | None,
        as_text: bool,
        errors: str,
        fixture_globs: Sequence[str],
        **rest: Any,
    ) -> Any:
        if input_paths:
            sources = resolve_inputs(input_paths, field, errors, as_text, is_total)
        else:
            sources = _protected(corpus.fixtures())
        return command(sources=corpus.select(sources, fixture_globs), **rest)

    return resolved


def resolve_models(specs: Sequence[str], regexes: Sequence[str], dialect: str | None) -> list[Model]:
    if specs and regexes:
        raise click.UsageError("give --model or --regex, not both")
    if regexes:
        show_notes(model := loading.from_regexes(regexes, dialect))
        return [model]
    if not specs:
        raise click.UsageError("give --model (such as --model gpt2) or --regex")
    check_dialect_is_used(specs, dialect)
    loaded = {spec: resolve_model(spec, dialect) for spec in expand_all(specs)}
    counts = Counter(model.name for model in loaded.values())
    chosen = [
        model if counts[model.name] == 1 else replace(model, name=spec) for spec, model in loaded.items()
    ]
    if "all" not in specs:
        for model in chosen:
            show_notes(model)
    return chosen


def check_dialect_is_used(specs: Sequence[str], dialect: str | None) -> None:
    if dialect and not any(map(models.is_regex, specs)):
        raise click.UsageError("--dialect goes with --regex or regex:R; a model has its own dialect")


def expand_all(specs: Sequence[str]) -> list[str]:
    names = (
        name
        for spec in specs
        for name in (map(models.catalogue_spec, models.catalogue()) if spec == "all" else [spec])
    )
    return list(dict.fromkeys(names))


def resolve_model(spec: str, dialect: str | None = None) -> Model:
    """A tokenizer.json, which is its own source, gains a note that names the patterns it equals."""
    model = load_model(spec, dialect)
    if model.source == spec and (equals := recognition.catalogue_equals(model)):
        return replace(model, notes=(*model.notes, f"splits every text like {', '.join(equals)}"))
    return model


def splitter_of(model: Model, special_tokens: bool = False) -> Splitter:
    if special_tokens and not model.special_tokens:
        note(f"{model.name}: {NO_TOKENS}")
    try:
        return Splitter(model, model.special_tokens if special_tokens else ())
    except UnsupportedError as error:
        raise UnsupportedError(
            f"{model.name} cannot be compiled to an automaton, which this command needs: {error}; "
            "a regex engine can still run it, as in `split --engine pcre2` or `bench`"
        ) from error


def resolve_inputs(
    paths: Sequence[str], field: str | None, errors: str, as_text: bool, is_total: bool = False
) -> list[corpus.Source]:
    if as_text and field is not None:
        raise click.UsageError("give --field or --as-text, not both")
    inputs = corpus.open_inputs(paths, field=field, errors=errors, as_text=as_text, is_total=is_total)
    has_records = any(file.has_records for source in inputs.sources for file in source.files)
    if field is not None and not has_records:
        raise click.UsageError(
            "--field needs records: a pipe, or an --input named .jsonl, .json, .csv, .tsv, .parquet or .arrow"
        )
    for message in inputs.notes():
        note(message)
    outputs.protect((each.label for each in inputs.skipped), "part of an input folder")
    outputs.protect(["/dev/stdin" if path == "-" else path for path in paths], "an input")
    return _protected(inputs.sources)


def _protected(sources: list[corpus.Source]) -> list[corpus.Source]:
    origins = (file.origin for source in sources for file in source.files)
    outputs.protect((origin for origin in origins if isinstance(origin, Path)), "an input")
    return sources


def show_notes(model: Model) -> None:
    for message in model.notes:
        note(f"{model.name}: {message}")


def note(message: str) -> None:
    click.echo(f"note: {printable(message)}", err=True)
