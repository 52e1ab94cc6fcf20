"""What `diff` found, as text, as JSON and as a result to be saved."""

import json
from typing import Any

from pretok_bench import corpus
from pretok_bench.compare.models import Counterexample, ModelDiff
from pretok_bench.diagnose.recipes import reproduction_of
from pretok_bench.diagnose.wording import quoted
from pretok_bench.display import code_points, printable, visible, visible_pieces
from pretok_bench.models.formats import normalizers
from pretok_bench.report import markup, saved_diff
from pretok_bench.report.causes import NONE_FOUND, changed_lines, shown_ids
from pretok_bench.report.figures import count
from pretok_bench.results.diff import SavedDiff
from pretok_bench.results.verification import Cause, IdChange
from pretok_bench.tokenizer.vocabulary import NO_VOCABULARY, has_vocabulary
from pretok_bench.version import __version__

Rows = list[tuple[str, str]]

NOT_COMPARED = "vocabularies and added tokens were not compared"

_FIXTURES_NAMED = 5
_CODE_POINTS_SHOWN = 8


def render(diff: ModelDiff, output_format: str, all_causes: bool, command: str) -> str:
    inputs, table = {}, ""
    if diff.input_effects:
        from pretok_bench.report import effects  # Start-up cost: it brings in Arrow.

        vocabulary = diff.id_effects.vocabulary.name if diff.id_effects else ""
        inputs = {"inputs": effects.as_json(diff.input_effects, bool(vocabulary))}
        table = effects.render(diff.input_effects, *diff.names, vocabulary)
    if output_format == "json":
        return json.dumps(as_json(diff, all_causes) | inputs)
    if output_format == "markdown":
        return markup.paragraphs([saved_diff.render(as_saved(diff, all_causes, command)), table])
    return markup.paragraphs([as_text(diff, all_causes), table, _closing_lines(diff)])


def as_json(diff: ModelDiff, all_causes: bool) -> dict[str, Any]:
    answer: dict[str, Any] = {"equal": diff.shortest is None}
    if diff.shortest:
        answer |= _fields(diff.shortest)
    if diff.id_effects:
        answer |= _id_fields(diff.id_change)
    if lines := diff.fixture_lines():
        answer["fixtures"] = [
            {"fixture": name, "lines": each.lines, "changed_lines": each.changed}
            for name, each in lines.items()
        ]
    if diff.part not in (None, "split"):
        answer["differs_in"] = diff.part
    if _normalizers_left_out(diff):
        answer["not_compared"] = ["normalizer"]
    if diff.only_ignored_differ():
        answer["but_for_ignored"] = True
    if all_causes:
        answer["causes"] = [
            _fields(example) | _cause_fields(diff, example, cause) for example, cause in diff.causes
        ]
    return answer


def as_text(diff: ModelDiff, all_causes: bool) -> str:
    if not diff.shortest:
        left_out = _normalizers_left_out(diff)
        verdict = "equal splits" if left_out else "equal"
        if diff.only_ignored_differ():
            verdict += " but for the ignored characters"
        return f"{verdict}; not compared: {left_out}" if left_out else verdict
    if all_causes:
        blocks = [_aligned(_cause_rows(diff, example, cause)) for example, cause in diff.causes]
        return "\n\n".join([f"different in {count(len(blocks), 'way')}", *blocks])
    return f"different\n{_aligned(_with_ids(diff, diff.id_change, diff.shortest))}"


def as_saved(diff: ModelDiff, all_causes: bool, command: str) -> SavedDiff:
    input_lines = diff.input_lines()
    saved = SavedDiff(
        command=command,
        tool_version=__version__,
        a=diff.names[0],
        b=diff.names[1],
        differs_in=diff.part,
        notes=_limits(diff),
        causes=[cause.model_copy(update=_in_their_names(diff, cause)) for _, cause in diff.causes],
        all_causes=all_causes,
        fixture_count=len(corpus.fixtures()),
        lines=input_lines or diff.fixture_lines(),
        own_inputs=bool(input_lines),
    )
    if effects := diff.id_effects:
        saved.vocabulary = effects.vocabulary.name
        if diff.id_change:
            saved.reproduction = reproduction_of(diff.id_change, effects.vocabulary, *diff.models)
    return saved


def _closing_lines(diff: ModelDiff) -> str:
    """Under the text. The tables of the inputs take the place of what is known of the fixtures."""
    if not diff.shortest:
        return ""
    lines = ["--vocab would show whether token ids change."] if _lacks_vocabulary(diff) else []
    if left_out := _normalizers_left_out(diff):
        lines.append(f"Not compared: {left_out}. The example shows the splits alone.")
    if diff.input_effects and diff.part == "prefix":
        lines.append("Their prefixes differ. The counts of pieces show that only where it moves a cut.")
    if not diff.input_effects:
        if diff.id_effects and (counts := diff.fixture_lines()):
            lines.append(changed_lines(counts, "the fixtures", diff.id_effects.vocabulary.name, printable))
        lines.append(_pieces_line(diff))
    return "\n".join(lines)


def _lacks_vocabulary(diff: ModelDiff) -> bool:
    return not (diff.id_effects or any(map(has_vocabulary, diff.models)))


def _limits(diff: ModelDiff) -> list[str]:
    """What a reader of the Markdown must know of the verdict."""
    notes = [f"not compared: {left_out}"] if (left_out := _normalizers_left_out(diff)) else []
    if diff.only_ignored_differ():
        notes.append("they differ on the ignored characters")
    if not diff.shortest and any(map(has_vocabulary, diff.models)):
        notes.append(NOT_COMPARED)
    if diff.shortest and not diff.id_effects:
        notes.append(NO_VOCABULARY if _lacks_vocabulary(diff) else "the vocabulary could not be run")
    return notes


def _pieces_line(diff: ModelDiff) -> str:
    if diff.part == "normalizer":
        a, b = (printable(normalizers.describe(model.normalizer or ())) for model in diff.models)
        if diff.models[0].normalizer == diff.models[1].normalizer:
            return "Their Metaspace steps do not write the same for a space. --raw compares only the splits."
        if a == b:
            return f"Their normalizers ({a}) have different settings. --raw compares only the splits."
        return f"Their normalizers are not the same: ({a}) and ({b}). --raw compares only the splits."
    if diff.part == "prefix":
        a, b = (model.prefix.describe() if model.prefix else "none" for model in diff.models)
        return f"Their prefixes differ, and are shown in the pieces. The first adds {a}, and the second {b}."
    names, total = diff.differing_fixtures(), len(corpus.fixtures())
    line = f"{len(names)} of {total} bundled fixtures {'differs' if len(names) == 1 else 'differ'}"
    if 0 < len(names) < total:
        line += f": {', '.join(names[:_FIXTURES_NAMED])}"
        if len(names) > _FIXTURES_NAMED:
            line += f" and {len(names) - _FIXTURES_NAMED} more"
    return f"{line}. --input measures your own text."


def _normalizers_left_out(diff: ModelDiff) -> str:
    return " and ".join(
        f"the normalizer of {printable(name)} ({printable(normalizers.describe(model.normalizer))})"
        for name, model in zip(diff.names, diff.models, strict=True)
        if model.normalizer and not diff.are_whole
    )


def _in_their_names(diff: ModelDiff, cause: Cause) -> dict[str, str]:
    """A cause speaks of "the model" and of what the other side does."""
    if "; the model " not in cause.summary:
        return {}
    a, b = (quoted(name, limit=markup.MAX_NAME) for name in diff.names)
    return {
        "summary": f"{b} " + cause.summary.replace("; the model ", f"; {a} "),
        "remark": cause.remark.replace("the model", a),
    }


def _id_fields(change: IdChange | None) -> dict[str, Any]:
    return {"ids": change and {"text": change.text, "a": change.expected, "b": change.actual}}


def _cause_fields(diff: ModelDiff, example: Counterexample, cause: Cause) -> dict[str, Any]:
    fields = _id_fields(cause.ids) if diff.id_effects else {}
    if example.is_of_split:
        fields |= {"fixtures": cause.inputs_hit, "lines": cause.lines_hit, "code_points": cause.code_points}
    return fields


def _fields(example: Counterexample) -> dict[str, Any]:
    fields = {"text": example.text, "a": example.pieces[0], "b": example.pieces[1]}
    if example.normalized is not None:
        fields["normalized"] = example.normalized
    return fields | dict(zip(("spans_a", "spans_b"), example.spans, strict=False))


def _rows(example: Counterexample, names: tuple[str, str]) -> Rows:
    rows = [("text", visible(example.text)), ("code points", code_points(example.text))]
    if example.normalized is not None:
        rows.append(("normalized", visible(example.normalized)))
    for side, name in enumerate(names):
        shown = visible_pieces(example.pieces[side])
        if example.spans and example.spans[side]:
            shown += "  at bytes " + " ".join(f"{start}..{end}" for start, end in example.spans[side])
        rows.append((printable(name), shown))
    return rows


def _with_ids(diff: ModelDiff, change: IdChange | None, example: Counterexample) -> Rows:
    """The rows of an example, after those of a text whose ids differ."""
    rows = _rows(example, diff.names)
    if not change:
        return [*rows, ("ids", NONE_FOUND)] if diff.id_effects else rows
    first = [("ids change on", visible(change.text)), ("code points", code_points(change.text))]
    sides = zip(diff.names, (change.expected_pieces, change.actual_pieces), shown_ids(change), strict=True)
    first += [(printable(name), f"{visible_pieces(pieces)}  {ids}") for name, pieces, ids in sides]
    return first if change.text == example.text else [*first, ("shortest text", rows[0][1]), *rows[1:]]


def _cause_rows(diff: ModelDiff, example: Counterexample, cause: Cause) -> Rows:
    rows = _with_ids(diff, cause.ids, example)
    if not example.is_of_split:
        return rows
    if others := "".join(chr(code) for code in cause.code_points if chr(code) not in (cause.text or "")):
        shown = code_points(others[:_CODE_POINTS_SHOWN])
        rows.append(("also with", f"{shown} …" if len(others) > _CODE_POINTS_SHOWN else shown))
    hits = f"{cause.inputs_hit} of {len(corpus.fixtures())} fixtures"
    rows.append(("hits", f"{hits}, in {count(cause.lines_hit, 'line')}" if cause.lines_hit else hits))
    return rows


def _aligned(rows: Rows) -> str:
    width = max(len(heading) for heading, _ in rows)
    return "\n".join(f"{heading:{width}}  {value}" for heading, value in rows)
