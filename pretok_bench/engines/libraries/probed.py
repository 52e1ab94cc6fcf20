"""A tokenizer library as an engine: one that we know by name, or the user's through `ids:`."""

import importlib
import json
import tempfile
from abc import abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from pretok_bench import syntax
from pretok_bench.engines.libraries import adapters
from pretok_bench.engines.libraries.probe_vocabulary import Encode, Guess, ProbeVocabulary, pieces_of
from pretok_bench.engines.protocol import BatchSplitter, Engine
from pretok_bench.engines.python_function import PythonFunction
from pretok_bench.engines.spec import EngineSpec
from pretok_bench.errors import CallError, UnsupportedError, describe
from pretok_bench.models import builtins
from pretok_bench.models.chain import Behavior, Model
from pretok_bench.splitter import Splitter
from pretok_bench.syntax.dialect import Dialect
from pretok_bench.tables import compiler
from pretok_bench.tokenizer import byte_level

_Loader = Callable[[ProbeVocabulary, Path], Encode]
"""Writes the vocabulary into the folder, and has the library load it."""

_NOTE = (
    "seen through a probe vocabulary, on a lighter suite: that leaves out most code points and very long "
    "texts, and cannot see code that runs only for a built-in vocabulary, special tokens or a normalizer"
)


class _Probed(Engine):
    ranked = False

    def settings(self) -> str:
        return "through a probe vocabulary; checked, not timed"

    def compile(self, model: Model, *, as_written: bool = False) -> BatchSplitter:
        loader, guess = self._loader(model, as_written), _guess(model)
        trial = ProbeVocabulary()
        trial.add_character("é")
        _load(loader, trial)

        def split(texts: Sequence[str], on_text: Callable[[], object]) -> list[list[str]]:
            return pieces_of(texts, lambda vocabulary: _load(loader, vocabulary, on_text), guess)

        return BatchSplitter(split, notes=(_NOTE,))

    @abstractmethod
    def _loader(self, model: Model, as_written: bool) -> _Loader: ...


def _load(
    loader: _Loader, vocabulary: ProbeVocabulary, on_text: Callable[[], object] = lambda: None
) -> Encode:
    # A new path each time, as a library may remember what it has loaded.
    with tempfile.TemporaryDirectory(prefix="pretok-bench-") as folder:
        try:
            encode = loader(vocabulary, Path(folder))
        except Exception as error:  # Each library refuses a model with an error of its own.
            cause = describe(error).partition("\n")[0]
            raise CallError("unsupported", f"it will not load the probe vocabulary: {cause}") from error

    def encode_and_report(text: str) -> Sequence[int]:
        on_text()
        return encode(text)

    return encode_and_report


class ProbedLibrary(_Probed):
    def __init__(self, spec: EngineSpec) -> None:
        self._adapter = adapters.ADAPTERS[spec.target]
        adapters.set_environment(threads=1)

    def why_unavailable(self) -> str | None:
        return self._adapter.why_unavailable()

    def version(self) -> str:
        return self._adapter.version()

    def _loader(self, model: Model, as_written: bool) -> _Loader:
        library, engine = importlib.import_module(self._adapter.module), self._adapter.ranks_engine
        patterns = {engine: _only_regex(model, engine, as_written)} if engine else {}
        pre_tokenizer = None if engine else _pre_tokenizer(model, as_written)

        def load(vocabulary: ProbeVocabulary, folder: Path) -> Encode:
            files = adapters.Files(
                tokenizer_json=_write_json(vocabulary, pre_tokenizer, folder) if pre_tokenizer else "",
                adds_tokens=False,
                ranks=_write_ranks(vocabulary, folder) if engine else "",
                added_tokens={},
                patterns=patterns,
                why_no_ranks="",
                beyond_ranks={},
            )
            return self._adapter.load(library, files, 1)[False].single

        return load


class ProbedFunction(_Probed):
    def __init__(self, spec: EngineSpec) -> None:
        self._users = PythonFunction(spec)

    def build(self) -> str:
        return self._users.build()

    def source(self) -> str:
        return self._users.source()

    def _loader(self, model: Model, as_written: bool) -> _Loader:
        pre_tokenizer = _pre_tokenizer(model, as_written)

        def load(vocabulary: ProbeVocabulary, folder: Path) -> Encode:
            encode: Encode = self._users.function(_write_json(vocabulary, pre_tokenizer, folder))
            if not callable(encode):
                raise TypeError(f"the function returned {type(encode).__name__}, not a function")
            # In case it reads the file only when it is first called.
            encode("a")
            return encode

        return load


def _guess(model: Model) -> Guess | None:
    try:
        return Splitter(model).split
    except UnsupportedError:
        return None


def _only_regex(model: Model, engine: str, as_written: bool) -> str:
    stage = byte_level.only_stage(model)
    return stage.regex if as_written else syntax.translate(stage.regex, stage.dialect, engine)


def _pre_tokenizer(model: Model, as_written: bool) -> dict[str, Any]:
    """Spelled as published files spell it, since libraries choose their fast paths by the spelling."""
    if any(stage.prefix for stage in model.stages):
        raise UnsupportedError(
            "the model's prefix can move cuts, and a probe vocabulary cannot show a prefix"
        )
    if not as_written:
        _check_empty_matches(model)
    steps: list[dict[str, Any]] = [
        {
            "type": "Split",
            "pattern": {"Regex": s.regex if as_written else syntax.translate(s.regex, s.dialect, "onig")},
            "behavior": s.behavior.value.title().replace("_", ""),
            "invert": s.invert,
        }
        for s in model.stages
    ]
    last = [(s.regex, s.behavior, s.invert) for s in model.stages[-1:]]
    use_regex = last == [(builtins.BYTE_LEVEL.regex, Behavior.ISOLATED, False)]
    if use_regex:
        steps.pop()
    steps.append(byte_level.byte_level_step(use_regex))
    return steps[0] if len(steps) == 1 else {"type": "Sequence", "pretokenizers": steps}


def _check_empty_matches(model: Model) -> None:
    for stage in model.stages:
        if stage.dialect.retries_after_empty_match and stage.regex != builtins.BYTE_LEVEL.regex:
            regex = syntax.translate(stage.regex, stage.dialect, "onig")
            in_a_file = replace(stage, regex=regex, dialect=Dialect.ONIGURUMA)
            if compiler.differing_text([stage], [in_a_file]):
                raise UnsupportedError("a tokenizer.json cannot state this model's rule for empty matches")


def _write_json(vocabulary: ProbeVocabulary, pre_tokenizer: dict[str, Any], folder: Path) -> str:
    spellings = [*map(byte_level.spelled, vocabulary.tokens)]
    # In the order of the tokens that they make, as libraries that merge by rank require.
    merges = sorted(vocabulary.merges, key=vocabulary.merges.__getitem__)
    document = byte_level.bpe_document(
        dict(zip(spellings, range(len(spellings)), strict=True)),
        [(spellings[left], spellings[right]) for left, right in merges],
        pre_tokenizer,
        special={},
    )
    (path := folder / "tokenizer.json").write_text(json.dumps(document, ensure_ascii=False), encoding="utf-8")
    return str(path)


def _write_ranks(vocabulary: ProbeVocabulary, folder: Path) -> str:
    ranks = {token: rank for rank, token in enumerate(vocabulary.tokens)}
    (path := folder / "ranks.tiktoken").write_bytes(byte_level.tiktoken_file(ranks))
    return str(path)
