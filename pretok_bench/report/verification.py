"""What `verify` found, as Markdown."""

from collections.abc import Sequence

from pretok_bench.report import markup, tables
from pretok_bench.report.causes import SHOWN_CHARACTERS, CauseList, changed_lines, some_code_points
from pretok_bench.report.figures import BLANK, count, size
from pretok_bench.report.markup import bullets, names, paragraphs
from pretok_bench.report.notices import provenance
from pretok_bench.results.reproduction import StageInfo
from pretok_bench.results.verification import CheckedModel, Scope, Verdict, Verification

DRIFT = "Unicode version drift"

_SHOWN_INPUTS = 3


def render(found: Verification) -> str:
    models = dict.fromkeys(verdict.model for verdict in found.results)
    return paragraphs([*(render_model(found, model) for model in models), render_summary(found)])


def render_model(found: Verification, model: str) -> str:
    verdicts = [verdict for verdict in found.results if verdict.model == model]
    rows = [(each.engine, result(each), _detail(found, each)) for each in verdicts]
    title = f"## {markup.text(model)}{', as written' if found.as_written else ''}"
    blocks = [title, tables.from_rows(("engine", "result", "detail"), rows)]
    checked = found.models.get(model)
    if checked and any(result(each) != "unsupported" for each in verdicts):
        blocks += [_scope(scope, verdicts, len(checked.scopes) > 1) for scope in checked.scopes]
        blocks.append(bullets([*map(_stage, checked.stages), *map(markup.text, checked.notes)]))
    for verdict in verdicts:
        if verdict.causes:
            blocks += [f"### {markup.text(verdict.engine)}", render_causes(found, verdict)]
    return paragraphs(blocks)


def render_summary(found: Verification) -> str:
    """A matrix if there are several models; then the versions and the command."""
    by_model: dict[str, dict[str, Verdict]] = {}
    for verdict in found.results:
        by_model.setdefault(verdict.model, {})[verdict.engine] = verdict
    blocks = []
    if len(by_model) > 1:
        engines = [*dict.fromkeys(verdict.engine for verdict in found.results)]
        rows = [[model, *(_cell(row.get(name)) for name in engines)] for model, row in by_model.items()]
        blocks += ["## All models", tables.from_rows(("model", *engines), rows)]
    tool = f"pretok-bench {found.tool_version} with Unicode {found.unicode}"
    return paragraphs([*blocks, provenance(tool, found.engines, found.command)])


def render_causes(found: Verification, verdict: Verdict) -> str:
    inputs = _inputs(found, _scope_of(found, verdict).input_count)
    vocabulary = found.models.get(verdict.model, CheckedModel()).vocabulary
    listed = CauseList(verdict.causes, ("right", verdict.engine), inputs, has_vocabulary=bool(vocabulary))
    share = changed_lines(verdict.lines, inputs, vocabulary) if verdict.lines else ""
    return paragraphs([share, listed.render(found.all_causes), listed.how_to_reproduce(verdict.reproduction)])


def headline(found: Verification) -> str:
    """The whole run in one line."""
    failing = [verdict for verdict in found.results if found.fails(verdict)]
    checked = [verdict for verdict in found.results if verdict.texts and not verdict.is_reference]
    if not (shown := failing or checked):
        return "⚠️ **Verify checked nothing.**"
    which = f"{names(each.engine for each in shown)} on {names(each.model for each in shown)}"
    if failing:
        if causes := sum(len(verdict.causes) for verdict in failing):
            which += f", with {count(causes, 'cause')}"
        if changing := sum(bool(cause.ids) for verdict in failing for cause in verdict.causes):
            which += (
                f". Token ids change through {changing:,} of them" if causes > 1 else ". It changes token ids"
            )
        return f"❌ **Verify fails:** {which}."
    if cut_short := [verdict for verdict in checked if not verdict.complete]:
        least = min(cut_short, key=lambda verdict: verdict.texts)
        extent = "It checked" if len(checked) == 1 else "The least checked got"
        return f"✅ **Verify passes, as far as it checked:** {which}. {extent} {_coverage(found, least)}."
    return f"✅ **Verify passes:** {which}."


def result(verdict: Verdict) -> str:
    if verdict.status != "ok":
        return verdict.status
    if not (verdict.texts or verdict.complete or verdict.is_reference):
        return "not checked"
    return DRIFT if verdict.drifting_code_points else "ok"


def _coverage(found: Verification, verdict: Verdict) -> str:
    """How much of a run that was cut short the engine went through."""
    scope = _scope_of(found, verdict)
    texts = count(verdict.texts, "text")
    if not scope.parts_planned:
        return texts
    inputs_done = scope.inputs_planned - scope.inputs_left_out
    parts_done = scope.parts_planned - (len(scope.left_out) - scope.inputs_left_out)
    return (
        f"{texts}, which finish {inputs_done:,} of {_inputs(found, scope.inputs_planned)} "
        f"and {parts_done} of the suite's {count(scope.parts_planned, 'part')}"
    )


def _scope_of(found: Verification, verdict: Verdict) -> Scope:
    scopes = found.models[verdict.model].scopes if verdict.model in found.models else []
    return next((scope for scope in scopes if verdict.engine in scope.engines), Scope())


def _inputs(found: Verification, number: int) -> str:
    return count(number, "input" if found.own_inputs else "fixture")


def drift(found: Verification, verdict: Verdict) -> str:
    drifting = count(verdict.drifting_code_points, "code point")
    versions = [version for version in (verdict.unicode, found.unicode) if version]
    # By length first, so that 9.0 comes before 16.0.
    older = min(versions, key=lambda version: (len(version), version), default="")
    examples = some_code_points(verdict.drift_examples, 2)
    follows = f"; it follows Unicode {verdict.unicode}" if verdict.unicode else ""
    return f"{drifting} assigned or changed after Unicode {older.removesuffix('.0')} ({examples}){follows}"


def _cell(verdict: Verdict | None) -> str:
    if verdict is None:
        return BLANK
    word = result(verdict)
    if verdict.status == "ok" and verdict.texts:
        word = "ok" if verdict.complete else "ok as far as checked"
        word += f", on Unicode {verdict.unicode}" if verdict.drifting_code_points else ""
    texts = [cause.text for cause in verdict.causes[:3] if cause.text and len(cause.text) <= SHOWN_CHARACTERS]
    return markup.Markdown(f"{markup.text(word)}: {markup.pieces(texts)}") if texts else word


def _stage(stage: StageInfo) -> str:
    how = [stage.dialect]
    if stage.behavior != "isolated":
        how.append(stage.behavior)
    if stage.invert:
        how.append("inverted")
    if stage.prefix:
        how.append(f"with the prefix {stage.prefix}")
    return f"regex ({markup.text(', '.join(how))}): {markup.code(stage.regex)}"


def _scope(scope: Scope, verdicts: Sequence[Verdict], is_one_of_several: bool) -> str:
    tallies = [("the inputs", scope.inputs), ("the suite", scope.suite)]
    checked = " and ".join(
        f"{name} ({count(tally.texts, 'text')}, {size(tally.bytes)})"
        for name, tally in tallies
        if tally.texts
    )
    references = markup.text(", then ".join(scope.references))
    sentences = [
        f"Checked on {checked} against the splits of {references}." if checked else "Nothing was checked."
    ]
    if is_one_of_several:
        sentences.insert(0, f"For {markup.text(', '.join(scope.engines))}:")
    if scope.stopped_by:
        sentences.append(f"Stopped by {markup.text(scope.stopped_by)}.")
    if scope.left_out:
        parts = scope.left_out
        if scope.inputs_left_out > _SHOWN_INPUTS:
            parts = [f"all or part of {scope.inputs_left_out:,} inputs", *parts[scope.inputs_left_out :]]
        sentences.append(f"Left out: {', '.join(map(markup.text, parts))}.")
    ran = [each for each in verdicts if each.engine in scope.engines and each.status != "unsupported"]
    finished = [each.engine for each in ran if each.complete and not each.is_reference]
    if scope.extra_states is not None and finished:
        extra = count(scope.extra_states, "state")
        sentences.append(
            f"The suite is complete for splitters with the model's classes and up to {extra} more."
        )
        if not all(each.complete for each in ran):
            sentences.append(f"Only {markup.text(', '.join(finished))} finished it.")
    return " ".join(sentences)


def _detail(found: Verification, verdict: Verdict) -> str:
    details = []
    if verdict.is_reference:
        details.append("gave the right splits, so nothing checked it")
    if verdict.wrong_texts:
        details.append(f"{count(verdict.wrong_texts, 'text')} split wrongly")
    if verdict.reason:
        details.append(verdict.reason)
    if verdict.stopped_in:
        details.append(f"stopped in {verdict.stopped_in}")
    elif verdict.status == "ok" and verdict.texts and not verdict.complete:
        details.append(f"as far as checked: {_coverage(found, verdict)}")
    elif result(verdict) == "not checked":
        details.append("the run ended before it had split a batch")
    if verdict.drifting_code_points:
        details.append(("" if result(verdict) == DRIFT else f"{DRIFT} on ") + drift(found, verdict))
    if found.engine(verdict.engine).approximate and verdict.status != "unsupported":
        details.append("approximate, so no part of the exit status")
    return "; ".join(details)
