"""pretok-bench split: show the pieces of a text."""

import json
import os
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import TYPE_CHECKING

import click

from pretok_bench.cli import options
from pretok_bench.corpus import Source, utf8
from pretok_bench.display import PIECE_SEPARATOR, printable, visible
from pretok_bench.errors import UnsupportedError
from pretok_bench.models import Model

if TYPE_CHECKING:
    from pretok_bench.workers.batch import Spans

Cut = Callable[[bytes], "Spans"]

# Pieces become Python objects this many at a time, so that a large text costs little more than its spans.
_BATCH_PIECES = 1 << 14


@click.command("split")
@options.model_options
@options.file_options
@click.option("--engine", metavar="ENGINE", help="Show the pieces of this engine: any that `verify` takes.")
@click.option(
    "--format",
    "output_format",
    type=click.Choice(["text", "json"]),
    default="text",
    show_default=True,
    help="json prints a line of pieces and UTF-8 byte spans for each text.",
)
@click.argument("text", required=False)
def command(
    models: Sequence[Model],
    input_paths: Sequence[str],
    field: str | None,
    errors: str,
    engine: str | None,
    output_format: str,
    text: str | None,
) -> None:
    """Show the pieces of TEXT, of each --input, or of standard input.

    Pieces stand between bars. A space shows as ␣, and other invisible characters as escapes.
    """
    if text is not None and input_paths:
        raise click.UsageError("give TEXT or --input, not both")
    if text is None and not input_paths and sys.stdin and sys.stdin.isatty():
        raise click.UsageError("give TEXT or --input")
    sources = options.resolve_inputs(input_paths or ["-"], field, errors) if text is None else []
    splitters = [_engine(engine, model) if engine else _own(model) for model in models]
    name_width = max(len(model.name) for model in models)

    for document in _documents(sources) if text is None else [_argument_bytes(text, errors)]:
        for model, cut in zip(models, splitters, strict=True):
            spans = cut(document)
            name = model.name if len(models) > 1 else None
            if output_format == "json":
                _write(_as_json(spans, document, name))
            else:
                label = f"{printable(name):{name_width}}  " if name else ""
                _write(_as_text(spans, document, label))


def _engine(option: str, model: Model) -> Cut:
    from pretok_bench.engines.registry import EngineError, select_engines, with_default_name
    from pretok_bench.workers.batch import Batch
    from pretok_bench.workers.worker import CallError, Worker

    (spec,) = select_engines([with_default_name(option)], encoders=True)
    worker = click.get_current_context().with_resource(Worker(spec, model))

    def cut(document: bytes) -> "Spans":
        try:
            return worker.split(Batch.of([document]))[0]
        except CallError as error:
            raise EngineError(f"{spec.name} gave no split for {model.name}: {error}") from None

    return cut


def _own(model: Model) -> Cut:
    from pretok_bench.splitter import Splitter

    try:
        return Splitter(model).spans
    except UnsupportedError as error:
        raise UnsupportedError(
            f"{model.name} cannot be compiled to an automaton, which `split` needs: {error}; "
            "a regex engine can still run it, as with --engine pcre2 or in `bench`"
        ) from error


def _argument_bytes(text: str, errors: str) -> bytes:
    try:
        # Python hands over the invalid bytes of an argument as surrogates; this brings the bytes back.
        return os.fsencode(text).decode(errors=errors).encode()
    except UnicodeDecodeError as error:
        raise utf8.invalid(error, "TEXT", 0) from error
    except UnicodeEncodeError:
        return utf8.encode(text, "TEXT", errors)


def _documents(sources: Iterable[Source]) -> Iterator[bytes]:
    """Uncut, since a cut would change the pieces beside it. An empty record keeps its line of output."""
    for source in sources:
        has_records = any(file.has_records for file in source.files)
        is_empty = True
        for blocks in source.documents():
            if (document := b"".join(blocks)) or has_records:
                is_empty = False
                yield document
        if is_empty:
            raise source.empty_error()


def _span_batches(spans: "Spans") -> Iterator[list[list[int]]]:
    return (spans[first : first + _BATCH_PIECES].tolist() for first in range(0, len(spans), _BATCH_PIECES))


def _piece(document: bytes, start: int, end: int) -> str:
    # Another engine may cut inside a character.
    return document[start:end].decode(errors="backslashreplace")


def _as_text(spans: "Spans", document: bytes, label: str) -> Iterator[str]:
    """A new line of output starts after each piece that ends a line."""
    yield label + PIECE_SEPARATOR
    next_line = "\n" + " " * len(label) + PIECE_SEPARATOR
    ends_line = False
    for batch in _span_batches(spans):
        shown = []
        for start, end in batch:
            piece = _piece(document, start, end)
            shown += [next_line if ends_line else "", visible(piece), PIECE_SEPARATOR]
            ends_line = piece.endswith("\n")
        yield "".join(shown)
    yield "\n"


def _as_json(spans: "Spans", document: bytes, model_name: str | None) -> Iterator[str]:
    def items(batches: Iterable[object]) -> Iterator[str]:
        for index, batch in enumerate(batches):
            yield (", " if index else "") + json.dumps(batch)[1:-1]

    piece_batches = ([_piece(document, start, end) for start, end in batch] for batch in _span_batches(spans))
    yield f'{{"model": {json.dumps(model_name)}, "pieces": [' if model_name else '{"pieces": ['
    yield from items(piece_batches)
    yield '], "spans": ['
    yield from items(_span_batches(spans))
    yield "]}\n"


def _write(parts: Iterable[str]) -> None:
    # As bytes, so that the output is UTF-8 whatever the locale.
    sys.stdout.buffer.writelines(part.encode() for part in parts)
