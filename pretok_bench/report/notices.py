"""The prose around the tables: where a run was made, and why a result has no number."""

import re
from collections.abc import Mapping, Sequence

from pretok_bench.report import markup
from pretok_bench.report.figures import count, size
from pretok_bench.report.markup import MAX_NAME, name, names
from pretok_bench.results import EngineInfo, Result, Run
from pretok_bench.results.matrix import Setting

_PIECES_SHOWN = 12
_FIELDS_SHOWN = 12
_HASH_SHOWN = 12


def where(results: Sequence[Result]) -> str:
    first = results[0]
    rest = f" and in {count(len(results) - 1, 'more case')}" if len(results) > 1 else ""
    return f"{name(first.engine)} on {name(first.model)}, {name(first.fixture)}{rest}"


def agreement(run: Run) -> str:
    """One line on whether the engines gave the right output."""
    output = "ids" if run.kind == "encode" else "splits"
    checked = [result for result in run.results if result.status in ("ok", "mismatch")]
    crashed = [result for result in run.results if result.crashed and not run.excuses(result)]
    if wrong := run.mismatches():
        texts = f"{len({r.fixture for r in wrong})} of {count(len({r.fixture for r in checked}), 'fixture')}"
        return f"❌ **Mismatch:** wrong {output} from {names(r.engine for r in wrong)} on {texts}."
    if crashed:
        rest = f" All other {output} match." if any(result.status == "ok" for result in checked) else ""
        return f"❌ **Failed:** {crashed[0].status} in {where(crashed)}.{rest}"
    if not checked:
        return "⚠️ **Nothing was checked:** no engine could run."
    if all(result.engine == run.model(result.model).reference for result in checked):
        return f"⚠️ **Timed, but not checked:** {names(r.engine for r in checked)} is itself the reference."
    scope = _scope(run, checked)
    if tolerated := [result.engine for result in checked if result.status == "mismatch"]:
        return f"✅ **The {output} match**, but for tolerated differences in {names(tolerated)}: {scope}"
    return f"✅ **All {output} match{'' if run.complete else ' so far'}:** {scope}"


def _scope(run: Run, checked: list[Result]) -> str:
    models = dict.fromkeys(result.model for result in checked)
    fixtures = {result.fixture for result in checked if not run.fixture(result.fixture).pooled}
    parts = [count(len({result.engine for result in checked}), "engine"), count(len(fixtures), "fixture")]
    if len(models) > 1:
        parts.append(count(len(models), "model"))
    if references := [e for model in models for e in run.model(model).reference.split(", ") if e]:
        parts.append(f"checked against {names(references)}")
    return f"{', '.join(parts)}."


def samples(run: Run) -> str:
    """One line on the inputs that were too large to time whole."""
    sizes = {fixture: info.bytes for fixture, info in run.fixtures.items() if info.sampled and info.bytes}
    if not sizes:
        return ""
    least, most = size(min(sizes.values())), size(max(sizes.values()))
    timed = "was timed on a sample" if len(sizes) == 1 else "were timed on samples"
    extent = most if least == most else f"up to {most}"
    return f"{names(sizes)} {timed} of {extent}; `--sample` sets the size."


def unread_records(run: Run) -> str:
    """One line on the inputs whose JSON or CSV was timed, where their text may have been meant."""
    unread = {fixture: info.unread_fields for fixture, info in run.fixtures.items() if info.unread_fields}
    if not unread:
        return ""
    fields = next(iter(unread.values()))[:_FIELDS_SHOWN]
    listed = ", ".join(markup.code(field, MAX_NAME) for field in fields)
    return (
        f"⚠️ The records of {names(unread)} were read as one text, markup and all. "
        f"To time one field of each, pass `--field`: there are {listed}."
    )


def environment(run: Run) -> str:
    """One line: CPU, instruction set, engine versions, date and commit."""
    engines = run.engine_names()
    versions = names((f"{engine} {run.engine(engine).version}".strip() for engine in engines), shown=16)
    parts: list[str] = [name(run.machine.cpu), name(run.machine.isa), versions, name(run.date[:10])]
    if run.commit:
        commit = markup.code(run.commit[:10])
        parts.append(f"{commit} with changes" if run.dirty else commit)
    return " · ".join(part for part in parts if part)


def provenance(tool: str, engines: Mapping[str, EngineInfo], command: str) -> str:
    """The last lines of a report of `verify` or `stress`, with which a reader can repeat it."""
    versions = [
        f"{engine} {info.version or f'build {info.build[:_HASH_SHOWN]}'}"
        for engine, info in engines.items()
        if (info.version or info.build) and not info.kernel
    ]
    line = f"Versions: {', '.join(map(markup.text, (tool, *versions)))}."
    return f"{line}\n\nCommand: {markup.code(command)}" if command else line


def problems(results: Sequence[Result], run: Run) -> list[str]:
    """A list item for each engine and cause, the mismatches first."""
    groups: dict[tuple[object, ...], list[Result]] = {}
    for result in sorted(results, key=lambda result: (result.status != "mismatch", run.excuses(result))):
        # Each mismatch has a reason of its own, and one example for a model is enough.
        cause = (result.model, result.unicode_drift) if result.status == "mismatch" else _cause(result)
        groups.setdefault((result.engine, result.status, cause), []).append(result)
    return [_problem(group, run) for group in groups.values()]


def _cause(result: Result) -> str:
    """Without its numbers, such as offsets and sizes, which differ from one fixture to the next."""
    return re.sub(r"\d[\d,.]*", "0", result.reason or "")


def _problem(group: list[Result], run: Run) -> str:
    first = group[0]
    status: str = first.status
    cases = name(first.fixture) if len(group) == 1 else count(len(group), "case")
    if first.status == "mismatch":
        status = "tolerated mismatch" if run.excuses(first) else "**mismatch**"
    if len(group) > 1 and (first.difference or len({result.reason for result in group}) > 1):
        cases += f", first {name(first.fixture)}"
    models = names(result.model for result in group)
    if len({result.model for result in group}) == 1 and (len(group) == 1 or first.difference):
        models = name(Setting.of(first).label())
    line = f"{name(first.engine)} on {models}, {cases}: {status}"
    if first.reason:
        line += f": {markup.remark(first.reason)}"
    if first.difference:
        unit = "token" if run.kind == "encode" else "byte"
        reference = run.model(first.model).reference or "expected"
        for who, pieces in ((reference, first.difference.expected), (first.engine, first.difference.actual)):
            shown = markup.pieces(pieces[:_PIECES_SHOWN], MAX_NAME) or "nothing"
            line += f"\n  - {name(who)}, around {unit} {first.difference.offset:,}: {shown}"
    return line
