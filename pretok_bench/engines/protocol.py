"""What the harness asks of an engine. Plug-ins import these names from `pretok_bench.engines`."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from pretok_bench.models.chain import Model


@dataclass(frozen=True)
class Context:
    """The first argument of the native functions. It serves one thread."""

    address: int = 0
    owner: object = None
    """Whatever keeps the memory at `address` alive. The harness holds it as long as it uses the address."""


@dataclass(frozen=True)
class NativeSplitter:
    """A compiled model as the addresses of C functions, with the signatures of `native/engine.h`."""

    split: int
    """A `pretok_split_fn`."""
    new_context: Callable[[], Context] = Context
    """Called once for each thread."""
    batch: int = 0
    """A `pretok_batch_fn`, if the engine has a better way through many texts than one call for each."""
    classify: int = 0
    """A `pretok_split_fn` that runs only the engine's classify pass and returns 0 or more, if it has one."""
    errors: Mapping[int, str] = field(default_factory=dict)
    """What the engine's negative return values mean. -1 and -2 are taken by `engine.h`."""
    rewrites: tuple[str, ...] = ()
    """The regexes that the engine was given in place of the model's own."""
    notes: tuple[str, ...] = ()
    """What a reader of this model's figures should know."""


@dataclass(frozen=True)
class PythonSplitter:
    """A compiled model as a Python function from a text to its pieces."""

    split: Callable[[str], Sequence[str]]
    locate: Callable[[str], Sequence[tuple[int, int]]] | None = None
    """The pieces' character offsets, never timed. Without it, each piece is sought after the one before."""
    rewrites: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()


@dataclass(frozen=True)
class BatchSplitter:
    """A compiled model that takes many texts at once, as each call of it has a high price."""

    split: Callable[[Sequence[str], Callable[[], object]], Sequence[Sequence[str]]]
    """Takes the texts, and a function to call for each text that is done, as a sign of life."""
    time: Callable[[Sequence[str], int], tuple[int, int]] | None = None
    """Times so many passes by its own clock. Gives the pieces of one, and the nanoseconds of all."""
    rewrites: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()


class Engine(ABC):
    """A way to split text. An entry point in `pretok_bench.engines` names a subclass or an instance.

    The engine takes the entry point's name. It is compiled and run in worker processes only.
    """

    approximate: bool = False
    """Known to differ on some texts: ranked only where it matches, and no part of the exit status."""
    interpreted: bool = False
    """Its times include the cost of the Python interpreter."""
    ranked: bool = True
    """False for an engine that is checked but never timed."""
    regex_library: bool = False
    """A stock regex library, whose version pins its code. Its times show how a machine's speed drifts."""
    reads_prefix: bool = False
    """It heeds `Stage.prefix`. A plug-in that does not is never given a model with one."""
    kernel: str = ""
    """Which path of our own splitter it is, "simd" or "scalar". Other engines leave it empty."""

    def why_unavailable(self) -> str | None:
        """Why this machine cannot run the engine, or None if it can."""
        return None

    def version(self) -> str:
        return ""

    def settings(self) -> str:
        """The options that bear on speed, in one line."""
        return ""

    def build(self) -> str:
        """A hash of the engine's code, where the version does not pin it."""
        return ""

    def source(self) -> str:
        """For the user's own engine, which code really runs. Two engines with one source are the same."""
        return ""

    @abstractmethod
    def compile(
        self, model: Model, *, as_written: bool = False
    ) -> NativeSplitter | PythonSplitter | BatchSplitter:
        """Raises UnsupportedError for a model that the engine cannot run exactly.

        With `as_written`, a regex engine takes each regex as it stands, not translated from its dialect.
        """
