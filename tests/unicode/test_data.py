"""The shipped data against the standard's own counts, Python's tables and those of `regex`."""

import unicodedata

import pytest
import regex

from pretok_bench import unicode
from pretok_bench.unicode import data, properties, sets, versions
from pretok_bench.unicode.charset import ANY, CharSet

PYTHON_VERSION = unicodedata.unidata_version.removesuffix(".0")


def characters_of(version):
    return versions.assigned_by(version) - sets.union("Co", "Cc")


def test_the_file_states_its_format_and_version():
    assert (data.load()["format"], data.load()["unicode"]) == (data.FORMAT, unicode.VERSION)


def test_every_stored_set_is_in_normal_form():
    for table in ("sets", "script_extensions", "added", "changed"):
        for packed in data.load()[table].values():
            assert data.pack(CharSet.from_ranges(data.unpack(packed).ranges)) == packed


@pytest.mark.parametrize(
    ("version", "count"),
    [("8.0", 120_672), ("12.0", 137_928), ("15.1", 149_813), ("16.0", 154_998), ("17.0", 159_801)],
)
def test_each_version_has_the_characters_that_the_standard_counts(version, count):
    assert len(characters_of(version)) == count


def test_ages_cover_what_is_assigned_once():
    assert versions.assigned_by(unicode.VERSION) == ~sets.unassigned()
    total = sum(len(versions.added_in(version)) for version in versions.VERSIONS)
    assert total == len(versions.assigned_by(versions.VERSIONS[-1]))
    codes = (0x61, 0x20AC, 0x2EBF0, 0x088F, 0x0378)
    ages = [
        [version for version in versions.VERSIONS if code in versions.added_in(version)] for code in codes
    ]
    assert ages == [["1.1"], ["2.1"], ["15.1"], ["17.0"], []]


def test_drift_reaches_both_ways():
    assert not versions.drift(unicode.VERSION)
    assert 0x2EBF0 in versions.drift("15.0") - versions.drift("15.1")
    assert 0x0295 in versions.drift("17.0") - versions.drift("8.0")


def test_python_differs_only_by_its_drift():
    shared = (ANY - versions.drift(PYTHON_VERSION)) - sets.union("Cn", "Co")
    for name in sets.CATEGORY_NAMES.values():
        if len(name) == 2 and name != "LC":
            assert {unicodedata.category(chr(code)) for code in sets.union(name) & shared} <= {name}
    text = "".join(map(chr, shared))
    folded = [sets.fold_fully(character) for character in text]
    assert folded == [character.casefold() for character in text]


def test_the_category_of_a_code_point():
    codes = (0x41, 0x295, 0x1171E, 0x378, 0xD800)
    assert [sets.category_of(code) for code in codes] == ["Lu", "Ll", "Mc", "Cn", "Cs"]


@pytest.mark.parametrize("script", ["Han", "Hira", "Thai"])
def test_script_extensions(script):
    ours = properties.look_up("scx", script, ()).members
    assert sets.named(script) <= ours != sets.named(script)
    assert regex.fullmatch(rf"\p{{scx={script}}}+", "".join(map(chr, ours)))
