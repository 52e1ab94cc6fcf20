"""A whole run as Markdown, ready to paste."""

from collections.abc import Iterator

from pretok_bench.compare.comparison import against_baseline
from pretok_bench.compare.gate import rows_in_doubt
from pretok_bench.report import comment, encode, notices, tables, verdict
from pretok_bench.results import Run


def render(run: Run, fail_over: float | None = None, wide: bool = False) -> str:
    return "\n\n".join(block for block in _blocks(run, fail_over, wide) if block)


def _blocks(run: Run, fail_over: float | None, wide: bool) -> Iterator[str]:
    comparison = against_baseline(run) if _has_verdict(run, fail_over) else None
    grave = [result for result in run.results if run.fails(result)]
    minor = [result for result in run.results if result.status != "ok" and not run.fails(result)]

    if comparison:
        yield verdict.verdict(comparison, fail_over)
    yield notices.agreement(run) if run.results else "The run holds no results."
    yield notices.bullets(notices.problems(grave, run))
    yield notices.unread_records(run)
    if not run.complete:
        yield "⚠️ This run is incomplete: it holds only what was measured before it stopped."
    if comparison:
        yield comment.summary(comparison, comparison.rows, rows_in_doubt(comparison, fail_over))
        yield notices.bullets(f"⚠️ {warning}" for warning in verdict.warnings(comparison, fail_over))
        yield verdict.method(comparison)

    if run.results and run.kind == "encode":
        yield from encode.sections(run)
    elif run.results:
        yield from tables.sections(run, comparison.rows if comparison else [], wide)
    if minor:
        yield "### Not timed"
        yield notices.bullets(notices.problems(minor, run))
    yield notices.samples(run)
    if run.results and run.kind == "split":
        yield tables.legend(run, wide)
    yield f"**pretok-bench** · {notices.environment(run)}"


def _has_verdict(run: Run, fail_over: float | None) -> bool:
    if run.baseline is None:
        return False
    # Among whole tokenizers the baseline is only a scale, unless the user brought a build of their own.
    return run.kind == "split" or fail_over is not None or any(info.own for info in run.engines.values())
