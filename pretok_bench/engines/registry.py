"""Engine names and `--engine` values to the specs of engines."""

import os
import re
import shutil
from collections.abc import Sequence
from dataclasses import replace
from importlib.metadata import entry_points

from pretok_bench.engines.libraries.adapters import ADAPTERS
from pretok_bench.engines.spec import USER_KINDS, EngineSpec, load_engine
from pretok_bench.errors import EngineError
from pretok_bench.models.formats.reading import suggestion
from pretok_bench.native import _kernel

ENTRY_POINT_GROUP = "pretok_bench.engines"
_ISAS = ("avx512", "avx2", "neon", "scalar")
_REGEX_ENGINES = {
    "onig": "pretok_bench.engines.onig:Oniguruma",
    "pcre2": "pretok_bench.engines.pcre2:Pcre2",
    "regex": "pretok_bench.engines.python_regex:PythonRegex",
}
# A path may hold an @ too, so only one that follows the function's name counts.
_FUNCTION_AT_PYTHON = re.compile(r"(.+?:[\w.{}]+)@(.*)")


def known_engines() -> dict[str, EngineSpec]:
    """Every engine that has a name, whether or not this machine can run it. Imports none of them."""
    specs = [EngineSpec("fsm", "fsm", _kernel.ISAS[0])]
    specs += [EngineSpec(f"fsm-{isa}", "fsm", isa) for isa in _ISAS]
    specs += [EngineSpec(name, "regex", target) for name, target in _REGEX_ENGINES.items()]
    known = {spec.name: spec for spec in specs}
    for point in sorted(entry_points(group=ENTRY_POINT_GROUP), key=lambda point: point.name):
        known.setdefault(point.name, EngineSpec(point.name, "plugin", point.value))
    return known


def select_engines(options: Sequence[str] = (), *, probed: bool = False) -> list[EngineSpec]:
    """The engines that `--engine` values name or, with none, every installed one.

    With `probed`, a value may name a tokenizer library too.
    """
    known = known_engines()
    if not options:
        return _default_engines(known)
    chosen: dict[str, EngineSpec] = {}
    for option in options:
        spec = _parse(option, known)
        if spec.is_probed and not probed:
            raise EngineError(
                f"{spec.name} only encodes: `verify` can check its split, and `encode` times libraries"
            )
        if chosen.setdefault(spec.name, spec) != spec:
            raise EngineError(f"two engines are named {spec.name!r}")
        if spec.kind == "fsm" and (reason := load_engine(spec).why_unavailable()):
            raise EngineError(f"engine {spec.name!r} cannot run here: {reason}")
    return list(chosen.values())


def select_encoders(options: Sequence[str] = ()) -> list[EngineSpec]:
    """The tokenizer libraries that NAME or NAME@PYTHON values name or, with none, all of them."""
    specs = []
    for option in dict.fromkeys(options or ADAPTERS):
        library, at, python = option.partition("@")
        if library not in ADAPTERS:
            hint = suggestion(library[:100], ADAPTERS) or f"choose from {', '.join(ADAPTERS)}"
            raise EngineError(f"unknown library {library!r}: {hint}")
        interpreter = _find_python(python, option) if at else ""
        specs.append(EngineSpec(option, "encoder", library, interpreter))
    return specs


def with_default_name(option: str) -> str:
    """Where there is only one engine, a spec needs no name."""
    return f"yours={option}" if option.partition(":")[0] in USER_KINDS else option


def _default_engines(known: dict[str, EngineSpec]) -> list[EngineSpec]:
    # Ours are not optional: without them the installation is broken, which must not pass for "unsupported".
    slower_isas = dict.fromkeys([*_kernel.ISAS[1:], "scalar"])
    ours = [known["fsm"], *(known[f"fsm-{isa}"] for isa in slower_isas)]
    return ours + [replace(spec, optional=True) for spec in known.values() if spec.kind != "fsm"]


def _parse(option: str, known: dict[str, EngineSpec]) -> EngineSpec:
    if option in known:
        return known[option]
    if option in ADAPTERS:
        return EngineSpec(option, "probed", option)
    if option.startswith(tuple(f"{kind}:" for kind in USER_KINDS)):
        raise EngineError(f"give the engine a name, as in --engine mine={option}")
    name, equals, value = option.partition("=")
    if not equals:
        raise EngineError(f"unknown engine {option!r}: {_hint(option, known)}")
    kind, _, target = value.partition(":")
    if not name.strip() or kind not in USER_KINDS or not target.strip():
        raise EngineError(
            f"cannot read --engine {option}: write NAME=lib:PATH[:SYMBOL], NAME=py:MODULE:FUNCTION[@PYTHON], "
            "NAME=cmd:COMMAND or NAME=ids:MODULE:FUNCTION"
        )
    if name in known:
        raise EngineError(f"the name {name!r} is taken by an installed engine: choose another")
    if kind == "py" and (found := _FUNCTION_AT_PYTHON.fullmatch(target)):
        return EngineSpec(name, kind, found[1], _find_python(found[2], option))
    return EngineSpec(name, kind, target)


def _hint(option: str, known: dict[str, EngineSpec]) -> str:
    if nearest := suggestion(option[:100], [*known, *ADAPTERS]):
        return nearest
    if any(spec.kind == "plugin" for spec in known.values()):
        return f"choose from {', '.join(known)}"
    return f"choose from {', '.join(known)}; in a clone, `pip install ./peers` adds more"


def _find_python(python: str, option: str) -> str:
    found = shutil.which(os.path.expanduser(python))
    if not found:
        raise EngineError(
            f"--engine {option}: {python!r} is no program; name a Python, as in venv/bin/python"
        )
    # Following its link would lead out of a virtual environment.
    return os.path.abspath(found)
