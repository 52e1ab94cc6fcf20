import csv
import re
from xml.etree import ElementTree

import pytest
from hypothesis import given
from hypothesis import strategies as st
from saved_runs import Page, made_up_run, spoil

from pretok_bench.compare.comparison import against_baseline, between_runs
from pretok_bench.compare.gate import judge
from pretok_bench.report import charts, exports, markup, tables
from pretok_bench.report.comment import comparison_comment, diff_comment, verification_comment
from pretok_bench.report.markdown import render
from pretok_bench.results import Difference, EngineInfo, Footprint, SavedDiff
from pretok_bench.results.reproduction import (
    Recipe,
    Reproduction,
    StageInfo,
    TokenizerFile,
    VocabularyExcerpt,
)
from pretok_bench.results.verification import (
    Cause,
    CheckedModel,
    IdChange,
    LineCount,
    Scope,
    Verdict,
    Verification,
)

NASTY = [
    "a|b\\|c",
    "`x`` y",
    "<script>alert(1)</script>",
    "</summary></details><img src=x>",
    "@name #12",
    "one\n\n# two\r\n",
    "=1+1",
    "[x](http://example.com) www.example.com",
    "$\\alpha$ **b** ~~c~~ _d_ &amp;",
    "\x1b[31m\u202e\udcff",
]
OUR_TAGS = {"p", "h3", "h4", "ul", "li", "br", "strong", "em", "code", "details", "summary"}
TABLE_TAGS = {"table", "thead", "tbody", "tr", "th", "td"}
FRAGMENTS = [*"\\`|*_[]()<>!#@&;:~$-+=. \n\tax1", "www.", "http://", "---", "a.com", "amp"]


def named(text):
    run = made_up_run({"fsm": 1.0, text: 2.0}, models=[text], fixtures=[text, "plain"], workers=2)
    spoil(
        run, text, fixture=text, reason=text, difference=Difference(offset=0, expected=[text], actual=[text])
    )
    run.machine.cpu = run.machine.isa = run.commit = run.date = run.baseline = text
    run.engines[text].version = run.fixtures[text].group = run.models[text].reference = text
    run.models[text].notes = [text]
    run.memory = [Footprint(model=text, engine=text)]
    return run


@given(st.lists(st.sampled_from(FRAGMENTS), min_size=1, max_size=6).map("".join), st.booleans())
def test_any_text_shows_as_itself(text, pad):
    shown = markup.printable(text)
    cell = Page(tables.from_rows(["a", "b"], [[text, "end"]], pad=pad))
    assert cell.tables == [[["a", "b"], [shown, "end"]]] and cell.tags <= TABLE_TAGS | {"code"}
    item = Page(f"- {markup.text(text)}")
    assert item.text.strip("\n") == shown and item.tags <= {"ul", "li", "code"}


@pytest.mark.parametrize("text", NASTY)
def test_markdown(text):
    run = named(text)
    for markdown in (
        render(run),
        render(run, wide=True),
        comparison_comment(judge(against_baseline(run))),
        comparison_comment(judge(between_runs(run, run))),
        comparison_comment(judge(between_runs(made_up_run(), run))),
    ):
        page = Page(markdown)
        assert page.tags <= OUR_TAGS | TABLE_TAGS
        assert markup.printable(text) in page.text
        assert not re.search(r"[@#$|`<\x1b\u202e]", page.outside_code)


@pytest.mark.parametrize("text", NASTY)
def test_a_strangers_verification_in_a_comment(text):
    cause = Cause(summary=text, part=text, text=text, expected=[text], actual=[text], offset=0, inputs_hit=1)
    cause.remark, cause.branch = f"it treats `{text}` like `a`", text
    cause.ids = IdChange(
        text=f"{text}!", expected=[1], actual=[2], expected_pieces=[text], actual_pieces=[text]
    )
    facts = {"unicode": text, "reason": text, "stopped_in": text, "drifting_code_points": 1, "texts": 1}
    scope = Scope(engines=[text], references=[text], stopped_by=text, left_out=[text], extra_states=1)
    scope.suite.texts = 1
    stage = StageInfo(regex=text, dialect=text, behavior=text)
    recipes = {"expected": Recipe(file=TokenizerFile(location=text)), "actual": Recipe(stages=[stage])}
    excerpt = VocabularyExcerpt(vocab={f"\n```\n{text}": 1}, merges=[[text, text]])
    facts["reproduction"] = Reproduction(tokenizers_version=text, vocabulary=excerpt, space=text, **recipes)
    facts["lines"] = {text: LineCount(lines=2, changed=1), "other": LineCount()}
    found = Verification(
        command=text,
        tool_version=text,
        unicode=text,
        engines={text: EngineInfo(version=text, settings=text, build=text)},
        models={text: CheckedModel(stages=[stage], scopes=[scope, scope], notes=[text], vocabulary=text)},
        results=[
            Verdict(model=text, engine=text, status="mismatch", causes=[cause], **facts),
            Verdict(model="plain", engine=text, complete=True, **facts),
        ],
    )
    shared = {key: facts[key] for key in ("reproduction", "lines")}
    diff = SavedDiff(
        a=text, b=text, differs_in="split", notes=[text], causes=[cause], vocabulary=text, **shared
    )
    for page in map(Page, [verification_comment(found, 60_000), diff_comment(diff, 60_000)]):
        assert page.tags <= OUR_TAGS | TABLE_TAGS | {"h2", "pre"} and markup.printable(text) in page.text
        assert not re.search(r"[@#$|`<\x1b\u202e]", page.outside_code)


@pytest.mark.parametrize("text", [*NASTY, "+1", "-1", " =1", "\t=1"])
def test_csv(text):
    lines = exports.as_csv(named(text)).splitlines()
    row = list(csv.DictReader(lines))[1]
    assert len(lines) == 5
    for column in ("model", "fixture", "group", "engine", "reason"):
        assert row[column].removeprefix("'") == markup.printable(text)
        assert row[column].lstrip()[0] not in "=+-@"


def test_svg(tmp_path):
    run = made_up_run({"_first": 1.0, "<b>$x$": 2.0}, models=["../<up>"], fixtures=NASTY)
    charts.draw(run, tmp_path / "charts")
    assert {path.parent for path in tmp_path.rglob("*.*")} == {tmp_path / "charts"}
    picture = ElementTree.parse(tmp_path / "charts/up-time.svg")
    texts = {element.text for element in picture.iterfind(".//{*}text")}
    assert {markup.printable(text) for text in NASTY} | {"_first: 1.00", "<b>$x$: 2.00"} <= texts
    assert picture.find(".//{*}script") is None
