"""Whether a vocabulary could have been trained with a split. Training never merges across a cut."""

from dataclasses import dataclass
from itertools import compress

from pretok_bench.automata.containment import Words
from pretok_bench.identify.candidates import Candidate, Subject
from pretok_bench.tables.compiler import marked_dfa
from pretok_bench.tokenizer.vocabulary import Vocabulary


@dataclass(frozen=True)
class Fit:
    entry: Candidate
    impossible_tokens: int


@dataclass(frozen=True)
class VocabularyFit:
    decided_tokens: int
    """The ordinary tokens that are two or more whole characters."""
    impossible: list[str]
    """The tokens that can lie inside no piece of the model's split, in the order of their ids."""
    fits: list[Fit]
    """The entries under which no more are impossible: the fewest first, and then the finest split."""


def vocabulary_fit(subject: Subject, vocabulary: Vocabulary) -> VocabularyFit:
    texts = _token_texts(vocabulary)
    words = Words(texts)
    impossible = list(compress(texts, words.inside_no_piece(subject.dfa)))
    impossible = _also_as_rewritten(impossible, subject, vocabulary.file.space)
    fits = [Fit(entry, int(words.inside_no_piece(entry.dfa).sum())) for entry in subject.catalogue]
    fits = [fit for fit in fits if fit.impossible_tokens <= len(impossible)]
    fits.sort(key=lambda fit: (fit.impossible_tokens, -fit.entry.pieces))
    return VocabularyFit(len(texts), impossible, fits)


def _also_as_rewritten(tokens: list[str], subject: Subject, space: str | None) -> list[str]:
    """Those that stay impossible once we allow for what the tokenizer writes into the text."""
    model = subject.model
    if space and model.normalizer:
        # The normalizer may have replaced the spaces before the split saw them.
        respelt = Words([token.replace(" ", space) for token in tokens])
        tokens = list(compress(tokens, respelt.inside_no_piece(subject.dfa)))
    if model.prefix and model.stages and not model.stages[0].prefix:
        # A prefix that is added to pieces joins what the stages before it would have cut apart.
        prefix = model.prefix.text.replace(space or " ", " ")
        rests = Words([token.removeprefix(prefix) for token in tokens])
        tokens = list(compress(tokens, rests.inside_no_piece(marked_dfa(model.stages))))
    return tokens


def _token_texts(vocabulary: Vocabulary) -> list[str]:
    """A single character is left out, since vocabularies hold those whether or not a piece ever does."""
    texts = []
    for _, data in sorted(vocabulary.tokens.items()):
        try:
            text = data.decode()
        except UnicodeDecodeError:
            continue
        if len(text) > 1:
            texts.append(text)
    return texts
