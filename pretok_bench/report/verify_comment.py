"""What `verify` found, as a part of a pull-request comment."""

from pretok_bench.report import verification
from pretok_bench.report.figures import count
from pretok_bench.report.notices import names
from pretok_bench.results import Verification


def section(found: Verification, budget: int) -> str:
    """One line, then the report if it fits into `budget` bytes."""
    fold = "<details open>" if found.failed() else "<details>"
    report = f"{fold}<summary>verify</summary>\n\n{verification.render(found)}\n\n</details>"
    whole = f"{_headline(found)}\n\n{report}\n"
    if len(whole.encode()) <= budget:
        return whole
    return f"{_headline(found)}\n\nIts report is too long to show here. `report verify.json` prints it.\n"


def _headline(found: Verification) -> str:
    failing = [verdict for verdict in found.results if found.fails(verdict)]
    checked = [verdict for verdict in found.results if verdict.texts and not verdict.is_reference]
    if not (shown := failing or checked):
        return "⚠️ **Verify checked nothing.**"
    which = f"{names(each.engine for each in shown)} on {names(each.model for each in shown)}"
    if failing:
        causes = sum(len(verdict.causes) for verdict in failing)
        return f"❌ **Verify fails:** {which}" + f", with {count(causes, 'cause')}" * bool(causes) + "."
    if cut_short := [verdict for verdict in checked if not verdict.complete]:
        least = min(cut_short, key=lambda verdict: verdict.texts)
        extent = "It checked" if len(checked) == 1 else "The least checked got"
        covered = verification.coverage(found, least)
        return f"✅ **Verify passes, as far as it checked:** {which}. {extent} {covered}."
    return f"✅ **Verify passes:** {which}."
