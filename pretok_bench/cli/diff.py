"""`pretok-bench diff`."""

import json
import re
import sys
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from pretok_bench import corpus
from pretok_bench.cli.job_options import job_options, open_runner, progress
from pretok_bench.cli.options import (
    all_causes_option,
    charts_option,
    check_dialect_is_used,
    dialect_option,
    file_options,
    resolve_inputs,
    show_notes,
    splitter_of,
)
from pretok_bench.display import code_points, printable, visible, visible_pieces
from pretok_bench.errors import UnsupportedError, needing
from pretok_bench.loading import load_model
from pretok_bench.models.chain import Model
from pretok_bench.tables import compiler
from pretok_bench.unicode.charset import ANY, CODE_POINT_LIMIT, CharSet

if TYPE_CHECKING:
    from pretok_bench.automata.marked import MarkedDfa
    from pretok_bench.census.effects import Effect

_FIXTURES_NAMED = 5
_HEX = "([0-9A-Fa-f]{1,6})"
_IGNORED = re.compile(
    rf"U\+{_HEX}(?:-U\+{_HEX})?,?|\\u\{{{_HEX}\}}|\\p\{{([^}}]*)\}}|\\([nrt\\])|(.)", re.DOTALL
)
_ESCAPES = {"n": "\n", "r": "\r", "t": "\t", "\\": "\\"}


def _characters(ctx: click.Context, param: click.Parameter, values: Sequence[str]) -> CharSet:
    from pretok_bench.unicode import sets

    found = []
    for first, last, code, name, escape, plain in (
        item for value in values for item in _IGNORED.findall(value)
    ):
        if first or code:
            low, high = int(first or code, 16), int(last or first or code, 16)
            if not low <= high < CODE_POINT_LIMIT:
                raise click.BadParameter(f"U+{low:04X} to U+{high:04X} is no range of code points")
            found.append(CharSet.from_ranges([(low, high + 1)]))
        elif escape or plain:
            found.append(CharSet.of(plain or _ESCAPES[escape]))
        elif (members := sets.named(name)) is not None:
            found.append(members)
        else:
            raise click.BadParameter(f"{name!r} is no Unicode property")
    ignored = CharSet.union(found)
    if ignored == ANY:
        raise click.BadParameter("that is every character, so no text is left to compare")
    return ignored


@click.command("diff")
@click.argument("a")
@click.argument("b")
@all_causes_option
@click.option(
    "--ignore",
    "ignored",
    metavar="CHARS",
    multiple=True,
    callback=_characters,
    help=r"Leave out texts with these characters. U+017F, U+0080-U+10FFFF, \p{Cn} and \n work too.",
)
@dialect_option
@file_options
@charts_option
@job_options
@click.option(
    "--format",
    "form",
    type=click.Choice(["text", "json"]),
    default="text",
    show_default=True,
    help="What to print.",
)
def command(
    a: str,
    b: str,
    all_causes: bool,
    ignored: CharSet,
    dialect: str | None,
    input_paths: Sequence[str],
    field: str | None,
    as_text: bool,
    errors: str,
    charts: Path | None,
    jobs: int,
    scheduler: str | None,
    form: str,
) -> None:
    """Decide whether two models split every text alike.

    A and B are what --model takes, such as gpt2 or 'regex:\\w+'. Prints "equal", or a shortest text that they
    split differently and exits with 1. With --input, also shows what the difference does to that text.
    """
    from pretok_bench.automata.equivalence import shortest_difference

    check_dialect_is_used((a, b), dialect)
    if not input_paths and (charts or field is not None or as_text or jobs > 1 or scheduler is not None):
        raise click.UsageError("--charts, --field, --as-text, --jobs and --scheduler go with --input")
    models = [load_model(a, dialect), load_model(b, dialect)]
    sources = resolve_inputs(input_paths, field, errors, as_text, is_total=True) if input_paths else []
    draw = _chart_painter(charts) if charts else None
    first, second = (_automaton(spec, model) for spec, model in zip((a, b), models, strict=True))
    for model in models:
        show_notes(model)
    text = shortest_difference(first, second, ignored=ignored)
    answer: dict[str, Any] = {"equal": text is None}
    if text is not None:
        answer |= _difference(text, first, second)
    elif ignored and shortest_difference(first, second) is not None:
        answer["but_for_ignored"] = True
    if all_causes:
        answer["causes"] = [] if text is None else _kinds(first, second, ignored)

    shown = _as_text(answer, a, b)
    if sources:
        from pretok_bench.report.effects import as_json, render

        effects = _effects(models, sources, jobs, scheduler)
        answer["inputs"] = as_json(effects)
        shown += "\n\n" + render(effects, a, b)
        if draw:
            draw(effects, a, b)
    elif text is not None and form == "text":
        shown += "\n\n" + _fixtures_line(first, second, ignored)
    click.echo(json.dumps(answer) if form == "json" else shown)
    if text is not None:
        sys.exit(1)


def _effects(
    models: Sequence[Model], sources: Sequence[corpus.Source], jobs: int, scheduler: str | None
) -> "dict[str, Effect]":
    from pretok_bench.census.effects import effects_on

    a, b = map(splitter_of, models)
    runner = open_runner(jobs, scheduler, sources)
    with progress(sources) as on_bytes:
        effects = effects_on(sources, a, b, runner, on_bytes)
    if not any(effect.size_bytes for effect in effects.values()):
        raise sources[0].empty_error()
    return effects


def _chart_painter(folder: Path) -> "Callable[[dict[str, Effect], str, str], None]":
    """Refuses now what would otherwise fail once the whole corpus has been read."""
    with needing("--charts", "matplotlib"):
        from pretok_bench.report import effect_chart
    effect_chart.claim(folder)
    return partial(effect_chart.draw, folder=folder)


def _fixtures_line(first: "MarkedDfa", second: "MarkedDfa", ignored: CharSet) -> str:
    from pretok_bench.diagnose.differences import differing_fixtures

    names, total = [name for name, _ in differing_fixtures(first, second, ignored)], len(corpus.fixtures())
    listed = f": {', '.join(names[:_FIXTURES_NAMED])}" * (0 < len(names) < total)
    others = f" and {len(names) - _FIXTURES_NAMED} more" * (_FIXTURES_NAMED < len(names) < total)
    verb = "differs" if len(names) == 1 else "differ"
    return f"{len(names)} of {total} bundled fixtures {verb}{listed}{others}. --input measures your own text."


def _automaton(spec: str, model: Model) -> "MarkedDfa":
    try:
        return compiler.marked_dfa(model.stages)
    except UnsupportedError as error:
        raise UnsupportedError(f"cannot decide, as {spec} has no automaton: {error}") from None


def _kinds(first: "MarkedDfa", second: "MarkedDfa", ignored: CharSet) -> list[dict[str, Any]]:
    from pretok_bench.diagnose.differences import kinds_of_difference

    return [
        _difference(cause.text or "", first, second)
        | {"fixtures": cause.inputs_hit, "lines": cause.lines_hit, "code_points": cause.code_points}
        for cause in kinds_of_difference(first, second, ignored)
    ]


def _difference(text: str, first: "MarkedDfa", second: "MarkedDfa") -> dict[str, Any]:
    found: dict[str, Any] = {"text": text, "a": first.split(text), "b": second.split(text)}
    # Where text is dropped, the same strings can come from different places.
    if found["a"] == found["b"]:
        from pretok_bench.diagnose import differences
        from pretok_bench.workers.batch import Batch

        for side, dfa in (("a", first), ("b", second)):
            found[f"spans_{side}"] = differences.splitter_of(dfa)(Batch.encoded([text])).spans.tolist()
    return found


def _as_text(answer: dict[str, Any], a: str, b: str) -> str:
    if answer["equal"]:
        return "equal but for the ignored characters" if "but_for_ignored" in answer else "equal"
    if "causes" not in answer:
        return f"different\n{_rows(answer, a, b)}"
    count = len(answer["causes"])
    title = f"different in {count} way{'s' * (count != 1)}"
    return "\n\n".join([title, *(_rows(cause, a, b) for cause in answer["causes"])])


def _rows(found: dict[str, Any], a: str, b: str) -> str:
    rows = [("text", visible(found["text"])), ("code points", code_points(found["text"]))]
    for side, name in (("a", a), ("b", b)):
        spans = " ".join(f"{start}..{end}" for start, end in found.get(f"spans_{side}", ()))
        rows.append((printable(name), visible_pieces(found[side]) + (f"  at bytes {spans}" if spans else "")))
    if others := [chr(code) for code in found.get("code_points", ()) if chr(code) not in found["text"]]:
        rows.append(("also with", code_points("".join(others[:8])) + " …" * (len(others) > 8)))
    if "fixtures" in found:
        lines = f", in {found['lines']:,} line{'s' * (found['lines'] != 1)}" if found["lines"] else ""
        rows.append(("hits", f"{found['fixtures']} of {len(corpus.fixtures())} fixtures{lines}"))
    width = max(len(heading) for heading, _ in rows)
    return "\n".join(f"{heading:{width}}  {value}" for heading, value in rows)
