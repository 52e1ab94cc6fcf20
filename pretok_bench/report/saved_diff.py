"""What `diff` found, as Markdown for a bug report or a pull request."""

from pretok_bench.report import markup
from pretok_bench.report.causes import NONE_FOUND, CauseList, changed_lines
from pretok_bench.report.figures import count
from pretok_bench.report.notices import provenance
from pretok_bench.results.diff import SavedDiff

_WAYS = {
    "split": "split some texts differently",
    "prefix": "put different prefixes before a text",
    "normalizer": "normalize some texts differently",
}


def render(found: SavedDiff) -> str:
    return markup.paragraphs([headline(found), details(found)])


def headline(found: SavedDiff) -> str:
    both = f"{markup.name(found.a)} and {markup.name(found.b)}"
    if not found.differs_in:
        return (
            f"✅ **Equal splits:** {both} cut every text alike, with the limits below."
            if found.notes
            else f"✅ **Equal:** {both} cut every text alike."
        )
    if any(cause.ids for cause in found.causes):
        return f"❌ **Token ids change:** {both} {_WAYS[found.differs_in]}."
    ending = f"; {NONE_FOUND}" if found.vocabulary else ""
    return f"❌ **Different:** {both} {_WAYS[found.differs_in]}{ending}."


def details(found: SavedDiff) -> str:
    inputs = count(len(found.lines), "input" if found.own_inputs else "fixture")
    fixtures = count(found.fixture_count, "fixture")
    listed = CauseList(found.causes, (found.a, found.b), fixtures, has_vocabulary=bool(found.vocabulary))
    blocks = [
        changed_lines(found.lines, inputs, found.vocabulary) if found.lines else "",
        listed.render(found.all_causes),
        listed.how_to_reproduce(found.reproduction),
        *(f"Note: {markup.remark(note)}." for note in found.notes),
        provenance(f"pretok-bench {found.tool_version}", {}, found.command),
    ]
    return markup.paragraphs(blocks)
