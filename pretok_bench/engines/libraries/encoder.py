"""A tokenizer library as an engine whose output is ids. Its model is the files of a vocabulary."""

from __future__ import annotations

import importlib
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

from ...errors import UnsupportedError, describe
from ..protocol import Engine
from ..python_function import hash_of_code
from ..spec import EngineSpec
from . import adapters

# Enough to set off what a library builds on first use, and too little to fill a cache.
_WARM_UP = "Qzx vWk's 907 ?!\n\tщъ ظغ ठ 龘ゑ 뷁 🜁"


@dataclass(frozen=True)
class Encoder:
    """A library with a vocabulary loaded."""

    calls: adapters.CallsBySpecialTokens
    refused_tokens: dict[str, str]
    """The added tokens that it cannot express, each with the reason."""
    rewrites: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()

    def prepare(self, texts: list[str], at_once: bool, special_tokens: bool) -> Callable[[], Iterable[Any]]:
        """A function that gives the ids of each text. All else is done here, off the clock."""
        self._refuse_added_tokens(texts)
        if special_tokens not in self.calls:
            raise UnsupportedError("it has no post-processor")
        single, batch, _, prepare = self.calls[special_tokens]
        if prepare:
            prepare(texts)
        if not at_once:
            return lambda: map(single, texts)
        if not batch:
            raise UnsupportedError("its batch call always adds the special tokens")
        return lambda: batch(texts)

    def _refuse_added_tokens(self, texts: list[str]) -> None:
        if not self.refused_tokens:
            return
        for match in map(adapters.token_finder(self.refused_tokens).search, texts):
            if match:
                reason = self.refused_tokens[match[0]]
                raise UnsupportedError(f"it cannot express the added token {match[0]!r:.40}, which {reason}")


class EncodingLibrary(Engine):
    interpreted = True

    def __init__(self, spec: EngineSpec) -> None:
        self._adapter, self._threads = adapters.ADAPTERS[spec.target], spec.threads
        if reason := self._adapter.why_unavailable():
            raise UnsupportedError(reason)
        adapters.set_environment(spec.threads)
        self._library = importlib.import_module(self._adapter.module)
        self._calls_named = ""

    def version(self) -> str:
        return self._adapter.version()

    def settings(self) -> str:
        return self._calls_named

    def build(self) -> str:
        return hash_of_code(self._library)

    def compile(self, model: Any, *, as_written: bool = False) -> Any:
        """Goes from the vocabulary's `Files` to an `Encoder` that has given its first ids."""
        try:
            calls = self._adapter.load(self._library, model, self._threads)
        except UnsupportedError:
            raise
        except Exception as error:  # Each library refuses a model with an error of its own.
            cause = describe(error).partition("\n")[0]
            raise UnsupportedError(f"cannot load this tokenizer: {cause}") from error
        calls[False].single(_WARM_UP)
        self._calls_named = calls[False].named
        return Encoder(calls, model["beyond_ranks"] if self._adapter.ranks_engine else {})

    def bundled_ranks(self, name: str) -> tuple[dict[bytes, int], dict[str, int]]:
        return adapters.splintr_ranks(self._library, name)
