"""A pre_tokenizer object of tokenizer.json to stages over the text as given."""

import re
from collections.abc import Mapping
from typing import Any

from pretok_bench import syntax
from pretok_bench.errors import ModelError
from pretok_bench.models import builtins
from pretok_bench.models.chain import Behavior, Model, Prefix, Stage
from pretok_bench.models.formats import normalizers, rewriting
from pretok_bench.models.formats.pattern_file import parse_choice
from pretok_bench.models.formats.reading import typed
from pretok_bench.syntax.dialect import Dialect

_LEFT_OUT = "is left out: spans refer to the text as given"
_LOOKS_LIKE_REGEX = re.compile(r"\\[pP]\{|\\[sSdDwWrn]|\(\?[:=!i<]|\[\^.+\]|\[.+\][+*]|\[\w-\w")


class Chain:
    """Collects stages and notes, and remembers how earlier steps have rewritten the text."""

    def __init__(self) -> None:
        self.stages: list[Stage] = []
        self.notes: list[str] = []
        self._is_byte_mapped = False
        self._space_replacements: list[str] = []
        self._required_stage: Stage | None = None
        self._prefix: Prefix | None = None
        self._prefix_place = 0

    def model(self, name: str, source: str = "", normalizer: list[normalizers.Step] | None = None) -> Model:
        prefix = self._prefix or normalizers.take_prefix(normalizer or [])
        steps = None if normalizer is None else normalizers.as_json(normalizer)
        if steps:
            self.note(
                f"its normalizer ({normalizers.describe(steps)}) comes before the split, whose pieces and "
                "spans are those of normalized text"
            )
        model = Model(
            name,
            tuple(self.stages),
            source,
            tuple(self.notes),
            normalizer=steps,
            space_replacement=next(iter(self._space_replacements), ""),
        )
        return builtins.with_prefix(model, prefix, self._prefix_place) if prefix else model

    def note(self, note: str) -> None:
        if note not in self.notes:
            self.notes.append(note)

    def add_piece_normalizer(self, step: Any) -> None:
        """Format 2.0 has moved the rewriting that ByteLevel and Metaspace did here, ahead of every split."""
        match step:
            case None:
                pass
            case {"type": "PrefixSpace"}:
                self._add_prefix("PrefixSpace", " ")
            case {"type": "Metaspace"}:
                replacement = _character(step, "replacement")
                self._add_prefix("Metaspace", replacement, typed(step, "prepend", str, "always"))
                self._space_replacements.append(replacement)
                if typed(step, "whitespace_match", str, "only_space") != "only_space":
                    self.note(f"the one {replacement} that stands for each run of whitespace {_LEFT_OUT}")
                    self._required_stage = builtins.metaspace(replacement)
            case _:
                kind = step.get("type") if isinstance(step, dict) else step
                raise ModelError(f"cannot reproduce the piece_normalizer {kind!r}")

    def add(self, step: Any) -> None:
        if step is None:
            return
        if not isinstance(step, dict):
            raise ModelError("a pre-tokenizer must be an object or null")
        match kind := typed(step, "type", str):
            case "Sequence":
                for member in typed(step, "pretokenizers", list):
                    self.add(member)
            case "ByteLevel":
                self._add_byte_level(step)
            case "Metaspace":
                self._add_metaspace(step)
            case _:
                for stage in self._plain_stages(kind, step):
                    self._append(kind, stage)

    def _plain_stages(self, kind: str, step: Mapping[str, Any]) -> list[Stage]:
        match kind:
            case "Split":
                regex, dialect = self._split_pattern(typed(step, "pattern", dict))
                return [Stage(regex, dialect, _behavior(step), typed(step, "invert", bool, False))]
            case "Digits":
                return [builtins.digits(individual=typed(step, "individual_digits", bool, False))]
            case "Punctuation":
                return [builtins.punctuation(_behavior(step))]
            case "Whitespace":
                return [builtins.WHITESPACE]
            case "WhitespaceSplit":
                return [builtins.WHITESPACE_SPLIT]
            case "BertPreTokenizer":
                return [builtins.WHITESPACE_SPLIT, builtins.punctuation(Behavior.ISOLATED)]
            case "CharDelimiterSplit":
                regex = syntax.escape(_character(step, "delimiter"))
                return [Stage(regex, Dialect.ONIGURUMA, Behavior.REMOVED)]
            case "FixedLength":
                length = typed(step, "length", int, 5)
                if length < 1:
                    raise ModelError("the length of FixedLength must be positive")
                return [builtins.fixed_length(length)]
            case _:
                raise ModelError(f"cannot reproduce the pre-tokenizer {kind!r}")

    def _split_pattern(self, pattern: Mapping[str, Any]) -> tuple[str, Dialect]:
        match pattern:
            case {"Regex": str(regex)}:
                return regex, Dialect.ONIGURUMA
            case {"Regex": dict(tagged)}:
                return typed(tagged, "pattern", str), parse_choice(
                    Dialect, typed(tagged, "syntax", str), "syntax"
                )
            case {"String": str(literal)} if literal in self._space_replacements:
                return builtins.metaspace(literal).regex, Dialect.ONIGURUMA
            case {"String": str(literal)}:
                if _LOOKS_LIKE_REGEX.search(literal):
                    self.note(
                        "a Split's String pattern looks like a regex, but is matched as literal text, "
                        'as in tokenizers; was "Regex" meant?'
                    )
                return syntax.escape(literal), Dialect.ONIGURUMA
            case _:
                raise ModelError('the pattern of a Split must be {"Regex": ...} or {"String": ...}')

    def _add_byte_level(self, step: Mapping[str, Any]) -> None:
        if typed(step, "add_prefix_space", bool, True):
            self._add_prefix("ByteLevel", " ")
        if typed(step, "use_regex", bool, True):
            self._append("ByteLevel", builtins.BYTE_LEVEL)
        self._is_byte_mapped = True

    def _add_metaspace(self, step: Mapping[str, Any]) -> None:
        replacement = _character(step, "replacement")
        if step.get("add_prefix_space") is not False:
            self._add_prefix("Metaspace", replacement, typed(step, "prepend_scheme", str, "always"))
        if step.get("split") is None or typed(step, "split", bool):
            self._append("Metaspace", builtins.metaspace(replacement))
        if not self._is_byte_mapped and builtins.WHITESPACE_SPLIT not in self.stages:
            self._space_replacements.append(replacement)

    def _add_prefix(self, kind: str, character: str, scheme: str = "always") -> None:
        if scheme.lower() not in ("always", "first", "never"):
            raise ModelError(f"unknown prepend scheme {scheme!r}; choose from always, first, never")
        if scheme.lower() == "never":
            return
        if self._prefix or self._is_byte_mapped or self._space_replacements:
            raise ModelError(f"cannot reproduce the prefix of {kind} after ByteLevel or Metaspace")
        unless = " " if character == " " else " " + character
        self._prefix = Prefix(character, unless, first_only=scheme.lower() == "first")
        self._prefix_place = len(self.stages)

    def _append(self, kind: str, stage: Stage) -> None:
        if self._required_stage and not self.stages:
            # Only when a piece starts at each collapsed run is collapsing the same as dropping whitespace.
            if stage != self._required_stage:
                raise ModelError(f"cannot reproduce {kind} after a Metaspace that collapses whitespace")
            self.stages.append(builtins.WHITESPACE_SPLIT)
            self._space_replacements.clear()
            self._prefix_place = 1
        if self._is_byte_mapped and not rewriting.ignores_byte_map(stage):
            raise ModelError(
                f"cannot reproduce {kind} after ByteLevel: it runs on mapped bytes, "
                "which it does not split as it would the text"
            )
        for replacement in self._space_replacements:
            if not rewriting.ignores_replacement(stage, " ", replacement):
                raise ModelError(
                    f"cannot reproduce {kind} after Metaspace: it tells a space from the {replacement!r} "
                    "that has replaced it"
                )
        self.stages.append(stage)


def _behavior(step: Mapping[str, Any]) -> Behavior:
    return parse_choice(Behavior, typed(step, "behavior", str, Behavior.ISOLATED), "behavior")


def _character(step: Mapping[str, Any], key: str) -> str:
    value = typed(step, key, str)
    if len(value) != 1:
        raise ModelError(f"{key!r} must be one character")
    return value
