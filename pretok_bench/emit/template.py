"""A language's template: settings in TOML, and then the text of its files.

width = 100                       those of `Style`, and those that `load_template` takes out
=== @name@.rs                     starts a file, or adds to it
=== @name@.rs if tests            only if all the conditions hold: a switch, `portable`; `package` or `alone`;
                                  `one` or `many` models; `one_pass` and `two_scanners`, or `only` one of them
--- if many                       goes on with that file, under more conditions or none
--- each if many                  the same, once for each model, with that model's values
@name@                            a value; one of several lines repeats what stands before it on its line
@next:list@                       a table as `list`, `rows` or `text`; or its `size` or an entry's `bits`
"""

import re
import tomllib
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from pretok_bench.emit.arrays import Table
from pretok_bench.emit.literals import Pairs, Style

TemplateValue = str | list[str] | Table | Pairs

_FOLDER = Path(__file__).with_name("templates")
_SECTION = re.compile(r"^(?:=== (\S+)|---( each)?)(?: if (.+))?\n", re.MULTILINE)
_PLACEHOLDER = re.compile(r"@(\w+)(?::(\w+))?@")
_TAB_WIDTH = 4


@dataclass(frozen=True)
class _Section:
    file: str
    conditions: list[str]
    is_per_model: bool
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
    package: str
    """A regex for the name of a package, if the language takes one."""
    keywords: list[str]
    """What no part of a package's name may be."""
    member: str
    """What leads to one model's functions in a file of many, as in `MODEL_@WORD@.`."""

    @property
    def conditions(self) -> set[str]:
        return {condition for section in self.sections for condition in section.conditions}

    def reserves(self, name: str) -> bool:
        return any(re.fullmatch(regex, name, re.IGNORECASE) for regex in self.reserved)

    def render(
        self,
        values: dict[str, TemplateValue],
        models: Sequence[dict[str, TemplateValue]],
        conditions: Collection[str],
    ) -> dict[str, str]:
        files: dict[str, str] = {}
        for section in self.sections:
            if all(condition in conditions for condition in section.conditions):
                name = self.fill(section.file, values)
                for model in models if section.is_per_model else models[:1]:
                    files[name] = files.get(name, "") + self.fill(section.text, values | model)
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
        sections=list(_sections(parts)),
        commands={kind: settings.pop(kind) for kind in ("test", "build", "engine") if kind in settings},
        comment_escapes=settings.pop("comment_escapes", {}),
        package=settings.pop("package", ""),
        member=settings.pop("member"),
        reserved=settings.pop("reserved", "").split(),
        keywords=settings.pop("keywords", "").split(),
        style=Style(**settings),
    )


def _sections(parts: list[str]) -> Iterator[_Section]:
    """Takes the three groups of each heading, and then its text."""
    file = ""
    inherited: list[str] = []
    for new_file, each, conditions, text in zip(*[iter(parts)] * 4, strict=True):
        own = (conditions or "").split()
        if new_file:
            file, inherited = new_file, own
        yield _Section(file, inherited + own, bool(each), text)
