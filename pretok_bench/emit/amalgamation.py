"""The sources of libpretok that a split needs, as one translation unit that exports nothing.

Guarded headers come once, at the top. Every other include is pasted where it stands, so each instruction set
gets its own copy of the generic code. A name that several sources keep to themselves gains its source's
name, as in `scan_avx2`, and a source's macros end with it.
"""

import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

_PACKAGE = Path(__file__).parents[1]
# In a wheel, and in a checkout.
_HOMES = (_PACKAGE / "libpretok", _PACKAGE.parent / "libpretok")
_ENTRY_POINTS = ("pretok_tables_load", "pretok_workspace_new", "pretok_split_text")
_SHARED_PREFIX = "pretok_"

_INCLUDE = re.compile(r'^#include "(.+)"\n', re.MULTILINE)
_GUARD = re.compile(r"^#ifndef (\w+_H)\n#define \1\n", re.MULTILINE)
_FEATURE_MACRO = re.compile(r"^#define (_\w+_SOURCE)\b.*\n", re.MULTILINE)
_MACRO = re.compile(r"^#define (\w+)", re.MULTILINE)
_COMMENT_OR_STRING = r"""/\*.*?\*/|//[^\n]*|"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'"""
_NOT_CODE = re.compile(rf"{_COMMENT_OR_STRING}|^#(?:\\\n|[^\n])*", re.DOTALL | re.MULTILINE)
_PROTOTYPE = re.compile(r"^\w[^;{}=#]*;", re.MULTILINE)
_TOKEN = re.compile(r"\w+|\S")
_NO_NAME = re.compile(r"\d.*|__\w+|static_assert|alignas|sizeof")
_SHARED_DECLARATION = re.compile(
    rf"^(?:extern )?(?!static|typedef)(?=\w[\w *]*\b(?P<name>{_SHARED_PREFIX}\w+)(?:\(|,| =|;))", re.MULTILINE
)


def kernel_source(home: Path | None = None) -> str:
    home = home or next(home for home in _HOMES if home.is_dir())
    headers: dict[Path, str] = {}
    sources = {path: _pasted(path, home, headers) for path in _needed(home)}
    own_names = {
        path: {name for name in _file_scope_names(text) if not name.startswith(_SHARED_PREFIX)}
        for path, text in sources.items()
    }
    uses = Counter(name for names in own_names.values() for name in names)

    parts = list(headers.values())
    for path, text in sources.items():
        text = _renamed(text, {name for name in own_names[path] if uses[name] > 1}, path.stem)
        macros = dict.fromkeys(_MACRO.findall(_FEATURE_MACRO.sub("", text)))
        parts.append(_titled(path, home, text) + "".join(f"#undef {macro}\n" for macro in macros))
    whole = "\n".join(parts)
    features = sorted(set(_FEATURE_MACRO.findall(whole)))
    first = "".join(f"#ifndef {macro}\n#define {macro}\n#endif\n" for macro in features)
    defined = {name for text in sources.values() for name in _file_scope_names(text)}

    def made_static(found: re.Match[str]) -> str:
        # GCC warns of a static function that is only declared.
        return "static __attribute__((unused)) " if found["name"] in defined else found[0]

    return first + _SHARED_DECLARATION.sub(made_static, _FEATURE_MACRO.sub("", whole))


def _titled(path: Path, home: Path, text: str) -> str:
    return f"/* ---- libpretok/{path.relative_to(home).as_posix()} ---- */\n{text}"


def _pasted(path: Path, home: Path, headers: dict[Path, str]) -> str:
    """Adds the guarded headers that it meets to `headers`, each after those that it needs."""

    def paste(found: re.Match[str]) -> str:
        folder = path.parent if (path.parent / found[1]).exists() else home / "include"
        included = home / (folder / found[1]).resolve().relative_to(home.resolve())
        if included in headers:
            return ""
        text = _pasted(included, home, headers)
        if guard := _GUARD.search(text):
            text = text[: guard.start()] + text[guard.end() : text.rindex("#endif")]
            headers[included] = _titled(included, home, text)
            return ""
        return _titled(included, home, text)

    return _INCLUDE.sub(paste, path.read_text(encoding="utf-8"))


def _needed(home: Path) -> list[Path]:
    """The sources that the entry points reach, also by way of their headers' macros and inline functions."""
    defined_in: dict[str, Path] = {}
    used_by: dict[Path, list[str]] = {}
    for path in sorted(home.glob("src/**/*.c")):
        headers: dict[Path, str] = {}
        text = _pasted(path, home, headers)
        defined_in |= dict.fromkeys(_file_scope_names(text), path)
        code = re.sub(_COMMENT_OR_STRING, " ", text + "".join(headers.values()), flags=re.DOTALL)
        used_by[path] = re.findall(rf"\b{_SHARED_PREFIX}\w+", _PROTOTYPE.sub("", code))
    reached = [*dict.fromkeys(defined_in[name] for name in _ENTRY_POINTS)]
    for path in reached:
        reached += {defined_in[name] for name in used_by[path] if name in defined_in}.difference(reached)
    return sorted(reached)


def _file_scope_names(source: str) -> Iterator[str]:
    """Of functions, variables, types and enumerators."""
    tokens = ["", *_TOKEN.findall(_NOT_CODE.sub(" ", source)), ""]
    macros = set(_MACRO.findall(source))
    depth, is_enum, is_value = 0, False, False
    for before, token, after in zip(tokens, tokens[1:], tokens[2:], strict=False):
        if token in "([{":
            depth += 1
        elif token in ")]}":
            depth -= 1
            is_enum = is_enum and depth > 0
        elif depth == 0 and token in "=,;":
            is_value = token == "="
        elif depth == 0 and token == "enum":
            is_enum = True
        elif token.isidentifier() and token not in macros and not _NO_NAME.fullmatch(token):
            is_declared = after in ("(", "[", "=", ",", ";", "__attribute__") and not is_value
            is_tag = before in ("struct", "union", "enum") and after == "{"
            if (depth == 0 and (is_declared or is_tag)) or (is_enum and depth == 1 and before in "{,"):
                yield token


def _renamed(source: str, names: set[str], suffix: str) -> str:
    """Members keep their names, so that `.scan = scan` becomes `.scan = scan_avx2`."""

    def renamed(found: re.Match[str]) -> str:
        return f"{found[0]}_{suffix}" if found[0] in names else found[0]

    def visit(found: re.Match[str]) -> str:
        # A member's declaration is taken with the sign after it, and so is no name.
        return re.sub(r"\w+[\[,;]?", renamed, found[0]) if found["struct"] else renamed(found)

    parts = rf"{_COMMENT_OR_STRING}|(?P<struct>\bstruct \w* ?\{{[^{{}}]*\}})|(?:\.|->)?\w+"
    return re.sub(parts, visit, source, flags=re.DOTALL)
