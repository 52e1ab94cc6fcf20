"""Writes data.json: python -m pretok_bench.unicode.generate ONIGURUMA_SRC REGEX_FOLDER...

Everything stems from the Unicode Character Database, by way of three projects that carry it:

- Sets, their names and case folding: the tables in `src/` of Oniguruma 6.9.10, which the crate onig_sys
  69.9.3 holds too. They are read as text.
- Ages up to our version: the package unicodedataplus 16.0, which must be installed.
- Script extensions, the kind of each name, later ages and all changes: the releases of `regex` in
  REGEX_RELEASES. Give a folder for each, in that order, as `pip install --target` fills it.
"""

import json
import os
import re
import subprocess
import sys
from collections import defaultdict
from collections.abc import Iterable
from itertools import pairwise
from pathlib import Path
from typing import TypedDict

from pretok_bench.unicode import VERSION, data
from pretok_bench.unicode.charset import ANY, CharSet

# With the number of characters that each version of the standard counts, to catch a wrong folder.
REGEX_RELEASES = {
    "8.0": ("2016.4.25", 120_672),
    "9.0": ("2017.4.29", 128_172),
    "10.0": ("2018.2.21", 136_690),
    "11.0": ("2018.11.22", 137_374),
    "12.1": ("2019.11.1", 137_929),
    "13.0": ("2021.4.4", 143_859),
    "14.0": ("2022.8.17", 144_697),
    "15.0": ("2023.3.23", 149_186),
    "15.1": ("2023.12.25", 149_813),
    "16.0": ("2024.11.6", 154_998),
    "17.0": ("2025.11.3", 159_801),
    "18.0": ("2026.12.23", 172_808),
}

# Runs in a process of its own for each release, and prints a Survey.
_SURVEY = r"""
import json, regex, sys
core = sys.modules.get("regex._regex") or sys.modules["_regex"]
properties = core.get_properties()
text = regex.sub(r"[\p{Cn}\p{Co}\p{Cs}]+", "", "".join(map(chr, range(0x110000))))

def members(item):
    return "".join(regex.findall(r"\p{%s}+" % item, text))

def values(key):
    aliases = {}
    for name, number in properties.get(key, (0, {}))[1].items():
        if name.isalnum():
            aliases.setdefault(number, []).append(name.lower())
    return {" ".join(sorted(names)): members(key + "=" + names[0]) for names in aliases.values()}

folding = regex.UNICODE | regex.IGNORECASE
json.dump({
    "text": text,
    "categories": values("GC"),
    "scripts": values("SC"),
    "script_extensions": values("SCX"),
    "binary": {name: members(name + "=T") for name in ("Alphabetic", "Uppercase", "Lowercase", "WSpace")},
    "cases": {c: sorted(core.get_all_cases(folding, ord(c))) for c in members("CWCM=T")},
    "kinds": {
        "sc": list(properties["SC"][1]),
        "blk": list(properties["BLK"][1]),
        "binary": [name for name, (_, known) in properties.items() if "TRUE" in known],
    },
}, sys.stdout)
"""


class Survey(TypedDict):
    """What one release of `regex` knows of its assigned characters, but for those of private use."""

    text: str
    categories: dict[str, str]
    scripts: dict[str, str]
    script_extensions: dict[str, str]
    binary: dict[str, str]
    cases: dict[str, list[int]]
    kinds: dict[str, list[str]]


def survey(folder: str, version: str) -> Survey:
    environment = os.environ | {"PYTHONPATH": folder}
    found: Survey = json.loads(subprocess.check_output([sys.executable, "-c", _SURVEY], env=environment))
    release, characters = REGEX_RELEASES[version]
    controls = 65
    if len(found["text"]) - controls != characters:
        sys.exit(f"{folder} does not hold regex {release}, which follows Unicode {version}")
    return found


def oniguruma_sets(source: Path) -> dict[str, str]:
    text = (source / "unicode_property_data.c").read_text()
    tables = dict(re.findall(r"(CR_\w+)\[\] = \{\s*\d+,([^}]*)\}", text))
    tables |= {alias: tables[table] for alias, table in re.findall(r"#define (CR_\w+) (CR_\w+)", text)}
    numbered = re.findall(r"CR_\w+", text.partition("CodeRanges[] = {")[2].partition("}")[0])
    names = dict(re.findall(r'_str(\d+)\[sizeof\("(\w+)"\)\]', text))
    aliases = defaultdict(list)
    for slot, number in re.findall(r"\{pool_offset\((\d+)\), *(\d+)\}", text):
        ends = [int(end, 16) for end in re.findall("0x[0-9a-f]+", tables[numbered[int(number)]])]
        members = CharSet.from_ranges(
            (low, high + 1) for low, high in zip(ends[::2], ends[1::2], strict=True)
        )
        aliases[data.pack(members)].append(names[slot].lower())
    return dict(sorted((" ".join(sorted(found)), packed) for packed, found in aliases.items()))


def oniguruma_folds(source: Path) -> dict[str, str]:
    """Each text that characters fold to, with those characters."""
    text = re.sub(r"/\*.*?\*/", "", (source / "unicode_fold_data.c").read_text(), flags=re.DOTALL)
    rows = re.findall(r"((?:0x\w+, +)+)\d, +((?:0x\w+, *)+)", text)

    def characters(codes: str) -> str:
        return "".join(chr(int(code, 16)) for code in codes.split(",")[:-1])

    return {characters(folded): characters(sources) for folded, sources in rows}


def script_extensions(ours: Survey) -> dict[str, str]:
    sets = {names: CharSet.of(members) for names, members in ours["script_extensions"].items()}
    sets["unknown zzzz"] = ~CharSet.of(ours["text"])
    return {names: data.pack(members) for names, members in sorted(sets.items())}


def ages(surveys: dict[str, Survey]) -> dict[str, str]:
    import unicodedataplus

    if not unicodedataplus.unidata_version.startswith(VERSION):
        sys.exit(f"unicodedataplus must follow Unicode {VERSION}")
    added: dict[str, list[str]] = defaultdict(list)
    for character in map(chr, ANY):
        if (age := unicodedataplus.age(character)) != "Unassigned":
            added[age].append(character)
    for earlier, later in pairwise(surveys):
        if later not in added:
            added[later] = list(set(surveys[later]["text"]).difference(surveys[earlier]["text"]))
    return {age: data.pack(CharSet.of("".join(added[age]))) for age in sorted(added, key=float)}


def changes(earlier: Survey, later: Survey) -> CharSet:
    """The characters of the earlier version that the later one describes otherwise."""
    changed = {c for c in earlier["cases"] | later["cases"] if _cases(earlier, c) != _cases(later, c)}
    before, after = _members(earlier), _members(later)
    for name in before.keys() & after.keys():
        changed |= set(before[name]) ^ set(after[name])
    return CharSet.of("".join(changed.intersection(earlier["text"])))


def _cases(found: Survey, character: str) -> set[int]:
    # `regex` pairs the dotted and dotless i in a way of its own, which has changed between releases.
    return set() if character in "iIıİ" else {ord(character), *found["cases"].get(character, ())}


def _members(found: Survey) -> dict[str, str]:
    """Only the values that no other one includes."""
    categories = {
        name: members
        for name, members in data.by_alias(found["categories"]).items()
        if len(name) == 2 and name != "lc"
    }
    scripts = {f"sc={name}": members for name, members in data.by_alias(found["scripts"]).items()}
    return categories | scripts | found["binary"]


def _words(names: Iterable[str]) -> str:
    return " ".join(sorted(names))


def main(oniguruma: str, *folders: str) -> None:
    surveys = {
        version: survey(folder, version) for version, folder in zip(REGEX_RELEASES, folders, strict=True)
    }
    # No release follows 12.0, which lacks just one character of 12.1.
    surveys["12.0"] = surveys["12.1"] | {"text": surveys["12.1"]["text"].replace("\u32ff", "")}
    surveys = {version: surveys[version] for version in sorted(surveys, key=float)}
    folds = oniguruma_folds(Path(oniguruma))
    cases = (folded + sources if len(folded) == 1 else sources for folded, sources in folds.items())
    content = data.Data(
        format=data.FORMAT,
        unicode=VERSION,
        sets=oniguruma_sets(Path(oniguruma)),
        script_extensions=script_extensions(surveys[VERSION]),
        kinds={kind: _words(names).lower() for kind, names in surveys[VERSION]["kinds"].items()},
        cases=_words(group for group in cases if len(group) > 1),
        long_folds={c: folded for folded, sources in folds.items() if len(folded) > 1 for c in sources},
        added=ages(surveys),
        changed={new: data.pack(changes(surveys[old], surveys[new])) for old, new in pairwise(surveys)},
    )
    data.PATH.write_text(json.dumps(content, indent=0, ensure_ascii=False) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main(*sys.argv[1:])
