"""A language's template: settings in TOML, and then the text of its files.

width = 100                       those of `Style`, and those that `load_template` takes out
=== @name@.rs                     starts a file, or adds to it
=== @name@.rs if tests            only with --tests; there is `unless` too
@name@                            a value; one of several lines repeats what stands before it on its line
@marks:list@                      a table as `list`, `grid`, `rows` or `text`; or its `size`, the `bits` of an
                                  entry, or its `stride`: the least power of two that holds a row
"""

import re
import tomllib
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from pathlib import Path

from pretok_bench.emit.arrays import Table
from pretok_bench.emit.literals import Pairs, Style

TemplateValue = str | list[str] | Table | Pairs

_FOLDER = Path(__file__).with_name("templates")
_SECTION = re.compile(r"^=== (\S+)(?: (if|unless) (.+))?\n", re.MULTILINE)
_PLACEHOLDER = re.compile(r"@(\w+)(?::(\w+))?@")
_TAB_WIDTH = 4


@dataclass(frozen=True)
class _Section:
    file: str
    conditions: list[str]
    is_negated: bool
    text: str


@dataclass(frozen=True)
class Template:
    style: Style
    sections: list[_Section]
    commands: dict[str, str]
    comment_escapes: dict[str, str]
    """What may not stand in a comment, and what stands for it."""
    reserved: list[str]
    """Regexes for the names that will not do, in any case."""
    keywords: list[str]
    """What no part of a package's name may be."""

    @property
    def conditions(self) -> set[str]:
        return {condition for section in self.sections for condition in section.conditions}

    def reserves(self, name: str) -> bool:
        return any(re.fullmatch(regex, name, re.IGNORECASE) for regex in self.reserved)

    def render(self, values: Mapping[str, TemplateValue], conditions: Collection[str]) -> dict[str, str]:
        files: dict[str, str] = {}
        for section in self.sections:
            if all(condition in conditions for condition in section.conditions) != section.is_negated:
                name = self.fill(section.file, values)
                files[name] = files.get(name, "") + self.fill(section.text, values)
        return files

    def fill(self, text: str, values: Mapping[str, TemplateValue]) -> str:
        """In one pass, so that no value is read as a placeholder."""

        def filled(found: re.Match[str]) -> str:
            lead = text[text.rfind("\n", 0, found.start()) + 1 : found.start()]
            room = self.style.width - len(lead.expandtabs(_TAB_WIDTH))
            shown = self._shown(values[found[1]], found[2], room)
            if isinstance(shown, str):
                return shown
            return "\n".join((lead + line).rstrip() for line in shown).removeprefix(lead)

        return _PLACEHOLDER.sub(filled, text)

    def _shown(self, value: TemplateValue, form: str | None, room: int) -> str | list[str]:
        match value, form:
            case (str() | list()) as plain, None:
                return plain
            case Pairs() as pairs, "pairs":
                return self.style.pairs(pairs)
            case Table() as table, "list":
                return self.style.numbers(table, room)
            case Table() as table, "grid":
                return self.style.grid(table, room)
            case Table() as table, "stride":
                return str(1 << (table.row - 1).bit_length())
            case Table() as table, "rows":
                return self.style.letter_rows(table, room)
            case Table() as table, "text":
                return self.style.text(table, room)
            case Table() as table, "size":
                return str(len(table.entries))
            case Table() as table, "bits":
                return str(next(bits for bits in (8, 16, 32) if max(table.entries) < 1 << bits))
        raise ValueError(f"a {type(value).__name__} has no form {form}")


def languages() -> list[str]:
    return sorted(path.stem for path in _FOLDER.glob("*.tmpl"))


def load_template(language: str) -> Template:
    head, *parts = _SECTION.split((_FOLDER / f"{language}.tmpl").read_text(encoding="utf-8"))
    settings = tomllib.loads(head)
    return Template(
        sections=[
            _Section(file, (conditions or "").split(), word == "unless", text)
            for file, word, conditions, text in zip(*[iter(parts)] * 4, strict=True)
        ],
        commands={kind: settings.pop(kind) for kind in ("test", "build", "engine") if kind in settings},
        comment_escapes=settings.pop("comment_escapes", {}),
        reserved=settings.pop("reserved", "").split(),
        keywords=settings.pop("keywords", "").split(),
        style=Style(**settings),
    )
