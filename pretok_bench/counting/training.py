"""`diff --train`: how many tokens each split needs, once a BPE has been trained for it."""

import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial

from pretok_bench.corpus import Shape, Source
from pretok_bench.corpus.shapes import bounded
from pretok_bench.errors import InputError, needing
from pretok_bench.progress import progress_bar
from pretok_bench.splitter import Splitter
from pretok_bench.splitter.prefixing import Prefixer
from pretok_bench.tokenizer import byte_level
from pretok_bench.tokenizer.vocabulary import Vocabulary
from pretok_bench.tokenizer.vocabulary_files import VocabularyFile
from pretok_bench.workers.jobs import Jobs

SAMPLE_BYTES = 16 << 20
"""For all inputs together."""
HELD_OUT_ONE_IN = 10

# Where a model never cuts, a passage is one piece, and training slows down with its length.
_MAX_PASSAGE_BYTES = 2048
_MIN_PASSAGES = 100


@dataclass(frozen=True)
class TrainingSample:
    training: list[bytes]
    held_out: dict[str, list[bytes]]
    """By input."""
    is_complete: bool

    @property
    def training_bytes(self) -> int:
        return sum(map(len, self.training))

    @property
    def held_out_bytes(self) -> dict[str, int]:
        return {name: sum(map(len, passages)) for name, passages in self.held_out.items()}


@dataclass(frozen=True)
class TrainedSplit:
    vocabulary_size: int
    """Less than was asked for, if the sample had no more pairs to merge."""
    tokens: Mapping[str, int]
    """Of each input's held-out text."""


def sample_of(sources: Sequence[Source]) -> TrainingSample:
    """An equal share from the start of each input, in passages of which every tenth is held out."""
    training, held_out, is_complete = [], {}, True
    for source in sources:
        sample = source.sample(SAMPLE_BYTES // len(sources))
        size = min(sample.size_bytes // _MIN_PASSAGES, _MAX_PASSAGE_BYTES)
        passages = [passage for text in sample.texts for passage in _passages(text, size)]
        # Counted from the end, so that a short input has some.
        held_out[source.name] = passages[::-HELD_OUT_ONE_IN]
        del passages[::-HELD_OUT_ONE_IN]
        training += passages
        is_complete &= sample.is_complete
    if not training:
        raise InputError("--train needs more text: one line cannot be both trained on and held out")
    return TrainingSample(training, held_out, is_complete)


def _passages(text: bytes, min_bytes: int) -> Iterator[bytes]:
    passage = b""
    for line in Shape.LINES.apply([text]):
        for part in bounded([line], _MAX_PASSAGE_BYTES):
            passage += part
            if len(passage) >= min_bytes:
                yield passage
                passage = b""
    if passage:
        yield passage


def train_each(
    splitters: Sequence[Splitter], sample: TrainingSample, size: int, jobs: Jobs
) -> list[TrainedSplit]:
    with needing("--train", "'tokenizers<1'"):
        import tokenizers  # It is optional.
    if not hasattr(tokenizers, "trainers"):
        raise InputError(
            f"--train needs a trainer, which tokenizers {tokenizers.__version__} lacks: "
            "run `pip install 'tokenizers<1'`"
        )
    trained = []
    with jobs.open() as pool, progress_bar("training", len(splitters), "model") as advance:
        for each in pool.map(partial(_train, sample, size), splitters):
            trained.append(each)
            advance(1)
    return trained


def _train(sample: TrainingSample, size: int, splitter: Splitter) -> TrainedSplit:
    from tokenizers import Tokenizer, models, pre_tokenizers, trainers  # It is optional.

    prefixer = Prefixer(splitter.model)

    def pieces_of(passage: bytes) -> list[bytes]:
        normalized = splitter.normalize(passage)
        return prefixer.pieces(normalized, splitter.spans(normalized))

    # Spelled as ByteLevel does, no piece holds a space. So spaces can carry our cuts to the library.
    tokenizer = Tokenizer(models.BPE())
    tokenizer.pre_tokenizer = pre_tokenizers.WhitespaceSplit()
    alphabet = pre_tokenizers.ByteLevel.alphabet()
    trainer = trainers.BpeTrainer(vocab_size=size, initial_alphabet=alphabet, show_progress=False)
    texts = [" ".join(map(byte_level.spelled, pieces_of(passage))) for passage in sample.training]
    tokenizer.train_from_iterator(texts, trainer)

    model = json.loads(tokenizer.to_str())["model"]
    vocabulary = Vocabulary(splitter.name, VocabularyFile("tokenizer.json", model, space=None))
    tokens = {
        name: sum(len(vocabulary.ids(pieces_of(passage))) for passage in passages)
        for name, passages in sample.held_out.items()
    }
    return TrainedSplit(len(model["vocab"]), tokens)
