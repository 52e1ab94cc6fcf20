"""Choosing how a reader can reproduce a change of ids with the tokenizers library alone."""

import os
from contextlib import suppress
from importlib.metadata import version
from pathlib import Path

from pretok_bench import syntax
from pretok_bench.errors import PretokError
from pretok_bench.models import hub
from pretok_bench.models.chain import Model
from pretok_bench.results.reproduction import (
    Recipe,
    Reproduction,
    StageInfo,
    TokenizerFile,
    VocabularyExcerpt,
)
from pretok_bench.results.verification import IdChange
from pretok_bench.tokenizer import byte_level
from pretok_bench.tokenizer.vocabulary import Vocabulary, load_vocabulary

_MAX_CHARACTERS = 300


def reproduction_of(
    change: IdChange, vocabulary: Vocabulary, right: Model, given: Model | None
) -> Reproduction | None:
    """`given` is None for an engine. Some have none, such as a long text or a cut inside a character."""
    sides = change.expected_pieces, change.actual_pieces
    if len(change.text) > _MAX_CHARACTERS:
        return None
    recipes = [
        _recipe(model, vocabulary, change.text, pieces) if model else Recipe()
        for model, pieces in zip((right, given), sides, strict=True)
    ]
    for recipe, pieces, ids in zip(recipes, sides, (change.expected, change.actual), strict=True):
        if not recipe.file and vocabulary.ids(map(str.encode, pieces)) != ids:
            return None
    if vocabulary.file.kind == "tokenizer.json":
        if not vocabulary.path:
            return None
        source: TokenizerFile | VocabularyExcerpt = _located(vocabulary.name, vocabulary.path)
    else:
        source = _excerpt(vocabulary, [piece.encode() for pieces in sides for piece in pieces])
    return Reproduction(
        tokenizers_version=version("tokenizers"),
        vocabulary=source,
        space=vocabulary.file.space,
        expected=recipes[0],
        actual=recipes[1],
    )


def _recipe(model: Model, vocabulary: Vocabulary, text: str, pieces: list[str]) -> Recipe:
    """The most convincing that is sure to give the same ids."""
    with suppress(PretokError):
        if model.vocabulary and vocabulary.file.kind == "tokenizer.json":
            is_same = vocabulary.path and model.vocabulary.samefile(vocabulary.path)
            own = vocabulary.file if is_same else load_vocabulary(model.vocabulary).file
            if own == vocabulary.file and not own.has_options:
                return Recipe(file=_located(model.source, model.vocabulary))
        if vocabulary.file.space is None and not model.prefix and "".join(pieces) == text:
            stages = [
                StageInfo(
                    regex=syntax.translate(stage.regex, stage.dialect, "onig"),
                    dialect="oniguruma",
                    behavior=stage.behavior.value,
                    invert=stage.invert,
                )
                for stage in model.stages
            ]
            return Recipe(stages=stages)
    return Recipe()


def _located(spec: str, path: Path) -> TokenizerFile:
    if hub.ID.fullmatch(spec) and not os.path.exists(spec) and "snapshots" in path.parts:
        return TokenizerFile(location=spec, is_on_hub=True)
    path = path.absolute()
    return TokenizerFile(
        location=str(path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path)
    )


def _excerpt(vocabulary: Vocabulary, pieces: list[bytes]) -> VocabularyExcerpt:
    model = vocabulary.file.model
    parts = {
        spelled[start:end]
        for spelled in map(vocabulary.spelled, pieces)
        for end in range(len(spelled) + 1)
        for start in range(end)
    }
    if model.get("byte_fallback"):
        parts |= {f"<0x{byte:02X}>" for piece in pieces for byte in piece}
    ids = {token: model["vocab"][token] for token in sorted(parts) if token in model["vocab"]}
    merges = model["merges"] if "merges" in model else byte_level.merges_of(ids)
    return VocabularyExcerpt(
        vocab=ids,
        merges=[[left, right] for left, right in merges if left + right in ids],
        ignore_merges=model["ignore_merges"],
        byte_fallback=model.get("byte_fallback", False),
    )
