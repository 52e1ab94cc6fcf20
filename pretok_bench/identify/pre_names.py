"""The values of tokenizer.ggml.pre with which llama.cpp comes nearest to a model's split."""

from dataclasses import dataclass, replace
from itertools import chain

from pretok_bench.identify.candidates import Subject
from pretok_bench.models import llama_cpp
from pretok_bench.tokenizer.vocabulary import Vocabulary

_LEAST_AGREEMENT = 0.01
_NEEDS_NO_NAME = (
    "it is no byte-level BPE, and llama.cpp needs no name for SentencePiece, Unigram or WordPiece"
)


@dataclass(frozen=True)
class PreNames:
    """Names for which llama.cpp splits in one way, and how that compares with the model."""

    names: tuple[str, ...]
    text: str | None
    """One that llama.cpp and the model split differently."""
    agreement: float | None = None
    """Of llama.cpp's regexes, unless it does not run them as they stand."""
    is_equal: bool = False
    """In the split and the prefix."""
    only_with: str = ""
    """If not empty, every text that is split differently holds one of these characters."""
    caveats: tuple[str, ...] = ()
    has_normalizer: bool = False
    """The model has one, which was not compared."""
    is_circular: bool = False
    """llama.cpp's regexes stood in for the model's own split, so they were compared with themselves."""
    ignore_merges: bool | None = None
    """The model's setting, if its vocabulary is known."""

    @property
    def is_exact(self) -> bool:
        return self.is_equal and not self.has_normalizer and not self.caveats and not self.is_circular

    @property
    def fits(self) -> bool:
        return self.is_equal or bool(self.only_with)


def best_pre_names(subject: Subject, vocabulary: Vocabulary | None) -> PreNames:
    found = _by_regexes(subject)
    # That a model never cuts says nothing of which name was made for it.
    if subject.model.stages and not found.fits and found.agreement != 1:
        found = _made_for(subject) or found
    model = subject.model
    has_normalizer = bool(model.normalizer or model.space_replacement)
    found = replace(found, has_normalizer=has_normalizer, is_circular=llama_cpp.is_stand_in(model))
    if not vocabulary:
        return found
    file = vocabulary.file
    if file.space and (file.space != " " or "merges" not in file.model):
        found = replace(found, caveats=(*found.caveats, _NEEDS_NO_NAME))
    ignore_merges = bool(file.model.get("ignore_merges"))
    names = sorted(found.names, key=lambda name: llama_cpp.ignores_merges(name) != ignore_merges)
    return replace(found, names=tuple(names), ignore_merges=ignore_merges)


def _by_regexes(subject: Subject) -> PreNames:
    groups = [group for group in llama_cpp.groups() if not group.caveats]
    candidates = {group.names: subject.compare(llama_cpp.listed_split(group.names[0])) for group in groups}
    best = max(candidates.values(), key=lambda candidate: candidate.nearness)
    if best.agreement < _LEAST_AGREEMENT:
        return PreNames((), None)
    alike = [names for names, other in candidates.items() if other.dfa.to_bytes() == best.dfa.to_bytes()]
    text = subject.differing_text(best.model)
    only_with = subject.sole_cause(best.model, text or "")
    return PreNames(tuple(chain(*alike)), text, best.agreement, best.is_equal, only_with)


def _made_for(subject: Subject) -> PreNames | None:
    """Where llama.cpp does not run its regexes as they stand, they cannot rank a name.

    Such a name is offered only if it was made for a model that splits the fixtures as this one does.
    """
    for group in llama_cpp.groups():
        for name in group.names if group.caveats else ():
            intended = subject.compare(llama_cpp.model_split(name))
            if intended.agreement == 1:
                is_that_model = intended.is_equal and not llama_cpp.is_stand_in(intended.model)
                return PreNames(
                    group.names, group.differs_on if is_that_model else None, caveats=group.caveats
                )
    return None
