"""Unicode properties by their standard names, as the engines other than Oniguruma read them."""

import re
from dataclasses import dataclass
from enum import Enum
from functools import cache

from pretok_bench.unicode import data, sets
from pretok_bench.unicode.charset import CharSet


class Kind(Enum):
    """Each kind with the key that selects it."""

    CATEGORY = "gc"
    SCRIPT = "sc"
    SCRIPT_EXTENSIONS = "scx"
    BLOCK = "blk"
    BINARY = ""


_KEYS = {kind.value: kind for kind in Kind if kind.value} | {
    "generalcategory": Kind.CATEGORY,
    "script": Kind.SCRIPT,
    "scriptextensions": Kind.SCRIPT_EXTENSIONS,
    "block": Kind.BLOCK,
}
# Names from POSIX, which each engine defines in its own way.
_POSIX_NAMES = {"alnum", "blank", "cntrl", "digit", "graph", "print", "punct", "word", "xdigit"}


@dataclass(frozen=True)
class Property:
    kind: Kind
    name: str
    members: CharSet


def look_up(key: str, name: str, bare_kinds: tuple[Kind, ...]) -> Property | None:
    r"""`\p{key=name}`; with no key, the first of `bare_kinds` that has the name."""
    name = sets.loose(name)
    kinds = [kind for spelling, kind in _KEYS.items() if spelling == sets.loose(key)] if key else bare_kinds
    kind = next((kind for kind in kinds if _is_of_kind(name, kind)), None)
    members = _members(name, kind) if kind else None
    return Property(kind, name, members) if kind and members is not None else None


def is_known(name: str) -> bool:
    """Whether some engine may know the name, which tells an unsupported property from a misspelt one."""
    plain = re.fullmatch("[A-Za-z0-9 &_.=:/-]+", name)
    return bool(plain) and (sets.named(name) is not None or _regex_knows(name))


def _is_of_kind(name: str, kind: Kind) -> bool:
    match kind:
        case Kind.CATEGORY:
            return name.isascii() and sets.category(name) is not None
        case Kind.SCRIPT | Kind.SCRIPT_EXTENSIONS:
            return name in _names("sc")
        case Kind.BLOCK:
            return name in _names("blk")
    if name in _POSIX_NAMES or name.startswith("posix"):
        return False
    return name in ("any", "ascii", "assigned") or name in _names("binary")


@cache
def _names(kind: str) -> frozenset[str]:
    return frozenset(data.load()["kinds"][kind].split())


def _members(name: str, kind: Kind) -> CharSet | None:
    if kind is Kind.SCRIPT_EXTENSIONS:
        packed = data.by_alias(data.load()["script_extensions"]).get(name)
        return None if packed is None or sets.named(name) is None else data.unpack(packed)
    return sets.named(f"in{name}" if kind is Kind.BLOCK else name)


def _regex_knows(name: str) -> bool:
    """It has more properties than we do, and the names of later versions. No set depends on the answer."""
    import regex

    try:
        regex.compile(rf"\p{{{name}}}")
    except (regex.error, OverflowError):  # It reads "inf" as a number.
        return False
    return True
