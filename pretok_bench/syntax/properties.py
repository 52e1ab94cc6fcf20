"""Unicode properties by their standard names, as the engines other than Oniguruma read them."""

from dataclasses import dataclass
from enum import Enum
from functools import lru_cache

from pretok_bench.syntax import unicode
from pretok_bench.syntax.charset import ANY, CharSet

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
    if key:
        kind = _KEYS.get(unicode.loose(key))
        return _of_kind(kind, unicode.loose(name)) if kind else None
    return next(filter(None, (_of_kind(kind, unicode.loose(name)) for kind in bare_kinds)), None)


def is_known(name: str) -> bool:
    """Whether some engine may know the name, which tells an unsupported property from a misspelt one."""
    return unicode.named(name) is not None or _regex_knows(name)


@lru_cache(maxsize=1024)
def _of_kind(kind: Kind, name: str) -> Property | None:
    if not (name.isascii() and name.isalnum()):
        return None
    match kind:
        case Kind.CATEGORY:
            members = unicode.named(name) if unicode.category(name) else None
        case Kind.BINARY if name in ("any", "ascii", "assigned", "whitespace"):
            members = unicode.named(name)
        case Kind.BINARY:
            known = name not in _POSIX_NAMES and _regex_knows(f"{name}=True")
            members = unicode.named(name) if known else None
        case _ if not _regex_knows(f"{kind.value}={name}"):
            return None
        case Kind.SCRIPT:
            members = unicode.named(name)
        case Kind.BLOCK:
            members = unicode.named(f"in{name}")
        case Kind.SCRIPT_EXTENSIONS:
            members = _matched_by_regex(rf"\p{{scx={name}}}+")
    return None if members is None else Property(kind, name, members)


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
