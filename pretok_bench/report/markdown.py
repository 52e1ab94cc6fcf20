"""A run of `bench` or `encode` as Markdown, ready to paste."""

from collections.abc import Iterator

from pretok_bench.compare.comparison import against_baseline
from pretok_bench.compare.gate import judge
from pretok_bench.report import bench, encode, notices, verdict
from pretok_bench.report.markup import bullets, paragraphs
from pretok_bench.results import Run


def render(run: Run, fail_over: float | None = None, wide: bool = False) -> str:
    return paragraphs(_blocks(run, fail_over, wide))


def _blocks(run: Run, fail_over: float | None, wide: bool) -> Iterator[str]:
    decision = judge(against_baseline(run), fail_over) if _has_verdict(run, fail_over) else None
    compared = decision.comparison.rows if decision else []
    grave = [result for result in run.results if run.fails(result)]
    minor = [result for result in run.results if result.status != "ok" and not run.fails(result)]

    if decision:
        yield verdict.verdict(decision)
    yield notices.agreement(run) if run.results else "The run holds no results."
    yield bullets(notices.problems(grave, run))
    yield notices.unread_records(run)
    if not run.complete:
        yield "⚠️ This run is incomplete: it holds only what was measured before it stopped."
    if decision:
        yield verdict.summary(decision, compared)
        yield bullets(verdict.warnings(decision))
        yield verdict.method(decision.comparison)

    if run.results:
        yield from encode.sections(run) if run.kind == "encode" else bench.sections(run, compared, wide)
    if minor:
        yield "### Not timed"
        yield bullets(notices.problems(minor, run))
    yield notices.samples(run)
    if run.results and run.kind == "split":
        yield bench.legend(run, wide)
    yield f"**pretok-bench** · {notices.environment(run)}"


def _has_verdict(run: Run, fail_over: float | None) -> bool:
    if run.baseline is None:
        return False
    # Among whole tokenizers the baseline is only a scale, unless the user brought a build of their own.
    return run.kind == "split" or fail_over is not None or any(info.own for info in run.engines.values())
