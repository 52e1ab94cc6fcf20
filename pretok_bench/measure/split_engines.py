"""Which of our engines a library splits a vocabulary's texts with, as read from the library's source."""

from pretok_bench import models
from pretok_bench.engines.libraries.adapters import ADAPTERS
from pretok_bench.measure.library_files import LibraryFiles

# tokenizers 1.0 hands a regex to bitcannon only if it is spelled exactly as in one of these.
BITCANNON_SPELLINGS = ("gpt2", "cl100k", "qwen2", "o200k", "tekken", "kimi-k2")
_OTHER_DIGIT_RULES = (r"|\p{N}{1,2}|", r"|\p{N}+|")


def split_engine(adapter: str, version: str, vocabulary: LibraryFiles) -> str | None:
    """None where it is a scanner of the library's own, or a mixture that no one engine stands for."""
    if not vocabulary.split or not vocabulary.split.stages:
        return None
    library = ADAPTERS[adapter]
    if not library.tokenizers_version:
        return library.ranks_engine or None
    if not library.tokenizers_version(version).startswith("0."):
        return _of_tokenizers_1(vocabulary, vocabulary.split)
    # Bert, Digits, Metaspace and the like are loops over characters there.
    return "onig" if _kinds(vocabulary) <= {"Split", "ByteLevel"} else None


def _of_tokenizers_1(vocabulary: LibraryFiles, split: models.Model) -> str | None:
    if _kinds(vocabulary) == {"BertPreTokenizer"}:
        return "bitcannon"
    has_literal = any("String" in step.get("pattern", ()) for step in vocabulary.pre_tokenizers)
    if has_literal or not _kinds(vocabulary) <= {"Split", "ByteLevel"}:
        return None
    regexes = _regexes(split)
    if regexes == _regexes(models.load_model("catalogue:deepseek")):
        return "bitcannon"
    known = {
        regex for name in BITCANNON_SPELLINGS for regex in _regexes(models.load_model(f"catalogue:{name}"))
    }
    (cl100k,) = _regexes(models.load_model("catalogue:cl100k"))
    known |= {cl100k.replace(r"|\p{N}{1,3}|", rule) for rule in _OTHER_DIGIT_RULES}
    if known.isdisjoint(regexes):
        return "fancy"
    return "bitcannon" if len(regexes) == 1 else None


def _kinds(vocabulary: LibraryFiles) -> set[str]:
    return {step["type"] for step in vocabulary.pre_tokenizers}


def _regexes(model: models.Model) -> list[str]:
    return [stage.regex for stage in model.stages]
