"""What `identify` found, as text and as JSON."""

import math
import textwrap
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby, islice
from typing import Any

from tabulate import tabulate

from pretok_bench.display import code_points, printable, visible
from pretok_bench.identify.identification import Identification
from pretok_bench.identify.pre_names import PreNames
from pretok_bench.identify.vocabulary_fit import VocabularyFit
from pretok_bench.models import llama_cpp
from pretok_bench.models.chain import Model
from pretok_bench.models.formats import normalizers

_WIDTH = 100
_NAMES_WIDTH = 84
_INDENT = "  "
_EXAMPLES = 8
_EXAMPLE_LENGTH = 24
_FIT_ROWS = 4


def as_json(found: Identification, emit_command: str) -> dict[str, Any]:
    model, pre = found.model, found.pre_names
    return {
        "equal": [entry.model.name for entry in found.equal],
        "nearest": [
            {"name": entry.model.name, "text": text, "agreement": entry.agreement}
            for entry, text in found.nearest
        ],
        "normalizer": _normalizer(model),
        "prefix": model.prefix.text if model.prefix else None,
        "llama_cpp": {
            "names": pre.names,
            "exact": pre.is_exact,
            "text": pre.text,
            "agreement": pre.agreement,
            "not_compared": ["normalizer"] if pre.has_normalizer else [],
            "caveats": pre.caveats,
            "ignore_merges": [*filter(llama_cpp.ignores_merges, pre.names)],
            "emit": None if pre.fits else emit_command,
        },
        "vocabulary": _vocabulary_fields(found.vocabulary) if found.vocabulary else None,
    }


def as_text(found: Identification, emit_command: str) -> str:
    sections = {
        "Catalogue": _catalogue_lines(found),
        "llama.cpp": _llama_cpp_lines(found.pre_names, found.model, emit_command),
        "Vocabulary": _vocabulary_lines(found.vocabulary),
    }
    return "\n\n".join(
        f"{title}\n" + textwrap.indent("\n".join(lines), _INDENT) for title, lines in sections.items()
    )


def _vocabulary_fields(fit: VocabularyFit) -> dict[str, Any]:
    return {
        "decided_tokens": fit.decided_tokens,
        "impossible_tokens": len(fit.impossible),
        "examples": _examples(fit.impossible),
        "fits": [
            {"name": each.entry.model.name, "impossible_tokens": each.impossible_tokens} for each in fit.fits
        ],
    }


def _catalogue_lines(found: Identification) -> Iterator[str]:
    model, named = found.model, found.equal or [entry for entry, _ in found.nearest]
    if found.equal:
        yield _wrapped(f"Splits every text as these do: {_listed(entry.model.name for entry in named)}.")
    else:
        yield "No entry splits every text as it does. The nearest:"
        rows = [(entry.model.name, _percent(entry.agreement), _shown(text)) for entry, text in found.nearest]
        yield _table(("entry", "agreement", "differs on"), rows)
        if alike := [entry.model.name for entry in named if entry.is_equal_but_for_prefix]:
            yield _wrapped(f"Only the prefix differs from: {_listed(alike)}.")
    if model.prefix and (lacking := [entry.model.name for entry in named if not entry.model.prefix]):
        yield _wrapped(f"It adds a prefix, {model.prefix.describe()}. These add none: {_listed(lacking)}.")
    if normalizer := _normalizer(model):
        yield _wrapped(
            f"It also has a normalizer ({normalizer}), which was not compared. It runs before the split."
        )
    elif rewriting := [entry.model.name for entry in found.equal if entry.model.normalizer]:
        yield _wrapped(f"These also have a normalizer, which was not compared: {_listed(rewriting)}.")


def _llama_cpp_lines(pre: PreNames, model: Model, emit_command: str) -> Iterator[str]:
    names = _listed(pre.names)
    if pre.is_circular:
        yield "Nothing is proved, since the model's own split is not known. Pass its tokenizer.json."
        yield _wrapped(f"In its place, llama.cpp's regexes for these names were taken: {names}.")
        return
    if not pre.names:
        yield "No name comes near."
    elif pre.agreement is None:
        yield _wrapped(f"No name is exact. These were made for this split: {names}.")
    elif not pre.fits:
        agreement = _percent(pre.agreement)
        yield _wrapped(f"No name is exact. The best, with {agreement} agreement on the fixtures: {names}.")
    else:
        yield _wrapped(f"tokenizer.ggml.pre: {names}.")
        yield _verdict(pre)
    if pre.text is not None:
        yield f"A text that differs: {_shown(pre.text)}"
    if pre.has_normalizer:
        yield _wrapped(f"Not compared: the model's normalizer ({_normalizer(model)}).")
        if pre.names and not pre.caveats:
            yield "llama.cpp runs none for these names, so text that it changes can get other ids."
    elif model.normalizer is None and pre.fits:
        yield "Not compared: a normalizer, since this model does not say whether it has one."
    if model.prefix:
        yield "The model adds a prefix, and llama.cpp's regexes add none."
    for caveat in pre.caveats:
        yield _wrapped(f"Note: {caveat}.")
    yield from _merging_lines(pre)
    if not pre.fits:
        yield f"For a splitter that is exact:\n{_INDENT}{printable(emit_command)}"


def _verdict(pre: PreNames) -> str:
    if pre.only_with:
        return f"Not exact, but only a text with {_shown(pre.only_with)} can be split differently."
    if pre.is_exact:
        return "Exact: the regexes that llama.cpp lists for them split every text as the model does."
    return "Not exact, though the regexes that llama.cpp lists for them split every text as the model's do."


def _merging_lines(pre: PreNames) -> Iterator[str]:
    ignoring = [*filter(llama_cpp.ignores_merges, pre.names)]
    if pre.ignore_merges is None:
        if ignoring:
            yield _wrapped(f"These also set ignore_merges, so check the model's: {_listed(ignoring)}.")
    elif unlike := [name for name in pre.names if (name in ignoring) != pre.ignore_merges]:
        setting, theirs = ("sets", "do not") if pre.ignore_merges else ("does not set", "do")
        yield _wrapped(
            f"The model {setting} ignore_merges, and these {theirs}, which can change ids: {_listed(unlike)}."
        )


def _vocabulary_lines(fit: VocabularyFit | None) -> Iterator[str]:
    if not fit:
        yield "None was read. With --vocab, its tokens are checked against the split."
        return
    if not fit.impossible:
        yield f"Each of the {fit.decided_tokens:,} tokens checked can lie inside a piece."
        yield "That is no evidence for this split, since any coarser one would fit too."
        return
    share = f"{len(fit.impossible):,} of the {fit.decided_tokens:,} tokens checked"
    yield f"{share} can lie inside no piece, such as:"
    yield _INDENT + "  ".join(map(_shortened, _examples(fit.impossible)))
    yield _wrapped(
        "Training never merges across a cut. So this is evidence that the vocabulary was trained with "
        "another split, or that these tokens were put in later. The model's weights may still have been "
        "trained with this split."
    )
    better = [each for each in fit.fits if each.impossible_tokens < len(fit.impossible)]
    rows = [
        (f"{impossible:,}", _wrapped(_listed(each.entry.model.name for each in alike), _NAMES_WIDTH))
        for impossible, alike in islice(groupby(better, key=lambda each: each.impossible_tokens), _FIT_ROWS)
    ]
    if rows:
        yield "These entries fit better. A coarser split fits more easily, so each row has the finest first."
        yield _table(("impossible", "entries"), rows)


def _normalizer(model: Model) -> str | None:
    """Metaspace is no normalizer by name, but it too rewrites the text."""
    steps = [normalizers.describe(model.normalizer)] if model.normalizer else []
    if model.space_replacement:
        steps.append("Metaspace")
    return ", ".join(steps) or None


def _examples(tokens: Sequence[str]) -> Sequence[str]:
    """From all over the vocabulary."""
    return tokens[:: max(len(tokens) // _EXAMPLES, 1)][:_EXAMPLES]


def _shortened(token: str) -> str:
    return visible(token) if len(token) <= _EXAMPLE_LENGTH else visible(token[:_EXAMPLE_LENGTH]) + "…"


def _shown(text: str | None) -> str:
    if text is None:
        return "no text was found"
    return visible(text) if text.isascii() else f"{visible(text)} ({code_points(text)})"


def _percent(share: float) -> str:
    """Rounded down, so that 100% means every piece."""
    return f"{math.floor(share * 10_000) / 100:g}%"


def _listed(names: Iterable[str]) -> str:
    return ", ".join(names)


def _wrapped(sentence: str, width: int = _WIDTH) -> str:
    return textwrap.fill(printable(sentence), width, break_on_hyphens=False)


def _table(header: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    return textwrap.indent(tabulate(rows, header, tablefmt="plain", disable_numparse=True), _INDENT)
