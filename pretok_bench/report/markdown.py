"""A whole run as Markdown, ready to paste."""

from collections.abc import Iterator

from pretok_bench.compare.comparison import Row, against_baseline
from pretok_bench.report import comment, encode, notices, tables, verdict
from pretok_bench.results import Run


def render(run: Run, fail_over: float | None = None) -> str:
    return "\n\n".join(block for block in _blocks(run, fail_over) if block)


def _blocks(run: Run, fail_over: float | None) -> Iterator[str]:
    compared: list[Row] = []
    if _has_verdict(run, fail_over):
        comparison = against_baseline(run)
        compared = comparison.rows
        yield verdict.verdict(comparison, fail_over)
        yield comment.summary(compared)
        yield notices.bullets(f"⚠️ {warning}" for warning in verdict.warnings(comparison))
        yield verdict.method(comparison)

    yield f"**pretok-bench** · {notices.environment(run)}"
    if not run.complete:
        yield "⚠️ This run is incomplete: it holds only what was measured before it stopped."
    if not run.results:
        yield "The run holds no results."
        return

    if run.kind == "encode":
        yield from encode.sections(run)
    else:
        yield from tables.sections(run, compared)
    if problems := notices.problems([result for result in run.results if result.status != "ok"], run):
        yield "### Not timed"
        yield notices.bullets(problems)
    yield notices.bullets(tables.samples(run))
    if run.kind == "split":
        yield tables.legend(run)


def _has_verdict(run: Run, fail_over: float | None) -> bool:
    if run.baseline is None:
        return False
    # Among whole tokenizers the baseline is only a scale, unless the user brought a build of their own.
    return run.kind == "split" or fail_over is not None or any(info.own for info in run.engines.values())
