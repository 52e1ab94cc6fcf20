"""pretok-bench split: show the pieces of a text."""

import os
import re
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import chain
from tempfile import SpooledTemporaryFile
from typing import TYPE_CHECKING

import click

from pretok_bench.cli import options
from pretok_bench.corpus import Source, utf8
from pretok_bench.display import printable
from pretok_bench.models import Model
from pretok_bench.report import pieces
from pretok_bench.report.pieces import HELD_BYTES, Stretch
from pretok_bench.splitting.texts import UNITS, Unit, pairs_of

if TYPE_CHECKING:
    from pretok_bench.engines.spec import EngineSpec

Blocks = Iterable[bytes]
Cut = Callable[[Blocks], Iterable[Stretch]]


@click.command("split")
@options.model_options
@options.file_options
@options.special_tokens_option
@click.option(
    "--engine",
    "engines",
    metavar="ENGINE",
    multiple=True,
    help="Any engine that `verify` takes.  [default: our own splitter]",
)
@click.option(
    "--format",
    "output_format",
    type=click.Choice(["text", "json"]),
    default="text",
    show_default=True,
    help="json prints a line for each text, with its file, pieces and spans.",
)
@click.option(
    "--unit",
    type=click.Choice(UNITS),
    default="byte",
    show_default=True,
    help="What the spans of --format json count: UTF-8 bytes, characters or UTF-16 units.",
)
@click.argument("text", required=False)
def command(
    models: Sequence[Model],
    input_paths: Sequence[str],
    field: str | None,
    as_text: bool,
    errors: str,
    special_tokens: bool,
    engines: Sequence[str],
    output_format: str,
    unit: Unit,
    text: str | None,
) -> None:
    """Show the pieces of TEXT, of each --input, or of standard input.

    Pieces stand between bars. A space shows as ␣, and other invisible characters as escapes.
    """
    if text is not None and input_paths:
        raise click.UsageError("give TEXT or --input, not both")
    if text is None and not input_paths and sys.stdin and sys.stdin.isatty():
        raise click.UsageError("give TEXT or --input")
    if engines and special_tokens:
        raise click.UsageError(
            "--special-tokens goes with our own splitter; an --engine sees only the regexes"
        )
    # What is piped in place of TEXT is a text, whatever it looks like.
    as_text = as_text or (not input_paths and field is None)
    sources = options.resolve_inputs(input_paths or ["-"], field, errors, as_text) if text is None else []
    splitters = _splitters(models, engines, special_tokens)
    labels = [printable(" ".join(names.values())) for names, _ in splitters]
    width = max(map(len, labels)) + 2 if len(splitters) > 1 else 0

    for file, blocks in _documents(sources) if text is None else [("", [_argument_bytes(text, errors)])]:
        readings = _readings(blocks, len(splitters))
        for (names, cut), label, reading in zip(splitters, labels, readings, strict=True):
            if output_format == "json":
                _write(pieces.as_json(cut(reading), unit, {"file": file, **names} if input_paths else names))
            else:
                _write(pieces.as_text(cut(reading), label.ljust(width)))


def _splitters(
    models: Sequence[Model], engines: Sequence[str], special_tokens: bool
) -> list[tuple[dict[str, str], Cut]]:
    """Each with the names that tell it from the others."""
    named = [({"model": model.name} if len(models) > 1 else {}, model) for model in models]
    if not engines:
        return [(names, _own(model, special_tokens)) for names, model in named]
    from pretok_bench.engines.registry import select_engines, with_default_name

    specs = select_engines(list(map(with_default_name, engines)), probed=True)
    return [
        (names | ({"engine": spec.name} if len(specs) > 1 else {}), _engine(spec, model))
        for names, model in named
        for spec in specs
    ]


def _engine(spec: "EngineSpec", model: Model) -> Cut:
    from pretok_bench.errors import CallError, EngineError
    from pretok_bench.workers.batch import Batch
    from pretok_bench.workers.worker import Worker

    worker = click.get_current_context().with_resource(Worker(spec, model))

    def cut(blocks: Blocks) -> list[Stretch]:
        # Another engine cannot be told that more is to come.
        document = b"".join(blocks)
        try:
            return [(document, worker.split(Batch.of([document]))[0])]
        except CallError as error:
            raise EngineError(f"{spec.name} gave no split for {model.name}: {error}") from None

    return cut


def _own(model: Model, special_tokens: bool) -> Cut:
    stream = options.splitter_of(model, special_tokens).stream()
    watch = _TokenWatch(model) if model.special_tokens and not special_tokens else iter
    return lambda blocks: ((text, pairs_of(pairs)) for text, pairs in stream._stretches(watch(blocks)))


class _TokenWatch:
    """Passes blocks on, and notes the first of the model's special tokens that they hold."""

    def __init__(self, model: Model) -> None:
        # JSON can spell a lone surrogate, and no text holds one.
        encoded = (token.content.encode(errors="surrogatepass") for token in model.special_tokens)
        contents = sorted(encoded, key=len, reverse=True)
        self._name = model.name
        self._longest = len(contents[0])
        self._sought: re.Pattern[bytes] | None = re.compile(b"|".join(map(re.escape, contents)))

    def __call__(self, blocks: Blocks) -> Iterator[bytes]:
        recent = b""
        for block in blocks:
            if self._sought and (found := self._sought.search(recent := recent[-self._longest :] + block)):
                self._sought = None
                options.note(
                    f"{self._name}: the text holds the special token {found[0].decode()!r}, which is split "
                    "like other text; --special-tokens keeps it whole"
                )
            yield block


def _argument_bytes(text: str, errors: str) -> bytes:
    try:
        # Python hands over the invalid bytes of an argument as surrogates; this brings the bytes back.
        return utf8.checked(os.fsencode(text), "TEXT", errors)
    except UnicodeEncodeError:
        return utf8.encode(text, "TEXT", errors)


def _documents(sources: Iterable[Source]) -> Iterator[tuple[str, Blocks]]:
    """Each with its file's name. An empty record keeps its line of output, and an empty file has none."""
    for source in sources:
        is_empty = True
        for file in source.files:
            file.last_reading()
            for document in file.documents():
                blocks = filter(None, document)
                if (first := next(blocks, b"")) or file.has_records:
                    is_empty = False
                    yield file.label, chain([first], blocks)
        if is_empty:
            raise source.empty_error()


def _readings(blocks: Blocks, count: int) -> Iterator[Blocks]:
    """A document can be read only once, so several splitters read a copy, which is on disk if it is large."""
    if count == 1:
        yield blocks
        return
    with SpooledTemporaryFile(HELD_BYTES) as copy:
        for block in blocks:
            copy.write(block)
        for _ in range(count):
            copy.seek(0)
            yield iter(partial(copy.read, HELD_BYTES), b"")


def _write(parts: Iterable[str]) -> None:
    """UTF-8 in any locale. Some is held back, so that a short text with a fault leaves no half line."""
    held = bytearray()
    for part in parts:
        held += part.encode()
        if len(held) > HELD_BYTES:
            sys.stdout.buffer.write(held)
            held.clear()
    sys.stdout.buffer.write(held)
