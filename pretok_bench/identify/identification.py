"""All that `identify` finds out about a model."""

from dataclasses import dataclass

from pretok_bench.identify.candidates import Candidate, Subject
from pretok_bench.identify.pre_names import PreNames, best_pre_names
from pretok_bench.identify.vocabulary_fit import VocabularyFit, vocabulary_fit
from pretok_bench.models.chain import Model
from pretok_bench.tokenizer.comparison import without_idle_split
from pretok_bench.tokenizer.vocabulary import Vocabulary

_NEAREST = 5


@dataclass(frozen=True)
class Identification:
    model: Model
    equal: list[Candidate]
    nearest: list[tuple[Candidate, str | None]]
    """Of the other entries, each with a text that it splits differently."""
    pre_names: PreNames
    vocabulary: VocabularyFit | None


def identify(model: Model, vocabulary: Vocabulary | None) -> Identification:
    subject = Subject(without_idle_split(model))
    equal = [entry for entry in subject.catalogue if entry.is_equal]
    others = [entry for entry in subject.catalogue if not entry.is_equal]
    nearest = [(entry, subject.differing_text(entry.model)) for entry in others[:_NEAREST]]
    fit = vocabulary_fit(subject, vocabulary) if vocabulary else None
    return Identification(model, equal, nearest, best_pre_names(subject, vocabulary), fit)
