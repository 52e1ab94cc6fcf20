"""A few lines of Python that reproduce a change of ids. Whatever is saved enters them only as a literal."""

import re

from pretok_bench.display import printable
from pretok_bench.results.reproduction import (
    Recipe,
    Reproduction,
    StageInfo,
    TokenizerFile,
    VocabularyExcerpt,
)
from pretok_bench.results.verification import IdChange

_BYTE_LEVEL = "pre_tokenizers.ByteLevel(add_prefix_space=False, use_regex=False)"


def as_markdown(reproduction: Reproduction, change: IdChange, names: tuple[str, str]) -> str:
    code = _Snippet(reproduction).code(change, names)
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", code))])
    return f"{fence}python\n{code}\n{fence}"


class _Snippet:
    def __init__(self, reproduction: Reproduction) -> None:
        self._reproduction = reproduction
        # 1.0 compiles a tokenizer before it encodes, and has ByteLevel as a flag of the model.
        self._is_old = reproduction.tokenizers_version.startswith("0.")
        self._encode = "encode" if self._is_old else "compile().encode"

    def code(self, change: IdChange, names: tuple[str, str]) -> str:
        found = self._reproduction
        lines = [f"text = {change.text!a}"]
        if not (found.expected.file and found.actual.file):
            lines += self._definitions()
        for name, recipe, pieces, ids in (
            (names[0], found.expected, change.expected_pieces, change.expected),
            (names[1], found.actual, change.actual_pieces, change.actual),
        ):
            lines += [f"# {printable(name)}: {ids}", f"print({self._ids(recipe, pieces)})"]
        body = "\n".join(lines)
        used = {
            "Regex": "Regex(",
            "Tokenizer": "Tokenizer",
            "models": "models.",
            "pre_tokenizers": "pre_tokenizers.",
        }
        imports = ", ".join(name for name, use in used.items() if use in body)
        return f"from tokenizers import {imports}  # {printable(found.tokenizers_version)}\n\n{body}"

    def _definitions(self) -> list[str]:
        vocabulary, is_byte_level = self._reproduction.vocabulary, self._reproduction.space is None
        model = (
            f"{_opened(vocabulary)}.model" if isinstance(vocabulary, TokenizerFile) else self._bpe(vocabulary)
        )
        steps = f"*splits, {_BYTE_LEVEL}" if is_byte_level and self._is_old else "*splits"
        return [
            f"tokenizer = Tokenizer({model})",
            "",
            "def ids(text, *splits):",
            f"    tokenizer.pre_tokenizer = pre_tokenizers.Sequence([{steps}])",
            f"    return tokenizer.{self._encode}(text).ids",
            "",
        ]

    def _bpe(self, excerpt: VocabularyExcerpt) -> str:
        flags = {
            "ignore_merges": excerpt.ignore_merges,
            "byte_fallback": excerpt.byte_fallback,
            "byte_level": self._reproduction.space is None and not self._is_old,
        }
        arguments = [repr(excerpt.vocab), repr([*map(tuple, excerpt.merges)])]
        arguments += [f"{flag}=True" for flag, is_set in flags.items() if is_set]
        lines = "".join(f"    {argument},\n" for argument in arguments)
        return f"models.BPE(  # The tokens and merges that this text can meet.\n{lines})"

    def _ids(self, recipe: Recipe, pieces: list[str]) -> str:
        if recipe.file:
            return f"{_opened(recipe.file)}.{self._encode}(text, add_special_tokens=False).ids"
        if recipe.stages:
            return f"ids(text, {', '.join(map(self._split, recipe.stages))})"
        spelled = [piece.replace(" ", self._reproduction.space or " ") for piece in pieces]
        return f"[id for piece in {spelled!a} for id in ids(piece)]"

    def _split(self, stage: StageInfo) -> str:
        regex = stage.regex
        can_be_raw = regex.isascii() and regex.isprintable() and '"' not in regex and not regex.endswith("\\")
        pattern = f'r"{regex}"' if can_be_raw else ascii(regex)
        syntax = "" if self._is_old else ", syntax='oniguruma'"
        invert = ", invert=True" if stage.invert else ""
        return f"pre_tokenizers.Split(Regex({pattern}{syntax}), {stage.behavior!a}{invert})"


def _opened(file: TokenizerFile) -> str:
    if not file.is_on_hub:
        return f"Tokenizer.from_file({file.location!a})"
    repository, _, revision = file.location.partition("@")
    return f"Tokenizer.from_pretrained({repository!a}{revision and f', revision={revision!a}'})"
