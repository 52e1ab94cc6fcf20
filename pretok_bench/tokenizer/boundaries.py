"""Where a normalizer treats the two sides of a cut separately, and which characters then meet at the cut.

The sets may be too large, which only costs cuts. Each keeps the character itself, as a tokenizer whose
Unicode is older than ours leaves it alone.
"""

import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import cache, lru_cache
from typing import Any

from pretok_bench.errors import UnsupportedError
from pretok_bench.models.formats.normalizers import FORMS, Step, literal_replacement
from pretok_bench.unicode import sets
from pretok_bench.unicode.charset import ANY, CharSet

_NOTHING = CharSet()
_SPACE = CharSet.of(" ")
_HAN_BLOCKS = CharSet.from_ranges([(0x3400, 0xA000), (0xF900, 0xFB00), (0x20000, 0x30000)])
# The Unicode of tokenizers still has these as marks.
_FORMER_MARKS = CharSet.of("\u1cf2\u1cf3")


@dataclass(frozen=True, eq=False)
class Edge:
    """What one step does to the character on one side of a cut."""

    barred: CharSet = _NOTHING
    """With one of these there, the step may act across the cut."""
    changed: CharSet = _NOTHING
    results: Callable[[CharSet], CharSet] = lambda members: _NOTHING
    """What may stand there in place of some of the `changed`."""
    replaced: CharSet = _NOTHING
    """Those of the `changed` that never stay."""


def normalized_edge(edges: Iterable[Edge], members: CharSet) -> CharSet | None:
    """What may stand beside the cut after all steps. None if the cut may not be a boundary."""
    for edge in edges:
        if members & edge.barred:
            return None
        if members & edge.changed:
            members = _changed_by(edge, members)
    return members


# Many characters may become the same large set, which the later steps then get.
@lru_cache(maxsize=64)
def _changed_by(edge: Edge, members: CharSet) -> CharSet:
    return (members - edge.replaced) | edge.results(members & edge.changed)


def edges_of(step: Step) -> list[tuple[Edge, Edge]]:
    """Before the cut and after it, for each part of the step."""
    white_space, marks = sets.union("White_Space"), sets.union("M") | _FORMER_MARKS
    if replacement := literal_replacement(step):
        old, new = map(CharSet.of, replacement)
        if all(len(text) == 1 for text in replacement):
            return [(Edge(changed=old, results=lambda _: new, replaced=old),) * 2]
        return [_removing(old)]
    match step["type"]:
        case form if form in FORMS:
            return [_form_edges(form)]
        case "Lowercase":
            return [_lowercase_edges()]
        case "StripAccents":
            return [_removing(marks | _unknown())]
        case "Strip":
            last, first = (
                white_space if step.get(side) else _NOTHING for side in ("strip_right", "strip_left")
            )
            return [(Edge(barred=last), Edge(barred=first))]
        case "BertNormalizer":
            controls = (sets.union("C") | CharSet.of("\ufffd")) - CharSet.of("\t\n\r")
            spacing = Edge(changed=white_space | _HAN_BLOCKS, results=lambda _: _SPACE)
            parts = [_removing(controls), (spacing, spacing)]
            if step.get("strip_accents"):
                parts += [_form_edges("NFD"), _removing(marks)]
            return [*parts, _lowercase_edges()] if step.get("lowercase") else parts
    kind = "Replace of a regex" if step["type"] == "Replace" else step["type"]
    raise UnsupportedError(f"we cannot tell where its normalizer ({kind}) acts across a cut")


def _removing(members: CharSet) -> tuple[Edge, Edge]:
    """For a step that acts only on runs of these. Anything may end up before the cut."""
    return Edge(changed=members, results=lambda _: ANY), Edge(barred=members)


@cache
def _lowercase_edges() -> tuple[Edge, Edge]:
    lower = {each: each.lower() for each in map(chr, sets.union("Changes_When_Lowercased"))}
    lasts, firsts = ({each: text[side] for each, text in lower.items()} for side in (-1, 0))
    return _mapping(lasts, loose=_unknown()), _mapping(firsts, barred=_unknown())


@cache
def _form_edges(form: Any) -> tuple[Edge, Edge]:
    """UAX #15: there is a boundary before a character that begins with a starter which joins no other."""
    decomposing: Any = "NFKD" if "K" in form else "NFD"
    decomposed = {each: unicodedata.normalize(decomposing, each) for each in map(chr, _decomposable())}
    composites: dict[str, str] = defaultdict(str)
    joining = {each for each in map(chr, sets.union("M")) if unicodedata.combining(each)}
    for each, parts in decomposed.items():
        if form.endswith("C") and len(parts) > 1 and unicodedata.is_normalized(form, each):
            composites[parts[0]] += each
            joining.update(parts[1:])
    attached = CharSet.of("".join(joining | {each for each in decomposed if decomposed[each][0] in joining}))
    lasts = {each: unicodedata.normalize(form, each)[-1] for each in decomposed}
    firsts = composites | {
        each: parts[0] + composites.get(parts[0], "") for each, parts in decomposed.items()
    }
    return _mapping(lasts, loose=attached | _unknown()), _mapping(firsts, barred=attached | _unknown())


def _mapping(results: Mapping[str, str], barred: CharSet = _NOTHING, loose: CharSet = _NOTHING) -> Edge:
    """Of the `loose` characters, we know only that they do not become white space."""
    mapped, visible = CharSet.of("".join(results)), ~sets.union("White_Space")

    def of(members: CharSet) -> CharSet:
        found = CharSet.of("".join(results[chr(code)] for code in members & mapped))
        return found | visible if members & loose else found

    return Edge(barred, mapped | loose, of)


@cache
def _decomposable() -> CharSet:
    assigned = map(chr, ~sets.union("Cn", "Co"))
    return CharSet.of("".join(each for each in assigned if not unicodedata.is_normalized("NFKD", each)))


@cache
def _unknown() -> CharSet:
    """A tokenizer's Unicode may be newer than ours or Python's."""
    assigned = map(chr, ~sets.union("Cn", "Co"))
    return sets.unassigned() | CharSet.of("".join(c for c in assigned if unicodedata.category(c) == "Cn"))
