"""Unicode properties by their standard names, as the engines other than Oniguruma read them."""

import re
from dataclasses import dataclass
from enum import Enum
from functools import lru_cache

from pretok_bench.unicode import sets
from pretok_bench.unicode.charset import ANY, CharSet

ASCII = CharSet.from_ranges([(0, 0x80)])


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

    @property
    def exact(self) -> bool:
        """Oniguruma has no script extensions, so theirs are the members of `regex`'s Unicode version."""
        return self.kind is not Kind.SCRIPT_EXTENSIONS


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


@lru_cache(maxsize=1024)
def _is_of_kind(name: str, kind: Kind) -> bool:
    if not (name.isascii() and name.isalnum()):
        return False
    if kind is Kind.CATEGORY:
        return sets.category(name) is not None
    if kind is not Kind.BINARY:
        return _regex_knows(f"{kind.value}={name}")
    if name in _POSIX_NAMES or name.startswith("posix"):
        return False
    return name in ("any", "ascii", "assigned") or _regex_knows(f"{name}=True")


@lru_cache(maxsize=1024)
def _members(name: str, kind: Kind) -> CharSet | None:
    if kind is Kind.SCRIPT_EXTENSIONS:
        return _matched_by_regex(rf"\p{{scx={name}}}+")
    return sets.named(f"in{name}" if kind is Kind.BLOCK else name)


def _regex_knows(name: str) -> bool:
    """`regex` carries the standard's names and aliases, so it can say what kind of name this is."""
    import regex

    try:
        regex.compile(rf"\p{{{name}}}")
    except (regex.error, OverflowError):  # It reads "inf" as a number.
        return False
    return True


def _matched_by_regex(run: str) -> CharSet:
    import regex

    text = "".join(map(chr, ANY))
    return CharSet.from_ranges((ord(found[0]), ord(found[-1]) + 1) for found in regex.findall(run, text))
