"""The prose around the tables: where a run was made, and why a result has no number."""

from collections.abc import Iterable, Sequence

from pretok_bench.report import markup
from pretok_bench.report.figures import count
from pretok_bench.results import Result, Run
from pretok_bench.results.panels import Setting

NAME_LIMIT = 80
REASON_LIMIT = 300
_PIECES_SHOWN = 12


def name(value: str) -> markup.Markdown:
    return markup.text(value, NAME_LIMIT)


def names(values: Iterable[str], shown: int = 4) -> markup.Markdown:
    unique = list(dict.fromkeys(values))
    rest = f" and {len(unique) - shown:,} more" if len(unique) > shown else ""
    return markup.Markdown(", ".join(map(name, unique[:shown])) + rest)


def bullets(lines: Iterable[str]) -> str:
    return "\n".join(f"- {line}" for line in lines)


def environment(run: Run) -> str:
    """One line: CPU, instruction set, engine versions, date and commit."""
    engines = dict.fromkeys(result.engine for result in run.results)
    versions = names((f"{engine} {run.engine(engine).version}".strip() for engine in engines), shown=16)
    commit = markup.code(run.commit[:10]) + (" with changes" if run.dirty else "") if run.commit else ""
    parts = [name(run.machine.cpu), name(run.machine.isa), versions, name(run.date[:10]), commit]
    return " · ".join(part for part in parts if part)


def problems(results: Sequence[Result], run: Run) -> list[str]:
    """A list item for each engine, model and cause, the mismatches first."""
    groups: dict[tuple[str, str, str, object], list[Result]] = {}
    for result in sorted(results, key=lambda result: result.status != "mismatch"):
        # Each mismatch has a reason of its own, and one example is enough.
        cause = result.unicode_drift if result.status == "mismatch" else result.reason
        groups.setdefault((result.engine, result.model, result.status, cause), []).append(result)
    return [_problem(group, run) for group in groups.values()]


def _problem(group: list[Result], run: Run) -> str:
    first = group[0]
    status: str = first.status
    where = name(first.fixture) if len(group) == 1 else count(len(group), "case")
    if first.status == "mismatch":
        status = "tolerated mismatch" if run.excuses(first) else "**mismatch**"
        if len(group) > 1:
            where += f", first {name(first.fixture)}"
    line = f"{name(first.engine)} on {name(Setting.of(first).label())}, {where}: {status}"
    if first.reason:
        line += f": {markup.text(first.reason, REASON_LIMIT)}"
    if first.difference:
        unit = "token" if run.kind == "encode" else "byte"
        reference = run.model(first.model).reference or "expected"
        for who, pieces in ((reference, first.difference.expected), (first.engine, first.difference.actual)):
            shown = markup.pieces(pieces[:_PIECES_SHOWN], NAME_LIMIT) or "nothing"
            line += f"\n  - {name(who)}, around {unit} {first.difference.offset:,}: {shown}"
    return line
