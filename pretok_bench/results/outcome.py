"""The exit status of a run. One that found no fault passes only if it checked what it was asked to."""

from collections.abc import Sequence

from pretok_bench.errors import NoVerdictError
from pretok_bench.results.run import Result, Run
from pretok_bench.results.stress import Endurance, Stress
from pretok_bench.results.verification import Verdict, Verification


def exit_status(saved: Run | Stress | Verification) -> int:
    """1 for a fault and 0 for a pass. Raises NoVerdictError for a run that is neither."""
    if saved.failed():
        return 1
    reason = _why_not_run(saved)
    if not reason and isinstance(saved, Verification):
        reason = _why_not_compared(saved.results)
    if reason:
        raise NoVerdictError(reason)
    return 0


def _why_not_run(saved: Run | Stress | Verification) -> str | None:
    """A stock engine may refuse every model while others run. The user's own engine may not."""
    results: Sequence[Result | Endurance | Verdict] = saved.results
    ran = {result.engine for result in results if result.status != "unsupported"}
    refusals = {result.engine: result.reason for result in results if result.engine not in ran}
    models = {result.model for result in results}
    what = models.pop() if len(models) == 1 else "any of the models"
    if not ran:
        reasons = "; ".join(f"{engine}: {reason}" for engine, reason in refusals.items())
        return f"none of the engines can run {what} ({reasons})"
    for engine, reason in refusals.items():
        if saved.engine(engine).is_users:
            return f"{engine} was not checked, as it cannot run {what} ({reason})"
    return None


def _why_not_compared(verdicts: Sequence[Verdict]) -> str | None:
    for verdict in verdicts:
        if verdict.status == "ok" and not verdict.texts and not verdict.is_reference:
            return (
                f"the run ended before {verdict.engine} was checked on any text for {verdict.model}; "
                "give it a longer --budget"
            )
    if not any(verdict.texts for verdict in verdicts):
        references = ", ".join(dict.fromkeys(each.engine for each in verdicts if each.is_reference))
        return f"nothing was checked, as {references} gives the right splits itself; add another --engine"
    return None
