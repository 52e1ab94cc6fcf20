"""What `diff` found, as text and as JSON."""

from typing import Any

from pretok_bench import corpus
from pretok_bench.compare.models import Counterexample, ModelDiff
from pretok_bench.display import code_points, printable, visible, visible_pieces
from pretok_bench.models.formats import normalizers
from pretok_bench.report.figures import count
from pretok_bench.results.verification import Cause

_FIXTURES_NAMED = 5
_CODE_POINTS_SHOWN = 8


def as_json(diff: ModelDiff, all_causes: bool) -> dict[str, Any]:
    answer: dict[str, Any] = {"equal": diff.shortest is None}
    if diff.shortest:
        answer |= _fields(diff.shortest)
    if diff.part not in (None, "split"):
        answer["differs_in"] = diff.part
    if _normalizers_left_out(diff):
        answer["not_compared"] = ["normalizer"]
    if diff.only_ignored_differ():
        answer["but_for_ignored"] = True
    if all_causes:
        answer["causes"] = [_fields(example) | _cause_fields(cause) for example, cause in diff.causes()]
    return answer


def as_text(diff: ModelDiff, all_causes: bool) -> str:
    if not diff.shortest:
        left_out = _normalizers_left_out(diff)
        verdict = "equal splits" if left_out else "equal"
        if diff.only_ignored_differ():
            verdict += " but for the ignored characters"
        return f"{verdict}; not compared: {left_out}" if left_out else verdict
    if not all_causes:
        return f"different\n{_aligned(_rows(diff.shortest, diff.names))}"
    blocks = [_aligned(_rows(example, diff.names) + _cause_rows(cause)) for example, cause in diff.causes()]
    return "\n\n".join([f"different in {count(len(blocks), 'way')}", *blocks])


def closing_line(diff: ModelDiff) -> str:
    if diff.part == "normalizer":
        a, b = (printable(normalizers.describe(model.normalizer or ())) for model in diff.models)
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


def _cause_fields(cause: Cause | None) -> dict[str, Any]:
    if not cause:
        return {}
    return {"fixtures": cause.inputs_hit, "lines": cause.lines_hit, "code_points": cause.code_points}


def _fields(example: Counterexample) -> dict[str, Any]:
    fields = {"text": example.text, "a": example.pieces[0], "b": example.pieces[1]}
    if example.normalized is not None:
        fields["normalized"] = example.normalized
    return fields | dict(zip(("spans_a", "spans_b"), example.spans, strict=False))


def _rows(example: Counterexample, names: tuple[str, str]) -> list[tuple[str, str]]:
    rows = [("text", visible(example.text)), ("code points", code_points(example.text))]
    if example.normalized is not None:
        rows.append(("normalized", visible(example.normalized)))
    for side, name in enumerate(names):
        shown = visible_pieces(example.pieces[side])
        if example.spans and example.spans[side]:
            shown += "  at bytes " + " ".join(f"{start}..{end}" for start, end in example.spans[side])
        rows.append((printable(name), shown))
    return rows


def _cause_rows(cause: Cause | None) -> list[tuple[str, str]]:
    if not cause:
        return []
    rows = []
    if others := "".join(chr(code) for code in cause.code_points if chr(code) not in (cause.text or "")):
        shown = code_points(others[:_CODE_POINTS_SHOWN])
        rows.append(("also with", f"{shown} …" if len(others) > _CODE_POINTS_SHOWN else shown))
    hits = f"{cause.inputs_hit} of {len(corpus.fixtures())} fixtures"
    rows.append(("hits", f"{hits}, in {count(cause.lines_hit, 'line')}" if cause.lines_hit else hits))
    return rows


def _aligned(rows: list[tuple[str, str]]) -> str:
    width = max(len(heading) for heading, _ in rows)
    return "\n".join(f"{heading:{width}}  {value}" for heading, value in rows)
