"""Engine names and `--engine` values to engines."""

import difflib
import importlib
import pkgutil
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from pretok_bench.engines.encoders.adapters import ADAPTERS
from pretok_bench.engines.fsm import FSM_ENGINES
from pretok_bench.engines.protocol import Engine
from pretok_bench.errors import PretokError, UnsupportedError

ENTRY_POINT_GROUP = "pretok_bench.engines"
USER_KINDS = ("lib", "py", "cmd", "ids")
MODEL_PLACEHOLDER = "{model}"
_REGEX_ENGINES = {
    "onig": "pretok_bench.engines.onig:Oniguruma",
    "pcre2": "pretok_bench.engines.pcre2:Pcre2",
    "regex": "pretok_bench.engines.python_regex:PythonRegex",
}


class EngineError(PretokError, ValueError):
    """An engine that was asked for by name is unknown or cannot be loaded."""


class NotFoundError(EngineError):
    """A file, symbol or function that a spec names is not there."""

    def __init__(self, name: str, message: str) -> None:
        super().__init__(message)
        self.name = name


@dataclass(frozen=True)
class EngineSpec:
    """How a worker finds an engine."""

    name: str
    kind: str
    """One of USER_KINDS, or "fsm", "builtin", "plugin" or "library"."""
    target: str
    optional: bool = False
    """Nobody asked for it by name, so it is merely unsupported if it cannot be loaded."""

    @property
    def own(self) -> bool:
        """Ours or the user's, as against a third party's."""
        return self.kind == "fsm" or self.kind in USER_KINDS

    @property
    def only_encodes(self) -> bool:
        """Its split is seen through a probe vocabulary."""
        return self.kind in ("library", "ids")

    def as_optional(self) -> "EngineSpec":
        return replace(self, optional=True)


def known_engines() -> dict[str, EngineSpec]:
    """Every engine that has a name, whether or not this machine can run it. Imports none of them."""
    from importlib.metadata import entry_points

    specs = {name: EngineSpec(name, "fsm", name) for name in FSM_ENGINES}
    specs |= {name: EngineSpec(name, "builtin", target) for name, target in _REGEX_ENGINES.items()}
    for point in sorted(entry_points(group=ENTRY_POINT_GROUP), key=lambda point: point.name):
        specs.setdefault(point.name, EngineSpec(point.name, "plugin", point.value))
    return specs


def select_engines(options: Sequence[str] = (), *, encoders: bool = False) -> list[EngineSpec]:
    """The engines that `--engine` values name or, with none, every installed one.

    With `encoders`, a value may name a tokenizer library too.
    """
    known = known_engines()
    if not options:
        return [
            # Without our own engine the installation is broken, which must not pass for "unsupported".
            spec if spec.kind == "fsm" else spec.as_optional()
            for spec in known.values()
            if spec.kind != "fsm" or _adds_an_instruction_set(spec)
        ]
    chosen: dict[str, EngineSpec] = {}
    for option in options:
        spec = _parse(option, known)
        if spec.only_encodes and not encoders:
            raise EngineError(
                f"{spec.name} only encodes: `verify` can check its split, and `encode` times libraries"
            )
        if chosen.setdefault(spec.name, spec) != spec:
            raise EngineError(f"two engines are named {spec.name!r}")
        if spec.kind == "fsm" and (reason := load_engine(spec).why_unavailable()):
            raise EngineError(f"engine {spec.name!r} cannot run here: {reason}")
    return list(chosen.values())


def with_default_name(option: str) -> str:
    """Where there is only one engine, a spec needs no name."""
    return f"yours={option}" if option.partition(":")[0] in USER_KINDS else option


def load_engine(spec: EngineSpec, model_name: str = "") -> Engine:
    """Runs other people's code, unless the kind is "fsm" or "builtin". That belongs in a worker."""
    engine: object
    if spec.kind == "fsm":
        engine = FSM_ENGINES[spec.target]
    elif spec.kind == "library":
        engine = pkgutil.resolve_name("pretok_bench.engines.encoders.probed:NamedLibrary")(spec.target)
    elif spec.kind in USER_KINDS:
        engine = _load_users(spec, model_name)
    else:
        engine = pkgutil.resolve_name(spec.target)
        engine = engine() if isinstance(engine, type) else engine
    if not isinstance(engine, Engine):
        raise EngineError(f"{spec.target} is not a pretok_bench.engines.Engine")
    return engine


def _load_users(spec: EngineSpec, model_name: str) -> object:
    word = re.sub(r"\W", "_", model_name)
    try:
        module = importlib.import_module(f"pretok_bench.engines.user_{spec.kind}")
        return module.load(spec.target.replace(MODEL_PLACEHOLDER, word))
    except NotFoundError as error:
        if MODEL_PLACEHOLDER in spec.target and word in error.name and error.name not in spec.target:
            raise UnsupportedError(str(error)) from error
        raise


def _adds_an_instruction_set(spec: EngineSpec) -> bool:
    engine = FSM_ENGINES[spec.name]
    if spec.name in ("fsm", "fsm-scalar"):
        return True
    return engine.why_unavailable() is None and engine.isa != FSM_ENGINES["fsm"].isa


def _parse(option: str, known: dict[str, EngineSpec]) -> EngineSpec:
    if option in known:
        return known[option]
    if option in ADAPTERS:
        return EngineSpec(option, "library", option)
    if option.startswith(tuple(f"{kind}:" for kind in USER_KINDS)):
        raise EngineError(f"give the engine a name, as in --engine mine={option}")
    name, equals, value = option.partition("=")
    if not equals:
        nearest = difflib.get_close_matches(option, [*known, *ADAPTERS], n=1)
        hint = f"choose from {', '.join(known)}"
        if nearest:
            hint = f"did you mean {nearest[0]!r}?"
        elif not any(spec.kind == "plugin" for spec in known.values()):
            hint += "; more come with `pip install ./peers`"
        raise EngineError(f"unknown engine {option!r}: {hint}")
    kind, _, target = value.partition(":")
    if not name.strip() or kind not in USER_KINDS or not target.strip():
        raise EngineError(
            f"cannot read --engine {option}: write NAME=lib:PATH[:SYMBOL], NAME=py:MODULE:FUNCTION, "
            "NAME=cmd:COMMAND or NAME=ids:MODULE:FUNCTION"
        )
    if name in known:
        raise EngineError(f"the name {name!r} is taken by an installed engine: choose another")
    return EngineSpec(name, kind, target)
