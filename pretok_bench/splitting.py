"""The run of `split`: the pieces of each text, by our own splitter or by any engine."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from functools import partial
from hashlib import sha256
from itertools import chain, zip_longest
from tempfile import SpooledTemporaryFile
from typing import Any, NoReturn

from numpy.typing import NDArray

from pretok_bench.corpus import Source
from pretok_bench.errors import CallError, EngineError, InputError
from pretok_bench.models import Model
from pretok_bench.splitter import splitter_for
from pretok_bench.splitter.encoding import Stretch, TextEncoder
from pretok_bench.splitter.pipeline import Pipeline, require_known_prefix
from pretok_bench.splitter.texts import pairs_of
from pretok_bench.tokenizer.normalizer import Normalizer
from pretok_bench.tokenizer.vocabulary import Vocabulary, require_vocabulary

Blocks = Iterable[bytes]
NamedText = tuple[str, Blocks]
"""A text, with the name of its file."""

HELD_BYTES = 1 << 20
"""What is larger waits on disk."""


@dataclass(frozen=True)
class NamedSplitter:
    names: dict[str, str]
    """Its model and its engine, as far as they tell it from the others."""
    split: Callable[[Blocks], Iterable[Stretch]]
    normalizes: bool
    """Its stretches are of the normalized text."""
    vocabulary: Vocabulary | None = None
    """If its stretches have ids."""


class Splitting:
    """One text's stretches. Once they are read, it is known whether the normalizer changed the text."""

    def __init__(self, splitter: NamedSplitter, blocks: Blocks) -> None:
        self.splitter, self._blocks = splitter, blocks
        self.was_normalized = False

    def __iter__(self) -> Iterator[Stretch]:
        if not self.splitter.normalizes:
            yield from self.splitter.split(self._blocks)
            return
        before, after = sha256(), sha256()

        def hashed(block: bytes) -> bytes:
            before.update(block)
            return block

        for stretch in self.splitter.split(map(hashed, self._blocks)):
            after.update(stretch.text)
            yield stretch
        self.was_normalized = before.digest() != after.digest()


def vocabularies_for(models: Sequence[Model], spec: str | None) -> list[Vocabulary]:
    """For each model, the one that was asked for, or else its own."""

    def refuse(model: Model) -> NoReturn:
        raise InputError(f"--ids: {model.name} has no vocabulary; give one with --vocab")

    if asked := spec is not None and require_vocabulary(spec, models):
        return [asked] * len(models)
    return [require_vocabulary(None, [model]) or refuse(model) for model in models]


def own_splitters(
    models: Sequence[Model],
    vocabularies: Sequence[Vocabulary],
    special_tokens: bool,
    note: Callable[[str], object],
) -> list[NamedSplitter]:
    """With no `vocabularies` they give no ids."""
    splitters = []
    for model, vocabulary in zip_longest(models, vocabularies):
        split = (
            TextEncoder(model, vocabulary, model.special_tokens if special_tokens else ()).stretches
            if vocabulary
            else _streaming(model, special_tokens, note)
        )
        splitters.append(NamedSplitter(_names(model, models), split, bool(model.normalizer), vocabulary))
    return splitters


def engine_splitters(
    models: Sequence[Model], vocabularies: Sequence[Vocabulary], engines: Sequence[str], stack: ExitStack
) -> list[NamedSplitter]:
    """Their workers last as long as the stack."""
    # Start-up cost: these would double the time that `split` takes with our own splitter.
    from pretok_bench.engines.registry import select_engines, with_default_name
    from pretok_bench.workers.batch import Batch
    from pretok_bench.workers.worker import Worker

    def spans_of(worker: Worker, model: Model, text: bytes) -> NDArray[Any]:
        try:
            return worker.split(Batch.of([text]))[0]
        except CallError as error:
            raise EngineError(f"{worker.spec.name} gave no split for {model.name}: {error}") from None

    def split(
        worker: Worker, model: Model, vocabulary: Vocabulary | None
    ) -> Callable[[Blocks], Iterable[Stretch]]:
        def whole(blocks: Blocks) -> list[Stretch]:
            # Another engine cannot be told that more is to come.
            document = b"".join(Normalizer(model.normalizer).parts(blocks))
            return [Stretch(document, engine(document))]

        engine = partial(spans_of, worker, model)
        return TextEncoder(model, vocabulary, engine=engine).stretches if vocabulary else whole

    specs = select_engines([*map(with_default_name, engines)], probed=True)
    splitters = []
    for model, vocabulary in zip_longest(models, vocabularies):
        require_known_prefix(model)
        for spec in specs:
            names = _names(model, models) | ({"engine": spec.name} if len(specs) > 1 else {})
            worker = stack.enter_context(Worker(spec, model))
            splitters.append(
                NamedSplitter(names, split(worker, model, vocabulary), bool(model.normalizer), vocabulary)
            )
    return splitters


def documents_of(sources: Iterable[Source]) -> Iterator[NamedText]:
    """An empty record is one, so that it keeps its line of output. An empty file is none."""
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


def split_each(
    documents: Iterable[NamedText], splitters: Sequence[NamedSplitter]
) -> Iterator[tuple[str, Splitting]]:
    """Each document by each splitter. Read the stretches of one before you ask for the next."""
    for file, blocks in documents:
        for splitter, reading in zip(splitters, _readings(blocks, len(splitters)), strict=True):
            yield file, Splitting(splitter, reading)


def _names(model: Model, models: Sequence[Model]) -> dict[str, str]:
    return {"model": model.name} if len(models) > 1 else {}


def _streaming(
    model: Model, special_tokens: bool, note: Callable[[str], object]
) -> Callable[[Blocks], Iterable[Stretch]]:
    pipeline = Pipeline(model, splitter_for(model, special_tokens, note).tokens)
    watch = _TokenWatch(model, note) if model.special_tokens and not special_tokens else iter
    return lambda blocks: (
        Stretch(text, pairs_of(pairs)) for text, pairs in pipeline.stretches(watch(blocks))
    )


class _TokenWatch:
    """Passes blocks on, and notes the first of the model's special tokens that they hold."""

    def __init__(self, model: Model, note: Callable[[str], object]) -> None:
        # JSON can spell a lone surrogate, and no text holds one.
        encoded = (token.content.encode(errors="surrogatepass") for token in model.special_tokens)
        contents = sorted(encoded, key=len, reverse=True)
        self._name, self._note = model.name, note
        self._longest = len(contents[0])
        self._sought: re.Pattern[bytes] | None = re.compile(b"|".join(map(re.escape, contents)))

    def __call__(self, blocks: Blocks) -> Iterator[bytes]:
        recent = b""
        for block in blocks:
            if self._sought and (found := self._sought.search(recent := recent[-self._longest :] + block)):
                self._sought = None
                self._note(
                    f"{self._name}: the text holds the special token {found[0].decode()!r}, which is split "
                    "like other text; --special-tokens keeps it whole"
                )
            yield block


def _readings(blocks: Blocks, count: int) -> Iterator[Blocks]:
    """A document can be read only once, so several splitters read a copy."""
    if count == 1:
        yield blocks
        return
    with SpooledTemporaryFile(HELD_BYTES) as copy:
        for block in blocks:
            copy.write(block)
        for _ in range(count):
            copy.seek(0)
            yield iter(partial(copy.read, HELD_BYTES), b"")
