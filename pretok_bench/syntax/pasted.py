"""Recognising a regex that was pasted with the quoting of the source code around it."""

import re
from dataclasses import dataclass

from pretok_bench.syntax.dialects.javascript import LITERAL as JAVASCRIPT_LITERAL
from pretok_bench.syntax.spelling import is_safe_to_paste


@dataclass(frozen=True)
class Pasted:
    cause: str
    meant: str


@dataclass(frozen=True)
class _Quoting:
    name: str
    pattern: str
    """With a group `body`."""
    has_escapes: bool | None = False
    """None if that depends on the language."""
    is_plain: bool = False
    """A regex may well match such quotes on purpose."""


_QUOTINGS = (
    _Quoting("a C++ raw string", r'(?:u8|[uUL])?R"(?P<tag>[^\s()\\"]{0,16})\((?P<body>.*?)\)(?P=tag)"'),
    _Quoting("a Rust raw string", r'b?r(?P<tag>#+)"(?P<body>.*?)"(?P=tag)'),
    _Quoting("a Python raw string", r"""(?i:[bf]?r[bf]?)(?P<tag>"{3}|'{3})(?P<body>.*?)(?P=tag)"""),
    _Quoting(
        "a Python or Rust raw string", r"""(?i:[bf]?r[bf]?)(?P<tag>["'])(?P<body>(?:\\.|[^\\])*?)(?P=tag)"""
    ),
    _Quoting("a Swift raw string", r'(?P<tag>#+)(?P<quote>"{3}|"|/)(?P<body>.*?)(?P=quote)(?P=tag)'),
    _Quoting("a C# verbatim string", r'@"(?P<body>(?:""|[^"])*+)"'),
    _Quoting("a JavaScript raw string", r"String\.raw`(?P<body>(?:\\.|[^\\`])*+)`"),
    _Quoting("a string in triple quotes", r"""(?P<tag>"{3,}+|'{3})(?P<body>.*?)(?P=tag)""", None),
    _Quoting("a Go or JavaScript string", r"`(?P<body>[^`]*+)`", None, is_plain=True),
    _Quoting("a string", r'''(?:u8|[uULb@])"(?P<body>(?:\\.|[^\\"])*+)"''', True),
    _Quoting("a string", r"""(?P<tag>["'])(?P<body>(?:\\.|[^\\])*?)(?P=tag)""", None, is_plain=True),
)
# As in `"Regex": `, `const pat: &str = ` and `Pattern.compile(`.
_LEAD = re.compile(r"""\s*+(?:"\w+"\s*:\s*|\{\s*|[A-Za-z_][\w.:&*<>\[\] ]*+(?:=\s*|\(\s*))*+""")
_JOINT = re.compile(r"\s*+\+?\s*+")
_TRAIL = re.compile(r"(?:,[\w\s.|\"']*+)?[\s)},;]*+")
_DOUBLED = re.compile(r"(?<!\\)(?:\\\\)++(?:[pP][{A-Z]|[sSdDwWrnt](?![a-z]{2})|[ux][{0-9A-Fa-f]{2})")
_CLASS_OR_CHOICE = re.compile(r"\\[pPsSdDwW]|.\|.", re.DOTALL)
_STRING_ESCAPE = re.compile(
    r"\\u([Dd][89ABab]\w\w)\\u([Dd][C-Fc-f]\w\w)|\\(?:u\{(\w{1,6})\}|u(\w{4})|U(\w{8})|x(\w\w))|\\(.?)",
    re.DOTALL,
)


def recognise(regex: str) -> Pasted | None:
    """The likely cause, if the regex looks pasted, and the regex as it was probably meant."""
    if found := _unquoted(regex, 0) or _unquoted(regex, _end_of(_LEAD, regex, 0)):
        return found
    if (meant := _undoubled(regex)) != regex:
        return Pasted("its backslashes are doubled, as in a string of JSON, Java or C++", meant)
    return None


def _end_of(pattern: re.Pattern[str], text: str, start: int) -> int:
    return found.end() if (found := pattern.match(text, start)) else start


def _unquoted(text: str, start: int) -> Pasted | None:
    """The literal at `start`, or several that are joined, if nothing but the end of a statement follows."""
    if (literal := JAVASCRIPT_LITERAL.match(text, start)) and _TRAIL.fullmatch(text, literal.end()):
        body, flags = literal.groups()
        if set(flags) & set("guv") or _CLASS_OR_CHOICE.search(body):
            cause = (
                "it has the slashes of a JavaScript literal, which only the dialect javascript reads as one"
            )
            return Pasted(cause, f"(?i){body}" if "i" in flags else body)
        return None
    quotings: list[_Quoting] = []
    bodies: list[str] = []
    at = start
    while not (bodies and _TRAIL.fullmatch(text, at)):
        at = _end_of(_JOINT, text, at) if bodies else at
        matches = ((quoting, re.compile(quoting.pattern, re.DOTALL).match(text, at)) for quoting in _QUOTINGS)
        quoting, found = next(((quoting, found) for quoting, found in matches if found), (None, None))
        if not (quoting and found):
            return None
        quotings.append(quoting)
        bodies.append(_contents(quoting, found))
        at = found.end()
    meant = "".join(bodies)
    if not meant or (start == 0 and quotings[0].is_plain and not _CLASS_OR_CHOICE.search(meant)):
        return None
    # In `'s|'t|'re|'ve` and `"a"+"b"`, the quotes are the regex's own.
    if len(bodies) > 1 and quotings[0].is_plain and not re.search(r"""["']\s""", text):
        return None
    return Pasted(f"it has the quotes of {quotings[0].name}", meant)


def _contents(quoting: _Quoting, literal: re.Match[str]) -> str:
    body = literal["body"]
    if literal[0].startswith('@"'):
        return body.replace('""', '"')
    if re.match(r"""#*(?:"{3}|'{3})""", literal[0]):
        body = re.sub(r"\A[ \t]*\r?\n\s*|\r?\n[ \t]*\Z", "", body)
    # Backquotes and triple quotes are raw in some languages. There, `\\` is seldom the only escape.
    may_be_raw = quoting.has_escapes is None and literal[0].startswith(("`", '"""', "'''"))
    if quoting.has_escapes is False or (may_be_raw and not _DOUBLED.search(body)):
        return body
    return _undoubled(_unescaped(body) or body)


def _undoubled(regex: str) -> str:
    """A string within a string has them doubled twice."""
    while _DOUBLED.search(regex) and (unescaped := _unescaped(regex)):
        regex = unescaped
    return regex


def _unescaped(body: str) -> str | None:
    """None if it has an escape that no string has. What would not show is left as an escape."""

    def character(escape: re.Match[str]) -> str:
        high, low, *digits, other = escape.groups()
        if other is not None:
            if not other or other not in "\\\"'`/nrtf":
                raise ValueError(other)
            return escape[0] if other.isalpha() else other
        if high:
            return bytes.fromhex(high + low).decode("utf-16-be")
        found = chr(int(next(filter(None, digits)), 16))
        return found if is_safe_to_paste(found) or ord(found) > 0xFFFF else rf"\u{ord(found):04X}"

    try:
        return _STRING_ESCAPE.sub(character, body)
    except (ValueError, OverflowError):
        return None
